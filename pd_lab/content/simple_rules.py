"""The simple players of any game, in plain words. plain_words.py has the dilemma's strategies."""

from pd_game.automata.summaries import cooperativeness
from pd_game.dilemma.game import COOPERATE, DEFECT
from pd_game.games.theory import theory_of
from pd_lab.content.layout import quantity
from pd_lab.content.wording import Wording

_WITHOUT_VALUES = {"Random": "rule_random", "Repeat": "rule_repeat"}
_UNCONDITIONAL = {"AllC": COOPERATE, "AllD": DEFECT}


def simple_rule(say: Wording, player: str) -> str:
    """All that a player such as TFT or ``always:4`` does, or nothing if there are no such words."""
    name, _, action = say.bot(player).player_type.partition(":")
    if name == "always":
        return say("rule_always", first=say.design.label(action))
    if ":" in player:  # A strategy from a file can have any name.
        return ""
    if name in _UNCONDITIONAL:
        return say("rule_always", first=say.design.label(_UNCONDITIONAL[name]))
    if name in _WITHOUT_VALUES:
        return say(_WITHOUT_VALUES[name])
    words = _reacting(say, name)
    return (
        f"{words} {say('rule_rematched')}" if words and say.design.rematches_each_round else words
    )


def _reacting(say: Wording, name: str) -> str:
    design, stage, best = say.design, say.design.stage, say.design.cooperative_action
    if name == "best-reply":
        return "" if stage.sequential else say("rule_best_reply")
    if best is None:
        return ""
    first = design.label(best)
    rest = [design.label(action) for action in stage.actions[0] if action != best]
    if name == "Proportional":
        return say("rule_proportional", first=first, second=rest[0]) if stage.is_symmetric else ""
    if stage.sequential and stage.players > 2:
        return ""
    if name == "Grim" and len(worst := set(theory_of(stage).worst or ())) == 1:
        key = "rule_reverts_in_order" if stage.sequential else "rule_reverts"
        return say(key, first=first, second=design.label(min(worst)))
    if name != "TFT":
        return ""
    if stage.players == 2:
        return say("rule_copy_in_order" if stage.sequential else "rule_copy", first=first)
    if quantity(stage):
        return say("rule_copy_lowest", first=first)
    if len(rest) == 1 and cooperativeness(stage)[stage.ids[0][best]]:
        return say("rule_copy_all", first=first, second=rest[0])
    return ""
