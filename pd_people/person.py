"""Users' own models of people: a subclass of `Person`, which describes one subject."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from pd_game.dilemma.game import OUTCOMES, Action
from pd_game.errors import PdlabError
from pd_game.files.user_files import explain, find_class
from pd_game.player import Rules
from pd_people.model import Floats, Minds, Parameter
from pd_people.rounds import RULES, UNRECORDED, Rounds, rules_from


class Person:
    """A model of one subject. Give its `parameters`, and write `chance`.

    Each subject gets their own instance. In each supergame it gets `begin`, and then in each round
    `chance` and `observe`, so it can't see a choice before it has predicted it. It must draw
    nothing at random. The same class can be fitted, scored, and made to play.

    Args:
        values: The value of each parameter, kept as `self.values`.

    Example:
        >>> class Copycat(Person):
        ...     parameters = {"copies": Parameter.chance(0.8)}
        ...     def begin(self, rules):
        ...         self.seen = "C"
        ...     def chance(self):
        ...         return self.values["copies"] if self.seen == "C" else 1 - self.values["copies"]
        ...     def observe(self, intended, action, partner_action):
        ...         self.seen = partner_action
        >>> subject = Copycat({"copies": 0.75})
        >>> subject.observe("C", "C", "D")
        >>> subject.chance()
        0.25
    """

    parameters: ClassVar[Mapping[str, Parameter]] = {}

    def __init__(self, values: Mapping[str, float]) -> None:
        self.values = values

    def begin(self, rules: Rules) -> None:
        """A supergame begins. Of the rules, `game` and `noise` are filled in."""

    def chance(self) -> float:
        """The chance that the subject chooses C in this round."""
        raise NotImplementedError("it needs a method chance(self) that returns the chance of C")

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        """The round is over: what they chose, what was carried out, and what the partner did.

        Under imperfect monitoring `partner_action` is the signal. The call is left out for a
        supergame's last round if the data lack its outcome.
        """


@dataclass(frozen=True, eq=False)
class PersonModel:
    """A subclass of `Person` as a `PeopleModel`."""

    name: str
    kind: type[Person]
    shares: Sequence[str] = ()
    uses_game: bool = True

    def __post_init__(self) -> None:
        given: Any = self.kind.parameters
        if not (isinstance(given, Mapping) and all(type(x) is Parameter for x in given.values())):
            raise PdlabError(
                f"{self.name}: parameters must give each name a Parameter, as in "
                '{"rate": Parameter(0.5, low=0, high=1)}.'
            )

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return self.kind.parameters

    def minds(self, values: Floats) -> Minds:
        return _Persons(self, values)


class FileModel(PersonModel):
    """The subclass of `Person` in a file. A worker process gets the code, and runs it again."""

    def __init__(self, name: str, path: Path, code: bytes, class_name: str) -> None:
        kind = find_class(path, code, Person, class_name)
        super().__init__(f"{name}?class={kind.__name__}", kind)
        self._arguments = name, path.resolve(), code, kind.__name__

    def __reduce__(self) -> tuple[Any, ...]:
        return FileModel, self._arguments


class _Persons:
    """An instance for each subject. A fault in the user's code becomes an error that says where."""

    def __init__(self, model: PersonModel, values: Floats) -> None:
        self._model = model
        self._values = values.tolist()
        self._persons: dict[int, Person] = {}
        # In play, a round comes to `chances` and then to `follow`. Its chance is kept in between,
        # so that the user's `begin` and `chance` are called only once.
        self._predicted: dict[int, float] = {}

    def follow(self, rounds: Rounds) -> Floats:
        return self._go_through(rounds, learn=True)

    def chances(self, rounds: Rounds) -> Floats:
        return self._go_through(rounds, learn=False)

    def _go_through(self, rounds: Rounds, learn: bool) -> Floats:
        """Each round's chance of C. With `learn`, each subject then observes the outcome."""
        columns = (rounds[name].tolist() for name in ("subject", "round", "cooperated", "outcome"))
        openings = iter(rounds[RULES][rounds["round"] == 1].tolist())
        chances = []
        try:
            for subject, number, cooperated, outcome in zip(*columns, strict=True):
                rules = rules_from(*next(openings)) if number == 1 else None
                chance = self._predicted.pop(subject, None)
                if chance is None:
                    chance = self._predict(subject, rules)
                chances.append(chance)
                if not learn:
                    self._predicted[subject] = chance
                elif outcome != UNRECORDED:
                    actions: Any = OUTCOMES[outcome]  # Two letters: the own and the partner's.
                    self._persons[subject].observe("C" if cooperated else "D", *actions)
        except PdlabError:
            raise
        except Exception as error:
            raise PdlabError(f"{self._model.name} raised {explain(error)}") from error
        return np.array(chances, float)

    def _predict(self, subject: int, rules: Rules | None) -> float:
        if subject not in self._persons:
            values = dict(zip(self._model.parameters, self._values[subject], strict=True))
            self._persons[subject] = self._model.kind(values)
        person = self._persons[subject]
        if rules:
            person.begin(rules)
        chance = person.chance()
        if not (isinstance(chance, float | int | np.number) and 0 <= chance <= 1):
            raise PdlabError(
                f"{self._model.name} gave {chance!r:.40} as the chance of C, with the values "
                f"{self._values[subject]}; expected a number from 0 to 1."
            )
        return float(chance)
