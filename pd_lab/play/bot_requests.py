"""How the lab asks a bot: with a request that holds all that the bot may know."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple, Protocol

from pd_game.dilemma.game import Action
from pd_game.player import Rules
from pd_game.seeds import derive_seed
from pd_game.table import BY_PLAYER
from pd_lab.log.model import Place
from pd_lab.play.pace import longest_choice
from pd_lab.play.state import Lab

Call = tuple[Any, ...]
"""The name of a method of `Player`, and its arguments."""


class Position(NamedTuple):
    """Where in a lab session a bot is asked. It has `written` so many messages in the round."""

    group: int
    pair: int
    side: int
    supergame: int
    round: int
    written: int


@dataclass(frozen=True)
class Request:
    """A bot is asked to choose or to write. It is asked again and again until it has answered.

    `bot` names it, and a new bot in the same `slot` ends the old one. `number` is for
    counterbalancing. `history()` gives the calls that bring a new player to this point, by which it
    has `heard` so many messages in the round. It has `seconds` to answer.
    """

    bot: str
    slot: str
    player: str
    task: Literal["choose", "write"]
    position: Position
    rules: Rules
    file: str
    seed: int
    number: int
    seconds: float
    heard: int
    history: Callable[[], list[Call]]


@dataclass(frozen=True)
class BotReply:
    """A bot's action or message, or the `failure` for which it has none."""

    action: Action | None = None
    message: str = ""
    heard: int = 0
    ms: int | None = None
    notes: str = ""
    details: dict[str, str] = field(default_factory=dict)
    failure: str = ""


class Bots(Protocol):
    """The bots of a lab session. No method ever waits."""

    def answer(self, request: Request) -> BotReply | None:
        """The reply, or None while the bot is thinking."""

    def give_up(self, request: Request) -> None:
        """The deadline has passed, and the lab goes on without the reply."""

    def late(self) -> list[tuple[Request, BotReply]]:
        """The replies that have come, since the last call, to requests that were given up."""


def partner_request(lab: Lab, place: Place, task: Literal["choose", "write"]) -> Request:
    """The request to the bot that sits in a place."""
    bot, pair = place.member, place.pair
    kept = pair.design.keep_bots
    part = lab.part_in(pair)
    rules = part.rules
    # Bots are counterbalanced by their number. That of a new bot goes up by one from subject to
    # subject and from supergame to supergame, starting at 0.
    partner = place.opposite.member.id
    number = list(lab.bot_places).index(bot.id) if kept else int(partner) + pair.supergame - 2
    history = partial(_partner_history, lab.bot_places[bot.id], rules)
    slot = bot.id if kept else partner
    request = _request(lab, place, bot.id, slot, bot.player, task, rules, number, history)
    if task == "write" and rules.chat and rules.chat.menu:  # Both pick without seeing the other's.
        request = replace(request, heard=0, history=lambda: _without_unread(history()))
    if pair.design.hides_partner:  # A wait beyond a person's deadline would give the bot away.
        people_have = longest_choice(pair.design) if task == "choose" else part.seconds_together
        request = replace(request, seconds=min(request.seconds, people_have or request.seconds))
    return request


def _without_unread(calls: list[Call]) -> list[Call]:
    return calls[:-1] if calls[-1][0] == "read" else calls


def controller_request(lab: Lab, place: Place, player: str) -> Request:
    """The request to a player that proposes a subject's moves. It lasts for one supergame."""
    pair, slot = place.pair, f"for-{place.member.id}"
    number = int(place.member.id) + pair.supergame - 2
    history = partial(_controller_history, place)
    bot = f"{slot}-s{pair.supergame}"
    return _request(lab, place, bot, slot, player, "choose", pair.design.rules, number, history)


def _request(
    lab: Lab,
    place: Place,
    bot: str,
    slot: str,
    player: str,
    task: Literal["choose", "write"],
    rules: Rules,
    number: int,
    history: Callable[[], list[Call]],
) -> Request:
    pair, side = place
    messages = pair.messages.get(pair.round, [])
    written = sum(said.side == side for said in messages)
    return Request(
        bot=bot,
        slot=slot,
        player=player,
        task=task,
        position=Position(pair.group.number, pair.index, side, pair.supergame, pair.round, written),
        rules=rules,
        file=lab.bots[player].file,
        seed=derive_seed(lab.seed, "bot", bot),
        number=number,
        seconds=pair.design.bot_deadline_seconds,
        heard=len(messages) - written,
        history=history,
    )


def _partner_history(places: list[Place], rules: Rules) -> list[Call]:
    calls: list[Call] = []
    for place in places:
        pair = place.pair
        calls.append(("begin", rules))
        for number, choice in enumerate(
            [*(played.choices[place.side] for played in pair.rounds), place.pending], 1
        ):
            calls += _talk(place, number)
            if choice and choice.by == BY_PLAYER:
                calls.append(("recall", choice.action, choice.notes))
            if number <= len(pair.rounds):
                calls += _seen(place, number)
    return calls


def _controller_history(place: Place) -> list[Call]:
    calls: list[Call] = [("begin", place.pair.design.rules)]
    for number in range(1, len(place.pair.rounds) + 1):
        proposal = place.pair.proposals.get((number, place.side))
        if proposal and proposal.action:
            calls.append(("recall", proposal.action, proposal.notes))
        calls += _seen(place, number)
    return calls


def _talk(place: Place, number: int) -> Iterator[Call]:
    """A round's messages in the order in which the bot read and wrote them."""
    messages = place.pair.messages.get(number, [])
    received = [("read", said.text) for said in messages if said.side != place.side]
    heard = 0
    for said in messages:
        if said.side == place.side and not said.failure:
            yield from received[heard : said.heard]
            heard = said.heard
            yield "recall_message", said.text, said.notes
    yield from received[heard:]


def _seen(place: Place, number: int) -> Iterator[Call]:
    """As much of a round as a subject in the place would see."""
    played, side = place.pair.rounds[number - 1], place.side
    if place.pair.design.monitoring == "public":
        yield "observe_own_signal", played.signals[1 - side]
    yield "observe", played.choices[side].action, played.actions[side], played.signals[side]
