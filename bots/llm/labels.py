"""What a model calls the actions, and in which order it is shown them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Self

from bots.source import Seat
from pd_game.dilemma.game import Dilemma
from pd_game.games.theory import cooperative_action
from pd_game.player import Rules
from pd_game.rules.stage import StageGame
from pd_game.seeds import derive_seed
from pd_game.table import SEPARATOR
from pd_lab.design.labels import has_two_words, is_numeric

_LETTERS = "BFGHJKLMNPQRSTVWXZ"  # Without C and D, and without vowels, which would spell words.


@dataclass(frozen=True)
class Labels:
    """Each action with its label, in the order in which one player is `shown` them."""

    shown: tuple[tuple[str, str], ...]

    @classmethod
    def at(cls, seat: Seat, rules: Rules, of_two: str, first: int = 0) -> Self:
        """The labels of one player. Numbers stand for themselves.

        Two actions get the labels `of_two`, and any four seats in a row have each meaning with each
        order once. `first` decides with which of the four variants the seats begin. More actions
        get letters and an order that are drawn for the seat. Partners who talk must mean the same
        by a label, so with a chat only the order varies.
        """
        stage = rules.stage
        actions = list(dict.fromkeys(action for own in stage.actions for action in own))
        if is_numeric(stage):
            return cls(tuple(zip(actions, actions, strict=True)))
        if has_two_words(stage):
            if not isinstance(stage, Dilemma):  # Or all games of a set would have the same variant.
                first += derive_seed(0, "labels", stage.name) % 4
            number = seat.number + first
            labels = of_two.split(",")[:: -1 if number % 2 else 1]
            shown = list(zip(actions, rules.chat.labels if rules.chat else labels, strict=True))
            return cls(tuple(shown[:: -1 if (number // 2 + seat.side) % 2 else 1]))
        generator = random.Random(derive_seed(seat.seed, "labels"))
        words = product(_LETTERS, repeat=1 if len(actions) <= len(_LETTERS) else 2)
        labels = generator.sample(["".join(word) for word in words], len(actions))
        shown = list(zip(actions, rules.chat.labels if rules.chat else labels, strict=True))
        generator.shuffle(shown)
        return cls(tuple(shown))

    def of(self, action: str) -> str:
        return next(label for known, label in self.shown if known == action)

    def in_order(self, actions: Sequence[str]) -> dict[str, str]:
        """These actions in the order in which they are shown, each with its label."""
        return {action: label for action, label in self.shown if action in actions}

    def columns(self, stage: StageGame, role: int) -> dict[str, str]:
        """What the decision table records of the labels."""
        if is_numeric(stage):
            return {}
        first = next(iter(self.in_order(stage.actions[role]).values()))
        if isinstance(stage, Dilemma):
            return {"cooperate_label": self.of(stage.actions[0][0]), "first_label": first}
        best = cooperative_action(stage)
        return ({"cooperate_label": self.of(best)} if best else {}) | {
            "first_label": first,
            "llm_labels": SEPARATOR.join(map("=".join, self.shown)),
        }
