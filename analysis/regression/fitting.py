"""The coefficients of a linear, probit or logit model."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve
from scipy.special import expit, log_expit, log_ndtr, ndtr

from analysis.regression.cells import Cells
from analysis.regression.formulas import INTERCEPT
from analysis.regression.terms import Terms
from analysis.statistics.sandwich import Matrix, Sandwich, information_root
from pd_game.errors import PdlabError

LINEAR, PROBIT, LOGIT = MODELS = ("linear", "probit", "logit")

_MOST_FOR_STATSMODELS = 50_000
_MOST_STEPS = 25
_CLOSE = 1e-7


@dataclass(frozen=True, eq=False)
class Solution:
    """A fitted model.

    Attributes:
        coefficients: One for each column of `Terms.matrix`.
        sandwich: What each cluster adds to the fit.
        r_squared: R², or McFadden's pseudo R² of a probit or logit model.
        log_likelihood: That of a probit or logit model.
        residual_variance: That of a linear model, for classical standard errors.
        perfect: Whether no residual is left, so that there is nothing to test against.
    """

    coefficients: Matrix
    sandwich: Sandwich
    r_squared: float
    log_likelihood: float = np.nan
    residual_variance: float = np.nan
    perfect: bool = False


@dataclass(frozen=True, eq=False)
class _Slopes:
    """A binary model's log-likelihood, with each cell's score and weights in the information."""

    log_likelihood: float
    scores: Matrix
    expected: Matrix
    observed: Matrix

    @classmethod
    def at(cls, index: Matrix, cells: Cells, model: str) -> "_Slopes":
        yes, no = cells.size * cells.mean, cells.size * (1 - cells.mean)
        log_yes, log_no = log_chance(index, model), log_chance(-index, model)
        log_slopes = log_slope(index, model)
        up, down = np.exp(log_slopes - log_yes), np.exp(log_slopes - log_no)
        observed = expected = cells.size * up * down
        if model == PROBIT:
            observed = yes * up * (up + index) + no * down * (down - index)
        return cls(float(yes @ log_yes + no @ log_no), yes * up - no * down, expected, observed)


def fit_linear(terms: Terms) -> Solution:
    """Least squares, with each cell weighed by its observations."""
    cells, matrix = terms.cells, terms.matrix
    outcome = terms.within(cells.mean[:, None])[:, 0]
    coefficients = _step(matrix, cells.size, cells.size * outcome)
    # A second step removes the rounding error of the first.
    coefficients += _step(matrix, cells.size, cells.size * (outcome - matrix @ coefficients))
    residuals = outcome - matrix @ coefficients
    sandwich = Sandwich.of(matrix, cells.size, cells.size * residuals, cells.cluster)
    left = cells.spread.sum() + cells.size @ residuals**2
    # As in statsmodels, R² is about zero where the model holds no constant.
    centred = cells.mean - np.average(cells.mean, weights=cells.size) * _has_constant(terms)
    total = cells.spread.sum() + cells.size @ centred**2
    noise = 1e-20 * (cells.size @ cells.mean**2)
    r_squared = float(1 - left / total) if total > noise else np.nan
    perfect = bool(cells.size @ residuals**2 <= noise)
    variance = left / max(cells.size.sum() - len(coefficients), 1)
    return Solution(coefficients, sandwich, r_squared, residual_variance=variance, perfect=perfect)


def _has_constant(terms: Terms) -> bool:
    """Whether the model has an intercept, or terms that add up to one, as all treatments' do."""
    if INTERCEPT in terms.names or len(terms.cells.effects.columns):
        return True
    return bool(np.allclose(terms.matrix @ coefficients_of_ones(terms), 1))


def coefficients_of_ones(terms: Terms) -> Matrix:
    """The least-squares coefficients of an outcome that is always 1."""
    return _step(terms.matrix, terms.cells.size, terms.cells.size)


def fit_binary(terms: Terms, model: str, observed_information: bool) -> Solution:
    """Maximum likelihood of a probit or logit model.

    Stata's errors use the `observed_information`, and R's the expected. Only a probit's differ.
    """
    cells, matrix = terms.cells, terms.matrix
    coefficients = _start(terms, model)
    for _ in range(_MOST_STEPS):
        slopes = _Slopes.at(matrix @ coefficients, cells, model)
        step = _step(matrix, slopes.observed, slopes.scores)
        move = np.abs(matrix @ step).max()
        if move < _CLOSE or not np.isfinite(move):
            break
        coefficients = coefficients + step
    if not move < _CLOSE:
        raise _perfect_prediction(terms, step, model)
    weights = slopes.observed if observed_information else slopes.expected
    scores, log_likelihood = slopes.scores, slopes.log_likelihood
    share = np.average(cells.mean, weights=cells.size)
    constant = cells.size.sum() * (share * np.log(share) + (1 - share) * np.log1p(-share))
    return Solution(
        coefficients,
        Sandwich.of(matrix, weights, scores, cells.cluster),
        r_squared=float(1 - log_likelihood / constant),
        log_likelihood=log_likelihood,
        perfect=bool((np.abs(scores) < 1e-9 * cells.size).all()),
    )


