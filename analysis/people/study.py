"""`predict` and `fit_people`: fit models of people to a decision table, and compare them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Unpack

import numpy as np

from analysis.people.by_subject import fit_subjects
from analysis.people.fitting import Fitter
from analysis.people.folds import MOST_FOLDS, Folds, find_folds
from analysis.people.paths import Paths, find_paths
from analysis.people.results import ModelScore, Prediction
from analysis.people.rounds import ScoredRounds, find_rounds, models_that_can_be_fitted
from analysis.people.search import log_losses
from analysis.sample import Data, SampleOptions, prepare
from analysis.statistics.choices import Choices
from analysis.units import UNKNOWN_UNITS
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, check_range, pick, warn
from pd_game.seeds import derive_seed, fresh_seed
from pd_people.catalogue import ABOUT_BEST, ModelLike, Models, find_model, find_models
from pd_people.fits import People
from pd_people.model import PeopleModel

_METHODS = ("choices", "paths")


def predict(
    decisions: Data,
    models: Models = "quick",
    *,
    hold_out: str | None = None,
    folds: int = MOST_FOLDS,
    fit: str = "choices",
    forecasts: bool = False,
    by_subject: bool = False,
    delta: float | None = None,
    payoffs: str | Sequence[float] | None = None,
    seed: int | None = None,
    progress: Callable[[float, float], None] | None = None,
    **options: Unpack[SampleOptions],
) -> Prediction:
    """Fit models of people, and score each on choices that were left out of its fit.

    Args:
        decisions: A decision table, or files that hold one.
        models: Names, in a list or with commas between, or subclasses of `Person`. "quick" stands
            for the built-in models but ACT-R, "actr" for its five agents, and "all" for both.
        hold_out: The column whose values are left out in turn, such as "treatment", or "none".
            By default it is the independent unit.
        folds: The most folds. More values than that are split at random into as many folds.
        fit: "choices" maximises the likelihood of each choice given its true history. "paths"
            fits simulated groups to the paths of cooperation, and is much slower.
        forecasts: Also simulate each held-out group from its game and lengths alone.
        by_subject: Also fit each subject's own parameters.
        delta: δ, where the data lack it.
        payoffs: R, S, T and P, or a text such as "g=0.5,l=1", where the data lack them.
        seed: The seed of the simulations, for "paths" and `forecasts`.
        progress: Called now and then with the work done and the work in all.
        **options: Which rows, groups and units to use: see `SampleOptions`.

    Returns:
        The scores, which print as tables. `result["best"]` is one model's.

    Example:
        >>> from pdlab import Game, predict, simulate_people
        >>> table = simulate_people("irl-sg", Game(delta=0.75), supergames=9, groups=4, seed=1)
        >>> result = predict(table, "constant,memory-one")
        >>> result["memory-one"].held_out_log_loss < result["constant"].held_out_log_loss
        True
    """
    found = find_models(models)
    choices = Choices.of(prepare(decisions, **options))
    return compare_models(
        choices,
        found,
        hold_out=hold_out,
        folds=folds,
        fit=fit,
        forecasts=forecasts,
        by_subject=by_subject,
        game=_given_game(delta, payoffs),
        seed=seed,
        progress=progress,
    )


def fit_people(
    decisions: Data,
    model: ModelLike = "best",
    *,
    fit: str = "choices",
    window: str | None = None,
    delta: float | None = None,
    payoffs: str | Sequence[float] | None = None,
    seed: int | None = None,
) -> People:
    """Fit one model of people, with nothing held out.

    Args:
        decisions: A decision table, or files that hold one.
        model: Its name, or a subclass of `Person`.
        fit: "choices" or "paths", as for `predict`.
        window: The supergames or rounds to fit, such as "first:20".
        delta: δ, where the data lack it.
        payoffs: R, S, T and P, or a text such as "g=0.5,l=1", where the data lack them.
        seed: The seed of the simulations, for "paths".

    Returns:
        The model with its values, which can play, forecast and be saved.

    Example:
        >>> from pdlab import Game, fit_people, simulate_people
        >>> table = simulate_people("constant?p=0.3", Game(), supergames=20, groups=4, seed=1)
        >>> round(fit_people(table, "constant").parameters["p"], 1)
        0.3
    """
    result = compare_models(
        Choices.of(prepare(decisions, window=window)),
        [find_model(model)],
        hold_out="none",
        fit=fit,
        game=_given_game(delta, payoffs),
        seed=seed,
    )
    return result.models[0].people


def compare_models(
    choices: Choices,
    models: Sequence[PeopleModel],
    *,
    hold_out: str | None = None,
    folds: int = MOST_FOLDS,
    fit: str = "choices",
    forecasts: bool = False,
    by_subject: bool = False,
    game: Mapping[str, float] | None = None,
    seed: int | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Prediction:
    """`predict`, for choices that have been read and selected."""
    check_range("folds", folds, 2, 10_000)
    to_paths = pick("way to fit", fit, _METHODS) == "paths"
    data = find_rounds(choices, game or {})
    models = models_that_can_be_fitted(data, models)
    held_out = find_folds(data, hold_out, folds)
    if forecasts and not held_out:
        raise PdlabError("Forecasts are made for held-out groups, and here none is held out.")
    notes = list(choices.notes)
    if not data.units.are_known:
        notes.append(UNKNOWN_UNITS)
    if any(model.uses_game for model in models):
        notes += data.game_notes
    if any(model.name.partition("?")[0] == "best" for model in models):
        notes.append(f"{ABOUT_BEST} Its scores on those data are therefore optimistic.")
    paths = None
    if to_paths or forecasts:
        seed = fresh_seed() if seed is None else seed
        paths = find_paths(data, derive_seed(seed, "paths"))
        notes.append(f"The simulations' seed is {seed}.")

    # A model's work grows with its parameters, each of which costs a pass over the data.
    work = [(len(model.parameters) + 1) ** 2 for model in models]

    def advance(number: int, share: float) -> None:
        if progress:
            progress(sum(work[:number]) + share * work[number], sum(work))

    scores = []
    for number, model in enumerate(models):
        advance(number, 0)
        step = partial(advance, number)
        scores.append(_score(model, data, held_out, paths, to_paths, by_subject, step))
        advance(number, 1)
    return Prediction(tuple(scores), choices.rows, str(data.units), held_out, tuple(notes))


def _score(
    model: PeopleModel,
    data: ScoredRounds,
    folds: Folds | None,
    paths: Paths | None,
    to_paths: bool,
    by_subject: bool,
    advance: Callable[[float], None],
) -> ModelScore:
    """Fit one model to all choices and again without each fold, and collect its scores."""
    fitter = Fitter(model, data, paths if to_paths else None)
    converged = fitter.estimate.converged
    for_folds = 0.5 if by_subject else 1.0
    chances = forecasts = None
    if folds:
        chances = np.empty(len(folds.codes))
        forecasts = np.empty(len(folds.codes)) if paths else None
        for fold in range(folds.count):
            left_out = folds.codes == fold
            estimate = fitter.refit(~left_out)
            converged = converged and estimate.converged
            chances[left_out] = estimate.chances[left_out]
            if paths and forecasts is not None:
                path = paths.simulated(model, estimate.values, left_out)
                forecasts[left_out] = path[paths.point_of[left_out]]
            advance(for_folds * (fold + 1) / folds.count)
    if not converged:
        warn(f"A search for the parameters of {model.name} stopped short of the maximum.")
    subjects = fit_subjects(fitter, lambda done: advance((1 + done) / 2)) if by_subject else None
    return ModelScore(
        people=fitter.people(),
        doubt=fitter.uncertainty,
        log_likelihood=-float(log_losses(fitter.estimate.chances, data.cooperated).sum()),
        converged=converged,
        chances=fitter.estimate.chances,
        held_out_chances=chances,
        forecasts=forecasts,
        by_subject=subjects,
        cooperated=data.cooperated,
        units=data.units.codes,
    )


def _given_game(delta: float | None, payoffs: str | Sequence[float] | None) -> dict[str, float]:
    given = {}
    if delta is not None:
        given["delta"] = Game(delta=delta).delta
    if payoffs is not None:
        text = payoffs if isinstance(payoffs, str) else ",".join(map(str, payoffs))
        checked = Game.from_payoffs(text).payoffs
        given |= dict(zip("RSTP", checked, strict=True))
    return given
