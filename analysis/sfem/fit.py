"""What `sfem` returns."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from analysis.sfem import printing
from analysis.sfem.bootstrap import MOST_DRAWS, bootstrap, clusters_of
from analysis.sfem.comparison import MOST_PAIRS, compare
from analysis.sfem.goodness import goodness_of_fit
from analysis.sfem.likelihood import Block, posterior_at
from analysis.sfem.results import GroupFit, Part
from analysis.sfem.samples import Sample
from analysis.units import SUBJECT_KEY
from pd_game.errors import PdlabError, check_range, unknown
from pd_game.seeds import fresh_seed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Progress = Callable[[float, float], None]


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Strategy estimates for each group. `fit["D5R32"]` is one group's."""

    groups: tuple[GroupFit, ...]
    notes: tuple[str, ...]
    """Sentences on what was scored and how."""
    _decisions: pd.DataFrame
    _samples: tuple[Sample, ...]
    _parts: tuple[Part, ...]
    _covariates: tuple[str, ...]
    draws: int = field(default=0, kw_only=True)
    seed: int | None = field(default=None, kw_only=True)
    """The bootstrap's, if there was one."""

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
    ) -> Self:
        """The fit with standard errors and 95% intervals, from a full refit of each draw.

        A draw takes clusters, then subjects within them. `cluster` is a column, such as "subject"
        or "session"; by default it is the highest independent unit in the data.
        """
        check_range("The number of bootstrap draws", draws, 2, MOST_DRAWS)
        seed = fresh_seed() if seed is None else seed
        clusters = clusters_of(self._decisions, self._samples, cluster)
        groups = bootstrap(self._parts, self.groups, clusters, draws, seed, progress)
        return replace(self, groups=groups, draws=draws, seed=seed)

    def compare(
        self,
        *groups: str,
        draws: int = 1000,
        cluster: str | None = None,
        seed: int | None = None,
    ) -> pd.DataFrame:
        """Test whether groups differ, for each pair of those named (by default, of all).

        Two likelihood ratios test the shares alone, and all parameters. `p` comes from reassigning
        independent units to the two groups.
        `least_p` is the smallest that so many units and draws can give.
        """
        check_range("The number of draws", draws, 2, MOST_DRAWS)
        numbers = dict.fromkeys(map(self._number, groups)) or range(len(self.groups))
        if not 1 <= len(numbers) * (len(numbers) - 1) // 2 <= MOST_PAIRS:
            raise PdlabError(
                f"A comparison needs two groups or more, and at most {MOST_PAIRS} pairs; "
                f"there {'is 1 group' if len(numbers) == 1 else f'are {len(numbers)} groups'}."
            )
        clusters = clusters_of(self._decisions, self._samples, cluster)
        sides = [(self._samples[n], clusters[n]) for n in numbers]
        seed = fresh_seed() if seed is None else seed
        data = self._decisions, list(self._covariates)
        return compare(self._parts[0].model, *data, list(combinations(sides, 2)), draws, seed)

    def goodness_of_fit(self, draws: int = 200, *, seed: int | None = None) -> pd.DataFrame:
        """Test each group's fit against data simulated from it. A small `p` speaks against it."""
        check_range("The number of draws", draws, 2, MOST_DRAWS)
        seed = fresh_seed() if seed is None else seed
        return goodness_of_fit(self._parts, self._samples, draws, seed)

    def posteriors(self) -> pd.DataFrame:
        """A row per subject: the chance, given their choices, that they follow each strategy."""
        identity = self._decisions[[name for name in SUBJECT_KEY if name in self._decisions]]
        tables = []
        for sample, (part, block) in zip(self._samples, self._blocks(), strict=True):
            beliefs = posterior_at(block, part.maximum.point)[0].round(12)
            who = identity.iloc[sample.first_rows].reset_index(drop=True)
            who.insert(0, "group", sample.label)
            tables.append(pd.concat([who, pd.DataFrame(beliefs, columns=part.model.names)], axis=1))
        return pd.concat(tables, ignore_index=True)

    def table(self) -> pd.DataFrame:
        """A row for each group and estimate."""
        return printing.long_table(self.groups)

    def summary(self) -> pd.DataFrame:
        """The table for a paper: a column of text per group, with standard errors in brackets."""
        return printing.summary(self.groups)

    def to_dict(self) -> dict[str, Any]:
        """What `pdlab sfem --format json` prints."""
        groups = [
            asdict(group)
            | {
                "unidentified": list(group.unidentified),
                "identified_sums": [
                    {"strategies": list(members), "sum": total}
                    for members, total in group.identified_sums.items()
                ],
            }
            for group in self.groups
        ]
        return {"groups": groups, "draws": self.draws, "seed": self.seed, "notes": list(self.notes)}

    def plot(self) -> "Figure":
        """The shares, with their intervals after a bootstrap."""
        from analysis.figures.charts import shares

        table = self.table().query("kind == 'share'")
        return shares(table.rename(columns={"name": "strategy", "estimate": "share"}))

    def __repr__(self) -> str:
        return printing.text(
            self.groups, [*printing.remarks(self.groups, self.draws, self.seed), *self.notes]
        )

    def _repr_html_(self) -> str:
        return printing.html(
            self.groups, [*printing.remarks(self.groups, self.draws, self.seed), *self.notes]
        )

    def _number(self, group: str) -> int:
        labels = [fit.group for fit in self.groups]
        if str(group) not in labels:
            raise unknown("group", str(group), labels)
        return labels.index(str(group))

    def _blocks(self) -> list[tuple[Part, Block]]:
        return [(part, block) for part in self._parts for block in part.maximum.problem.blocks]
