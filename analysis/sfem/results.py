"""One group's estimates, by name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from analysis.sfem.fitting.covariates import CovariateTerms
from analysis.sfem.fitting.criteria import criteria, free_parameters
from analysis.sfem.fitting.identification import Ridge, ridges
from analysis.sfem.fitting.likelihood import FLOOR, Block, Points, log_shares_at, posterior_at
from analysis.sfem.fitting.maximum import Maximum
from analysis.sfem.fitting.newton import rescaled
from analysis.sfem.models.model import TREMBLE, Model

_NOBODY = 1e-3
"""A share of fewer subjects than this is reported as zero, which the climb never quite reaches."""
_NEVER = 1e-10
"""A chance this near to 0 or 1 is reported as that."""
_RULED_OUT = 1e-5
"""The covariates rule out a strategy for a subject if they give it less chance than this."""
_NO_CHOICE = 0.01
"""A chance that governs fewer choices than this has no estimate."""


@dataclass(frozen=True)
class GroupFit:
    """The estimates of one treatment or other group. What has no estimate is NaN."""

    group: str
    """The group's name."""
    by: dict[str, Any]
    """The value of each column that defines the group."""
    subjects: int
    """The number of subjects."""
    choices: int
    """The number of their choices that were scored."""
    shares: dict[str, float]
    """Each strategy's share of the subjects."""
    families: dict[str, float]
    """Sums of shares by family and category."""
    sigma: float
    """σ, the chance of choosing as a pure state prescribes."""
    tremble: float
    """ε = 1 − σ."""
    gamma: float
    """The same as a logit's scale γ: σ = 1 / (1 + exp(−1/γ))."""
    parameters: dict[str, float]
    """Strategies' own trembles and chances of C, such as "TFT.tremble" and "SemiGrim.CC"."""
    coefficients: dict[str, float]
    """The covariates' log odds, such as "TFT:age", against the strategy `reference`."""
    reference: str | None
    """The strategy against which the `coefficients` are measured."""
    separated: tuple[str, ...]
    """Coefficients that may be infinite: the covariates rule out a strategy for some subjects."""
    log_likelihood: float
    """The log-likelihood at the estimates."""
    gap: float
    """The most log-likelihood that is still to be gained; see `certified`."""
    certified: bool
    """Whether `gap` holds against all other estimates, or only against other shares."""
    converged: bool
    """Whether the search reached its maximum."""
    free_parameters: int
    """The number of estimates that the information criteria count."""
    aic: float
    """Akaike's information criterion. For all three criteria, lower is better."""
    bic: float
    """The Bayesian information criterion."""
    icl: float
    """BIC with a penalty for subjects whose strategy is uncertain."""
    ranges: dict[str, tuple[float, float]]
    """How low and high each unidentified share can be at the same likelihood."""
    identified_sums: dict[tuple[str, ...], float]
    """For each set of unidentified shares, their sum."""
    fixed: tuple[str, ...]
    """The estimates that were given rather than estimated."""
    dropped: tuple[str, ...]
    """The strategies that selection left out. Their shares are zero."""
    standard_errors: dict[str, float] = field(default_factory=dict)
    """The bootstrap's standard errors, by estimate."""
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The bootstrap's 95% intervals, by estimate."""
    upper_bounds: dict[str, float] = field(default_factory=dict)
    """For each share of zero, the upper end of its interval."""
    units: str | None = None
    """What the bootstrap drew, such as "3 lab sessions"."""
    sigma_applies_to: float = 1.0
    """The share of choices that σ describes. The others were made in states with a chance of C."""
    members: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The candidates that each family or category sums."""
    actions: int = 2
    """The number of actions that a subject chooses from."""

    @property
    def unidentified(self) -> tuple[str, ...]:
        """The strategies whose shares the data can't identify."""
        return tuple(self.ranges)

    @property
    def estimates(self) -> dict[str, dict[str, float]]:
        """All estimates, by kind and name."""
        return {
            "share": self.shares,
            "family": self.families,
            "noise": {"sigma": self.sigma, TREMBLE: self.tremble, "gamma": self.gamma},
            "parameter": self.parameters,
            "coefficient": self.coefficients,
        }

    def identifies(self, name: str) -> bool:
        """Whether the data identify this share, family's sum or coefficient."""
        if name in self.separated:
            return False
        members = set(self.members.get(name, [name]))
        # Of each set of unidentified shares, a sum must hold either all or none.
        return all(members.issuperset(s) or members.isdisjoint(s) for s in self.identified_sums)


