"""A name gives a model of people: ``irl-sg``, ``actr:modeler``, ``python:FILE.py?class=NAME``.

Options fix parameters, as in ``irl-sg?lambda=0``. Models are imported on use, as numba is slow
to load.
"""

import importlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from pd_game.dilemma.catalogue import in_folder, strategy_set
from pd_game.errors import PdlabError, check_range, pick, unknown
from pd_game.files.user_files import read_code
from pd_people.model import CompiledModel, PeopleModel, Restricted
from pd_people.person import FileModel, Person, PersonModel

ModelLike: TypeAlias = str | type[Person]
Models: TypeAlias = ModelLike | Sequence[ModelLike | PeopleModel]

_AGENTS = ("self-payoff", "opponent-perspective", "modeler", "look-ahead", "multi-perspective")
# The module in `models/` and the variable in it that hold each model. A new one is listed here and
# in QUICK_MODELS, which are those that `pdlab predict` fits by default.
_PLACES = {
    "constant": ("baselines", "CONSTANT"),
    "memory-one": ("baselines", "MEMORY_ONE"),
    "irl-sg": ("irl_sg", "IRL_SG"),
    "belief-learning": ("beliefs", "BELIEF_LEARNING"),
    "best": ("best", "BEST"),
}

QUICK_MODELS = ("constant", "memory-one", "sfem", "irl-sg", "belief-learning", "best")
ACTR_MODELS = tuple(f"actr:{agent}" for agent in _AGENTS)
MODELS = (*QUICK_MODELS, *ACTR_MODELS)
_SETS = {"quick": QUICK_MODELS, "actr": ACTR_MODELS, "all": MODELS}

ABOUT_BEST = (
    "best is pdlab's own model. Its form was chosen on the data of Dal Bó and Fréchette (2011) and "
    "of Fudenberg, Rand and Dreber (2012)."
)


def find_models(models: Models, folder: Path = Path()) -> list[PeopleModel]:
    """The models that names, sets of names and classes stand for, each once.

    The files that they name are looked for in `folder`.
    """
    if isinstance(models, str):
        models = re.split(r"\s*,\s*", models.strip(" ,"))
    elif isinstance(models, type):
        models = [models]
    found: dict[str, PeopleModel] = {}
    for given in models:
        members: Sequence[ModelLike | PeopleModel] = [given]
        if isinstance(given, str) and given.lower() in _SETS:
            members = _SETS[given.lower()]
        for one in members:
            model = find_model(one, folder)
            found.setdefault(model.name, model)
    if not found:
        raise PdlabError(f"No model is named. Choose from {', '.join(MODELS)}.")
    return list(found.values())


def find_model(given: ModelLike | PeopleModel, folder: Path = Path()) -> PeopleModel:
    """The model with this name, or the one that a subclass of `Person` describes."""
    if isinstance(given, CompiledModel | PersonModel | Restricted):
        return given
    if isinstance(given, type) and issubclass(given, Person):
        return PersonModel(given.__name__, given)
    if not isinstance(given, str):
        raise PdlabError(f"A model of people is a name or a subclass of Person, not {given!r:.60}.")
    head, options = split_name(given)
    model = whole_model(head, options.pop("class", ""), folder)
    if not options:
        return model
    fixed = read_values(model, options)
    if shares := [name for name in fixed if name in model.shares]:
        raise PdlabError(
            f"The share of {shares[0]} can't be fixed. To leave a strategy out, name the others, "
            "as in sfem:AllD+Grim+TFT."
        )
    query = "&".join(f"{name}={value!r}".removesuffix(".0") for name, value in fixed.items())
    separator = "&" if "?" in model.name else "?"  # A file's model has ?class= already.
    return Restricted(model.name + separator + query, model, fixed)


def split_name(text: str) -> tuple[str, dict[str, str]]:
    """What comes before the question mark, and the options after it."""
    head, _, query = text.strip().partition("?")
    options: dict[str, str] = {}
    for option in filter(None, query.split("&")):
        key, equals, value = option.partition("=")
        key = key.strip().lower()
        if not equals or key in options:
            raise PdlabError(f"Model {head}: write each option once, as key=value.")
        options[key] = value.strip()
    return head.strip(), options


def read_values(model: PeopleModel, options: Mapping[str, str]) -> dict[str, float]:
    """Values of the model's parameters from their texts, each within its bounds."""
    values = {}
    for key, text in options.items():
        name = pick(f"parameter of {model.name}", key, model.parameters)
        try:
            value = float(text)
        except ValueError:
            raise PdlabError(f'{model.name}: {name} is "{text:.40}"; expected a number.') from None
        bounds = model.parameters[name]
        # A chance of 0 or 1 is taken as the bound that lies just inside it.
        check_range(name, value, max(round(bounds.low, 4), -1e9), min(round(bounds.high, 4), 1e9))
        values[name] = min(max(value, bounds.low), bounds.high)
    return values


def is_code(head: str) -> bool:
    """Whether a name without its options is that of a Python file."""
    return head.lower().endswith(".py") or head.lower().startswith("python:")


def code_file(head: str) -> Path:
    """The Python file in a name without its options: ``python:FILE`` or ``FILE.py``."""
    kind, _, argument = head.partition(":")
    return Path(argument if kind.lower() == "python" else head).expanduser()


def whole_model(head: str, class_name: str = "", folder: Path = Path()) -> PeopleModel:
    """The model that a name without its options stands for."""
    kind, _, argument = head.partition(":")
    if is_code(head):
        path = code_file(head)
        file = folder / path
        return FileModel(f"python:{path.as_posix()}", file, read_code(file), class_name)
    if kind.lower() == "sfem":
        from pd_people.models.mixture import mixture

        strategies = strategy_set(in_folder(argument.replace("+", ",") or "df2011", folder))
        return mixture(f"sfem:{argument}" if argument else "sfem", strategies)
    name = head.lower().replace("_", "-")
    if name in ACTR_MODELS:
        from pd_people.models.actr import AGENTS

        return AGENTS[name.removeprefix("actr:")]
    if name not in _PLACES:
        raise unknown("model of people", head, [*MODELS, "python:FILE.py"])
    module, attribute = _PLACES[name]
    model: PeopleModel = getattr(importlib.import_module(f"pd_people.models.{module}"), attribute)
    return model
