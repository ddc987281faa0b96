"""A page's websocket, kept as pd_indefinite/static/study/connection.js keeps it."""

import asyncio
import json
import random
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from websockets.client import WebSocketClientProtocol, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from pdlab.rehearsal.record import View
from pdlab.rehearsal.stage import Stage

Message = dict[str, Any]

_ASK_EVERY = 5.0
_RESEND_AFTER = 2.0
_CONNECT_SECONDS = 60


def step(view: View) -> tuple[object, ...]:
    """What tells one screen from the next."""
    form, refusal = view.get("form", {}), view.get("refused", {})
    place = map(view.get, ("page", "part", "supergame", "round", "phase"))
    return *place, form.get("id"), refusal.get("id")


class Connection:
    """A scripted subject's websocket.

    It connects again when it must, and repeats a message until the view has moved on.

    `opened` is when the present socket was, and `answered` when the view last moved on.
    """

    def __init__(self, stage: Stage, path: str, on_view: Callable[[View], None]) -> None:
        self._stage, self._on_view = stage, on_view
        self._address = stage.server.url.replace("http", "ws", 1) + path
        self._socket: WebSocketClientProtocol | None = None
        self._unconfirmed: Message | None = None
        self._changed = asyncio.Event()
        self._dropped = False
        self._sent = self.opened = self.answered = time.perf_counter()
        self.view: View = {}

    async def __aenter__(self) -> Self:
        self._tasks = asyncio.create_task(self._listen()), asyncio.create_task(self._beat())
        self._tasks[0].add_done_callback(lambda _: self._changed.set())
        return self

    async def __aexit__(self, *_: object) -> None:
        socket = self._socket
        for task in self._tasks:
            task.cancel()
        if socket:
            await socket.close()

    async def until(self, wanted: Callable[[View], bool]) -> View:
        while not (self.view and wanted(self.view)):
            if self._tasks[0].done():
                self._tasks[0].result()
            self._changed.clear()
            await self._changed.wait()
        return self.view

    async def until_after(self, view: View) -> None:
        """Wait for the screen to move on from this view."""
        await self.until(lambda shown: step(shown) != step(view))

    async def press(self, message: Message) -> None:
        self._unconfirmed = message
        await self.send(message)

    async def send(self, message: Message) -> None:
        self._sent = time.perf_counter()
        if self._socket:
            with suppress(ConnectionClosed):
                await self._socket.send(json.dumps(message))

    def drop(self) -> None:
        """Cut the socket without a goodbye."""
        if self._socket:
            self._dropped = True
            self._socket.transport.abort()

    async def _ask(self) -> None:
        await self.send(self._unconfirmed or {"type": "state"})

    async def _beat(self) -> None:
        while True:
            gap = _RESEND_AFTER if self._unconfirmed else _ASK_EVERY
            left = self._sent + gap - time.perf_counter()
            await (asyncio.sleep(min(left, _RESEND_AFTER)) if left > 0 else self._ask())

    async def _listen(self) -> None:
        while True:
            try:
                await self._read()
            except (OSError, WebSocketException) as error:
                if not self._dropped:
                    self._stage.complain(time.perf_counter(), f"A socket failed: {error!r}")
            self._socket, self._dropped = None, False
            await asyncio.sleep(random.uniform(0.3, 1))

    async def _read(self) -> None:
        self._socket = await connect(
            self._address, open_timeout=_CONNECT_SECONDS, ping_interval=None, max_size=None
        )
        self.opened = time.perf_counter()
        await self._ask()
        while True:
            text = await self._socket.recv()
            now, view = time.perf_counter(), json.loads(text)
            if view.get("paused"):
                continue
            if step(view) != step(self.view):
                self._unconfirmed, self.answered = None, now
                self._changed.set()
            self.view = view
            self._on_view(view)
