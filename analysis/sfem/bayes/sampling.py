"""From a fit's groups to their draws from the hierarchical model."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from analysis.sfem.bayes.chain import TREMBLES, Evidence, run_chain
from analysis.sfem.bayes.result import GroupDraws
from analysis.sfem.inference.clusters import Clusters
from analysis.sfem.models.counts import Counts
from analysis.sfem.models.model import TREMBLE, Model
from analysis.sfem.models.samples import GroupData
from analysis.sfem.results import gamma_of
from pd_game.errors import PdlabError
from pd_game.seeds import derive_seed

CHAINS = 4
MOST_CELLS = 200_000
"""The most subjects times strategies in a group."""
_MOST_VALUES = 100_000_000
"""The most numbers that the draws of all groups may hold."""


def sample_groups(
    samples: Sequence[GroupData],
    clusters: Sequence[Clusters],
    draws: int,
    seed: int,
    progress: Callable[[float, float], None] | None,
) -> tuple[GroupDraws, ...]:
    """Run each group's chains. Each discards half as many draws as it keeps, as a warm-up."""
    if any(one.model.fixed or one.model.trembles != "global" for one in samples):
        raise PdlabError(
            "The hierarchical model gives each subject a tremble and each unit its shares, so "
            "it can't have fixed ones, or trembles by strategy or state."
        )
    _check_size(max((one.model for one in samples), key=lambda m: len(m.names)), samples, draws)
    groups = []
    for number, (sample, drawn) in enumerate(zip(samples, clusters, strict=True)):
        model = sample.model
        data = _evidence(model, sample.counts, drawn.units.codes)
        chains = []
        for chain in range(CHAINS):
            generator = np.random.default_rng(derive_seed(seed, "chain", sample.label, chain))
            chains.append(run_chain(data, draws // 2, draws, generator))
            if progress:
                progress(number + (chain + 1) / CHAINS, len(samples))
        kept, by_subject = zip(*chains, strict=True)
        subjects = pd.DataFrame(np.mean(by_subject, axis=0), columns=[*model.names, TREMBLE])
        subjects[TREMBLE] *= _scale(model)
        shows_correlation = 1 < drawn.units.count < len(sample.counts)
        groups.append(
            GroupDraws(
                group=sample.label,
                units=str(drawn.units),
                draws=_by_name(model, np.array(kept), shows_correlation),
                subjects=subjects,
            )
        )
    return tuple(groups)


def _scale(model: Model) -> float:
    """The chain's trembles reach to ½. With more actions they are stretched by this factor."""
    return 2 * model.most_tremble


def _check_size(model: Model, samples: Sequence[GroupData], draws: int) -> None:
    most = MOST_CELLS // len(model.names)
    for sample in samples:
        if len(sample.counts) > most:
            raise PdlabError(
                f"{sample.label} has {len(sample.counts):,} subjects; with these strategies the "
                f"hierarchical model takes at most {most:,} in a group."
            )
    estimates = len(model.names) + len(model.families) + len(model.parameters) + 4
    if CHAINS * draws * len(samples) * estimates > _MOST_VALUES:
        raise PdlabError("So many draws of so many groups won't fit in memory. Take fewer.")


def _evidence(model: Model, counts: Counts, unit: np.ndarray) -> Evidence:
    slots = model.automata.slots
    is_tremble = np.array([*(p.is_tremble for p in model.parameters), False])
    is_chance = np.array([*(not p.is_tremble for p in model.parameters), False])
    errors = np.einsum("nkse,ks->nke", counts.events, is_tremble[slots].astype(float))
    trembles = TREMBLES * _scale(model)
    logs = errors @ np.stack([np.log(trembles), np.log1p(-trembles)])
    top = logs.max(axis=2)
    return Evidence(
        by_tremble=np.exp(np.maximum(logs - top[:, :, None], -300)),
        log_scale=top if counts.known is None else top + counts.known,
        events=counts.events.astype(float),
        chance_of_slot=np.where(is_chance, np.cumsum(is_chance) - 1, -1)[slots],
        unit=unit.astype(np.int64),
    )


def _by_name(
    model: Model, kept: np.ndarray, shows_correlation: bool
) -> dict[str, dict[str, np.ndarray]]:
    """The chains' draws (chains, draws) of each estimate, by kind and name."""
    columns = iter(np.moveaxis(kept, 2, 0))
    shares = {name: next(columns) for name in model.names}
    chances = {p.name: next(columns) for p in model.parameters if not p.is_tremble}
    correlation, tremble, spread = columns
    tremble, spread = tremble * _scale(model), spread * _scale(model)
    noise, variation = {}, {}
    if any(parameter.is_tremble for parameter in model.parameters):
        noise = {"sigma": 1 - tremble, TREMBLE: tremble, "gamma": gamma_of(tremble, model.actions)}
        variation["tremble_sd"] = spread
    if shows_correlation:
        variation["correlation"] = correlation
    families = {
        family: np.sum([shares[name] for name in members], axis=0)
        for family, members in model.families.items()
    }
    return {
        "share": shares,
        "family": families,
        "noise": noise,
        "parameter": chances,
        "variation": variation,
    }
