"""How well SFEM will recover the shares, and which strategies a design can't tell apart.

`followers` gives the treatment that the other functions take: one part, whose subjects follow
strategies.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.sfem import GroupFit, sfem
from analysis.sfem.models.candidates import threshold_rounds, usual_strategies
from analysis.sfem.models.counts import Histories, walk
from analysis.sfem.models.model import Model
from pd_game.dilemma.catalogue import threshold
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabWarning
from pd_game.seeds import derive_seed
from pd_game.table import BY_PLAYER
from pdlab.planning.design.populations import CORRELATION, Learners, Population
from pdlab.planning.design.settings import is_dilemma_in_pairs
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.play.simulation import simulate

_EXPERIMENTS = 20, 100
_WORK = 1_500_000
_COMPARED_WORK = 300_000
_LARGE_BIAS = 0.1
_NOT_READ = ["payoff", "after_end", "player_type", "partner_type", "partner_decided_by"]

RECOVERY_COLUMNS = (
    *("strategy", "share", "mean", "rmse", "p05", "p95"),
    *("unidentified", "subjects", "experiments", "biased"),
)
CONFUSION_COLUMNS = ("strategy", "rival", "alike", "telling_choices", "followers", "told_apart")


def followers(treatment: PlannedTreatment, place: int) -> PlannedTreatment | None:
    """One part by itself, if it is a dilemma with true shares and enough of subjects' choices."""
    part, alone = treatment.parts[place], treatment.with_parts(place)
    if not is_dilemma_in_pairs(part.design):
        return None
    if part.binds("plans") or (part.binds("delegates") and treatment.guesses.delegate > 0.9):
        return None
    if not isinstance(part.population, Learners):
        return alone
    mix = part.population.mix
    return replace(alone.with_population(0, mix), correlation=CORRELATION) if mix else None


def _shares(treatment: PlannedTreatment) -> Mapping[Strategy, float]:
    population = treatment.main.population
    assert isinstance(population, Population)
    return {one: share for one, share in population.shares.items() if isinstance(one, Strategy)}


def candidates_of(
    treatment: PlannedTreatment, treatments: Sequence[PlannedTreatment]
) -> tuple[Strategy, ...]:
    """The population's strategies, and those that `sfem` takes for one of these `treatments`."""
    designs = (one.parts[place].design for one in treatments for place in one.paid)
    usual = usual_strategies(noisy=any(one.noise or one.signal_error for one in designs))
    usual += tuple(map(threshold, threshold_rounds(treatment.main.design.rules.known_length)))
    own = {one.name.lower(): one for one in _shares(treatment)}
    return (*own.values(), *(one for one in usual if one.name.lower() not in own))


def recovery(
    treatment: PlannedTreatment, groups: int, candidates: Sequence[Strategy], seed: int
) -> pd.DataFrame:
    """A row per candidate: its estimates over simulated experiments of `groups` matching groups."""
    affordable = int(_WORK // (groups * treatment.work))
    experiments = int(np.clip(affordable, *_EXPERIMENTS))
    batch = max(1, affordable)
    fits: list[GroupFit] = []
    for done in range(0, experiments, batch):
        count = groups * min(batch, experiments - done)
        table = simulate(treatment, count, derive_seed(seed, done), record=True).parts[0].decisions
        assert table is not None
        table = table.drop(columns=_NOT_READ).assign(partner=table["partner"].clip(lower=0))
        table["treatment"] = (table["matching_group"] - 1) // groups
        with warnings.catch_warnings(action="ignore", category=PdlabWarning):
            fits += sfem(table, candidates, by="treatment").groups
    names = [one.name for one in candidates]
    truth = {one.name: share for one, share in _shares(treatment).items()}
    true = np.array([truth.get(name, 0.0) for name in names])
    estimates = np.array([[fit.shares[name] for name in names] for fit in fits])
    by_chance = estimates.std(axis=0) / np.sqrt(experiments)
    return pd.DataFrame(
        {
            "strategy": names,
            "share": true,
            "mean": estimates.mean(axis=0),
            "rmse": np.sqrt(((estimates - true) ** 2).mean(axis=0)),
            "p05": np.quantile(estimates, 0.05, axis=0),
            "p95": np.quantile(estimates, 0.95, axis=0),
            "unidentified": [np.mean([name in f.unidentified for f in fits]) for name in names],
            "subjects": round(np.mean([fit.subjects for fit in fits])),
            "experiments": experiments,
            "biased": np.abs(estimates.mean(axis=0) - true) > _LARGE_BIAS + by_chance,
        }
    )


def confusions(
    treatment: PlannedTreatment, candidates: Sequence[Strategy], seed: int
) -> pd.DataFrame:
    """Each followed strategy's closest rival, and all that it can't be told from.

    `alike` is the share of its `followers` for whom the two prescribe the same throughout, and
    `telling_choices` the mean number of a follower's choices in which they differ.
    """
    groups = int(np.clip(_COMPARED_WORK // treatment.work, 4, 2000 // treatment.people + 4))
    played = simulate(treatment, groups, seed, record=True).parts[0]
    assert played.decisions is not None and played.strategies is not None
    table = played.decisions[played.decisions["decided_by"] == BY_PLAYER]
    seen = "signal" if "signal" in table else "partner_action"
    own, partner = (table[name].cat.codes.to_numpy() for name in ("action", seen))
    subjects = table["subject"].to_numpy() - 1
    histories = Histories(table["round"].to_numpy() == 1, 2 * own + partner, own == 1, subjects)
    rows = []
    for number, one in enumerate(_shares(treatment)):
        theirs = histories[played.strategies[subjects] == number]
        rivals = [c for c in candidates if c.name != one.name and not c.parameters]
        if not (len(theirs.subject) and rivals):
            continue
        for rival, telling in zip(rivals, _telling_choices(one, rivals, theirs).T, strict=True):
            alike = (telling == 0).mean()
            rows.append(
                {
                    "strategy": one.name,
                    "rival": rival.name,
                    "alike": alike,
                    "telling_choices": telling.mean(),
                    "followers": len(telling),
                    "told_apart": alike < 0.5,
                }
            )
    found = pd.DataFrame(rows, columns=CONFUSION_COLUMNS).astype({"told_apart": bool})
    found = found.sort_values(["alike", "telling_choices"], ascending=[False, True], kind="stable")
    return found[~(found["told_apart"] & found["strategy"].duplicated())]


def _telling_choices(one: Strategy, rivals: list[Strategy], histories: Histories) -> np.ndarray:
    """(subjects, rivals) In how many of a subject's rounds the rival prescribes something else."""
    automata = Model((one, *rivals)).automata
    _, subject = np.unique(histories.subject, return_inverse=True)
    prescribed = automata.cooperate[walk(automata, histories)].T
    return np.array([np.bincount(subject, other != prescribed[0]) for other in prescribed[1:]]).T
