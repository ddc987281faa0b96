"""Plan an experiment by simulating it."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.readers import Source
from analysis.regression.variables import ON_QUESTIONNAIRES
from analysis.sfem.estimate import Strategies
from analysis.study import Study, read_study
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError, check_range, pick
from pd_game.seeds import derive_seed, fresh_seed
from pd_people.fits import People
from pdlab.lab.folder import read_settings
from pdlab.planning.design.casting import Casting, Wish
from pdlab.planning.design.guesses import read_guesses
from pdlab.planning.design.measures import choose_measure
from pdlab.planning.design.populations import CORRELATION, Learners
from pdlab.planning.design.sequences import sequences
from pdlab.planning.design.settings import Config, PlannedSession, lab_sessions_of
from pdlab.planning.design.treatments import PlannedTreatment, treatments_of
from pdlab.planning.estimates import budget, costs, power, recovery
from pdlab.planning.estimates.comparisons import (
    POWER_COLUMNS,
    get_rank_tests,
    planned_comparisons,
    power_of,
)
from pdlab.planning.estimates.imagined import as_simulated, imagined_comparison
from pdlab.planning.estimates.sample_size import MOST_LAB_SESSIONS, size_study
from pdlab.planning.pages.assumptions import assumptions, caveat
from pdlab.planning.play.own_steps import with_own_steps_tried
from pdlab.planning.play.played import Played
from pdlab.planning.play.simulation import simulate
from pdlab.planning.result import Plan

MOST_TREATMENTS = 24

_GROUPS = 100, 4000
_WORK = 15_000_000
_RECORDED_CHOICES, _RECORDED_SUBJECTS = 400_000, 4000


def plan(
    config: Config = None,
    *,
    study: str | Path | Study | None = None,
    subjects: int | None = None,
    groups: int | None = None,
    lab_sessions: int | None = None,
    versus: Mapping[str, Any] | None = None,
    effect: float | None = None,
    measure: str | None = None,
    population: Wish | Sequence[Wish] | None = None,
    pilot: Source | None = None,
    window: str | None = None,
    tremble: float | None = None,
    correlation: float | None = None,
    strategies: Strategies | None = None,
    choice_seconds: float = 6.0,
    assume: Mapping[str, float | str] | None = None,
    most_groups: int = 30,
    folder: str | Path | None = None,
    seed: int | None = None,
    progress: Callable[[float, float], None] | None = None,
    **keys: Any,
) -> Plan:
    """Simulate a design by the lab's rules, to see what it will cost and what it can show.

    Args:
        config: A session config, its name, or a game with the lab's defaults.
        study: A study file. The power is then that of its hypotheses, and its config is planned.
        subjects: The subjects in one lab session.
        groups: In place of `subjects`, the matching groups of each treatment in a lab session.
        lab_sessions: How many such lab sessions there will be. By default one or, with a
            `study`, as many as give a power of 80%.
        versus: Config keys that make a second treatment, with lab sessions of its own.
        effect: Also find the power for this difference in round 1's measure. With only one
            treatment it is 0.2 by default.
        measure: What the power is for: "cooperation", "efficiency" or "first_action". By default
            cooperation, but efficiency where there is none, or there are roles, prices or
            contributions.
        population: Shares by strategy, the name of a published mix or of a group of the pilot, or
            people who learn, such as "person:best". A list gives one for each treatment, or for
            each part. By default the pilot's mix, or else people who learn; with `tremble` or
            `correlation`, the published mix of the nearest game. In other games than the dilemma
            it is a guess, and a bar can separate the shares of the roles.
        pilot: A decision table, or files that hold one, to estimate the mix or the model from.
        window: The pilot's supergames to score, such as "second-half".
        tremble: A subject's chance of an error, in place of the population's own.
        correlation: The intraclass correlation of following a strategy, within a matching group.
            It is 0 with a `population`, and else 0.16.
        strategies: SFEM's candidates, for the pilot and for the planned data.
        choice_seconds: The mean time that a subject takes for a choice.
        assume: Guesses in place of the defaults: `delegate`, `follow`, `carry_over`,
            `answer_seconds`, `show_up`, `qualify`, `finish`, `other_minutes`, `wait_minutes` and
            `platform_fee`.
        most_groups: The matching groups per treatment up to which the power curve goes.
        folder: The lab folder whose settings.py has the config.
        seed: Makes the plan repeatable, and is the seed of the first lab session.
        progress: Called with the steps done and their number.
        keys: Keys of a session config, such as `delta=0.75`, in place of the config's.

    Returns:
        Theory, time, money, invitations, power and SFEM's precision, with all that was assumed.

    Example:
        >>> result = plan(delta=0.5, supergames=2, population="AllD=1", most_groups=4, seed=1)
        >>> result.treatments[0]["rounds_without_limit"]["mean"]
        4.0
    """
    check_range("lab_sessions", 1 if lab_sessions is None else lab_sessions, 1, MOST_LAB_SESSIONS)
    check_range("tremble", tremble or 0, 0, 0.5)
    check_range("effect", effect or 0, 0, 1)
    check_range("correlation", correlation or 0, 0, 0.99)
    check_range("choice_seconds", choice_seconds, 0.1, 3600)
    check_range("most_groups", most_groups, power.FEWEST, 500)
    guesses = read_guesses(assume)
    seed = fresh_seed() if seed is None else seed
    wishes = [population] if isinstance(population, str | Mapping | People) else population or []

    if study is not None:
        study = read_study(study)
        config, folder = _config_of(study, config, folder)
        if effect is not None:
            raise PdlabError("With a study, give each effect in its [[hypothesis]].")

    sessions, notes = lab_sessions_of(config, folder, keys, versus, subjects, seed, groups)
    if len(wishes) == 2 and _conditions(sessions) == 1:  # Two populations make two treatments.
        versus = {"treatment": f"{sessions[0].name}-versus"}
        sessions, notes = lab_sessions_of(config, folder, keys, versus, subjects, seed, groups)
    check_range(
        "The number of treatments, times their parts,", _conditions(sessions), 1, MOST_TREATMENTS
    )
    designs = [parts for session in sessions for parts in session.treatments.values()]
    for_strategies = tremble is not None or bool(correlation)
    casting = Casting(designs, wishes, pilot, window, strategies, tremble, for_strategies)
    candidates = casting.candidates
    stages = [design.stage for design in chain(*designs) if not design.practice]
    assumed: dict[str, Any] = {
        "correlation": (0.0 if wishes else CORRELATION) if correlation is None else correlation,
        "choice_seconds": choice_seconds,
        "guesses": guesses,
        "measure": choose_measure(measure, stages),
        "is_the_only_one": len(designs) == 1,
    }
    by_session = [[replace(t, **assumed) for t in _treatments(s, casting)] for s in sessions]
    for treatment in chain(*by_session):
        treatment.check_size(lab_sessions or 1)
        if correlation and isinstance(treatment.main.population, Learners):
            raise PdlabError("correlation is for strategies. People who learn bring their own.")
    by_session = [
        with_own_steps_tried(session, own, seed)
        for session, own in zip(sessions, by_session, strict=True)
    ]
    treatments = list(chain(*by_session))

    comparisons, imagined = [] if study else planned_comparisons(treatments), None
    simulated = list(treatments)
    if effect is not None or not (comparisons or study):
        imagined = imagined_comparison(treatments[0], effect, derive_seed(seed, "groups"))
        if (name := imagined[1].title) in [one.name for one in treatments]:
            raise PdlabError(f'"{name}" is the name of the imagined treatment. Rename your own.')
        comparisons.append(imagined)
        simulated.append(imagined[1].treatment)
    parts = {t.title(place): recovery.followers(t, place) for t in treatments for place in t.paid}
    estimated = [(title, alone) for title, alone in parts.items() if alone and not study]

    step = _steps(progress, len(simulated) + len(comparisons) + len(estimated) + bool(study))
    played = {one.name: step(_simulate(one, seed, record=bool(study))) for one in simulated}
    if imagined:
        imagined = comparisons[-1] = as_simulated(imagined, played)
    size, hypotheses = None, []
    if study:
        try:
            sized = size_study(study, treatments, played, lab_sessions, most_groups, seed)
        except PdlabError as error:
            message = str(error).replace(f" {ON_QUESTIONNAIRES}", "")  # A plan reads no files.
            if config is None:
                message += (
                    "\nThe study names no session config, so none was used. If it "
                    'has one, add config = "NAME" at the top of the file.'
                )
            raise PdlabError(message) from None
        size, hypotheses, untried = step(sized)
        notes += untried
    lab_sessions = size.lab_sessions if size else lab_sessions or 1
    curves = [
        step(power_of(one, played, lab_sessions, most_groups, seed, ranks))
        for one, ranks in zip(comparisons, get_rank_tests(comparisons, played), strict=True)
    ]
    tables = []
    for title, alone in estimated:
        own = candidates or recovery.candidates_of(alone, treatments)
        tables.append(step(_identification(title, alone, lab_sessions, own, seed)))
    return Plan(
        seed=seed,
        measure=treatments[0].measure,
        treatments=costs.outcomes(treatments, played),
        lab_sessions=[
            budget.lab_session_outcomes(
                session, [(one, played[one.name]) for one in own], lab_sessions, seed
            )
            for session, own in zip(sessions, by_session, strict=True)
        ],
        power=_joined(curves, POWER_COLUMNS),
        hypotheses=hypotheses,
        sample_size=size,
        recovery=_joined([shares for shares, _ in tables], recovery.RECOVERY_COLUMNS),
        confusions=_joined([alike for _, alike in tables], recovery.CONFUSION_COLUMNS),
        sequences=[sequences(s, n) for n in range(1, lab_sessions + 1) for s in sessions],
        notes=[*notes, *assumptions(sessions, treatments, imagined, candidates, bool(estimated))],
        caveat=caveat(treatments),
        groups_on_arrival=any(one.main.design.grouping == "arrival" for one in treatments),
        assumed=guesses.model_dump(),
        _played={one.name: played[one.name] for one in treatments},
        _treatments=treatments,
        _study=study,
    )


def _config_of(
    study: Study, config: Config, folder: str | Path | None
) -> tuple[Config, str | Path | None]:
    """The config that a study names. By default it is looked for beside the study file."""
    if study.config is None:
        return config, folder
    if config not in (None, study.config):
        raise study.mistake(("config",), "The study names its config, so give no other.")
    if folder is None and (study.path.parent / "settings.py").is_file():
        folder = study.path.parent
    _, configs = read_settings(folder)
    with study.at("config"):
        return pick("session config", study.config, configs), folder


def _conditions(sessions: list[PlannedSession]) -> int:
    """The number of parts that are no practice, over all treatments."""
    designs = (d for session in sessions for parts in session.treatments.values() for d in parts)
    return sum(not design.practice for design in designs)


def _treatments(session: PlannedSession, casting: Casting) -> list[PlannedTreatment]:
    """A lab session's treatments, with their populations and bots.

    A population's files are named from the current folder, and a bot's from the lab folder.
    """
    populations = {
        (design.name, design.context.part): casting.population(design)
        for parts in session.treatments.values()
        for design in parts
    }
    with chdir(session.setup.folder):
        return treatments_of(session, lambda d: populations[d.name, d.context.part])


def _steps(progress: Callable[[float, float], None] | None, total: int) -> Callable[[Any], Any]:
    """A function that passes on a step's result, and counts the step."""
    done = 0

    def step(result: Any) -> Any:
        nonlocal done
        done += 1
        if progress:
            progress(done, total)
        return result

    return step


