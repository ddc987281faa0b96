"""pdlab's own steps. Each is one module, with its texts in the TOML file of the same name."""

from importlib import import_module

from pd_lab.step import Step

# Steps of the same moment run in this order, and their sections stand in it in the instructions.
_LISTED = (
    "consent.Consent",
    "other_apps.AppsBefore",
    "questionnaire.FirstQuestions",
    "instructions.Instructions",
    "quiz.Quiz",
    "monitoring.Signals",
    "disclosure.Disclosure",
    "delegation.Delegation",
    "plans.Plans",
    "advice.Advice",
    "chat.Talk",
    "belief.Belief",
    "guess.Guess",
    "endowment.Endowment",
    "presence.RollCall",
    "waiting_pay.WaitingPay",
    "attention.Attention",
    "prolific.Prolific",
    "questionnaire.Questionnaire",
    "other_apps.AppsAfter",
)

STEPS: list[type[Step]] = [
    getattr(import_module(f"{__name__}.{module}"), name)
    for module, _, name in (listed.partition(".") for listed in _LISTED)
]
for _step in STEPS:
    _step.built_in = True
