"""The way from a room's link, or a session-wide link, to a place in a lab session.

A room first shows a welcome page, whose button opens the same link with `welcome_page_ok=1`.
Someone whose seat or browser has a place already is asked whether it is theirs.
"""

from typing import Any

from otree import settings
from otree.channels.utils import room_participant_path
from otree.common import make_hash, random_chars_join_code
from otree.database import db
from otree.models import Participant, Session
from otree.models_concrete import ParticipantVarsFromREST
from otree.room import ROOM_DICT
from otree.views.participant import AssignVisitorToRoom, SessionWideLink
from sqlalchemy import func
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from pd_indefinite import prolific
from pd_indefinite.server import lab_state, seats
from pd_indefinite.server.notices import TEXTS, default_language, notice
from pd_indefinite.server.patching import replace

_LABEL, _WELCOMED, _TYPED = "participant_label", "welcome_page_ok", "label_typed"

_otree_room_link = AssignVisitorToRoom.get
_otree_session_link = SessionWideLink.get


async def _room_link(view: AssignVisitorToRoom, request: Request) -> Response:
    room = ROOM_DICT.get(request.path_params["room_name"])
    session = room.get_session() if room else None
    if room is None or (session and not lab_state.is_ours(session.config)):
        return _otree_room_link(view, request)
    query = request.query_params
    language = lab_state.language(session) if session else default_language()
    welcomed = bool(query.get(_WELCOMED))
    if not room.has_participant_labels and (answer := _by_prolific_id(request, session, language)):
        return answer
    # oTree's welcome page serves a lab that has its own, or a language that pdlab lacks.
    foreign = language == "en" and settings.LANGUAGE_CODE[:2] not in TEXTS
    if not welcomed and (room.welcome_page or foreign):
        return _otree_room_link(view, request)

    label = query.get(_LABEL, "")
    if room.has_participant_labels:
        label = _as_listed(label, room.get_participant_labels())
        if not label:
            return _ask_for_label(request, language)
        if room.use_secure_urls and query.get("hash") != make_hash(label):
            return notice("link_wrong", language, status=404)
    elif session and welcomed and (ids := prolific.ids_in(query)):
        return _admit_from_prolific(session, ids)

    own = _own_place(session, request, label) if session and not prolific.ids_in(query) else None
    if own and own.visited:
        if room.has_participant_labels and lab_state.is_done(own):
            return _seat_is_done(language)
        if not welcomed or _TYPED in query:
            return _welcome(request, language, "begun", button="go_on")
    if not welcomed:
        return _welcome(request, language, "welcome", button="start")
    if session is None:
        path = room_participant_path(
            room_name=room.name, participant_label=label, tab_unique_id=random_chars_join_code()
        )
        return notice("waiting", language, template="waiting", socket_path=path)
    return _admit(own or _free_place(session, label, room), session, request, label, room)


async def _session_link(view: SessionWideLink, request: Request) -> Response:
    session = db.get_or_404(Session, _anonymous_code=request.path_params["anonymous_code"])
    if not lab_state.is_ours(session.config):
        return _otree_session_link(view, request)
    if answer := _by_prolific_id(request, session, lab_state.language(session)):
        return answer
    if ids := prolific.ids_in(request.query_params):
        return _admit_from_prolific(session, ids)
    label = request.query_params.get(_LABEL, "")
    # In a demo, one browser plays every subject.
    own = None if session.is_demo and not label else _own_place(session, request, label)
    return _admit(own or _free_place(session, label), session, request, label)


def _by_prolific_id(request: Request, session: Session | None, language: str) -> Response | None:
    """The answer to someone whose Prolific id has a place, is missing, or can't get a place."""
    ids = prolific.ids_in(request.query_params)
    if ids is None:
        if prolific.has_person(request.query_params):
            return notice("link_wrong", language, status=404)
        is_needed = session and lab_state.is_on_prolific(session) and not session.is_demo
        if is_needed or prolific.has_ids(request.query_params):
            return notice("no_id", language, status=404)
        return None
    earlier = prolific.submission_of(ids, session)
    if earlier is None:  # Their submission would time out while they wait for a lab session.
        return None if session else notice("closed_on_prolific", language, status=404)
    place = Participant.objects_get(id=earlier.participant_id)
    is_here = session is None or place.session_id == session.id
    is_same = earlier.submission_id == ids.submission
    if (is_here and is_same) or ((is_here or is_same) and not lab_state.is_done(place)):
        return RedirectResponse(place._start_url(), status_code=302)
    own_page = place._start_url() if is_same else ""
    return notice("taken_part", language, template="taken_part", status=403, own_page=own_page)


