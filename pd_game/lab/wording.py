"""All that subjects read. The texts are plain text in texts/*.toml, with $names for values."""

import tomllib
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path
from string import Template

from pd_game.errors import PdlabError, unknown
from pd_game.lab.design import Design

TEXTS_VERSION = 1
MOST_BYTES = 1_000_000


def shipped_file(language: str) -> Path:
    return Path(__file__).with_name("texts") / f"{language}.toml"


@cache
def shipped(language: str) -> Mapping[str, str]:
    texts = tomllib.loads(shipped_file(language).read_text("utf-8"))
    del texts["version"]
    return texts


def read_texts(path: str) -> dict[str, str]:
    """The experimenter's own texts, which replace the shipped ones of the same key."""
    try:
        if Path(path).stat().st_size > MOST_BYTES:
            raise PdlabError(f"{path} is larger than the limit of {MOST_BYTES:,} bytes.")
        texts = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except OSError as error:
        raise PdlabError(f"Can't read the texts_file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise PdlabError(f"{path} isn't UTF-8. Save it again with that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise PdlabError(f'{path}: {error}. Write each line as key = "text".') from None
    if (version := str(texts.pop("version", TEXTS_VERSION))) != str(TEXTS_VERSION):
        raise PdlabError(f"{path} has version {version}, but this pdlab reads {TEXTS_VERSION}.")
    for key in ("decimal_mark", "consent"):
        if texts.get(key) == "":
            raise PdlabError(f"{path}: {key} can't be empty.")
    everywhere = Wording(Design()).values
    for key, text in texts.items():
        if key not in shipped("en"):
            raise PdlabError(f"{path}: {unknown('text', key, shipped('en'))}")
        if not isinstance(text, str) or not Template(text).is_valid():
            raise PdlabError(f"{path}: {key} must be text in quotes, with $$ for a dollar sign.")
        valid = [*everywhere, *Template(shipped("en")[key]).get_identifiers()]
        for name in Template(text).get_identifiers():
            if name not in valid:
                raise PdlabError(f"{path}, {key}: {unknown('value', name, valid)}")
    return texts


class Wording:
    """The texts of one design: ``say("round", number=3)``. `values` can be used in any of them."""

    def __init__(self, design: Design, replaced: Mapping[str, str] | None = None) -> None:
        self.design = design
        self.texts = {**shipped(design.language), **(replaced or {})}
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
            "group_size": design.matching_group_size,
            "round_seconds": self.number(design.round_seconds),
            "prize": self.number(design.belief_prize),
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

    def money(self, value: float | Decimal) -> str:
        return f"{self.number(value, 2)}\N{NO-BREAK SPACE}{self.design.currency}"

    def program(self, player: str) -> str:
        """What kind of bot a player name gives, in a subject's words."""
        kind, colon, _ = player.partition("?")[0].lower().partition(":")
        if f"program_{kind}" in self.texts:
            return self(f"program_{kind}")
        return self("program" if colon else "program_strategy")
