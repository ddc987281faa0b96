"""Puts a design's numbers into the texts that subjects read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from string import Template
from typing import Any

from pd_lab.design.design import Design


@dataclass(frozen=True)
class BotFacts:
    """All that the lab knows of a player name. The package `bots` finds it out.

    `program` is the key of the text that describes it to subjects, and `summary` a sentence for
    the experimenter. `file` is the hash of its file. `states` is its automaton, if it is one.
    """

    player_type: str = ""
    program: str = "program"
    file: str = ""
    summary: str = ""
    talks: bool = False
    waits: bool = False
    states: list[Any] = field(default_factory=list)


class Wording:
    """The texts of one design: ``say("round", number=3)``. `values` can be used in any of them."""

    def __init__(
        self, design: Design, texts: Mapping[str, str], bots: Mapping[str, BotFacts] | None = None
    ) -> None:
        self.design = design
        self.texts = dict(texts)
        self._bots = bots or {}
        self.knows_bots = bool(bots)  # A config is first checked before its players are.
        first, second = sorted((design.cooperate_label, design.defect_label))
        self.values: dict[str, object] = {
            "options": Template(self.texts["either"]).safe_substitute(first=first, second=second),
            "asked_label": design.cooperate_label,
            "delta": self.percent(design.delta),
            "stop": self.percent(1 - design.delta),
            "noise": self.percent(design.noise),
            "supergames": design.supergames,
            "time_limit": self.number(design.time_limit_minutes),
            "block_length": design.block_length,
            "fixed_length": design.fixed_length,
            "certain_rounds": design.rules.certain_rounds,
            "group_size": design.matching_group_size,
            "round_seconds": self.number(design.round_seconds),
            "longest_wait": self.number(round(design.longest_wait_minutes, 2)),
            "part": design.context.part_number,
            "parts": design.context.part_count,
            "fee": self.money(design.participation_fee),
            "rate": self.money(design.real_world_currency_per_point),
            "rate_100": self.money(Decimal(str(design.real_world_currency_per_point)) * 100),
        }

    def __call__(self, key: str, /, **values: object) -> str:
        return Template(self.texts[key]).safe_substitute(self.values, **values)

    def number(self, value: float | Decimal, least_digits: int = 0) -> str:
        whole, _, digits = f"{value:z.8f}".partition(".")
        digits = digits.rstrip("0").ljust(least_digits, "0")
        return whole + self.texts["decimal_mark"] + digits if digits else whole

    def percent(self, chance: float) -> str:
        return Template(self.texts["percent"]).safe_substitute(number=self.number(chance * 100))

    def chance(self, chance: float) -> str:
        """A chance in whole percent, with "about" where that is rounded."""
        shown = self.percent(round(chance, 2))
        return shown if round(chance, 2) == round(chance, 9) else self("about", chance=shown)

    def money(self, value: float | Decimal) -> str:
        return f"{self.number(value, 2)}\N{NO-BREAK SPACE}{self.design.currency}"

    def bot(self, player: str) -> BotFacts:
        """What is known of a player name."""
        return self._bots.get(player) or BotFacts(player)

    def program(self, player: str) -> str:
        """What kind of bot a player name gives, in a subject's words."""
        key = self.bot(player).program
        return self(key if key in self.texts else "program")