def _admit_from_prolific(session: Session, ids: prolific.Ids) -> Response:
    """Give a new Prolific id a place. It gets no label, since labels are in the exports."""
    closed = lab_state.numbers_out(session) | lab_state.numbers_past_play(session)
    place = _first_free(session, but=closed)
    if place is None:
        return notice("full_on_prolific", lab_state.language(session), status=404)
    place.visited = True
    prolific.remember(ids, place)
    return RedirectResponse(place._start_url(), status_code=302)


def _as_listed(typed: str, labels: list[str]) -> str:
    """The seat label that was typed, in any letter case, or "" if there is none such."""
    if typed in labels:
        return typed
    alike = [label for label in labels if label.lower() == typed.strip().lower()]
    return alike[0] if len(alike) == 1 else ""


def _cookie_name(session: Session) -> str:
    return f"session_{session.code}_participant"


def _own_place(session: Session, request: Request, label: str) -> Participant | None:
    """The place that this label has or, without a label, that this browser has."""
    if label:
        return Participant.objects_first(session_id=session.id, label=label)
    code = request.session.get(_cookie_name(session))
    return Participant.objects_first(code=code) if code else None


def _free_place(session: Session, label: str, room: Any = None) -> Participant | None:
    """A place for a newcomer.

    One that the experimenter has removed is given last, since they must let its subject back in.
    """
    removed = lab_state.numbers_out(session)
    if room and room.has_participant_labels and lab_state.groups_by_seats(session):
        return seats.free_place(session, room.get_participant_labels(), label, removed)
    return _first_free(session, but=removed | lab_state.numbers_past_play(session)) or _first_free(
        session, but=set()
    )


def _first_free(session: Session, but: set[int]) -> Participant | None:
    free = db.query(func.min(Participant.id)).filter(
        Participant.session_id == session.id, ~Participant.visited, Participant.label.is_(None)
    )
    first = free.filter(Participant.id_in_session.notin_(but)).scalar()
    return Participant.objects_get(id=first) if first else None


def _admit(
    place: Participant | None, session: Session, request: Request, label: str, room: Any = None
) -> Response:
    """Mark a place as this person's and send them there, or tell them that there is none."""
    if place is None:
        return notice("full", lab_state.language(session), status=404)
    place.visited = True
    place.set_label(label)
    if not label and not session.is_demo:
        request.session[_cookie_name(session)] = place.code
    if label and room:
        given = ParticipantVarsFromREST.objects_first(room_name=room.name, participant_label=label)
        if given:
            place.vars.update(given.vars)
            db.delete(given)
    return RedirectResponse(place._start_url(), status_code=302)


def _other_parameters(request: Request, *left_out: str) -> list[tuple[str, str]]:
    """What the link carries, such as a platform's ids, which the welcome page passes on."""
    left_out += (_WELCOMED, _TYPED)
    return [item for item in request.query_params.multi_items() if item[0] not in left_out]


def _welcome(request: Request, language: str, name: str, button: str) -> Response:
    hidden = [*_other_parameters(request), (_WELCOMED, "1")]
    button = TEXTS[language][button]
    return notice(
        name, language, template="welcome", hidden=hidden, button=button, asks_label=False
    )


def _ask_for_label(request: Request, language: str) -> Response:
    query = request.query_params
    return notice(
        "welcome",
        language,
        template="welcome",
        status=404 if query.get(_WELCOMED) else 200,
        hidden=[*_other_parameters(request, _LABEL), (_WELCOMED, "1"), (_TYPED, "1")],
        button=TEXTS[language]["start"],
        asks_label=True,
        label=query.get(_LABEL, ""),
    )


def _seat_is_done(language: str) -> Response:
    """The page for a seat whose subject has finished while others play on.

    It shows nothing of that subject, and reloads until the room is free.
    """
    page = notice("over", language)
    page.headers["Refresh"] = "5"
    return page


def install() -> None:
    replace(AssignVisitorToRoom, "get", _room_link, "0038e9e4")
    replace(SessionWideLink, "get", _session_link, "f4d57368")