def chance(index: Matrix, model: str) -> Matrix:
    """The chance that the outcome is 1."""
    return np.asarray(ndtr(index) if model == PROBIT else expit(index))


def log_chance(index: Matrix, model: str) -> Matrix:
    """The logarithm of `chance`, which stays accurate far in the tails."""
    return np.asarray(log_ndtr(index) if model == PROBIT else log_expit(index))


def log_slope(index: Matrix, model: str) -> Matrix:
    """The logarithm of the derivative of `chance`."""
    if model == PROBIT:
        return np.asarray(-(index**2 + np.log(2 * np.pi)) / 2)
    return np.asarray(log_expit(index) + log_expit(-index))


def without_constant_groups(cells: Cells, model: str) -> Cells:
    """The cells less each category or fixed effect's group in which the outcome is all 0 or all 1.

    Its coefficient would be infinite, and its observations say nothing of the others.
    """
    if not has_rates(cells):
        raise PdlabError(
            f'A {model} model needs an outcome from 0 to 1, and that of "{cells.formula.text}" '
            "isn't. Use the linear model."
        )
    if cells.mean.max() == 0 or cells.mean.min() == 1:
        raise PdlabError(f'The outcome of "{cells.formula.text}" never varies.')
    main_effects = [str(term.factors[0].expr) for term in cells.formula.terms if term.degree == 1]
    count = 0
    while count != len(cells.size):
        count = len(cells.size)
        for name in dict.fromkeys([*cells.effects, *main_effects]):
            column = cells.effects.get(name, cells.steps.get(name))
            if column is not None and column.dtype == "category":
                codes = column.cat.codes.to_numpy()
                shares = np.bincount(codes, cells.mean) / np.bincount(codes)
                constant = ((shares == 0) | (shares == 1))[codes]
                cells = cells.without(constant, f"of a {name} whose outcome never varies")
    return cells


def has_rates(cells: Cells) -> bool:
    """Whether the outcome lies from 0 to 1."""
    within = cells.mean.min() >= 0 and cells.mean.max() <= 1
    return bool(within and cells.spread.sum() <= _most_spread(cells))


def _most_spread(cells: Cells) -> float:
    """The spread of outcomes that are all 0 or 1, which none between them can exceed."""
    return float(cells.size @ (cells.mean * (1 - cells.mean))) * (1 + 1e-9) + 1e-9


def _start(terms: Terms, model: str) -> Matrix:
    """The coefficients to start from: statsmodels' estimate, or zeros for very many cells.

    With that many, Newton's steps from zero are much quicker than statsmodels.
    """
    cells = terms.cells
    if len(cells.size) > _MOST_FOR_STATSMODELS:
        return np.zeros(terms.matrix.shape[1])
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    link = families.links.Probit() if model == PROBIT else families.links.Logit()
    with warnings.catch_warnings(action="ignore"):  # `fit_binary` finds perfect prediction itself.
        glm = GLM(cells.mean, terms.matrix, families.Binomial(link), var_weights=cells.size)
        return np.asarray(glm.fit(wls_method="qr").params)


def _step(matrix: Matrix, weights: Matrix, scores: Matrix) -> Matrix:
    """Newton's step, (X'WX)⁻¹·X'·scores."""
    root = information_root(matrix, np.maximum(weights, 1e-200))
    return np.asarray(cho_solve((root, False), scores @ matrix, check_finite=False))


def _perfect_prediction(terms: Terms, step: Matrix, model: str) -> PdlabError:
    """The error for a likelihood that rises for ever. It names the term that moves most."""
    moves = np.nan_to_num(np.abs(step) * np.ptp(terms.matrix, axis=0))[terms.indicators :]
    return PdlabError(
        f'The {model} model "{terms.cells.formula.text}" has no estimate, because '
        f"{terms.names[moves.argmax()]} predicts some outcomes perfectly. Leave out that term or "
        "those observations, or use the linear model."
    )
