"""`Fit`, the result of `sfem`.

Each method checks its arguments and hands the work to a module of this package. It imports that
module only when it is called, so that a plain estimate starts quickly.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from analysis.labels import some_of
from analysis.sfem import printing
from analysis.sfem.bayes.result import HierarchicalFit
from analysis.sfem.fitting.likelihood import posterior_at
from analysis.sfem.inference.clusters import clusters_of
from analysis.sfem.models.blanks import LeftOut
from analysis.sfem.models.model import Model
from analysis.sfem.models.samples import GroupData
from analysis.sfem.results import GroupFit, JointFit
from analysis.stages import only_dilemma
from analysis.units import SUBJECT_KEY, UNKNOWN_UNITS, Roster
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, check_range, pick, unknown, warn
from pd_game.seeds import fresh_seed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

METHODS = ("adjusted", "classic")
MOST_DRAWS = 100_000
_ASSUMED = (
    "The data don't say who met whom, so the bootstrap drew subjects, and no interval is given. "
    "Name the independent unit with --cluster: their lab session or matching group, or subject if "
    "they never met."
)

Progress = Callable[[float, float], None]


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Strategy estimates for each group. `fit["D5R32"]` is one group's."""

    groups: tuple[GroupFit, ...]
    """The estimates of each group."""
    notes: tuple[str, ...]
    """Sentences on which choices were scored and how. `left_out` has those on blank covariates."""
    _roster: Roster
    _samples: tuple[GroupData, ...]
    _joints: tuple[JointFit, ...]
    _covariates: tuple[str, ...]
    left_out: LeftOut
    """The subjects who aren't in the estimates because a covariate is blank for them."""
    draws: int = field(default=0, kw_only=True)
    """The bootstrap's number of draws, or 0 if there was none."""
    seed: int | None = field(default=None, kw_only=True)
    """The bootstrap's seed, if there was one."""
    method: str | None = field(default=None, kw_only=True)
    """How the intervals were made: "adjusted" or "classic"."""

    def __getitem__(self, group: str) -> GroupFit:
        return self.groups[self._number(group)]

    def __iter__(self) -> Iterator[GroupFit]:
        return iter(self.groups)

    def bootstrap(
        self,
        draws: int = 1000,
        *,
        cluster: str | None = None,
        seed: int | None = None,
        progress: Progress | None = None,
        method: str = "adjusted",
    ) -> Self:
        """The fit with standard errors and 95% intervals, from a full refit of each draw.

        Args:
            draws: How many samples to draw. Each takes clusters, then subjects within them.
            cluster: A column, such as "subject" or "session". By default, the highest independent
                unit in the data.
            seed: Makes the draws repeatable.
            progress: Is called now and then with the work done and the total.
            method: "adjusted" intervals keep their coverage with 3 or more clusters. "classic" ones
                are the draws' percentiles, as most papers have them, and are too narrow with few
                clusters. The standard errors are the same.

        Returns:
            A copy whose groups have `standard_errors`, `intervals` and `upper_bounds`. The last
            two are empty for a group with a single independent unit, or with unknown ones.

        Example:
            >>> from pdlab import sfem, simulate_subjects
            >>> fit = sfem(simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=100, seed=1))
            >>> low, high = fit.bootstrap(200, seed=1)["all"].intervals["AllD"]
            >>> low < 0.5 < high
            True
        """
        from analysis.sfem.inference.bootstrap import bootstrap

        method = pick("method", method, METHODS)
        check_range("The number of bootstrap draws", draws, 2, MOST_DRAWS)
        seed = fresh_seed() if seed is None else seed
        clusters = clusters_of(self._roster, self._samples, cluster)
        groups = bootstrap(self._joints, self.groups, clusters, method, draws, seed, progress)
        notes = tuple(note for note in self.notes if note != _ASSUMED)
        if not all(own.units.are_known for own in clusters):
            notes += (_ASSUMED,)
        return replace(self, groups=groups, notes=notes, draws=draws, seed=seed, method=method)

    def compare(
        self,
        *groups: str,
        draws: int = 1000,
        cluster: str | None = None,
        seed: int | None = None,
        method: str = "adjusted",
    ) -> pd.DataFrame:
        """Test whether each two groups differ: in their shares, and in all parameters.

        Args:
            groups: The groups' labels. By default, all that have the same strategies.
            draws: For the classic method, the maximum number of permutations.
            cluster: The column of independent units. By default, the highest in the data.
            seed: Makes the classic method's draws repeatable.
            method: "adjusted" is an F test on the units' scores, for units of any size and kind.
                "classic" is a likelihood-ratio test, with p from permuting units among groups.

        Returns:
            Two rows for each pair, with `statistic` and `p`. `least_p` is the smallest p that so
            many units and draws can give.

        Example:
            >>> from pdlab import sfem, simulate_subjects
            >>> decisions = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=80, seed=1)
            >>> fit = sfem(decisions.assign(treatment=decisions["matching_group"] % 2))
            >>> list(fit.compare()["test"])
            ['shares', 'all parameters']
        """
        from analysis.sfem.inference.comparison import compare

        method = pick("method", method, METHODS)
        check_range("The number of draws", draws, 2, MOST_DRAWS)
        numbers = dict.fromkeys(map(self._number, groups)) if groups else range(len(self.groups))
        clusters = clusters_of(self._roster, self._samples, cluster)
        sides = [(self._samples[n], clusters[n]) for n in numbers]
        seed = fresh_seed() if seed is None else seed
        covariates = list(self._covariates)
        return compare(self._roster.table, covariates, sides, method, draws, seed)

    def goodness_of_fit(self, draws: int = 200, *, seed: int | None = None) -> pd.DataFrame:
        """Test each group's fit against data simulated from it.

        Args:
            draws: How many data sets to simulate and refit.
            seed: Makes them repeatable.

        Returns:
            Two tests for each group, with `statistic` and `p`. A small p speaks against the model.

        Example:
            >>> from pdlab import sfem, simulate_subjects
            >>> fit = sfem(simulate_subjects({"AllD": 0.5, "WSLS": 0.5}, seed=1), "AllD,TFT")
            >>> fit.goodness_of_fit(19, seed=1)["p"].tolist()
            [0.05, 0.05]
        """
        from analysis.sfem.inference.goodness import goodness_of_fit

        check_range("The number of draws", draws, 2, MOST_DRAWS)
        seed = fresh_seed() if seed is None else seed
        return goodness_of_fit(self._joints, self._samples, draws, seed)

    def hierarchical(
        self,
        draws: int = 5000,
        *,
        cluster: str | None = None,
        seed: int | None = None,
        progress: Progress | None = None,
    ) -> HierarchicalFit:
        """Estimate the same groups by a Bayesian model in which units and subjects differ.

        Each independent unit has its own shares, drawn around the group's, and each subject their
        own tremble. A warning says if the chains haven't converged.

        Args:
            draws: The draws kept in each of four chains, after a warm-up of half as many.
            cluster: The column of the units. By default, the highest independent unit in the data.
            seed: Makes the draws repeatable.
            progress: Is called now and then with the work done and the total.

        Returns:
            Posterior means and intervals, convergence diagnostics, and the draws themselves.
        """
        from analysis.sfem.bayes.sampling import sample_groups

        check_range("The number of draws", draws, 100, MOST_DRAWS)
        self._check_plain("The hierarchical model")
        seed = fresh_seed() if seed is None else seed
        clusters = clusters_of(self._roster, self._samples, cluster)
        if not all(own.units.are_known for own in clusters):
            raise PdlabError(UNKNOWN_UNITS)
        groups = sample_groups(self._samples, clusters, draws, seed, progress)
        notes = (*printing.on_families(self.groups[0]), *self.notes)
        found = HierarchicalFit(groups, self._subjects(), draws, seed, notes)
        if found.unconverged:
            labels = some_of(found.unconverged)
            warn(f"The chains haven't converged in {labels}. Take more draws, or fewer strategies.")
        return found

    def payoffs(self, game: Game | None = None, *, rounds: int | None = None) -> pd.DataFrame:
        """What each strategy can expect to earn against each group's estimated population.

        The figures are exact, and allow for the implementation noise and the signals in the data.
        A group whose game isn't known is left out, with a warning.

        Args:
            game: The payoffs and δ. By default, each group's own, as far as the data tell.
            rounds: The length of a supergame, if it was known to the players.

        Returns:
            A row for each group and strategy. `payoff` is the points per round when both sides
            tremble as estimated, and `best_response` marks the highest among the candidates. Both
            also come with the ending `_without_trembles`. `attrs["notes"]` has the assumptions.

        Example:
            >>> from pdlab import Game, sfem, simulate_subjects
            >>> fit = sfem(simulate_subjects({"AllC": 1}, tremble=0, seed=1), "AllC,AllD")
            >>> fit.payoffs(Game(reward=40, delta=0.75))["payoff"].round(6).tolist()
            [40.0, 50.0]
        """
        from analysis.sfem.payoffs import conditions_of, payoffs_of_groups

        only_dilemma(self._roster.table, "A strategy's expected payoff")
        conditions, notes = conditions_of(self._roster.table, self._samples, game, rounds)
        table = payoffs_of_groups(self._model, self.groups, conditions)
        table.attrs["notes"] = notes
        return table

    def over_time(self, width: int | None = None) -> pd.DataFrame:
        """The shares in a window that moves over the supergames.

        A group has at most ten windows. One that holds fewer than half of its subjects has no
        estimate.

        Args:
            width: The supergames in a window. By default, a third of each group's.

        Returns:
            A row for each group, window and strategy: the window's `first` and `last` supergame,
            the `share`, whether it is `identified`, and `sigma`, `subjects` and `choices`.

        Example:
            >>> from pdlab import sfem, simulate_subjects
            >>> fit = sfem(simulate_subjects({"AllD": 1}, supergames=4, seed=1), "AllD")
            >>> fit.over_time(3)[["first", "last"]].to_numpy().tolist()
            [[1, 3], [2, 4]]
        """
        from analysis.sfem.moving import over_time

        if width is not None:
            check_range("The width of a moving window", width, 1, 1_000_000)
        self._check_plain("A moving window")
        return over_time(self._roster.table, self._samples, width)

    def plot_over_time(self, width: int | None = None) -> "Figure":
        """Draw `over_time(width)`: a panel for each group, and a line for each common strategy."""
        from analysis.sfem.plots import moving_figure

        return moving_figure(self.over_time(width))

    def posteriors(self) -> pd.DataFrame:
        """A row per subject: the chance, given their choices, that they follow each strategy."""
        beliefs = [
            pd.DataFrame(posterior_at(block, joint.maximum.point)[0], columns=joint.model.names)
            for joint in self._joints
            for block in joint.maximum.problem.blocks
        ]
        table = pd.concat(beliefs, ignore_index=True).round(12)
        return pd.concat([self._subjects(), table], axis=1)

    def table(self) -> pd.DataFrame:
        """A row for each group and estimate."""
        return printing.long_table(self.groups)

    def summary(self) -> pd.DataFrame:
        """The table for a paper: a column of text per group, with standard errors in brackets."""
        return printing.summary(self.groups)

    def remarks(self) -> list[str]:
        """The sentences that belong under the table, starting with who was left out."""
        on_estimates = printing.remarks(self.groups, self.draws, self.seed, self.method)
        return [*self.left_out.notes(), *on_estimates]

    def to_dict(self) -> dict[str, Any]:
        """What `pdlab sfem --format json` prints."""
        data: dict[str, Any] = {
            "groups": [printing.as_data(group) for group in self.groups],
            "draws": self.draws,
            "seed": self.seed,
            "method": self.method,
            "notes": [*self.left_out.notes(), *self.notes],
        }
        if self._covariates:
            data["left_out"] = self.left_out.to_dict()
        return data

    def plot(self) -> "Figure":
        """The shares, with their intervals after a bootstrap."""
        from analysis.sfem.plots import share_figure

        return share_figure(self.table())

    def __repr__(self) -> str:
        return printing.text(printing.tables(self.groups), [*self.remarks(), *self.notes])

    def _repr_html_(self) -> str:
        return printing.html(printing.tables(self.groups), [*self.remarks(), *self.notes])

    @property
    def _model(self) -> Model:
        """The strategies and their parameters, which are the same in every group of the dilemma."""
        return self._joints[0].model

    def _number(self, group: str) -> int:
        labels = [fit.group for fit in self.groups]
        if str(group) not in labels:
            raise unknown("group", str(group), labels)
        return labels.index(str(group))

    def _subjects(self) -> pd.DataFrame:
        """A row for each subject of each group, with the columns that identify them."""
        identity = self._roster.table.filter(SUBJECT_KEY)
        table = identity.iloc[np.concatenate([sample.first_rows for sample in self._samples])]
        table = table.reset_index(drop=True)
        table.insert(0, "group", [s.label for s in self._samples for _ in s.first_rows])
        return table

    def _check_plain(self, what: str) -> None:
        """Refuse what doesn't go with a method that estimates each group anew and on its own."""
        pooled = len(self._joints) < len(self.groups)
        if pooled or self._covariates or any(group.dropped for group in self.groups):
            raise PdlabError(f"{what} can't be combined with pooling, covariates or selection.")
