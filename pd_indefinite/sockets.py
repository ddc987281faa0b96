"""The websocket of the subject's pages, and the clock that enforces deadlines.

oTree's own live socket makes six queries a message, answers before it commits, and can't say who
is connected or speak unasked. This one takes the same lock and gives the same answers as
`Play.live_method`. Messages that arrive together share a commit, so a busy server or a slow disk
makes the batches larger, not the queue longer.
"""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

from otree.database import session_scope
from otree.middleware import lock2
from otree.models import Participant
from sqlalchemy.exc import SQLAlchemyError
from starlette.endpoints import WebSocketEndpoint
from starlette.websockets import WebSocket
from websockets.exceptions import ConnectionClosed

from pd_indefinite.ledger import Ledger, NoLabSession, ledger_of
from pd_indefinite.models import Player
from pd_indefinite.results import settle_for_screen
from pd_indefinite.server.patching import add_route
from pd_indefinite.server.requests import arrivals
from pd_indefinite.socket_paths import socket_path, take_expected
from pd_lab.log.model import Subject
from pd_lab.pages.screen import Piece, Screen, screen
from pd_lab.play.clock import Clock
from pd_lab.play.commands import take
from pd_lab.play.flow import Flow
from pd_lab.play.state import Lab

MOST_CHARACTERS = 2000
MOST_IN_A_FORM = 1_000_000
MOST_SOCKETS = 10
_MESSAGE_GAP = 0.02
_TICK = 0.2
_CATCH_UP = 0.05
_PAUSE = 1.0
_TRY_AGAIN, _REFUSED = 1013, 1008

_Messages = list[tuple[int, Any]]

_log = logging.getLogger("pdlab")
_exchanges: dict[Ledger, "_Exchange"] = {}


class SubjectSocket(WebSocketEndpoint):
    """A subject's websocket. It answers each message, and each change, with their whole view."""

    _exchange: "_Exchange | None" = None

    async def on_connect(self, websocket: WebSocket) -> None:
        self.websocket = websocket
        self._next: Screen | None = None
        self._pieces_sent: dict[str, str] = {}
        self._sender: asyncio.Task[None] | None = None
        await websocket.accept()
        code = websocket.path_params["code"]
        try:
            found = take_expected(code) or await _look_up(code)
        except SQLAlchemyError:
            return await websocket.close(_TRY_AGAIN)
        if found is None:
            return await websocket.close(_REFUSED)
        ledger, self._number = found
        self._exchange = _exchanges[ledger] = _exchanges.get(ledger) or _Exchange(ledger)
        self._exchange.join(self._number, self)
        return None

    async def decode(self, websocket: WebSocket, message: Any) -> Any:
        text = message.get("text") or ""
        is_form = text.startswith(('{"type":"answer"', '{"type": "answer"'))
        with suppress(ValueError, RecursionError):
            fits = len(text) <= (MOST_IN_A_FORM if is_form else MOST_CHARACTERS)
            return json.loads(text) if fits else None

    async def on_receive(self, websocket: WebSocket, data: Any) -> None:
        if self._exchange:
            self._exchange.post(self._number, data)
        await asyncio.sleep(_MESSAGE_GAP)

    async def on_disconnect(self, websocket: WebSocket, close_code: int) -> None:
        if self._exchange and self in (own := self._exchange.sockets[self._number]):
            own.remove(self)

    def show(self, shown: Screen) -> None:
        """Send without waiting. A browser that falls behind gets only the latest view."""
        self._next = shown
        if self._sender is None or self._sender.done():
            self._sender = asyncio.create_task(self._send_views())

    def dismiss(self) -> None:
        self._exchange = None
        self._closing = asyncio.create_task(self.websocket.close(_REFUSED))

    async def _send_views(self) -> None:
        with suppress(ConnectionClosed, RuntimeError):  # Starlette's word for a closed socket.
            while self._next:
                (shown, pieces), self._next = self._next, None
                if changed := self._changed(pieces):
                    shown = shown | {"pieces": changed}
                await self.websocket.send_text(json.dumps(shown, separators=(",", ":")))

    def _changed(self, pieces: dict[str, Piece]) -> dict[str, dict[str, str]]:
        """The pieces that this socket hasn't had. A new page has empty slots."""
        if "page" in pieces and self._pieces_sent.get("page") != pieces["page"].id:
            self._pieces_sent.clear()
        changed = {
            slot: piece._asdict()
            for slot, piece in pieces.items()
            if self._pieces_sent.get(slot) != piece.id
        }
        self._pieces_sent |= {slot: piece["id"] for slot, piece in changed.items()}
        return changed


async def _look_up(code: str) -> tuple[Ledger, int] | None:
    async with arrivals, lock2:
        await asyncio.sleep(0)  # Other new sockets now find the way barred, and queue.
        with session_scope():
            return _identify(code)


def _identify(code: str) -> tuple[Ledger, int] | None:
    found = Player.objects_filter().join(Participant).filter(Participant.code == code)
    if code.isalnum() and (player := found.first()):
        return ledger_of(player.subsession), player.id_in_group
    return None


