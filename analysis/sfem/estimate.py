"""`sfem`: from a decision table to the shares of strategies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from analysis.columns import find_columns
from analysis.sample import Data, Sample, SampleOptions, prepare
from analysis.sfem.fit import Fit
from analysis.sfem.fitting import criteria
from analysis.sfem.fitting.covariates import CovariateTerms
from analysis.sfem.fitting.likelihood import make_problem
from analysis.sfem.fitting.maximum import maximise
from analysis.sfem.models.blanks import without_blanks
from analysis.sfem.models.candidates import Candidates, from_design
from analysis.sfem.models.model import Model, make_model
from analysis.sfem.models.samples import GroupData, per_subject, split, traits
from analysis.sfem.printing import cautions
from analysis.sfem.results import JointFit, describe
from analysis.units import combined_codes
from pd_game.dilemma.catalogue import Members, listed_members, strategy_set
from pd_game.errors import PdlabError, pick, warn

Strategies = Members


def sfem(
    decisions: Data,
    strategies: Strategies | None = None,
    *,
    trembles: str = "global",
    history: str = "played",
    fixed: Mapping[str, float] | None = None,
    pool: str | Sequence[str] = (),
    covariates: str | Sequence[str] = (),
    select: str | None = None,
    **options: Unpack[SampleOptions],
) -> Fit:
    """Estimate by maximum likelihood what share of subjects follows each strategy.

    Args:
        decisions: A decision table, or files that hold one.
        strategies: Sets (df2011, frd2012, all), names, strategy files or `Strategy` objects.
            By default df2011, or frd2012 and WSLS under noise, with thresholds for a known length.
            Other games have their own usual sets.
        trembles: One for all strategies ("global"), or one per "strategy" or per "state".
        history: Whether strategies recall their own action as "played" or as "prescribed".
        fixed: Values that are given, such as `{"tremble": 0.05, "AllC": 0, "SemiGrim.CC": 1}`.
        pool: What all groups have in common: "shares", "trembles", "probabilities", or the
            names of single trembles and probabilities.
        covariates: Columns, constant within a subject, on which the shares depend. Subjects for
            whom one is blank are left out, and the result's `left_out` names them.
        select: Drop strategies by "aic", "bic" or "icl".
        **options: Which rows, groups and units to use: see `SampleOptions`.

    Returns:
        The estimates of each group. Its methods add intervals, tests and expected payoffs.

    Example:
        >>> from pdlab import sfem, simulate_subjects
        >>> decisions = simulate_subjects({"AllD": 1}, subjects=10, seed=1)
        >>> sfem(decisions, "AllD,TFT")["all"].shares
        {'AllD': 1.0, 'TFT': 0.0}
    """
    criterion = None if select is None else pick("criterion", select, criteria.CRITERIA)
    sample = prepare(decisions, True, **options)
    roster, table, scored = sample.roster, sample.table, sample.selection.for_strategies
    candidates, split_rows = _models(sample, strategies, trembles, history, fixed or {})
    samples = split_rows(scored)
    model = samples[0].model
    pooled = _pooled(samples, pool)
    terms = _covariates(table, covariates, samples)
    complete, left_out = without_blanks(roster, scored, terms)
    if left_out.subjects:
        labels, samples = [one.label for one in samples], split_rows(complete)
        kept = {one.label for one in samples}
        left_out = replace(left_out, groups=tuple(name for name in labels if name not in kept))
    # Groups with pooled parameters are estimated together, and otherwise each alone.
    together = [samples] if pooled else [[sample] for sample in samples]
    joints = [_estimate(candidates, table, some, terms, pooled, criterion) for some in together]
    groups = [
        group
        for joint, some in zip(joints, together, strict=True)
        for group in describe(joint, [(s.label, s.by, s.choices) for s in some])
    ]
    for caution in cautions(groups):
        warn(caution)
    notes = [*candidates.notes, *sample.selection.strategy_notes, *sample.grouping.notes]
    notes += _method_notes(table, model, pooled, criterion)
    if fixed:
        notes.append(f"Fixed: {', '.join(f'{name} = {x:g}' for name, x in fixed.items())}.")
    return Fit(
        tuple(groups), tuple(notes), roster, tuple(samples), tuple(joints), tuple(terms), left_out
    )


def _models(
    sample: Sample,
    strategies: Strategies | None,
    trembles: str,
    history: str,
    fixed: Mapping[str, float],
) -> tuple[Candidates, Callable[[np.ndarray], list[GroupData]]]:
    """The candidates, and what makes the groups' data of some scored rows under their models."""
    if any(sample.stages.values()):
        from analysis.sfem.models.game_models import (  # The dilemma needs none.
            models_of,
            split_by_seat,
        )

        members = None if strategies is None else listed_members(strategies)
        models, candidates = models_of(sample, members, trembles, history, fixed)
        return candidates, partial(split_by_seat, sample, models=models)
    candidates = from_design(sample) if strategies is None else Candidates(strategy_set(strategies))
    model = make_model(candidates.strategies, trembles, history, fixed)
    return candidates, partial(split, sample, model=model)


