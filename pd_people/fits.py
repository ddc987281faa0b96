"""A model of people with values for its parameters, and the file in which that is saved."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np
from pydantic import BaseModel

from pd_game.errors import PdlabError
from pd_game.files.output_files import write_file
from pd_game.files.validation import check_version, read_json, validated
from pd_people.catalogue import find_model, is_code, read_values, split_name, whole_model
from pd_people.crowd import SimulatedSubjects
from pd_people.model import Floats, PeopleModel
from pd_people.person import Person
from pd_people.scope import EXPERIENCED_FROM, Scope

FORMAT, VERSION = "pdlab-people", 2
SHIPPED = Path(__file__).parent / "fitted"
"""The fits that come with pdlab. `python -m benchmarks.fit_people` makes them."""

_MOST_BYTES = 5_000_000

Method = Literal["choices", "paths", "given"]
PeopleLike: TypeAlias = "str | Path | type[Person] | People"


@dataclass(frozen=True, eq=False)
class People:
    """A model of people with values for its parameters, ready to play or to forecast.

    Attributes:
        model: The model.
        parameters: Each parameter's value.
        method: Whether the values were fitted to ``"choices"`` or to ``"paths"``, or ``"given"``.
        source: Words on where they come from.
        covariance: The covariance matrix of the estimated values, if it is known.
        units: The number of independent units behind the covariance.
        incentives: The least and greatest δ − δ_RD of the games in the fit, if they were known.
        scope: What else the fitted choices cover.
        built_in: The name of the fit that comes with pdlab, if these are its values.

    Example:
        >>> people = load_people("irl-sg?lambda=0")
        >>> people.name, people.parameters["lambda"]
        ('irl-sg', 0.0)
    """

    model: PeopleModel
    parameters: Mapping[str, float]
    method: Method = "given"
    source: str = ""
    covariance: Floats | None = None
    units: int = 0
    incentives: tuple[float, float] | None = None
    scope: Scope = field(default_factory=Scope)
    built_in: str = ""

    @property
    def name(self) -> str:
        """The model's name."""
        return self.model.name

    @property
    def values(self) -> Floats:
        """The values as an array, in the model's order."""
        return np.array([self.parameters[name] for name in self.model.parameters], float)

    def check_novices(self) -> None:
        """Refuse to stand for new subjects if the fit has seen only experienced ones."""
        if (first := self.scope.first_supergame) >= EXPERIENCED_FROM:
            raise PdlabError(
                f"This fit of {self.name} is to experienced subjects: its choices begin at "
                f"supergame {first}. It can't say how novices play. Fit the model to choices from "
                "the first supergame on, or take a built-in fit such as best."
            )

    def crowd(self, size: int) -> SimulatedSubjects:
        """`size` such subjects, who have seen nothing yet."""
        return SimulatedSubjects(self.model, np.tile(self.values, (size, 1)))

    def draw_values(self, count: int, generator: np.random.Generator) -> Floats:
        """Draw `count` sets of values around the estimate, as an array (count, parameters).

        They follow Student's t with the estimate's covariance, clipped to the parameters' bounds.
        Without a covariance, each is the estimate itself.
        """
        values = np.tile(self.values, (count, 1))
        if self.covariance is None or not len(self.parameters):
            return values
        variances, directions = np.linalg.eigh(self.covariance)
        errors = generator.standard_normal(values.shape) * np.sqrt(variances.clip(0)) @ directions.T
        freedom = max(self.units - 1, 1)
        errors /= np.sqrt(generator.chisquare(freedom, (count, 1)) / freedom)
        bounds = self.model.parameters.values()
        return np.clip(values + errors, [one.low for one in bounds], [one.high for one in bounds])

    def save(self, path: str | Path) -> None:
        """Write this fit as JSON, for ``person:FILE``, `forecast` and `plan`.

        Args:
            path: The file, which is replaced if it exists.
        """
        saved = _FitFile(
            format="pdlab-people",
            version=VERSION,
            model=self.name,
            method=self.method,
            source=self.source,
            parameters=dict(self.parameters),
            units=self.units,
            incentives=self.incentives,
            scope=self.scope,
            order=list(self.parameters),
            covariance=None if self.covariance is None else self.covariance.tolist(),
        )
        fields = saved.model_dump().items()
        lines = [f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fields]
        write_file(path, "{\n" + ",\n".join(lines) + "\n}\n")

    def __str__(self) -> str:
        values = ", ".join(f"{name} {value:.3g}" for name, value in self.parameters.items())
        return f"{self.name}, {self.source}: {values}"