def _simulate(treatment: PlannedTreatment, seed: int, record: bool) -> Played:
    """Simulate as many matching groups as time allows, equally many with each schedule.

    All treatments get the same random numbers, so that chance adds less to a difference.
    """
    affordable = _WORK // treatment.work
    if record:
        subjects = min(_RECORDED_CHOICES / sum(treatment.rounds), _RECORDED_SUBJECTS)
        affordable = min(affordable, subjects // treatment.people)
    schedules = len(treatment.schedules)
    groups = math.ceil(np.clip(affordable, *_GROUPS) / schedules) * schedules
    return simulate(treatment, groups, derive_seed(seed, "groups"), record=record)


def _identification(
    title: str,
    alone: PlannedTreatment,
    lab_sessions: int,
    candidates: tuple[Strategy, ...],
    seed: int,
) -> tuple[pd.DataFrame, ...]:
    """One part's rows of `Plan.recovery` and of `Plan.confusions`."""
    seed = derive_seed(seed, "sfem", title)
    tables = (
        recovery.recovery(alone, lab_sessions * alone.groups, candidates, seed),
        recovery.confusions(alone, candidates, seed),
    )
    for table in tables:
        table.insert(0, "treatment", title)
    return tables


def _joined(tables: list[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    if filled := [table for table in tables if not table.empty]:
        return pd.concat(filled, ignore_index=True)
    return pd.DataFrame(columns=["treatment", *columns])
