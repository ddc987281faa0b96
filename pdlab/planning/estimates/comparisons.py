"""Which treatments and parts a plan compares, and the power curve of each comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import pandas as pd

from analysis.statistics.between import alike
from analysis.statistics.contrasts import UnitRates
from pd_game.seeds import derive_seed
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.estimates import power
from pdlab.planning.play.played import Played

MEASURES = {"first_rounds": "first rounds", "all_rounds": "all rounds"}
POWER_COLUMNS = (
    *("versus", *(field.name for field in fields(power.CurvePoint))),
    *("planned", "on_curve", "paired", "imagined", "unit"),
)


@dataclass(frozen=True)
class Condition:
    """The part at one `place` of a treatment, which is one side of a comparison."""

    treatment: PlannedTreatment
    place: int
    title: str
    is_imagined: bool = False

    def units(self, played: Mapping[str, Played], measure: str) -> UnitRates:
        """Its simulated matching groups, as the report's test will see them."""
        counts = getattr(played[self.treatment.name].parts[self.place], measure)
        return counts.units(self.kind)

    @property
    def kind(self) -> str:
        return "subject" if self.treatment.people == 1 else "matching group"


Comparison = tuple[Condition, Condition]


def planned_comparisons(treatments: Sequence[PlannedTreatment]) -> list[Comparison]:
    """Each treatment against the first, part by part, and each part against its treatment's first.

    Practice is left out.
    """
    conditions = [[Condition(t, place, t.title(place)) for place in t.paid] for t in treatments]
    comparisons = [(own[0], later) for own in conditions for later in own[1:]]
    firsts = {_part_name(one): one for one in conditions[0]}
    for own in conditions[1:]:
        comparisons += [(firsts.get(_part_name(one), conditions[0][0]), one) for one in own]
    return comparisons


def get_rank_tests(comparisons: Sequence[Comparison], played: Mapping[str, Played]) -> list[bool]:
    """Whether each comparison gets a rank test. As in the report, one kind of unit has one test."""
    unlike = {
        frozenset((first.kind, other.kind))
        for first, other in comparisons
        for measure in MEASURES
        if not alike(first.units(played, measure), other.units(played, measure))
    }
    return [frozenset((first.kind, other.kind)) not in unlike for first, other in comparisons]


def power_of(
    comparison: Comparison,
    played: Mapping[str, Played],
    lab_sessions: int,
    most: int,
    seed: int,
    ranks: bool | None = None,
) -> pd.DataFrame:
    """The rows of `Plan.power` for one comparison. Parts of one treatment are paired."""
    first, other = comparison
    paired = first.treatment is other.treatment
    planned = lab_sessions * first.treatment.groups, lab_sessions * other.treatment.groups
    on_curve = power.group_counts(most, (first.treatment.people, other.treatment.people))
    counts = sorted({*on_curve, planned})
    curves = []
    for measure, label in MEASURES.items():
        curve = power.power_curve(
            label,
            first.units(played, measure),
            other.units(played, measure),
            counts,
            derive_seed(seed, "power", other.title, measure),
            paired=paired,
            ranks=ranks,
        )
        curve["planned"] = [count == planned for count in counts]
        curve["on_curve"] = [count in on_curve for count in counts]
        curves.append(curve)
    table = pd.concat(curves, ignore_index=True)
    unit = first.kind if first.kind == other.kind else "matching group"
    table = table.assign(paired=paired, imagined=other.is_imagined, unit=unit)
    table.insert(0, "versus", other.title)
    table.insert(0, "treatment", first.title)
    return table


def _part_name(condition: Condition) -> str:
    return condition.treatment.parts[condition.place].name
