"""The websocket of the subject's pages, and the clock that enforces deadlines.

oTree's own live socket makes six queries a message, answers before it commits, and can't say who
is connected or speak unasked. This one takes the same lock and gives the same answers as
`Play.live_method`.
"""

import asyncio
import json
import logging
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from otree.channels.routing import websocket_routes
from otree.database import session_scope
from otree.middleware import lock2
from otree.models import Participant
from sqlalchemy.exc import SQLAlchemyError
from starlette.endpoints import WebSocketEndpoint
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket
from websockets.exceptions import ConnectionClosed

from pd_game.lab.commands import receive
from pd_game.lab.flow import Flow
from pd_game.lab.view import view
from pd_indefinite.ledger import Ledger, ledger_of
from pd_indefinite.models import Player

MOST_CHARACTERS = 2000
MOST_SOCKETS = 10
_MESSAGE_GAP = 0.02
_TICK = 0.2
_OUTAGE = 5.0
_TRY_AGAIN, _REFUSED = 1013, 1008

_log = logging.getLogger("pdlab")
_sockets: dict[Ledger, dict[int, list["SubjectSocket"]]] = defaultdict(lambda: defaultdict(list))
_clocks: dict[Ledger, "asyncio.Task[None]"] = {}


def socket_path(participant_code: str) -> str:
    return f"/pdlab/socket/{participant_code}"


class SubjectSocket(WebSocketEndpoint):
    """Each message is answered with the subject's whole view, and so is each change to it."""

    ledger: Ledger | None = None

    async def on_connect(self, websocket: WebSocket) -> None:
        self.websocket = websocket
        self._next_view: dict[str, Any] | None = None
        self._sender: asyncio.Task[None] | None = None
        await websocket.accept()
        try:
            async with lock2:
                with session_scope():
                    self._identify(websocket.path_params["code"])
        except SQLAlchemyError:
            return await websocket.close(_TRY_AGAIN)
        if self.ledger is None:
            return await websocket.close(_REFUSED)
        own = _sockets[self.ledger][self.number]
        own.append(self)
        if self.ledger not in _clocks:
            _clocks[self.ledger] = asyncio.create_task(_run_clock(self.ledger))
        if len(own) > MOST_SOCKETS:
            await own.pop(0).websocket.close(_REFUSED)
        return None

    def _identify(self, code: str) -> None:
        found = Player.objects_filter().join(Participant).filter(Participant.code == code)
        if code.isalnum() and (player := found.first()):
            self.ledger, self.number = ledger_of(player.subsession), player.id_in_group

    async def decode(self, websocket: WebSocket, message: Any) -> Any:
        text = message.get("text") or ""
        with suppress(ValueError, RecursionError):
            return json.loads(text) if len(text) <= MOST_CHARACTERS else None

    async def on_receive(self, websocket: WebSocket, data: Any) -> None:
        def act(flow: Flow, now: float) -> None:
            subject = flow.lab.subjects[self.number]
            receive(flow, subject, data, now)
            flow.lab.touched.add(subject)

        if self.ledger:
            wants_earlier = isinstance(data, dict) and data.get("type") == "earlier"
            await _change(self.ledger, act, earlier_for=self.number if wants_earlier else None)
        await asyncio.sleep(_MESSAGE_GAP)

    async def on_disconnect(self, websocket: WebSocket, close_code: int) -> None:
        if self.ledger in _sockets and self in _sockets[self.ledger][self.number]:
            _sockets[self.ledger][self.number].remove(self)

    def show(self, shown: dict[str, Any]) -> None:
        """Send without waiting. A browser that falls behind gets only the latest view."""
        self._next_view = shown
        if self._sender is None or self._sender.done():
            self._sender = asyncio.create_task(self._send_views())

    async def _send_views(self) -> None:
        with suppress(ConnectionClosed, RuntimeError):  # Starlette's word for a closed socket.
            while shown := self._next_view:
                self._next_view = None
                await self.websocket.send_text(json.dumps(shown, separators=(",", ":")))


async def _change(
    ledger: Ledger, act: Callable[[Flow, float], None], earlier_for: int | None = None
) -> bool:
    """Act, commit, and then tell those concerned. On a failure, pages send their message again."""
    async with lock2:
        now = time.time()
        try:
            with session_scope(), ledger.change() as flow:
                act(flow, now)
        except (SQLAlchemyError, LookupError) as error:
            _log.error("Play is paused: %s", str(error).partition("\n")[0])
            return False
        for subject in flow.lab.touched:
            if sockets := _sockets.get(ledger, {}).get(subject.number):
                shown = view(flow, subject, now, earlier=subject.number == earlier_for)
                for socket in sockets:
                    socket.show(shown)
        flow.lab.touched.clear()
    return True


async def _run_clock(ledger: Ledger) -> None:
    """While anyone is connected: collect bots' moves, enforce deadlines, and start groups."""
    last = time.time()

    def tick(flow: Flow, now: float) -> None:
        nonlocal last
        if now - last > _OUTAGE:
            flow.presence.resumed = now
            flow.lab.touched.update(flow.lab.subjects.values())
        last = now
        for number, sockets in _sockets[ledger].items():
            if sockets:
                flow.presence.hear(number, now)
        flow.advance(now)

    try:
        while any(_sockets[ledger].values()):
            try:
                worked = await _change(ledger, tick)
            except Exception:
                _log.exception("The lab session's clock failed, and tries again")
                worked = False
            await asyncio.sleep(_TICK if worked else 1.0)
    finally:
        del _clocks[ledger], _sockets[ledger]


def install() -> None:
    websocket_routes.append(WebSocketRoute(socket_path("{code}"), SubjectSocket))