@dataclass(frozen=True)
class JointFit:
    """Groups that were estimated together: one, unless parameters are pooled."""

    model: Model
    maximum: Maximum
    terms: CovariateTerms | None = None

    def estimates(self, block: Block, points: Points) -> dict[str, dict[str, np.ndarray]]:
        """A group's estimates at each point, by kind and name."""
        shares = dict(zip(self.model.names, self._shares(block, points).T, strict=True))
        families = {
            family: np.minimum(sum(shares[name] for name in members), 1)
            for family, members in self.model.families.items()
        }
        chances, tremble = self._chances(block, points)
        return {
            "share": shares,
            "family": families,
            "noise": {
                "sigma": 1 - tremble,
                TREMBLE: tremble,
                "gamma": gamma_of(tremble, self.model.actions),
            },
            "parameter": {name: values for name, values in chances.items() if name != TREMBLE},
            "coefficient": self._coefficients(block, points),
        }

    def under_trembles(self, block: Block) -> float:
        """How many of the group's choices were made in pure states, by subjects' posteriors."""
        belief = posterior_at(block, self.maximum.point)[0]
        is_tremble = np.array([*(p.is_tremble for p in self.model.parameters), False])
        counted = is_tremble[self.model.automata.slots].repeat(2, axis=1)
        by_pattern = np.einsum("ks,ksn->nk", counted, block.events)
        return float(np.vdot(belief, by_pattern[block.pattern - block.patterns.start]))

    def reference(self, block: Block) -> int:
        """The number of the commonest strategy, against which coefficients are given."""
        return int(self.maximum.point.shares[0, block.mixture].argmax())

    def separated(self, block: Block) -> tuple[str, ...]:
        """The coefficients that may be infinite, as the covariates rule out their strategy."""
        if self.terms is None:
            return ()
        point = self.maximum.point
        ruled_out = log_shares_at(block, point).min(axis=(1, 2)) < np.log(_RULED_OUT)
        names = compress(self.model.names, ruled_out | ruled_out[self.reference(block)])
        unbounded = {f"{name}:{term}" for name in names for term in self.terms.names}
        return tuple(name for name in self._coefficients(block, point) if name in unbounded)

    def _shares(self, block: Block, points: Points) -> np.ndarray:
        """The shares (points, strategies), with those that stand for nobody set to zero."""
        held = self.maximum.problem.held[block.mixture]
        shares, given = points.shares[:, [block.mixture]], np.nan_to_num(held)
        followed = np.isnan(held) & (shares * len(block.pattern) > _NOBODY * (1 - given.sum()))
        return np.clip(rescaled(shares, followed, 1 - given.sum(), given)[:, 0], 0, 1)

    def _chances(self, block: Block, points: Points) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Each chance at each point by name, and the mean tremble at each point.

        The mean weighs each tremble by the choices that it governs. An estimated chance that
        governs none is NaN.
        """
        chances = points.chances[:, block.parameters]
        exposure = points.exposure[:, block.parameters]
        chances = np.where(np.minimum(chances, 1 - chances) < _NEVER, chances.round(), chances)
        known = (exposure > _NO_CHOICE) | ~self.maximum.problem.free[block.parameters]
        weights = (exposure + FLOOR) * known * [p.is_tremble for p in self.model.parameters]
        with np.errstate(invalid="ignore"):
            tremble = np.vecdot(chances, weights / weights.sum(axis=1, keepdims=True))
        names = [parameter.name for parameter in self.model.parameters]
        by_name = dict(zip(names, np.where(known, chances, np.nan).T, strict=True))
        return by_name, np.where(
            weights.any(axis=1), np.minimum(tremble, self.model.most_tremble), np.nan
        )

    def _coefficients(self, block: Block, points: Points) -> dict[str, np.ndarray]:
        if self.terms is None:
            return {}
        reference = self.reference(block)
        betas = self.terms.in_own_units(points.coefficients[:, block.mixture])
        followed = self._shares(block, self.maximum.point)[0] > 0
        return {
            f"{name}:{term}": betas[:, strategy, place] - betas[:, reference, place]
            for strategy, name in enumerate(self.model.names)
            for place, term in enumerate(self.terms.names)
            if followed[strategy] and strategy != reference
        }


def gamma_of(tremble: np.ndarray, actions: int = 2) -> np.ndarray:
    """The literature's γ = 1/ln((k − 1)σ/(1 − σ)), for σ = 1 − `tremble` and k `actions`."""
    with np.errstate(divide="ignore"):
        return 1 / np.log(np.maximum((actions - 1) * (1 - tremble) / tremble, 1))


def describe(joint: JointFit, groups: Sequence[tuple[str, dict[str, Any], int]]) -> list[GroupFit]:
    """The fit of each group in `joint`, given its label, columns and number of choices."""
    maximum, names = joint.maximum, joint.model.names
    problem, point = maximum.problem, maximum.point
    scores, flat = criteria(problem, point, problem.held), ridges(maximum)
    absent = [name for name, held in zip(names, problem.held[0], strict=True) if held == 0]
    fixed = tuple(joint.model.fixed)
    if TREMBLE in fixed:
        fixed += ("sigma", "gamma")
    fits = []
    for block, (label, by, choices) in zip(problem.blocks, groups, strict=True):
        values = {
            kind: {name: float(value[0]) for name, value in named.items()}
            for kind, named in joint.estimates(block, point).items()
        }
        sets = [tuple(names[n] for n in ridge.members) for ridge in flat[block.mixture]]
        fit = GroupFit(
            group=label,
            by=by,
            subjects=len(block.pattern),
            choices=choices,
            shares=values["share"],
            families=values["family"],
            sigma=values["noise"]["sigma"],
            tremble=values["noise"][TREMBLE],
            gamma=values["noise"]["gamma"],
            parameters=values["parameter"],
            coefficients=values["coefficient"],
            reference=names[joint.reference(block)] if joint.terms else None,
            separated=joint.separated(block),
            log_likelihood=float(posterior_at(block, point)[1].sum()),
            gap=maximum.gap,
            certified=maximum.certified,
            converged=maximum.converged,
            free_parameters=free_parameters(problem, problem.held),
            aic=scores["aic"],
            bic=scores["bic"],
            icl=scores["icl"],
            ranges=_ranges(flat[block.mixture], names),
            identified_sums={s: sum(values["share"][name] for name in s) for s in sets},
            fixed=fixed,
            dropped=tuple(name for name in absent if name not in joint.model.fixed),
            sigma_applies_to=round(joint.under_trembles(block) / max(choices, 1), 6),
            members=joint.model.families,
            actions=joint.model.actions,
        )
        fits.append(fit)
    return fits


def _ranges(flat: list[Ridge], names: list[str]) -> dict[str, tuple[float, float]]:
    return {
        names[member]: (float(least), float(most))
        for ridge in flat
        for member, least, most in zip(ridge.members, ridge.least, ridge.most, strict=True)
    }
