"""A scripted subject, who goes through the real pages from consent to payment."""

import asyncio
import random
import time
from collections import deque

import requests

from pd_game.errors import PdlabError
from pd_game.seeds import derive_seed
from pd_lab.config.part import Part
from pd_lab.content.layout import entry_kind
from pd_lab.design.design import Design
from pd_lab.play.scripted import scripted_click_answers, scripted_form
from pdlab.rehearsal.connection import Connection, Message, step
from pdlab.rehearsal.crowd import SLOW_SECONDS
from pdlab.rehearsal.experimenter import LabSession
from pdlab.rehearsal.pages import Page, http_client, read_page
from pdlab.rehearsal.record import Diary, Sent, View
from pdlab.rehearsal.script import Script
from pdlab.rehearsal.stage import Reply, Stage

_PAGE_SECONDS = 120
_RETRY_SECONDS = 0.5
_DROP, _REPEAT, _STALE = 0.02, 0.1, 0.1
_LAST_SCREENS = ("payment", "elsewhere")


class ScriptedSubject:
    """One subject's browser. What it sent and saw is in `record`."""

    def __init__(self, stage: Stage, script: Script, session: LabSession, number: int) -> None:
        self._stage, self._script, self._session = stage, script, session
        self._code = session.participants[number - 1]
        self._seat = script.lab.subjects[number]
        self._habits = script.crowd.draw(self._chance("habits"))
        self._clicks = 0
        self._payment_html = ""
        self._earlier: deque[Message] = deque(maxlen=20)
        self.record = Diary(number, label=f"seat{number:04d}")

    async def take_part(self) -> None:
        await asyncio.sleep(self._habits.arrives)
        await self._think()
        start = f"/InitializeParticipant/{self._code}?participant_label={self.record.label}"
        page, visited = await self._load(self._stage.server.url + start), set()
        while page.name != "payment":
            if page.url not in visited:
                visited.add(page.url)
                self._stage.moved = time.perf_counter()
            if not page.name:
                page = await self._skip(page)
            elif (last := await self._go_through(page)) is None:
                return
            elif last["page"] == "payment":
                page = read_page(page.url, self._payment_html)
                break
            else:
                page = await self._load(page.url)
        self._stage.moved = time.perf_counter()
        self.record.payment = page.cells[-1]

    async def _go_through(self, page: Page) -> View | None:
        """Answer each screen up to the payment or another app, and give the view that says which.

        There is none if the subject has closed their browser.
        """
        async with Connection(self._stage, page.socket, self._see) as connection:
            view = await connection.until(bool)
            while view["page"] not in _LAST_SCREENS:
                if self._wants_to_leave(view):
                    return await self._leave(connection)
                if _asks_for_something(view):
                    await self._think()
                    if step(connection.view) == step(view):
                        await self._press(connection, view)
                else:
                    await self._wait(connection, view)
                view = connection.view
        return view

    def _see(self, view: View) -> None:
        self.record.see(view)
        if (body := view.get("pieces", {}).get("page")) is None:
            return
        if view["page"] == "payment":
            self._payment_html = body["html"]
        elif view["page"] == "play":
            buttons = read_page("", body["html"]).choices
            if buttons != self._buttons(self._part(view).design):
                self._stage.errors.append(f"The decision page has the buttons {buttons}.")

    def _buttons(self, design: Design) -> list[str]:
        """The labels on the page's buttons, for each role if their actions differ."""
        roles = range(design.stage.players if len(set(design.stage.actions)) > 1 else 1)
        orders = [tuple(map(design.label, self._seat.order(design, role))) for role in roles]
        return [label for order in orders if entry_kind(order) == "buttons" for label in order]

    def _wants_to_leave(self, view: View) -> bool:
        screen = "lobby" if view.get("phase") == "lobby" else view["page"]
        is_time = screen != "play" or self._clicks >= self._habits.clicks
        return screen == self._habits.leaves_at and is_time

    async def _leave(self, connection: Connection) -> View | None:
        self.record.has_left = True
        self._stage.faults["subjects_who_left"] += 1
        if not self._habits.says_so:
            return None
        while (view := connection.view)["page"] not in _LAST_SCREENS:
            await connection.press({"type": "leave"})
            await connection.until_after(view)
        return view

    async def _wait(self, connection: Connection, view: View) -> None:
        start, kind = time.perf_counter(), (view["phase"], view["part"])
        await connection.until_after(view)
        self._stage.moved = time.perf_counter()
        if self._stage.is_calm(start):
            self.record.waits[kind] = max(
                self.record.waits.get(kind, 0), time.perf_counter() - start
            )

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
            self._stage.complain(time.perf_counter(), f"A page couldn't be skipped: {error}")
        return await self._load(page.url)

    async def _press(self, connection: Connection, view: View) -> None:
        message = self._message(view)
        start = time.perf_counter()
        await connection.press(message)
        dropped = await self._misbehave(connection, message)
        await connection.until_after(view)
        self._stage.moved = time.perf_counter()
        ms = 1000 * (connection.answered - start)
        is_fair = self._stage.is_calm(start) and not dropped and connection.opened < start
        if message["type"] == "choose":
            self._stage.choices += 1
            self._clicks += 1
            self._earlier.append(message)
            if is_fair:
                self._stage.replies.append(Reply(self.record.subject, self._clicks, ms))
        elif is_fair:
            self._stage.page_ms.append(ms)
        if message["type"] == "answer":
            self._note_form(message, connection.view)

    def _note_form(self, message: Message, after: View) -> None:
        if after.get("refused", {}).get("id") == message["id"]:
            refusal = " ".join(after["refused"]["errors"].values())
            raise PdlabError(f"The scripted answer to {message['form']} was refused: {refusal}")
        self.record.forms.add(message["form"])

    def _message(self, view: View) -> Message:
        record, part = self.record, self._part(view)
        chance = self._chance(*step(view))  # So the same screen always gets the same answer.
        if "form" in view:
            message = scripted_form(part, view, chance)
            if "approach" in message["answers"]:
                record.answer = message["answers"]["approach"]
            return message
        key = view["supergame"], view["round"]
        message = {
            "supergame": key[0],
            "round": key[1],
            **scripted_click_answers(part, view, chance),
        }
        if view["phase"] == "away":
            return message | {"type": "back"}
        if view["phase"] == "ended":
            if "guess" in message:
                record.guesses[key[0]] = message["guess"]
            return message | {"type": "continue"}
        label = part.design.label(self._script.action(record.subject, part.design, view))
        record.sent[key] = Sent(label, message.get("belief"))
        return message | {"type": "choose", "choice": label}

    def _part(self, view: View) -> Part:
        return self._script.lab.arms[self._seat.treatment][view["part"] - 1]

    def _chance(self, *purpose: object) -> random.Random:
        seed = derive_seed(self._script.lab.seed, "rehearsal", self._seat.number, *purpose)
        return random.Random(seed)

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
            design = self._part({"part": self.record.parts[old["supergame"]]}).design
            actions = design.stage.actions[self.record.roles[old["supergame"]]]
            other = next(label for label in map(design.label, actions) if label != old["choice"])
            await connection.send(old | {"choice": other})  # It would show, if it counted.
        if dropped := random.random() < _DROP:
            self._stage.faults["dropped_sockets"] += 1
            connection.drop()
        return dropped

    async def _think(self) -> None:
        lag = random.uniform(*SLOW_SECONDS) if self._habits.is_slow else 0
        await asyncio.sleep(lag + random.uniform(*self._script.think_after(self._clicks)))

    async def _load(self, url: str) -> Page:
        """Load a page, and reload for as long as that fails."""
        while True:
            start = time.perf_counter()
            try:
                page = await asyncio.to_thread(_request, url)
            except requests.RequestException as error:
                self._stage.complain(time.perf_counter(), f"A page failed: {error}")
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                if self._stage.is_calm(start):
                    self._stage.page_ms.append(1000 * (time.perf_counter() - start))
                return page


def _asks_for_something(view: View) -> bool:
    return "form" in view or view["phase"] in ("choose", "ended", "away")


def _request(url: str) -> Page:
    with http_client() as client:
        response = client.get(url, timeout=_PAGE_SECONDS)
    response.raise_for_status()
    return read_page(response.url, response.content.decode())
