"""The estimate, interval and p of each hypothesis of a study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.regression.expressions import Expression
from analysis.regression.variables import Variables
from analysis.sample import Sample, prepare
from analysis.statistics.choices import tally
from analysis.statistics.comparisons import holm, unit_means
from analysis.statistics.contrasts import UnitRates, contrast
from analysis.study.entries import Entry, Hypothesis
from analysis.study.file import Study
from analysis.units import UNKNOWN_UNITS, Mask
from pd_game.errors import PdlabError

METHOD = (
    "For each hypothesis, each independent unit gives one mean of the outcome in each cell that it "
    "is in, and the estimate is the difference between the cells' means of those. p and the 95% "
    "interval are from a two-sided t test: paired where cells share units, and otherwise Welch's, "
    "with degrees of freedom from the units' numbers and sizes, and with variances adjusted for "
    "few units. Holm's correction covers the study's hypotheses."
)


@dataclass(frozen=True, eq=False)
class Answer:
    """What the data say on one hypothesis.

    Attributes:
        hypothesis: The hypothesis.
        cells: The units of each of its cells.
        estimate: The difference, or the difference of differences.
        standard_error: Its standard error.
        df: The degrees of freedom.
        low: The lower end of its 95% interval.
        high: The upper end.
        p: The two-sided p.
        p_holm: The same after Holm's correction for all of the study's hypotheses.
        remark: Why there is no p or no interval, if one is missing.
    """

    hypothesis: Hypothesis
    cells: list[UnitRates]
    estimate: float
    standard_error: float = np.nan
    df: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan
    p_holm: float = np.nan
    remark: str = ""

    @property
    def units(self) -> np.ndarray:
        """The codes of the independent units in any of the cells."""
        return np.unique(np.concatenate([np.asarray(cell.ids) for cell in self.cells]))


def answers(study: Study, sample: Sample) -> list[Answer]:
    """Test the study's hypotheses. One that can't be tested still counts in Holm's correction."""
    found = [_answer(study, number, sample) for number in range(len(study.hypotheses))]
    corrected = holm(np.nan_to_num([answer.p for answer in found], nan=1))
    return [
        answer if np.isnan(answer.p) else replace(answer, p_holm=float(p))
        for answer, p in zip(found, corrected, strict=True)
    ]


def as_table(found: Sequence[Answer]) -> pd.DataFrame:
    """A row for each hypothesis."""
    numbers = ("estimate", "low", "high", "p", "p_holm", "standard_error", "df")
    rows = [
        {"name": answer.hypothesis.name}
        | {name: getattr(answer, name) for name in numbers}
        | {"units": len(answer.units)}
        for answer in found
    ]
    return pd.DataFrame(rows, columns=["name", *numbers, "units"])


def sample_for(entry: Entry, sample: Sample) -> Sample:
    """The sample with the entry's own options. Groups that the report was given aren't its own."""
    options = sample.options | {"by": None, "names": None} | entry.options
    return prepare(sample, **options) if entry.options or sample.options else sample


def cells(study: Study, number: int, sample: Sample) -> list[UnitRates]:
    """The units of each cell of a hypothesis, with the sample's codes of units as their ids."""
    hypothesis = study.hypotheses[number]
    with study.at("hypothesis", number, "cluster"):
        sample = sample_for(hypothesis, sample)
        units = sample.units
    variables = Variables.of(sample)

    def meeting(key: str, condition: str) -> Mask:
        with study.at("hypothesis", number, key):
            return variables.holds(Expression(condition))

    with study.at("hypothesis", number, "outcome"):
        outcome = variables.outcome(Expression(hypothesis.outcome))
        if outcome.dtype == "category":
            raise PdlabError(
                f"The outcome must be a number, and {hypothesis.outcome} is text. A condition such "
                "as action == 'C' is 1 where it holds."
            )
    used = sample.scored & outcome.notna().to_numpy()
    if hypothesis.where:
        used &= meeting("where", hypothesis.where)
    compared = [meeting("compare", condition) for condition in hypothesis.compare]
    sides = [used & meeting("across", condition) for condition in hypothesis.across or ()] or [used]
    for key, shared in (
        ("compare", np.logical_or.reduce(sides) & compared[0] & compared[1]),
        ("across", (sum(sides) > 1) & (compared[0] | compared[1])),
    ):
        if np.any(shared):
            first, second = getattr(hypothesis, key)
            raise study.mistake(
                ("hypothesis", number, key),
                f"Some choices meet both {first} and {second}. Write the two conditions so that "
                "they exclude each other.",
            )
    masks = [side & own for side in sides for own in compared]

    rows = pd.DataFrame({"unit": units.codes, "subject": sample.roster.subjects, "value": outcome})
    found = []
    for condition, mask in zip(hypothesis.conditions, masks, strict=True):
        if not mask.any():
            condition += f", and {hypothesis.where}" if hypothesis.where else ""
            lack = f"No scored choice with a value of {hypothesis.outcome} meets {condition}."
            raise study.mistake(("hypothesis", number, "compare"), lack)
        means = unit_means(tally(rows[mask], ["unit", "subject"], "value"), [])
        found.append(replace(UnitRates.of(means, units[mask].name), ids=means["unit"].to_numpy()))
    return found


def _answer(study: Study, number: int, sample: Sample) -> Answer:
    hypothesis, own = study.hypotheses[number], cells(study, number, sample)
    test = contrast(own, hypothesis.weights)
    answer = Answer(hypothesis, own, float(test.estimate))
    units = sample_for(hypothesis, sample).units
    if not units[np.isin(units.codes, answer.units)].are_known:
        return replace(answer, remark=UNKNOWN_UNITS)
    if np.isnan(test.p):
        return replace(answer, remark="A test takes at least 2 independent units in each cell.")
    numbers = {name: float(value) for name, value in vars(test).items()}
    remark = "There is no interval, as the units don't vary." if np.isnan(test.low) else ""
    return Answer(hypothesis, own, **numbers, remark=remark)
