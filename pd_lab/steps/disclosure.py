"""What subjects are told of algorithms, as in Normann and Sternberg (2023).

This step has the words for `bot_chance`, `opponent_seats` and `passive_subject`, whose draws are in
pairing.py, and tells subjects as much of how a bot works as `bot_info` says.
"""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.table import Column
from pd_lab.content.blocks import Block, Folded, Heading
from pd_lab.content.plain_words import MOST_DESCRIBED_STATES, as_diagram, in_words, states_of
from pd_lab.content.questions import Question
from pd_lab.content.simple_rules import simple_rule
from pd_lab.content.wording import Wording
from pd_lab.design import keys
from pd_lab.design.design import Design
from pd_lab.design.keys import Word
from pd_lab.step import Step, Turn
from pd_lab.steps.quiz import worded_item

_DETAILED = ("description", "strategy")


class Disclosure(Step):
    name = "disclosure"
    moment = "never"
    codebook = (
        Column(
            "computer_chance", "chance", "The stated chance that any one other player is a bot."
        ),
        Column(
            "bot_info",
            "choice",
            "What subjects were told of how the computer plays.",
            ("none", "kind", "description", "strategy"),
        ),
        Column(
            "passive_subject",
            "name",
            "The subject who gets the bot's points. It is in the bot's and its partner's rows, "
            "paid or not. With several bots, a subject's row names the first bot's recipient.",
        ),
    )

    class Settings(keys.Settings):
        bot_info: Annotated[Literal["none", "kind", "description", "strategy"], Word] = "kind"
        """What subjects are told of a bot. `none`: that it is a program. `kind`: what kind.
        `description`: its strategy in words. `strategy`: also a diagram. The last two need an
        automaton of up to 12 states, or a saved Q policy of memory 1. Other games describe simple
        players, such as `TFT` and `Proportional`."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        usual = cls.settings_of(design).bot_info == "kind"
        return (
            not usual or design.bot_chance < 1 or design.passive_subject or design.shares_opponent
        )

    @property
    def tag(self) -> str:
        return "" if self.settings.bot_info == "kind" else f"told_{self.settings.bot_info}"

    def check(self) -> None:
        names = [*self.design.bot_names, *(name for step in self.others for name in step.players)]
        for name in names if self.settings.bot_info in _DETAILED else ():
            if not self.say.knows_bots or states_of(self.say, name):
                continue
            if self.settings.bot_info == "description" and simple_rule(self.say, name):
                continue
            if not isinstance(self.design.rules.game, Game):
                remedy = '"kind", and describe it in your texts_file'
                remedy = '"description"' if simple_rule(self.say, name) else remedy
                raise PdlabError(
                    f'In this game, bot_info "{self.settings.bot_info}" has no '
                    f"{'diagram of' if self.settings.bot_info == 'strategy' else 'words for'} "
                    f"{name.partition('?')[0]}. Use {remedy}."
                )
            raise PdlabError(
                f'bot_info "{self.settings.bot_info}" tells all that a bot does, which needs a '
                f"strategy of at most {MOST_DESCRIBED_STATES} states or a saved Q policy of "
                f"memory 1 that no longer learns. {name.partition('?')[0]} is neither. Use "
                '"kind", and describe it in your texts_file.'
            )

    def values(self) -> dict[str, object]:
        return {
            "bot_chance": self.say.percent(self.design.bot_chance),
            "bot_seats": self.design.bot_seats,
        }

    def rewordings(self) -> dict[str, str]:
        changed: dict[str, str] = {}
        if self.design.shares_opponent:
            changed |= {"partner_list": "partner_seats", "partner_cycle": "partner_nothing"}
        if self.design.bot_chance < 1:
            changed |= {"partner_list": "partner_drawn", "partner_cycle": "partner_nothing"}
        if self.design.passive_subject:
            changed |= {"bots_unpaid": "bots_paid", "partner_chance": "partner_chance_passive"}
        if self.settings.bot_info == "none":
            changed |= {key: "program" for key in self.say.texts if key.startswith("program_")}
        return changed

    def instructions(self) -> Iterable[Block]:
        names = self.design.bot_names
        if names and self.settings.bot_info in _DETAILED:
            yield Heading(self.say("bot_info_heading"))
            for number, name in enumerate(names, 1):
                label = self.say("bot_info_name", number=number) if len(names) > 1 else ""
                yield from how_it_works(self.say, name, label)

    def quiz(self) -> Iterable[Question]:
        if self.design.passive_subject:
            yield worded_item(self.say, "passive", "watcher", "nobody", "watcher")

    def aside(self, turn: Turn) -> Iterable[Block]:
        place = turn.at
        is_told = not (
            place.member.is_bot or self.design.hides_partner or place.meeting.awaits_rematch
        )
        known = [each.member for each in (place.others if is_told else [place])]
        for player in sorted({member.player for member in known if member.is_bot}):
            if blocks := how_it_works(self.say, player):
                yield Folded(self.say("bot_info_present"), blocks)

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        places = turn.at, *turn.at.others
        payees = [place.member.payee for place in places if place.member.payee]
        return {
            "computer_chance": round(self.design.computer_chance, 6),
            "bot_info": self.settings.bot_info,
            "passive_subject": payees[0] if payees else None,
        }


def how_it_works(say: Wording, player: str, name: str = "", *, always: bool = False) -> list[Block]:
    """As much of a player's strategy as `bot_info` tells. `always` tells it also with "kind"."""
    told = Disclosure.settings_of(say.design).bot_info
    states = states_of(say, player)
    if not (told in _DETAILED or (always and told == "kind")):
        return []
    if not (words := in_words(say, states) if states else simple_rule(say, player)):
        return []
    words = f"{name}: {words}" if name else words
    return [words, say("rule_diagram"), as_diagram(say, states)] if told == "strategy" else [words]
