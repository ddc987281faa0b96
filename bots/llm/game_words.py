"""The parts of a model's prompts that tell any stage game: its options, moves and points.

They state the facts of the subjects' instructions. A model has no calculator, so it gets the whole
table or the formula in its place.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product

from bots.llm.labels import Labels
from pd_game.errors import PdlabError
from pd_game.games.formulas import Bertrand, Logit, PublicGoods
from pd_game.player import Rules
from pd_game.rules.stage import Profile
from pd_lab.content import layout
from pd_lab.content.examples import quiz_examples, worked_examples

MOST_ROWS = 1000


class GameWords:
    """A game as the player in one role is told it. `fill` gives a template's text."""

    def __init__(self, fill: Callable[..., str], rules: Rules, labels: Labels) -> None:
        self._fill = fill
        self._rules = rules
        self._stage = rules.stage
        self._labels = labels
        self.decimals = layout.decimals(rules.stage, rules.discounted)

    def options(self, role: int) -> str:
        """A role's options, as in "J, F or X"."""
        labels = tuple(self._labels.in_order(self._stage.actions[role]).values())
        if layout.entry_kind(labels) == "field":
            return self._fill("game_range", least=0, most=len(labels) - 1)
        return self._listed(labels, "game_or")

    def moves(self) -> str:
        """The roles, their options and the order of their moves."""
        stage, fill = self._stage, self._fill
        sentences = [fill("game_roles")] if stage.has_roles else []
        if len(set(stage.actions)) == 1:
            sentences.append(fill("game_options", choices=self.options(0)))
        else:
            sentences += [
                fill("game_options_of_role", number=role + 1, choices=self.options(role))
                for role in range(stage.players)
            ]
        sentences.append(fill("game_sequential" if stage.sequential else "game_simultaneous"))
        return " ".join(sentences)

    def points_rule(self) -> str:
        """The formula with examples, or else the whole table."""
        paragraphs = [self._formula() or self._table()]
        if layout.quantity(self._stage):
            paragraphs.append(self._fill("game_examples", rows=self._rows(self._examples())))
        if self.decimals:
            paragraphs.append(self._fill("game_rounding", number=self.decimals))
        return "\n\n".join(paragraphs)

    def question_values(self) -> dict[str, object]:
        """Three rounds for the control questions, in placeholders that end in _1, _2 and _3."""
        stage = self._stage
        values: dict[str, object] = {}
        profiles: list[Profile] = [
            example.profile for example in quiz_examples(stage, stage.actions[0])
        ]
        if isinstance(stage, Logit):  # Nobody could work these out without a calculator.
            profiles = (self._examples() * 3)[:3]
        for number, profile in enumerate(profiles, 1):
            points = stage.points(profile)
            told = self.of_round(profile)
            told["all_others"] = self.rounded(sum(points) - points[self._rules.role])
            values |= {f"{name}_{number}": value for name, value in told.items()}
        return values

    def of_round(self, profile: Profile, weight: float = 1.0) -> dict[str, object]:
        """The placeholders for a round's choices and points."""
        role, labels = self._rules.role, [self._labels.of(action) for action in profile]
        points = [f"{self.rounded(weight * value):.12g}" for value in self._stage.points(profile)]
        return {
            "own": labels[role],
            "other": self.of_others(labels),
            "points": points[role],
            "other_points": self.of_others(points),
        }

    def of_others(self, by_role: Sequence[str]) -> str:
        """The others' values in a list. Their roles are named where these could be mixed up."""
        if self._stage.players > 2 and self._stage.has_roles:
            by_role = [
                self._fill("game_of_role", value=value, number=number)
                for number, value in enumerate(by_role, 1)
            ]
        role = self._rules.role
        return self._listed([*by_role[:role], *by_role[role + 1 :]], "game_and")

    def rounded(self, points: float) -> float:
        return round(points, self.decimals) if self.decimals else points

    def _listed(self, words: Sequence[str], conjunction: str) -> str:
        *most, last = words
        return f"{', '.join(most)} {self._fill(conjunction)} {last}" if most else last

    def _formula(self) -> str:
        match stage := self._stage:
            case PublicGoods():
                return self._fill("game_public_goods", most=stage.endowment, mpcr=stage.mpcr)
            case Bertrand():
                return self._fill("game_bertrand", buyers=stage.buyers, most=stage.value)
            case Logit():
                quality = stage.quality - stage.outside
                demand = self._fill("game_demand", quality=quality, mu=stage.mu)
                return f"{self._fill('game_logit', cost=stage.cost)} {demand}".strip()
        return ""

    def _table(self) -> str:
        stage, role = self._stage, self._rules.role
        orders = [list(self._labels.in_order(own)) for own in stage.actions]
        if layout.table_kind(stage) == "count":
            rows = "\n".join(self._count_rows(*orders[role]))
            return self._fill("game_count", counted=self._labels.of(orders[role][0]), rows=rows)
        if (size := math.prod(map(len, orders))) > MOST_ROWS:
            raise PdlabError(
                f"A language model is told each row of the table of points. This one has {size:,} "
                f"rows, and the limit is {MOST_ROWS:,}."
            )
        own_first = product(orders.pop(role), *orders)
        profiles = (profile_of(role, own, others) for own, *others in own_first)
        return self._fill("game_table", rows=self._rows(profiles))

    def _count_rows(self, counted: str, rest: str) -> Iterator[str]:
        players = self._stage.players
        for own, number in product((counted, rest), range(players)):
            others = [counted] * number + [rest] * (players - 1 - number)
            told = self.of_round(profile_of(self._rules.role, own, others))
            counted_label = self._labels.of(counted)
            yield self._fill("game_count_row", **told, number=number, counted=counted_label)

    def _examples(self) -> list[Profile]:
        return [one.profile for one in worked_examples(self._stage, self._stage.actions[0])]

    def _rows(self, profiles: Iterable[Profile]) -> str:
        return "\n".join(self._fill("game_row", **self.of_round(one)) for one in profiles)


def profile_of(role: int, own: str, others: Sequence[str]) -> Profile:
    """All roles' actions, from one role's and the others'."""
    return (*others[:role], own, *others[role:])
