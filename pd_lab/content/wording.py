"""Puts a design's numbers into the texts that subjects read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from string import Template
from typing import Any

from pd_lab.content import layout
from pd_lab.design.design import Design
from pd_lab.design.labels import is_numeric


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


def _variants(design: Design) -> list[str]:
    """The endings of the keys of texts that suit a design. Later ones win."""
    quantity = layout.quantity(design.stage)
    applies = {
        "in_numbers": quantity,
        f"a_{quantity}": quantity,
        "several": design.stage.players > 2,
        "each_round": design.rematches_each_round,
    }
    return [ending for ending in applies if applies[ending]]


class Wording:
    """The texts of one design: ``say("round", number=3)``. `values` can be used in any of them.

    Where a text KEY has a variant that fits the design, such as KEY_several, that takes its place.
    """

    def __init__(
        self, design: Design, texts: Mapping[str, str], bots: Mapping[str, BotFacts] | None = None
    ) -> None:
        self.design = design
        self.texts = dict(texts)
        for ending in _variants(design):
            found = {key: f"{key}_{ending}" for key in texts}
            self.texts |= {
                key: texts[variant] for key, variant in found.items() if variant in texts
            }
        self.decimals = layout.decimals(design.stage, design.discounted)
        self._bots = bots or {}
        self.knows_bots = bool(bots)  # A config is first checked before its players are.
        self.values: dict[str, object] = {
            "options": self.options([design.label(action) for action in design.stage.actions[0]]),
            "players": design.stage.players,
            "other_players": design.stage.players - 1,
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

    def points(self, value: float) -> str:
        """A round's points, rounded as the page's scripts round them."""
        if self.decimals is None:
            return self.number(value)
        return self.number(Decimal(value).quantize(Decimal(10) ** -self.decimals, ROUND_HALF_UP))

    def listed(self, items: Sequence[str], key: str = "list_and") -> str:
        """The items as in "A, B and C". They are parted by semicolons if one has a comma."""
        *first, last = items
        between = "; " if any("," in item for item in items) else ", "
        template = Template(self.texts[key])
        return template.safe_substitute(first=between.join(first), second=last) if first else last

    def options(self, labels: Sequence[str]) -> str:
        """Labels as in "A, B or C". Words are sorted, so that their order gives nothing away."""
        return self.listed(labels if is_numeric(self.design.stage) else sorted(labels), "either")

    def percent(self, chance: float) -> str:
        return Template(self.texts["percent"]).safe_substitute(number=self.number(chance * 100))

    def chance(self, chance: float, decimals: int = 0) -> str:
        """A chance or a share in percent, with "about" where that is rounded."""
        rounded = round(chance, 2 + decimals)
        shown = self.percent(rounded)
        return shown if rounded == round(chance, 9) else self("about", chance=shown)

    def money(self, value: float | Decimal) -> str:
        shown = self.number(value, self.design.context.money_decimals)
        return f"{shown}\N{NO-BREAK SPACE}{self.design.currency}"

    def bot(self, player: str) -> BotFacts:
        """What is known of a player name."""
        return self._bots.get(player) or BotFacts(player)

    def program(self, player: str) -> str:
        """What kind of bot a player name gives, in a subject's words."""
        key = self.bot(player).program
        return self(key if key in self.texts else "program")
