"""How well SFEM will recover the shares, and which strategies a design can't tell apart."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.sfem import GroupFit, sfem
from analysis.sfem.counts import Histories, walk
from analysis.sfem.model import Model
from pd_game.catalogue import strategy_set
from pd_game.errors import PdlabWarning
from pd_game.seeds import derive_seed
from pd_game.strategies import Strategy
from pdlab.studies.plan.simulation import simulate
from pdlab.studies.plan.treatments import Treatment

_EXPERIMENTS = 20, 100
_WORK = 1_500_000
_COMPARED_WORK = 300_000


def candidates_of(treatment: Treatment, given: Sequence[Strategy]) -> tuple[Strategy, ...]:
    """Those given, or else the population's strategies and the six of Dal Bó and Fréchette."""
    own = {one.name.lower(): one for one in treatment.population.shares}
    usual = [one for one in strategy_set("df2011") if one.name.lower() not in own]
    return tuple(given or (*own.values(), *usual))


def recovery(
    treatment: Treatment, groups: int, candidates: Sequence[Strategy], seed: int
) -> pd.DataFrame:
    """A row per candidate: its estimates over simulated experiments of `groups` matching groups."""
    affordable = int(_WORK // (groups * treatment.work))
    experiments = int(np.clip(affordable, *_EXPERIMENTS))
    batch = max(1, affordable)
    fits: list[GroupFit] = []
    for done in range(0, experiments, batch):
        count = groups * min(batch, experiments - done)
        table = simulate(treatment, count, derive_seed(seed, done), record=True).decisions
        assert table is not None
        table["treatment"] = (table["matching_group"] - 1) // groups
        with warnings.catch_warnings(action="ignore", category=PdlabWarning):
            fits += sfem(table, candidates, by="treatment").groups
    names = [one.name for one in candidates]
    truth = {one.name: share for one, share in treatment.population.shares.items()}
    true = np.array([truth.get(name, 0.0) for name in names])
    estimates = np.array([[fit.shares[name] for name in names] for fit in fits])
    return pd.DataFrame(
        {
            "strategy": names,
            "share": true,
            "mean": estimates.mean(axis=0),
            "rmse": np.sqrt(((estimates - true) ** 2).mean(axis=0)),
            "p05": np.quantile(estimates, 0.05, axis=0),
            "p95": np.quantile(estimates, 0.95, axis=0),
            "unidentified": [np.mean([name in f.unidentified for f in fits]) for name in names],
            "subjects": groups * treatment.design.people,
            "experiments": experiments,
        }
    )


def confusions(treatment: Treatment, candidates: Sequence[Strategy], seed: int) -> pd.DataFrame:
    """Each followed strategy's closest rival, and all that it can't be told from.

    `alike` is the share of its `followers` for whom the two prescribe the same throughout, and
    `telling_choices` the mean number of a follower's choices in which they differ.
    """
    groups = int(np.clip(_COMPARED_WORK // treatment.work, 4, 2000 // treatment.design.people + 4))
    played = simulate(treatment, groups, seed, record=True)
    table, followed = played.decisions, list(treatment.population.shares)
    assert table is not None
    own, partner = (table[name].cat.codes.to_numpy() for name in ("action", "partner_action"))
    subjects = table["subject"].to_numpy() - 1
    histories = Histories(table["round"].to_numpy() == 1, 2 * own + partner, own == 1, subjects)
    rows = []
    for number, one in enumerate(followed):
        theirs = histories[played.strategy.ravel()[subjects] == number]
        rivals = [c for c in candidates if c.name != one.name and not c.parameters]
        if len(theirs.subject) and rivals:
            telling = _telling_choices(one, rivals, theirs)
            figures = zip(rivals, (telling == 0).mean(axis=0), telling.mean(axis=0), strict=True)
            rows += [(one.name, rival.name, *both, len(telling)) for rival, *both in figures]
    columns = ["strategy", "rival", "alike", "telling_choices", "followers"]
    found = pd.DataFrame(rows, columns=columns)
    found = found.sort_values(["alike", "telling_choices"], ascending=[False, True], kind="stable")
    found["told_apart"] = found["alike"] < 0.5
    return found[~(found["told_apart"] & found["strategy"].duplicated())]


def _telling_choices(one: Strategy, rivals: list[Strategy], histories: Histories) -> np.ndarray:
    """(subjects, rivals) In how many of a subject's rounds the rival prescribes something else."""
    automata = Model((one, *rivals)).automata
    _, subject = np.unique(histories.subject, return_inverse=True)
    prescribed = automata.cooperate[walk(automata, histories)].T
    return np.array([np.bincount(subject, other != prescribed[0]) for other in prescribed[1:]]).T
