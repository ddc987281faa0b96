"""A subject's whole screen: the view of play, the form that is due, and the pieces of HTML.

A piece fills the element whose `data-slot` names it. The page replaces a piece only when its id
changes, so that what a subject is typing stays.
"""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pd_lab.content.questions import Question
from pd_lab.log.model import Place, Subject
from pd_lab.output.earnings import Earnings, PaymentTerms
from pd_lab.output.view import deadline, view
from pd_lab.pages.content import blocks_html
from pd_lab.pages.forms import click_fields_html, form_html
from pd_lab.pages.payment import payment_html
from pd_lab.pages.play import play_html
from pd_lab.play import agenda
from pd_lab.play.agenda import Due
from pd_lab.play.flow import Flow
from pd_lab.play.state import Lab
from pd_lab.step import Turn

_SENT_OF_A_QUESTION = {
    *("name", "text", "kind", "options", "least", "most", "whole", "most_characters", "optional"),
}


class Piece(NamedTuple):
    id: str
    html: str


_EMPTY = Piece("", "")


class Screen(NamedTuple):
    """What a subject's page is sent.

    `shown` goes with every answer, and each of the `pieces` only when it has changed.
    """

    shown: dict[str, Any]
    pieces: dict[str, Piece]


def screen(flow: Flow, subject: Subject, now: float, *, earlier: bool = False) -> Screen:
    """All that a subject's page shows now, but for the payment, which has `payment_screen`."""
    lab = flow.lab
    shown = view(flow, subject, now, earlier=earlier)
    if shown["page"] in ("payment", "elsewhere"):
        return Screen(shown, {})
    part, due = lab.part_of(subject), agenda.step_due(lab, subject)
    shown["part"] = subject.part
    if due:
        shown["form"] = {"id": due.token, "attempt": due.attempt, **_asked(due)}
        _add_refusal(flow, subject, shown, due.token)
    if shown["page"] != "play":
        assert due is not None
        limit = deadline(flow, subject, "", now)
        shown["seconds"] = None if limit is None else round(max(limit - now, 0), 2)
        shown["title"] = due.step.title()
    else:
        shown["title"] = part.say("play_title")
    seconds = due.step.seconds() if due else part.design.round_seconds
    shown["reminder"] = min(part.design.reminder_seconds, seconds / 2)
    pieces = {"page": page_piece(flow, subject, {}, {})}
    if "history" in shown:
        pieces |= _play_pieces(flow, subject, shown, due)
    elif shown["page"] == "play":  # In the lobby.
        pieces["form"] = Piece(due.token, form_html(due, {}, {})) if due else _EMPTY
    if scripts := {step.name: told for step in part.steps if (told := step.for_script(subject))}:
        shown["steps"] = scripts
    return Screen(shown, pieces)


def payment_screen(
    lab: Lab, subject: Subject, earned: Earnings, terms: PaymentTerms, seat: str
) -> Screen:
    """The last screen. It is `final` once the amount can't change."""
    title = lab.part_of(subject).say("payment_title")
    shown = {"page": "payment", "title": title, "final": earned.final}
    return Screen(shown, {"page": _by_content(payment_html(lab, subject, earned, terms, seat))})


def page_piece(
    flow: Flow, subject: Subject, typed: Mapping[str, str], errors: Mapping[str, str]
) -> Piece:
    """The body of a subject's page: a step that has its own, or the frame for play."""
    part = flow.lab.part_of(subject)
    due = None if subject.stage == "play" else agenda.step_due(flow.lab, subject)
    if due is None:
        return Piece(f"play:{subject.part}", play_html(part, subject.order(part.design)))
    content = blocks_html(part.say, due.step.content(due.turn))
    return Piece(due.token, content + form_html(due, typed, errors))


def _play_pieces(
    flow: Flow, subject: Subject, shown: dict[str, Any], due: Due | None
) -> dict[str, Piece]:
    part = flow.lab.part_of(subject)
    place = subject.places[shown["supergame"] - 1]
    turn = Turn(place.person, place, place.meeting.round)
    aside = blocks_html(part.say, [block for step in part.steps for block in step.aside(turn)])
    pieces = {"aside": _by_content(aside), "panel": _EMPTY, "form": _EMPTY, "click_fields": _EMPTY}
    if due:
        pieces["panel"] = _by_content(blocks_html(part.say, due.step.content(due.turn)))
        pieces["form"] = Piece(due.token, form_html(due, {}, {}))
    moment = {"choose": "with_choice", "ended": "with_result"}.get(shown["phase"])
    if moment and (asked := agenda.due_with_click(flow.lab, place, moment)):
        shown["asked_with_click"] = [_asked(due) for due in asked]
        pieces["click_fields"] = Piece(agenda.click_token(place, moment), click_fields_html(asked))
        _add_refusal(flow, subject, shown, pieces["click_fields"].id)
    is_waiting = shown["phase"] in ("chosen", "held", "watching")
    shown["awaits_bot"] = is_waiting and _awaits_bot(flow.lab, place)
    return pieces


def _add_refusal(flow: Flow, subject: Subject, shown: dict[str, Any], form: str) -> None:
    """Say why the last answers to this form weren't taken, if they weren't."""
    refusal = flow.refusals.get(subject.number)
    if refusal and refusal["form"] == form:
        shown["refused"] = refusal


def _awaits_bot(lab: Lab, place: Place) -> bool:
    """Whether a place waits for its own controller, or for a partner that is known to be a bot."""
    meeting = place.meeting
    has_proposal = meeting.round in place.proposals
    if agenda.controller_of(lab, place) and not has_proposal and agenda.round_is_open(lab, place):
        return True
    awaited = [other for other in place.others if not other.pending]
    if meeting.design.hides_partner or not all(other.member.is_bot for other in awaited):
        return False
    return place.pending is not None or any(agenda.wants_message(lab, bot) for bot in awaited)


def _asked(due: Due) -> dict[str, Any]:
    return {"step": due.step.name, "questions": _as_data(due.step.questions(due.turn))}


def _as_data(questions: Iterable[Question]) -> list[dict[str, Any]]:
    """The questions, without a quiz's right answers."""
    return [
        question.model_dump(include=_SENT_OF_A_QUESTION, exclude_defaults=True)
        for question in questions
    ]


def _by_content(html: str) -> Piece:
    return Piece(f"{zlib.crc32(html.encode()):x}", html) if html else _EMPTY
