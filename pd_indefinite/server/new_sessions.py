"""Creating a lab session: its config is checked before oTree stores anything.

The check can take minutes, as when it asks a language model. So it runs in a thread and without
oTree's global lock, and running lab sessions play on.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import otree.session
from otree import settings
from otree.channels import utils as channels
from otree.channels.consumers import SESSION_READY_PAYLOAD, WSCreateDemoSession, WSCreateSession
from otree.database import session_scope
from otree.middleware import lock2
from otree.room import ROOM_DICT
from otree.session import SESSION_CONFIGS_DICT, CreateSessionInvalidArgs
from otree.views import rest
from otree.views.cbv import validate_rest_key
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from pd_game.errors import PdlabError, pick
from pd_indefinite import creation
from pd_indefinite.server import config_forms, lab_state
from pd_indefinite.server.patching import expect, expect_file, paths_without_lock, replace

_otree_create_session = otree.session.create_session
_rooms_being_filled: set[str] = set()


class _Refused(CreateSessionInvalidArgs):
    """A config that pdlab refuses. The message says all, so the page shows no traceback."""


def _create_session(session_config_name: str, *, num_participants: int, **options: Any) -> Any:
    config = SESSION_CONFIGS_DICT.get(session_config_name)
    if config and lab_state.is_ours(config):
        changed = {**config, **(options.get("modified_session_config_fields") or {})}
        num_participants = num_participants or config["num_demo_participants"]
        try:
            if not options.get("is_demo"):
                creation.check_codes(changed)
            creation.checked.set(creation.check(changed, num_participants))
        except PdlabError as error:
            raise _Refused(str(error)) from None
    return _otree_create_session(session_config_name, num_participants=num_participants, **options)


@contextmanager
def _holding(room_name: str | None) -> Iterator[None]:
    """Keep a room for one creation at a time. Two would each get some of those who wait in it."""
    if room_name in _rooms_being_filled:
        raise PdlabError("A lab session is being created in this room already.")
    if room_name:
        _rooms_being_filled.add(room_name)
    try:
        yield
    finally:
        _rooms_being_filled.discard(room_name)


async def _check_is_free(room_name: str | None) -> None:
    """Refuse the form of a tab that was opened before the room got its lab session."""
    if room := ROOM_DICT.get(room_name):
        async with lock2:
            with session_scope():
                if session := room.get_session():
                    raise PdlabError(
                        f"This room has the lab session {session.code} already. Reload this page."
                    )


async def _call_those_waiting(room_name: str | None) -> None:
    if room_name:
        group = channels.room_participants_group_name(room_name)
        await channels.group_send(group=group, data=SESSION_READY_PAYLOAD)


def _read_form(form: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `create_session` that the admin's form asks for."""
    name = pick("session config", str(form.get("session_config")), SESSION_CONFIGS_DICT)
    config = SESSION_CONFIGS_DICT[name]
    typed = str(form.get("num_participants", ""))
    subjects = config_forms.read_whole_number("The number of participants", typed)
    if subjects < 1:
        raise PdlabError("The number of participants must be at least 1.")
    changes = config_forms.read_changes(config, form)
    is_mturk = bool(form.get("is_mturk"))
    return {
        "session_config_name": name,
        "num_participants": subjects
        * (settings.MTURK_NUM_PARTICIPANTS_MULTIPLE if is_mturk else 1),
        "is_mturk": is_mturk,
        "modified_session_config_fields": changes,
        "use_browser_bots": (config | changes).get("use_browser_bots", False),
        "room_name": form.get("room_name") or None,
    }


async def _create_from_form(socket: WSCreateSession, form: Mapping[str, Any]) -> None:
    try:
        asked = _read_form(form)
        with _holding(asked["room_name"]):
            await _check_is_free(asked["room_name"])
            await socket.create_session_then_send_start_link(**asked)
            await _call_those_waiting(asked["room_name"])
    except PdlabError as error:
        await socket.send_json(_refusal(f"Failed to create session: {error}"))


def _refusal(message: str) -> dict[str, str]:
    return {"error": message, "traceback": " "}  # oTree's page shows no error without a traceback.


def _without_needless_traceback(otree_send: Any) -> Any:
    async def send(socket: Any, event: dict[str, Any]) -> None:
        refused = f"{__name__}.{_Refused.__name__}: " in event.get("traceback", "")
        await otree_send(socket, _refusal(event["error"]) if refused else event)

    return send


async def _create_by_rest(view: rest.RESTSessions) -> None:
    """oTree's /api/sessions, which would create the session in the event loop."""
    request = view.request = Request(view.scope, receive=view.receive)
    view._payload = await request.json() if await request.body() else {}
    is_creation = request.method == "POST" and not validate_rest_key(request)
    room_name = view._payload.get("room_name") if is_creation else None
    try:
        with _holding(room_name):
            response: Response = await run_in_threadpool(view.inner_dispatch, request)
    except PdlabError as error:
        response = Response(str(error), status_code=400)
    await response(view.scope, view.receive, view.send)
    if response.status_code == 200:
        await _call_those_waiting(room_name)


def _rest_post(view: rest.RESTSessions, **asked: Any) -> Response:
    try:
        session = _create_session(**asked)
    except CreateSessionInvalidArgs as error:
        return Response(str(error), status_code=400)
    return JSONResponse({"code": session.code, **rest.get_session_urls(session, view.request)})


def install() -> None:
    replace(otree.session, "create_session", _create_session, "60c44261")
    expect(rest, "CreateBrowserBotsSession", "11c75895")
    rest.create_session = _create_session

    expect_file("templates/otree/includes/CreateSessionForm.html", "04c50040")
    replace(WSCreateSession, "post_receive_json", _create_from_form, "c52ff239")
    for socket, fingerprint in {
        WSCreateSession: "ed687777",
        WSCreateDemoSession: "d71ea297",
    }.items():
        send = _without_needless_traceback(socket.send_response_to_browser)
        replace(socket, "send_response_to_browser", send, fingerprint)

    replace(rest.RESTSessions, "dispatch", _create_by_rest, "72009370")
    replace(rest.RESTSessions, "post", _rest_post, "6e6767f5")
    paths_without_lock.add(rest.RESTSessions.url_pattern)