class _Exchange:
    """While anyone is connected to a lab session, takes its messages and runs its clock."""

    def __init__(self, ledger: Ledger) -> None:
        self.sockets: dict[int, list[SubjectSocket]] = defaultdict(list)
        self._ledger = ledger
        self._inbox: _Messages = []
        self._payments: dict[int, Screen] = {}
        self._has_work = asyncio.Event()
        self._clock: Clock | None = None
        self._task = asyncio.create_task(self._run())

    def join(self, subject: int, socket: SubjectSocket) -> None:
        own = self.sockets[subject]
        own.append(socket)
        if len(own) > MOST_SOCKETS:
            own.pop(0).dismiss()
        self._payments.pop(subject, None)  # A reload shows a fee or a rate that has been edited.

    def post(self, subject: int, message: Any) -> None:
        self._inbox.append((subject, message))
        self._has_work.set()

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        next_tick = last_turn = loop.time()
        try:
            while self._inbox or any(self.sockets.values()):
                async with lock2:
                    if loop.time() - last_turn > _TICK + _CATCH_UP:
                        # The server was held up. Clicks made meanwhile go before any deadline.
                        await asyncio.sleep(_CATCH_UP)
                    last_turn = loop.time()
                    messages, self._inbox = self._inbox, []
                    self._has_work.clear()
                    if is_due := last_turn >= next_tick:
                        next_tick = last_turn + _TICK
                    worked = self._answer(messages, tick=is_due)
                if not worked:
                    await asyncio.sleep(_PAUSE)
                alarm = loop.call_at(next_tick, self._has_work.set)
                await self._has_work.wait()
                alarm.cancel()
        finally:
            del _exchanges[self._ledger]
            if self._clock:
                self._clock.is_ticking = False

    def _answer(self, messages: _Messages, *, tick: bool = False) -> bool:
        """Take messages and, with `tick`, do all that is due. Say whether the database worked."""

        def act(flow: Flow, now: float) -> None:
            _receive_all(messages, flow, now)
            if tick:
                self._tick(flow, now)

        earlier = [n for n, m in messages if isinstance(m, dict) and m.get("type") == "earlier"]
        try:
            return self._change(act, earlier)
        except Exception:
            if len(messages) + tick > 1:  # One fault must not cost the others their turn.
                worked = all(self._answer([message]) for message in messages)
                return worked and (not tick or self._answer([], tick=True))
            what = f"A message of subject {messages[0][0]}" if messages else "The clock"
            _log.exception("%s failed", what)
            return True

    def _tick(self, flow: Flow, now: float) -> None:
        """Collect bots' moves, enforce deadlines, and start groups."""
        if flow.presence.in_outage(now):
            return
        for number, sockets in self.sockets.items():
            if sockets:
                flow.presence.hear(number, now)
        flow.advance(now)

    def _change(self, act: Callable[[Flow, float], None], earlier: Collection[int] = ()) -> bool:
        """Act, commit, and then tell those concerned. On a failure, pages send again."""
        try:
            with session_scope():
                with self._ledger.change() as flow:
                    now, self._clock = flow.clock.read(), flow.clock
                    flow.clock.is_ticking = True
                    act(flow, now)
                payments = self._new_payments(flow.lab)
        except NoLabSession:
            for socket in chain.from_iterable(self.sockets.values()):
                socket.dismiss()
            self.sockets.clear()
            return False
        except SQLAlchemyError as error:
            _log.error("Play is paused: %s", str(error).partition("\n")[0])
            if self._ledger.fault:
                for socket in chain.from_iterable(self.sockets.values()):
                    socket.show(Screen({"paused": True}, {}))
            return False
        self._payments |= payments
        touched, flow.lab.touched = flow.lab.touched, set()
        for subject in touched:
            with _apart(subject.number):
                self._show(flow, subject, now, subject.number in earlier)
        return True

    def _new_payments(self, lab: Lab) -> dict[int, Screen]:
        """The payment screens that are due or can still change. Only they take the database."""
        due, payments = [], {}
        for subject in lab.touched:
            known = self._payments.get(subject.number)
            if not subject.is_through:  # The experimenter can let someone back in.
                self._payments.pop(subject.number, None)
            elif not (known and known.shown["final"]):
                due.append(subject)
        for player in self._ledger.players(due) if due else ():
            with _apart(player.id_in_group):
                payments[player.id_in_group] = settle_for_screen(player, lab)
        return payments

    def _show(self, flow: Flow, subject: Subject, now: float, earlier: bool) -> None:
        for socket in self.sockets.get(subject.number, ()):
            if self._ledger.fault:
                socket.show(Screen({"paused": True}, {}))
            elif subject.is_through:
                socket.show(self._payments[subject.number])
            else:
                socket.show(screen(flow, subject, now, earlier=earlier))


@contextmanager
def _apart(subject: int) -> Iterator[None]:
    """Log a fault in one subject's screen, so that it doesn't keep the others from theirs."""
    try:
        yield
    except Exception:
        _log.exception("The screen of subject %d failed", subject)


def _receive_all(messages: _Messages, flow: Flow, now: float) -> None:
    """Store all messages first, so that no deadline ends a round whose click is among them."""
    for number, message in messages:
        take(flow, flow.lab.subjects[number], message, now)
    for number in dict.fromkeys(number for number, _ in messages):
        flow.advance_for(flow.lab.subjects[number], now)
        flow.lab.touched.add(flow.lab.subjects[number])


def install() -> None:
    add_route(socket_path("{code}"), SubjectSocket)
