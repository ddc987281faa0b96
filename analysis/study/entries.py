"""What a study file can hold, with the checks that need no data."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, cast

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictBool
from pydantic import StrictInt as Int

from analysis.regression.expressions import Expression
from analysis.regression.fitting import MODELS
from analysis.regression.formulas import Formula
from analysis.regression.models import MOST_DRAWS
from analysis.regression.results import ERRORS
from analysis.sample import SampleOptions
from analysis.sample.windows import Window
from analysis.sfem import fit
from analysis.sfem.fitting import criteria
from analysis.sfem.models import model
from pd_game.errors import PdlabError, pick

VERSION = 1


def _passing(check: Callable[[Any], object]) -> AfterValidator:
    """A validator that keeps a value as it is, unless `check` refuses it."""

    def validate(value: Any) -> Any:
        check(value)
        return value

    return AfterValidator(validate)


def _one_of(what: str, valid: Iterable[str]) -> AfterValidator:
    return AfterValidator(lambda given: pick(what, given, valid))


def _check_condition(text: str) -> None:
    expression = Expression(text)
    if not (expression.is_condition or expression.column):
        raise PdlabError(f'"{text}" is no condition. Write one such as "round == 1".')


def _check_pair(conditions: tuple[str, ...]) -> None:
    if len(conditions) != 2 or len({text.replace(" ", "") for text in conditions}) != 2:
        raise PdlabError(
            "Give two different conditions, such as [\"treatment == 'A'\", \"treatment == 'B'\"]."
        )


def _check_effect(effect: float) -> None:
    if effect == 0:
        raise PdlabError("The effect is the smallest one of interest, so it can't be 0.")


def _names_in(*texts: str | None) -> list[str]:
    return [name for text in texts if text for name in Expression(text).names]


def _columns(value: Any) -> Any:
    """Columns as a list. As on the command line, commas part them and "none" means none."""
    if not isinstance(value, str):
        return value
    return [] if value.strip().lower() == "none" else [name.strip() for name in value.split(",")]


_listed = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)

_Name = Annotated[str, Field(pattern=r"\S", max_length=300)]
_Condition = Annotated[str, _passing(_check_condition)]
_Pair = Annotated[tuple[_Condition, ...], _listed, _passing(_check_pair)]
_Texts = Annotated[tuple[str, ...], _listed]
_Columns = Annotated[tuple[str, ...], BeforeValidator(_columns)]
_Window = Annotated[str, _passing(lambda text: [Window.parse(part) for part in text.split(",")])]


class _Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Entry(_Keys):
    """A hypothesis or a table: its name, and those keys of `SampleOptions` that choose its rows."""

    name: _Name
    window: _Window | None = None
    cluster: str | None = None
    with_bots: StrictBool = False
    with_stand_ins: StrictBool = False
    with_practice: StrictBool = False
    with_delegated: StrictBool = False

    @property
    def options(self) -> SampleOptions:
        """The options of the sample that the entry gives."""
        given = self.model_fields_set & SampleOptions.__optional_keys__
        return cast(SampleOptions, {key: getattr(self, key) for key in given})

    @property
    def variables(self) -> list[str]:
        """The columns and ready-made variables that the entry names."""
        return [self.cluster] if self.cluster else []


class Hypothesis(Entry):
    """A difference in the mean of an outcome between two cells, or a difference of two such.

    Attributes:
        outcome: A column or an expression, as in `regress`.
        where: A condition on the choices that count.
        compare: Two conditions. The difference is the first's mean minus the second's.
        across: Two more. The estimate is then the difference in the first minus that in the second.
        effect: The smallest effect of interest, for the plan.
    """

    outcome: Annotated[str, _passing(Expression)] = "cooperate"
    where: _Condition | None = None
    compare: _Pair
    across: _Pair | None = None
    effect: Annotated[float, Field(strict=True), _passing(_check_effect)] | None = None

    @property
    def cells(self) -> list[tuple[str, ...]]:
        """The one or two conditions of each cell, in the order of `weights`."""
        if not self.across:
            return [(own,) for own in self.compare]
        return [(own, side) for side in self.across for own in self.compare]

    @property
    def conditions(self) -> tuple[str, ...]:
        """The same, as one condition for each cell."""
        return tuple(
            "({}) and ({})".format(*cell) if self.across else cell[0] for cell in self.cells
        )

    @property
    def variables(self) -> list[str]:
        return [*super().variables, *_names_in(self.outcome, self.where, *self.conditions)]

    @property
    def is_about_a_rate(self) -> bool:
        """Whether the outcome is known to be 0 or 1, even without data."""
        outcome = Expression(self.outcome)
        return outcome.is_condition or self.outcome.strip().lower() == "cooperate"

    @property
    def weights(self) -> tuple[int, ...]:
        """The weight of each cell's mean in the estimate."""
        return (1, -1, -1, 1) if self.across else (1, -1)

    @property
    def description(self) -> str:
        """What is estimated, as a sentence."""
        among = f", among the choices with {self.where}" if self.where else ""
        among += f" in the window {self.window}" if self.window else ""
        first, second = self.compare
        text = f"The mean of {self.outcome} where {first}, minus its mean where {second}{among}."
        if self.across:
            text += f" That difference where {', minus the same where '.join(self.across)}."
        return text


