"""The design of one treatment: the keys of a session config. See docs/reference/config.md."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pd_game.catalogue import STRATEGIES, strategy
from pd_game.errors import PdlabError
from pd_game.game import Action, Game
from pd_game.lengths import draw_length, draw_lengths
from pd_game.matching import Matching
from pd_game.player import Rules
from pd_game.table import HUMAN

MOST_SUBJECTS = 1000
MOST_ROUNDS = 10_000


def _word(value: Any) -> Any:
    return re.sub(r"[ -]", "_", value.strip().lower()) if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return value
    return (", " if all(isinstance(item, int) for item in value) else "; ").join(map(str, value))


_Word = BeforeValidator(_word)
_Text = Annotated[str, Field(max_length=20_000), BeforeValidator(_listed)]
_Points = Annotated[float, Field(ge=-1e6, le=1e6)]
_Seconds = Annotated[float, Field(ge=0, le=86_400)]
_Label = Annotated[str, Field(min_length=1, max_length=40)]


class Design(BaseModel):
    """The defaults are the design of Kasberger et al. (2023) at δ = 0.9 and R = 40."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
    )

    delta: float = 0.9
    reward: _Points = 40.0
    sucker: _Points = 12.0
    temptation: _Points = 50.0
    punishment: _Points = 25.0
    noise: float = Field(default=0.0, ge=0, lt=0.5)

    supergames: int = Field(default=15, ge=1, le=1000)
    time_limit_minutes: float = Field(default=120.0, ge=0)
    termination: Annotated[Literal["random", "block", "fixed"], _Word] = "random"
    block_length: int = Field(default=4, ge=1, le=1000)
    fixed_length: int = Field(default=10, ge=1, le=MOST_ROUNDS)
    seed: str = Field(default="", max_length=40)
    lengths: _Text = ""

    matching_group_size: int = Field(default=10, ge=0, le=MOST_SUBJECTS)
    matching: Annotated[Matching, _Word] = "random"
    grouping: Annotated[Literal["seats", "arrival"], _Word] = "seats"
    treatment: str = Field(default="", max_length=100)
    treatments: str = Field(default="", max_length=20_000)

    opponent: _Text = ""
    bots: _Text = ""
    bot_share: float = Field(default=0.0, ge=0, lt=1)
    keep_bots: bool = False
    partner_info: Annotated[Literal["identity", "chance"], _Word] = "identity"
    guess_partner: bool = False
    bot_delay_seconds: _Seconds = 0.0
    bot_deadline_seconds: float = Field(default=120.0, gt=0, le=3600)

    belief_prize: float = Field(default=0.0, ge=0, le=1e6)
    belief_rounds: Annotated[Literal["all", "first"], _Word] = "all"

    round_seconds: _Seconds = 0.0
    reminder_seconds: float = Field(default=10.0, gt=0)
    missed_deadlines: int = Field(default=3, ge=1)
    gone_seconds: float = Field(default=300.0, gt=0)
    longest_wait_minutes: float = Field(default=20.0, gt=0)
    quiz_attempts: int = Field(default=50, ge=1, le=100)
    stand_in: str = "TFT"

    payment: Annotated[Literal["all", "random"], _Word] = "all"
    participation_fee: float = Field(default=4.0, ge=0, le=1e9)
    real_world_currency_per_point: float = Field(default=0.003, ge=0, le=1e6)
    round_up_to: float = Field(default=0.0, ge=0, le=1e6)
    currency: _Label = "EUR"
    completion_link: str = Field(default="", max_length=2000)

    language: Annotated[Literal["en", "de"], _Word] = "en"
    texts_file: str = ""
    cooperate_label: _Label = "A"
    defect_label: _Label = "B"
    label_order: Annotated[Literal["cooperate_first", "defect_first", "random"], _Word] = (
        "cooperate_first"
    )

    @cached_property
    def game(self) -> Game:
        return Game(self.reward, self.delta, self.sucker, self.temptation, self.punishment)

    @cached_property
    def rules(self) -> Rules:
        return Rules(
            self.game,
            self.noise,
            known_length=self.fixed_length if self.termination == "fixed" else None,
            block_length=self.block_length if self.termination == "block" else None,
        )

    @cached_property
    def opponents(self) -> tuple[str, ...]:
        """The player names that each subject meets in turn; `human` is another subject."""
        return tuple(HUMAN if name.lower() == HUMAN else name for name in _names(self.opponent))

    @cached_property
    def group_bots(self) -> tuple[str, ...]:
        """The player name of each bot that is a member of a matching group."""
        kinds = _names(self.bots)
        count = round(self.bot_share * self.matching_group_size)
        return tuple(kinds[i % len(kinds)] for i in range(count))

    @cached_property
    def bot_names(self) -> tuple[str, ...]:
        return tuple(n for n in dict.fromkeys(self.opponents + self.group_bots) if n != HUMAN)

    @property
    def seats(self) -> int:
        """The places that bots leave in a matching group of the full size."""
        return self.matching_group_size - len(self.group_bots)

    @property
    def people(self) -> int:
        """The subjects in a matching group."""
        if self.opponents and HUMAN not in self.opponents:
            return 1
        return self.seats

    @property
    def computer_chance(self) -> float:
        """The chance, before any play, that a given supergame's partner is a bot."""
        if self.opponents:
            return 1 - self.opponents.count(HUMAN) / len(self.opponents)
        return len(self.group_bots) / (self.matching_group_size - 1) if self.group_bots else 0.0

    @property
    def pairing(self) -> Matching:
        """The matching as subjects meet it: a group of two has only one way to pair up."""
        return "fixed" if self.matching_group_size == 2 else self.matching

    @property
    def hides_partner(self) -> bool:
        return self.partner_info == "chance"

    @cached_property
    def name(self) -> str:
        """The `treatment` in the export. Designs that would be played differently differ in it."""
        usual = (self.sucker, self.temptation, self.punishment) == (12, 50, 25)
        parts = {
            self.game.label: True,
            f"S{self.sucker:g}T{self.temptation:g}P{self.punishment:g}": not usual,
            f"noise{self.noise:g}": self.noise,
            f"block{self.block_length}": self.termination == "block",
            f"length{self.fixed_length}": self.termination == "fixed",
            self.matching: self.matching != "random",
            f"vs-{'+'.join(self.opponents)}": self.opponents,
            f"{len(self.group_bots)}bots-{'+'.join(self.bot_names)}": self.group_bots,
            "kept": self.keep_bots and self.bot_names,
            "hidden": self.hides_partner,
            "beliefs": self.belief_prize,
            "payone": self.payment == "random",
        }
        return self.treatment or "-".join(part for part, applies in parts.items() if applies)

    def label(self, action: Action) -> str:
        return self.cooperate_label if action == "C" else self.defect_label

    def length(self, seed: int, group: int, supergame: int) -> int:
        """The rounds that count in a supergame, where no list of lengths is given."""
        return self.rules.known_length or draw_length(self.delta, seed, group, supergame)

    def all_lengths(self, seed: int, group: int) -> list[int]:
        """The `length` of each of a matching group's supergames."""
        if known := self.rules.known_length:
            return [known] * self.supergames
        return draw_lengths(self.delta, seed, group, self.supergames)

    def asks_belief(self, round_number: int) -> bool:
        return self.belief_prize > 0 and (self.belief_rounds == "all" or round_number == 1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.game.delta > 0.999:
            raise PdlabError(f"delta is {self.delta:g}; in the lab it can be at most 0.999.")
        if strategy(self.stand_in).name not in STRATEGIES:
            raise PdlabError(f"stand_in must be one of {', '.join(STRATEGIES)}.")
        if self.cooperate_label.lower() == self.defect_label.lower():
            raise PdlabError("cooperate_label and defect_label must differ.")
        if self.seed and not re.fullmatch(r"[0-9]+", self.seed):
            raise PdlabError(f'seed is "{self.seed}"; give a whole number, or leave it empty.')
        if self.lengths and self.termination == "fixed":
            raise PdlabError('With termination "fixed", give fixed_length and no lengths.')
        if self.completion_link and not re.fullmatch(r"https?://\S+", self.completion_link):
            raise PdlabError("completion_link must be an address that starts with https://.")
        self._check_bots()
        return self

    def _check_bots(self) -> None:
        kinds, size = _names(self.bots), self.matching_group_size
        if kinds and self.opponents:
            raise PdlabError("Give either opponent, or bots with bot_share, not both.")
        if HUMAN in map(str.lower, kinds):
            raise PdlabError("bots can't include human: subjects fill the rest of the group.")
        if bool(kinds) != bool(self.bot_share):
            raise PdlabError("bots and bot_share go together: name the bots and give their share.")
        if kinds:
            count = self.bot_share * size
            if abs(count - round(count)) > 0.05 or not len(kinds) <= round(count) < size:
                raise PdlabError(
                    f"bot_share {self.bot_share:g} of a matching group of {size} is {count:g} "
                    f"bots. It must be a whole number from {len(kinds)} (one of each kind) to "
                    f"{size - 1}."
                )
        if len(self.opponents) > self.supergames:
            raise PdlabError(
                f"opponent lists {len(self.opponents)} players for {self.supergames} supergames."
            )
        if self.hides_partner and not 0 < self.computer_chance < 1:
            raise PdlabError(
                'partner_info "chance" needs both people and bots as partners. Use "identity".'
            )
        if self.guess_partner and not self.hides_partner:
            raise PdlabError('guess_partner needs partner_info "chance", or the answer is known.')


DEFAULTS: dict[str, Any] = {key: field.default for key, field in Design.model_fields.items()}


def _names(text: str) -> tuple[str, ...]:
    """Semicolons separate player names. So do commas, except after a colon or among options."""
    parts = [part.strip() for part in text.split(";")]
    lists = [[part] if re.search(r"[:?]", part) else part.split(",") for part in parts]
    return tuple(name.strip() for names in lists for name in names if name.strip())
