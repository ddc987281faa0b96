"""A scripted subject, who goes through the real pages from consent to payment."""

import asyncio
import random
import time
from collections import deque
from typing import Any

import requests

from pd_game.lab.quiz import questions
from pd_game.lab.view import actions_in_order
from pd_game.seeds import derive_seed
from pdlab.rehearsal.connection import Connection, Message, step
from pdlab.rehearsal.experimenter import LabSession
from pdlab.rehearsal.pages import Page, http_client, read_page
from pdlab.rehearsal.record import Record, Sent, View
from pdlab.rehearsal.script import Script
from pdlab.rehearsal.stage import Reply, Stage

_PAGE_SECONDS = 120
_RETRY_SECONDS = 0.5
_DROP, _REPEAT, _STALE = 0.02, 0.1, 0.1


class Subject:
    def __init__(self, stage: Stage, script: Script, session: LabSession, number: int) -> None:
        self._stage, self._script, self._session = stage, script, session
        self._code = session.participants[number - 1]
        seat = script.lab.subjects[number]
        self._say = script.lab.wordings[seat.treatment]
        self._order = actions_in_order(script.lab, seat)
        self._random = random.Random(derive_seed(script.lab.seed, "rehearsal", number))
        self._earlier: deque[Message] = deque(maxlen=20)
        self.record = Record(number, label=f"seat{number:04d}")

    async def take_part(self) -> None:
        await self._think()
        start = f"/InitializeParticipant/{self._code}?participant_label={self.record.label}"
        page, visited = await self._load(self._stage.server.url + start), set()
        while page.name != "payment":
            if page.url not in visited:
                visited.add(page.url)
                self._stage.moved = time.monotonic()
            page = await (self._go_through(page) if page.name else self._skip(page))
        self._stage.moved = time.monotonic()
        self.record.payment = page.cells[-1]

    async def _go_through(self, page: Page) -> Page:
        async with Connection(self._stage, page.socket, self.record.see) as connection:
            view = await connection.until(bool)
            if page.name == "play":
                await self._play(connection, page)
            elif view["page"] == page.name:
                await self._think()
        form = page.hidden | self._answers(page.name) if page.name != "play" else None
        return await self._load(page.url, form)

    async def _skip(self, page: Page) -> Page:
        """Another app's page is submitted empty, as by oTree's "advance" button."""
        await asyncio.sleep(_RETRY_SECONDS)
        if (shown := await self._load(page.url)).url != page.url:
            return shown
        try:
            await asyncio.to_thread(
                self._stage.server.experimenter.post,
                f"/AdvanceSession/{self._session.code}",
                selected_participant=self._code,
            )
        except requests.RequestException as error:
            self._stage.complain(time.monotonic(), f"A page couldn't be skipped: {error}")
        return await self._load(page.url)

    def _answers(self, page: str) -> dict[str, str]:
        if page == "quiz":
            return {asked.name: asked.right for asked in questions(self._say, self._order)}
        if page == "questionnaire":
            name = self._script.strategy(self.record.subject)
            self.record.answer = f'I played "{name}", <b>mostly</b>; größtenteils.'
            return {"age": "21", "approach": self.record.answer}
        return {"consent": "yes"} if page == "consent" else {}

    async def _play(self, connection: Connection, page: Page) -> None:
        if page.choices != [self._say.design.label(action) for action in self._order]:
            self._stage.errors.append(f"The decision page has the buttons {page.choices}.")
        while (view := await connection.until(_asks_for_something))["page"] == "play":
            await self._think(view["round"])
            if step(connection.view) == step(view):
                await self._press(connection, view)
                self._stage.moved = time.monotonic()

    async def _press(self, connection: Connection, view: View) -> None:
        message = self._message(view) | {"supergame": view["supergame"], "round": view["round"]}
        start = time.monotonic()
        await connection.press(message)
        dropped = await self._misbehave(connection, message)
        await connection.until(lambda shown: step(shown) != step(view))
        if message["type"] == "choose":
            self._stage.choices += 1
            self._earlier.append(message)
            if self._stage.is_calm(start) and not dropped and connection.opened < start:
                ms = 1000 * (connection.answered - start)
                self._stage.replies.append(Reply(self.record.subject, view["round"], ms))

    def _message(self, view: View) -> Message:
        record, design = self.record, self._say.design
        if view["phase"] == "away":
            return {"type": "back"}
        if view["phase"] == "ended" and view["guess"]:
            guess = record.guesses.setdefault(view["supergame"], self._random.random() < 0.5)
            return {"type": "continue", "guess": guess}
        if view["phase"] == "ended":
            return {"type": "continue"}
        letter = {design.cooperate_label: "C", design.defect_label: "D"}
        outcomes = [letter[row["own"]] + letter[row["other"]] for row in view["history"]]
        action = self._script.action(record.subject, view["supergame"], outcomes)
        belief = 10 * int(11 * self._random.random()) if view["belief"] else None
        key = view["supergame"], view["round"]
        sent = record.sent.setdefault(key, Sent(design.label(action), belief))
        return {"type": "choose", "choice": sent.label, "belief": sent.belief}

    async def _misbehave(self, connection: Connection, message: Message) -> bool:
        """Do what a bad network does to a message just sent. Says if the socket was dropped."""
        if not self._script.faults:
            return False
        if random.random() < _REPEAT:
            self._stage.faults["repeated_messages"] += 1
            await connection.send(message)
        if self._earlier and random.random() < _STALE:
            self._stage.faults["stale_messages"] += 1
            old = random.choice(self._earlier)
            other = {self._say.design.label(action) for action in self._order} - {old["choice"]}
            await connection.send(old | {"choice": other.pop()})  # It would show, if it counted.
        if dropped := random.random() < _DROP:
            self._stage.faults["dropped_sockets"] += 1
            connection.drop()
        return dropped

    async def _think(self, round_number: int = 0) -> None:
        await asyncio.sleep(random.uniform(*self._script.think_in(round_number)))

    async def _load(self, url: str, form: dict[str, str] | None = None) -> Page:
        """Load a page or submit its form, and reload for as long as that fails."""
        while True:
            start = time.monotonic()
            try:
                page = await asyncio.to_thread(_request, url, form)
            except requests.RequestException as error:
                self._stage.complain(time.monotonic(), f"A page failed: {error}")
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                if self._stage.is_calm(start):
                    self._stage.page_ms.append(1000 * (time.monotonic() - start))
                return page


def _asks_for_something(view: View) -> bool:
    return view["page"] != "play" or view["phase"] in ("choose", "ended", "away")


def _request(url: str, form: dict[str, Any] | None) -> Page:
    with http_client() as client:
        method = "GET" if form is None else "POST"
        response = client.request(method, url, data=form, timeout=_PAGE_SECONDS)
    response.raise_for_status()
    return read_page(response.url, response.content.decode())