class _Table(Entry):
    by: _Columns | None = None
    names: dict[str, str] | _Texts | None = None
    labels: dict[str, str] = Field(default_factory=dict)
    seed: Annotated[Int, Field(ge=0)] | None = None


class Regression(_Table):
    """A table of regressions. The keys are the arguments of `regress` and of its `summary`."""

    formulas: Annotated[
        tuple[Annotated[str, _passing(Formula.parse)], ...], _listed, Field(min_length=1)
    ]
    model: Annotated[str, _one_of("model", MODELS)] = "linear"
    where: _Condition | None = None
    means_by: Annotated[str, _one_of("level of means", ("subject", "unit"))] | None = None
    errors: Annotated[str, _one_of("kind of errors", ERRORS)] = "CR2"
    wild: Annotated[Int, Field(ge=0, le=MOST_DRAWS)] = 0
    randomise: str | None = None
    deals: Annotated[Int, Field(ge=1, le=MOST_DRAWS)] = 9999
    combine: _Texts = ()
    joint: _Texts = ()
    stars: StrictBool = False
    digits: Annotated[Int, Field(ge=0, le=12)] = 3

    @property
    def variables(self) -> list[str]:
        used = [name for text in self.formulas for name in Formula.parse(text).names]
        others = [*(self.by or ()), *filter(None, [self.randomise]), *_names_in(self.where)]
        return [*super().variables, *used, *others]


class StrategyEstimate(_Table):
    """A table of strategy estimates. The keys are the arguments of `sfem` and of its bootstrap."""

    strategies: _Columns | None = None
    trembles: Annotated[str, _one_of("kind of trembles", model.TREMBLES)] = "global"
    history: Annotated[str, _one_of("history", model.HISTORIES)] = "played"
    fixed: dict[str, float] = Field(default_factory=dict)
    pool: _Columns = ()
    covariates: _Columns = ()
    select: Annotated[str, _one_of("criterion", criteria.CRITERIA)] | None = None
    bootstrap: Annotated[Int, Field(ge=0, le=fit.MOST_DRAWS)] = 1000
    method: Annotated[str, _one_of("method", fit.METHODS)] = "adjusted"

    @property
    def variables(self) -> list[str]:
        return [*super().variables, *(self.by or ()), *self.covariates]


def _check_version(version: int) -> None:
    if version != VERSION:
        raise PdlabError(f"This pdlab reads version {VERSION} of study files. Upgrade pdlab.")


class Contents(_Keys):
    """The whole file."""

    version: Annotated[Int, _passing(_check_version)] = VERSION
    title: str | None = None
    config: str | None = None
    registered: str | None = None
    hypothesis: tuple[Hypothesis, ...] = ()
    regression: tuple[Regression, ...] = ()
    sfem: tuple[StrategyEstimate, ...] = ()


SECTIONS: dict[str, type[Entry]] = {
    "hypothesis": Hypothesis,
    "regression": Regression,
    "sfem": StrategyEstimate,
}
