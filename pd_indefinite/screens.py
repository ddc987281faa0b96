"""Answers a subject's request for a page with their present screen, and takes a posted form.

A browser loads a page once, and gets every later screen over its socket. Posted forms do the same
as the socket's messages; oTree's bots and "advance slowest" send them.
"""

from collections.abc import Mapping
from functools import cache
from html import escape

from otree.common import ADMIN_SECRET_CODE
from otree.common2 import url_of_static_file
from otree.templating import render
from starlette.responses import Response

from pd_indefinite.ledger import ledger_of_player
from pd_indefinite.models import Player
from pd_indefinite.results import settle_for_screen
from pd_indefinite.socket_paths import expect_socket, socket_path
from pd_lab.log.events import Status
from pd_lab.pages.screen import page_piece
from pd_lab.play import agenda
from pd_lab.play.answers import pass_over, store_answers
from pd_lab.play.commands import arrive

_FRAME_TEXTS = (
    *("offline", "unsent", "unsent_late", "paused", "seconds_left", "reminder", "reminder_step"),
    *("needs_script", "leave", "leave_question", "leave_yes"),
)
_STATIC_FILES = {
    "study": "study/study.css",
    "reconnecting": "otree/js/reconnecting-websocket-iife.min.js",
    "connection": "study/connection.js",
    "screen": "study/screen.js",
    "calculator": "study/calculator.js",
    "play": "study/play.js",
    "online": "study/online.js",
    "drafts": "study/drafts.js",
}


@cache
def _static_urls() -> dict[str, str]:
    """The addresses of the page's scripts and styles. oTree would search the disk for each page."""
    return {name: url_of_static_file(path) for name, path in _STATIC_FILES.items()}


class Visit:
    """One request of a subject, who counts as arrived from the first."""

    def __init__(self, player: Player) -> None:
        self.player = player
        self._ledger = ledger_of_player(player)
        # Read before the commit below, after which it would take another query.
        self._code = player.participant.code
        self._typed: dict[str, str] = {}
        self.errors: dict[str, str] = {}
        with self._ledger.change() as flow:
            self.lab, self.subject = flow.lab, flow.lab.subjects[player.id_in_group]
            arrive(flow, self.subject, flow.clock.read())

    @property
    def page(self) -> str:
        """The page that the subject belongs on."""
        return agenda.page_of(self.lab, self.subject)

    @property
    def step(self) -> str:
        """The name of the step that is due, if any."""
        due = agenda.step_due(self.lab, self.subject)
        return due.step.name if due else ""

    def post(self, form: Mapping[str, object]) -> None:
        """Take a form for the step that is due. One that is sent again counts once."""
        due = agenda.step_due(self.lab, self.subject)
        typed = {name: value for name, value in form.items() if isinstance(value, str)}
        if due is None or self.page in ("play", "elsewhere"):
            return
        if typed.get("admin_secret_code") == ADMIN_SECRET_CODE:
            if due.step.skippable:
                self.finish_step("experimenter")
            return
        if all(typed.get(name, value) == value for name, value in due.marks.items()):
            with self._ledger.change() as flow:
                now = flow.clock.read()
                self.errors = store_answers(self.lab, due, typed, now)
                flow.advance_for(self.subject, now)
            self._typed = typed if self.errors else {}

    def finish_step(self, by: str) -> None:
        """End the step that is due, without answers."""
        with self._ledger.change() as flow:
            now = flow.clock.read()
            if due := agenda.step_due(self.lab, self.subject):
                pass_over(self.lab, due, by, now)
                flow.advance_for(self.subject, now)

    def send_out(self, reason: str) -> None:
        """End the study for the subject, who goes to their payment."""
        with self._ledger.change() as flow:
            now = flow.clock.read()
            self.lab.record(Status(now, self.subject.number, out=reason))
            flow.advance_for(self.subject, now)

    def response(self) -> Response:
        """The subject's screen as a whole page."""
        lab, subject = self.lab, self.subject
        say, page = lab.part_of(subject).say, self.page
        due = agenda.step_due(lab, subject) if page not in ("play", "payment") else None
        if page == "payment":
            piece = settle_for_screen(self.player, lab).pieces["page"]
        else:
            piece = page_piece(self._ledger.flow, subject, self._typed, self.errors)
        context = {
            "t": {key: escape(say(key)) for key in _FRAME_TEXTS},
            "page": page,
            "title": escape(due.step.title() if due else say(f"{page}_title")),
            "language": say.design.language,
            "socket_path": socket_path(self._code),
            "files": _static_urls(),
            "piece_id": escape(piece.id),
            "body": piece.html,
        }
        expect_socket(self._code, self._ledger, subject.number)
        response: Response = render("pd_indefinite/Screen.html", context)
        response.headers["Cache-Control"] = "no-store"
        return response