class _FitFile(BaseModel, extra="forbid", allow_inf_nan=False):
    format: Literal["pdlab-people"]
    version: int
    model: str
    method: Method = "given"
    source: str = "as given"
    parameters: dict[str, float]
    units: int = 0
    incentives: tuple[float, float] | None = None
    scope: Scope = Scope()
    order: list[str] | None = None  # An editor may sort the keys of `parameters`, but not a list.
    covariance: list[list[float]] | None = None


def load_people(given: PeopleLike) -> People:
    """A model of people with values for its parameters.

    Args:
        given: A model's name, which takes the values that pdlab fitted to the data of Dal Bó and
            Fréchette (2011); ``irl-sg:published``; the file of a saved fit; or a model of your own,
            which takes its starting values. Options change values, as in ``best?trust=0``. A saved
            fit of your own model needs its Python file too: ``fit.json?code=model.py``.

    Returns:
        The model with its values.

    Example:
        >>> load_people("irl-sg:published").parameters["beta"]
        1.291
    """
    if isinstance(given, People):
        return given
    if not isinstance(given, str | Path):
        return _at_start(find_model(given))
    head, options = split_name(str(given))
    if head.lower().endswith(".json"):
        people = _read(Path(head).expanduser(), options.pop("code", ""))
    elif head.lower() == "irl-sg:published":
        people = replace(_read(shipped_file(head.lower())), built_in=head.lower())
    else:
        model = whole_model(head, options.pop("class", ""))
        people = _at_start(model) if is_code(head) else _shipped(model)
    if changed := read_values(people.model, options):
        source = f"{people.source}, but for {', '.join(changed)}"
        values = {**people.parameters, **changed}
        people = replace(people, parameters=values, source=source, covariance=None, built_in="")
        if len(changed) == len(values):
            people = People(people.model, values, source="with the values given")
    return people


def shipped_file(name: str) -> Path:
    return SHIPPED / f"{name.replace(':', '-')}.json"


def _at_start(model: PeopleModel) -> People:
    values = {name: float(one.start) for name, one in model.parameters.items()}
    return People(model, values, source="with its starting values")


def _shipped(model: PeopleModel) -> People:
    if model.name.startswith("sfem:") or not shipped_file(model.name).is_file():
        raise PdlabError(
            f"pdlab has no fitted values for {model.name}. Fit it with pdlab predict --save, and "
            "name the file."
        )
    return replace(_read(shipped_file(model.name)), built_in=model.name)


def _read(path: Path, code: str = "") -> People:
    content = read_json(path, _MOST_BYTES)
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise PdlabError(f"{path} is no saved fit of a model. pdlab predict --save makes one.")
    check_version(content, VERSION, path)
    saved = validated(_FitFile, content, str(path))
    head, _ = split_name(saved.model)
    query = saved.model.partition("?")[2]
    # Opening a file of data must never run code that the file alone names.
    if is_code(head) and not code:
        raise PdlabError(
            f"{path} is a fit of a model of your own. Name the Python file that holds it: "
            f'"{path}?code=FILE.py".'
        )
    if not code:
        model = find_model(saved.model)
    elif is_code(head):
        model = find_model(f"python:{code}?{query}")
    else:  # The class itself was passed to the fit, which then has the class's name.
        model = find_model(f"python:{code}?class={head}")
    if missing := [name for name in model.parameters if name not in saved.parameters]:
        raise PdlabError(f"{path} has no value for {', '.join(missing)}.")
    try:
        values = read_values(model, {name: str(x) for name, x in saved.parameters.items()})
    except PdlabError as error:
        raise PdlabError(f"{path}: {error}") from None
    covariance = None
    if saved.covariance is not None:
        if [len(row) for row in saved.covariance] != [len(values)] * len(values):
            raise PdlabError(f"{path}: covariance must have a row and a column per parameter.")
        names = saved.order or list(values)
        if sorted(names) != sorted(values):
            raise PdlabError(f"{path}: order must list each parameter once.")
        order = [names.index(name) for name in model.parameters]
        covariance = np.reshape(saved.covariance, (len(order),) * 2)[order][:, order]
    ordered = {name: values[name] for name in model.parameters}
    of_the_data = saved.units, saved.incentives, saved.scope
    return People(model, ordered, saved.method, saved.source, covariance, *of_the_data)