def _estimate(
    candidates: Candidates,
    table: pd.DataFrame,
    samples: list[GroupData],
    covariates: list[str],
    pooled: list[str],
    criterion: str | None,
) -> JointFit:
    """The fit of groups that are estimated together."""
    model, design, matrices = samples[0].model, None, None
    if covariates:
        design, matrix = CovariateTerms.of(traits(table, samples, covariates))
        matrices = np.split(matrix, np.cumsum([len(sample.counts) for sample in samples])[:-1])
        if "shares" not in pooled:
            # Each group gets its own coefficients. Refuse covariates that are constant or
            # collinear within one of them.
            for sample in samples:
                CovariateTerms.of(traits(table, [sample], covariates))
    absent = set.intersection(*(set(candidates.absent.get(one.label, ())) for one in samples))
    without = replace(model, fixed=dict.fromkeys(absent, 0.0) | dict(model.fixed))
    maximum = maximise(
        make_problem(without, [sample.counts for sample in samples], matrices, pooled)
    )
    return JointFit(model, criteria.select(maximum, criterion) if criterion else maximum, design)


def _pooled(samples: list[GroupData], pool: str | Sequence[str]) -> list[str]:
    """The names of the pooled parameters, and "shares" if they are."""
    model = samples[0].model
    if pool and not all(model.is_like(sample.model) for sample in samples):
        raise PdlabError(
            "Only groups with the same strategies and number of actions can be pooled."
        )
    meanings = {"shares": ["shares"], **{p.name: [p.name] for p in model.parameters}}
    if trembles := [p.name for p in model.parameters if p.is_tremble]:
        meanings |= dict.fromkeys(("trembles", "tremble", "sigma"), trembles)
    if chances := [p.name for p in model.parameters if not p.is_tremble]:
        meanings["probabilities"] = chances
    words = [word for word in (pool.split(",") if isinstance(pool, str) else pool) if word.strip()]
    names = (name for word in words for name in meanings[pick("thing to pool", word, meanings)])
    return list(dict.fromkeys(names))


def _covariates(
    table: pd.DataFrame, names: str | Sequence[str], samples: list[GroupData]
) -> list[str]:
    """The columns that the user named as covariates, checked."""
    try:
        columns = find_columns(table, names or ())
    except PdlabError as error:  # The readers drop a column in which there is nothing.
        raise PdlabError(f"{error} A covariate that is blank for all counts as missing.") from None
    models = [sample.model for sample in samples]
    if columns and any(one.fixed.get(name, 0) > 0 for one in models for name in one.names):
        raise PdlabError("With covariates, shares differ by subject, so none can be fixed above 0.")
    for name in columns:
        codes = combined_codes(table, [name])
        for sample in samples:
            per_subject(codes, sample, f"The covariate {name}")
    return columns


def _method_notes(
    table: pd.DataFrame, model: Model, pooled: list[str], criterion: str | None
) -> list[str]:
    """A sentence for each way in which the estimate departs from the plain model."""
    notes = []
    if "intended_action" in table:
        notes.append("Intended actions are scored; those carried out make the history.")
    if "signal" in table:
        notes.append(
            "Monitoring was imperfect: a history holds the own actions and the signals received."
        )
    if model.history == "prescribed":
        notes.append("Strategies recall their own action as prescribed.")
    if model.trembles != "global":
        notes.append(
            f"Each {model.trembles} has its own tremble; sigma is their mean over choices."
        )
    if pooled:
        notes.append(
            f"Pooled across groups: {', '.join(pooled)}. AIC, BIC and ICL are of all groups."
        )
    if criterion:
        notes.append(f"Strategies were selected by {criterion.upper()}.")
    return notes
