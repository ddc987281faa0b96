"""A preregistration, worded from a study file, its session config and its plan."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

import pandas as pd

from analysis.document import Document
from analysis.labels import counted
from analysis.statistics.ranks import LEVEL
from analysis.study import METHOD, Study
from analysis.study.entries import Entry
from pd_game.dilemma.game import Dilemma
from pd_game.games.theory import cooperative_action, theory_of
from pd_game.rules.stage import StageGame
from pd_lab.config.keys import DEFAULTS
from pd_lab.design.design import Design
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.pages import answer
from pdlab.planning.pages.assumptions import for_each, populations
from pdlab.planning.pages.findings import Findings
from pdlab.planning.pages.plain_text import PlainText

_Page = Document | PlainText

_EXCLUSIONS = {
    "with_practice": "choices in practice parts",
    "with_bots": "the choices of computer players",
    "with_stand_ins": "choices made against a stand-in for a subject who left",
    "with_delegated": "moves that a delegate or a binding plan made for a subject",
}
_STATED_IN_WORDS = {
    *("treatment", "treatments", "factors", "parts", "context", "seed", "lengths", "practice"),
    *("reward", "sucker", "temptation", "punishment", "gain", "loss", "delta", "fixed_length"),
    *(
        "game",
        "moves",
        "certain_rounds",
        "discounted",
        "supergames",
        "matching_group_size",
        "matching",
    ),
    *("payment", "time_limit_minutes", "bot_chance"),
    *("participation_fee", "real_world_currency_per_point", "currency"),
    *("completion_code", "no_group_code", "failed_quiz_code", "declined_code", "left_code"),
    "completion_link",
}
"""Keys that the sentences cover, or that subjects must not be able to look up."""


def add_preregistration(
    out: _Page, study: Study, plan: Findings, treatments: Sequence[PlannedTreatment]
) -> None:
    """Write all sections."""
    _design(out, treatments)
    out.heading("Hypotheses and outcomes")
    out.bullets(_hypotheses(study))
    out.paragraph(
        "Conditions and outcomes name columns of pdlab's decision table, which has a row for each "
        "player and round. cooperate is 1 if the subject chose to cooperate, and otherwise 0."
    )
    stages = dict.fromkeys(part.design.stage for one in treatments for part in one.parts)
    out.bullets(_measures(stage) for stage in stages if "game" in stage.columns)
    _analysis(out, study)
    _exclusions(out, study)
    _sample_size(out, plan, treatments)
    out.heading("The study file")
    out.paragraph(
        f"The analysis is run from this file, by pdlab {version('pdlab')}. Its fingerprint is "
        f"{study.fingerprint}, and the report says whether the file still has it."
    )
    out.code(study.text.strip())


def _measures(stage: StageGame) -> str:
    theory, best = theory_of(stage), cooperative_action(stage)
    text = f"In {stage.title}, {f'{best} counts' if best else 'no action counts'} as cooperation."
    if theory.high == theory.low:
        return text
    return (
        f"{text} efficiency is 0 if a round's players earn {theory.low:g} points on average, and 1 "
        f"at {theory.high:g}."
    )


def _design(out: _Page, treatments: Sequence[PlannedTreatment]) -> None:
    out.heading("Design")
    first = treatments[0].main.design
    crossed = f", which cross {' and '.join(first.levels)}" if len(first.levels) > 1 else ""
    between = " Each subject is in one treatment." if len(treatments) > 1 else ""
    stages = [part.design.stage for one in treatments for part in one.parts]
    is_dilemma = all(isinstance(stage, Dilemma) for stage in stages)
    game = "the repeated prisoner's dilemma" if is_dilemma else "a repeated game"
    out.paragraph(
        f"Subjects play {game} in {counted(len(treatments), 'treatment')}"
        f"{crossed}.{between} The show-up fee is {first.participation_fee:g} {first.currency}."
    )
    designs = {
        treatment.title(place): part.design
        for treatment in treatments
        for place, part in enumerate(treatment.parts)
    }
    by_topic = zip(*(_rules(design) for design in designs.values()), strict=True)
    remarks = [pair for texts in by_topic for pair in zip(designs, texts, strict=True) if pair[1]]
    out.bullets(for_each(remarks, everyone=designs))
    keys = pd.DataFrame({title: _other_keys(design) for title, design in designs.items()}).T
    for key in keys:
        keys[key] = keys[key].fillna(str(DEFAULTS.get(str(key), "")))
    if len(keys.columns):
        caption = "The other keys of the session config, where they differ from pdlab's defaults."
        out.table("design", keys.rename_axis("treatment").reset_index(), caption)


def _rules(design: Design) -> tuple[str, ...]:
    """A remark on each topic, which is empty where the design has nothing to say."""
    known, limit = design.rules.known_length, design.time_limit_minutes
    late = f", but begin none after {limit:g} minutes" if limit else ""
    matching = f"{design.people} subjects, with {design.matching.replace('_', ' ')} matching"
    some = f"{design.bot_chance:.0%} of matching groups" if design.bot_chance < 1 else "subjects"
    if design.matching == "each_round":
        matching = f"{design.people} subjects, who are rematched at random in each round"
    stage, rounds = design.stage, design.certain_rounds
    goes_on = f"goes on after each round with the probability {design.delta:g}"
    if rounds > 1:
        goes_on = f"has {rounds} rounds for certain, and from the last of them it {goes_on}"
    paid = "all supergames are" if design.payment == "all" else "one random supergame is"
    rate = f"{design.real_world_currency_per_point:g} {design.currency} a point"
    return (
        "the payoffs are R = {:g}, S = {:g}, T = {:g}, P = {:g}.".format(*stage.payoffs)
        if isinstance(stage, Dilemma)
        else f"the stage game has {stage.players} players, and is {stage.name} in pdlab.",
        "the roles move in turn, and each sees the earlier moves." if stage.sequential else "",
        f"a supergame has {counted(known, 'round')}, which subjects know."
        if known
        else f"a supergame {goes_on}.",
        "each certain round's points count δ times as much as those of the round before."
        if design.discounted
        else "",
        f"subjects play {counted(design.supergames, 'supergame')}{late}.",
        f"matching groups have {matching}." if design.meets_people else "",
        f"{some} meet computer players: {', '.join(design.bot_names)}." if design.bot_names else "",
        "this is unpaid practice." if design.practice else f"{paid} paid, at {rate}.",
    )


def _other_keys(design: Design) -> dict[str, str]:
    keys = design.model_dump(exclude=_STATED_IN_WORDS)
    return {key: str(value) for key, value in keys.items() if value != DEFAULTS.get(key)}


def _hypotheses(study: Study) -> Iterator[str]:
    for number, hypothesis in enumerate(study.hypotheses, 1):
        least = ""
        if hypothesis.effect is not None:
            least = f" The smallest effect of interest is {hypothesis.effect:+g}."
        yield f"H{number}. {hypothesis.name}. {hypothesis.description}{least}"


def _analysis(out: _Page, study: Study) -> None:
    out.heading("Tests")
    if study.hypotheses:
        out.paragraph(
            f"{METHOD} The level is {LEVEL:.0%}. An independent unit is a matching group, or a "
            "subject who met only computer players."
        )
        out.bullets(
            f"{h.name}: the units are by {h.cluster}." for h in study.hypotheses if h.cluster
        )
    out.bullets(
        [
            *(f"{one.name}, a regression: {_options(one)}." for one in study.regressions),
            *(f"{one.name}, strategy frequencies (SFEM): {_options(one)}." for one in study.sfem),
        ]
    )
    out.paragraph("All other analyses are exploratory, and the report marks them so.")


def _options(entry: Entry) -> str:
    def shown(value: Any) -> str:
        return ", ".join(value) if isinstance(value, tuple) else str(value)

    stated = entry.model_dump(exclude_unset=True, exclude={"name", "labels", "stars", "digits"})
    return "; ".join(f"{key} {shown(value)}" for key, value in stated.items()) or "pdlab's defaults"


def _exclusions(out: _Page, study: Study) -> None:
    out.heading("Exclusions")
    out.paragraph("No subject is excluded for how they play. These choices are left out:")
    entries: list[Entry] = [*study.hypotheses, *study.regressions, *study.sfem]
    lines = [
        "choices that a deadline or a stand-in made for a subject",
        "rounds of a block after the supergame's end, except in strategy estimates",
    ]
    for option, rows in _EXCLUSIONS.items():
        keeping = [entry.name for entry in entries if getattr(entry, option)]
        lines.append(f"{rows}, except in {', '.join(keeping)}" if keeping else rows)
    out.bullets(lines)


def _sample_size(out: _Page, plan: Findings, treatments: Sequence[PlannedTreatment]) -> None:
    assert plan.sample_size is not None
    out.heading("Sample size")
    size = plan.sample_size
    sessions = counted(sum(one["count"] for one in plan.lab_sessions), "lab session")
    out.paragraph(f"We will run {sessions}, with {size.subjects:,} subjects in all.")
    table = pd.DataFrame(
        [
            (one.name, size.groups[one.name], size.groups[one.name] * one.people)
            for one in treatments
        ],
        columns=["treatment", "matching groups", "subjects"],
    )
    out.table("sample", table, "A subject who meets only computer players is a group of their own.")
    out.bullets(answer.of_hypotheses(plan))
    if any(one["power"] for one in plan.hypotheses):
        out.paragraph(
            f"The power is after Holm's correction, and comes from a simulation with the seed "
            f"{plan.seed}. {' '.join(populations(treatments))}"
        )
