"""Rooms: seats and their numbers, two lab sessions in a row, and what subjects are told."""

import asyncio
import json
from contextlib import AsyncExitStack
from functools import partial

import pytest
from websockets.client import connect

from pd_game import PdlabError
from pdlab import init
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.pages import http_client, read_page
from pdlab.rehearsal.server import Server
from tests.rehearse.playing import prepare


def enter(server, room, label, browser=None):
    query = {"welcome_page_ok": 1, "participant_label": label}
    return (browser or http_client()).get(f"{server.url}/room/{room}", params=query)


def welcome(server, room, label=None, browser=None):
    query = {"participant_label": label}
    return (browser or http_client()).get(f"{server.url}/room/{room}", params=query)


def session_in(server, room):
    rooms = server.experimenter.rest("GET", "/api/rooms").json()
    return next(found["session_code"] for found in rooms if found["name"] == room)


def seated(server, code):
    rows = read_rows(server.experimenter.download(code, "subjects"))
    return [(row["seat_label"], int(row["subject"]), int(row["matching_group"])) for row in rows]


def test_seat_labels_as_windows_saves_them(server):
    saved = [
        "PC01\r\nPC02\r\n\r\n".encode("utf-8-sig"),
        "PC01\r\nPC02\r\n".encode("utf-16"),
        b'"PC01";"PC02";\n',
        b" PC01 , PC02",
    ]
    file = server.lab / "seats.txt"
    original = file.read_bytes()
    server.experimenter.create("pd_short", 2, room="lab")
    try:
        for content in saved:
            file.write_bytes(content)
            codes = [enter(server, "lab", label).status_code for label in ("PC01", "PC02", "PC03")]
            assert codes == [200, 200, 404]
        file.write_bytes(b"\xef\xbb\xbfX_1\r\nX_2\r\nX_3\r\n")
        assert "There is no seat" not in welcome(server, "lab", "X_1").text
        assert "There is no seat" in welcome(server, "lab", "PC01").text
    finally:
        file.write_bytes(original)


def test_a_wrong_seat_label_stops_the_server_at_its_start(tmp_path):
    (init(tmp_path) / "seats.txt").write_text("PC01\nPC 02\n")
    with pytest.raises(PdlabError, match='line 2: "PC 02"'), Server(tmp_path):
        pass


def test_advancing_the_slowest_leaves_the_free_places_free(server):
    session = server.experimenter.create("pd_online", 4, room="online")
    enter(server, "online", "early")
    server.experimenter.post(f"/AdvanceSession/{session.code}", advancemode="all")
    assert session.participants[1] in enter(server, "online", "late").url


def test_subjects_are_numbered_by_their_seats_and_not_by_arrival(server):
    code = server.experimenter.create("pd_short", 4, room="lab").code
    for label in ("PC04", "PC01", "pc03 ", "PC02"):
        enter(server, "lab", label)
    assert seated(server, code) == [("PC01", 1, 1), ("PC02", 2, 1), ("PC03", 3, 2), ("PC04", 4, 2)]


def test_scattered_seats_that_wait_in_the_room_are_numbered_in_order(server):
    async def wait_then_create():
        async with AsyncExitStack() as sockets:
            for label in ("PC30", "PC07", "PC21", "PC12", "PC08"):
                query = f"room_name=lab&participant_label={label}&tab_unique_id=1"
                address = f"ws://127.0.0.1:{server.port}/wait_for_session_in_room?{query}"
                await (await sockets.enter_async_context(connect(address))).recv()
            return server.experimenter.create("pd_short", 4, room="lab").code

    server.experimenter.create("pd_short", 2, room="lab")  # Each socket is then answered at once.
    code = asyncio.run(wait_then_create())
    statuses = [enter(server, "lab", f"PC{n}").status_code for n in ("30", "21", "08", "12", "07")]
    assert statuses == [404, 200, 200, 200, 200]
    assert seated(server, code) == [("PC07", 1, 1), ("PC08", 2, 1), ("PC12", 3, 2), ("PC21", 4, 2)]


def test_two_lab_sessions_in_a_row(server, monkeypatch):
    create = partial(server.experimenter.create, room="lab")
    monkeypatch.setattr(server.experimenter, "create", create)
    performance = prepare(server, 2, "pd_short", supergames=1)
    first = session_in(server, "lab")
    old_pages = [enter(server, "lab", label).url for label in ("PC01", "PC02")]
    performance.play()
    subjects = read_rows(server.experimenter.download(first, "subjects"))
    assert [row["status"] for row in subjects] == ["finished", "finished"]

    assert "room_" not in server.experimenter.get(f"/SessionStartLinks/{first}").url
    assert "Press Start" in welcome(server, "lab", "PC01").text
    assert "No session is open" in enter(server, "lab", "PC01").text
    assert session_in(server, "lab") is None

    second = server.experimenter.create("pd_short", 2, room="lab")
    for label, code in zip(("PC01", "PC02"), second.participants, strict=True):
        assert code in enter(server, "lab", label).url
    assert 'data-page="payment"' in http_client().get(old_pages[0]).text


def test_a_new_person_is_kept_from_the_place_of_the_last(server):
    session = server.experimenter.create("pd_short", 4, room="lab")
    enter(server, "lab", "PC01")
    enter(server, "lab", "PC02")
    server.experimenter.control(session.code, "remove", 2)
    assert session_in(server, "lab") == session.code

    for page in (welcome(server, "lab", "PC02"), enter(server, "lab", "PC02")):
        assert "The last person at this seat has finished" in page.text
        assert session.participants[1] not in page.url + page.text

    form = read_page("", welcome(server, "lab").text).hidden | {"participant_label": "PC01"}
    typed = http_client().get(f"{server.url}/room/lab", params=form)
    for question in (typed, welcome(server, "lab", "PC01")):
        assert "Go on only if that was you" in question.text
        back = http_client().get(
            f"{server.url}/room/lab", params=read_page("", question.text).hidden
        )
        assert session.participants[0] in back.url


def test_free_places_keep_a_room_without_seats_open(server):
    session = server.experimenter.create("pd_vs_bot", 2, room="online")
    browser = http_client()
    enter(server, "online", None, browser)
    assert "Go on only if that was you" in welcome(server, "online", browser=browser).text
    server.experimenter.control(session.code, "remove", 1)
    assert session.participants[0] in enter(server, "online", None, browser).url
    assert session.participants[1] in enter(server, "online", None).url


def test_the_welcome_page_and_a_full_session_speak_the_sessions_language(server):
    code = server.experimenter.create("pd_vs_bot", 1, {"language": "de"}, room="online").code
    page = http_client().get(f"{server.url}/room/online", params={"id": '"><b>', "x": "1"}).text
    assert "Willkommen" in page
    assert read_page("", page).hidden == {"id": '"><b>', "x": "1", "welcome_page_ok": "1"}
    enter(server, "online", "first")
    link = server.experimenter.rest("POST", f"/api/get_session/{code}").json()["session_wide_url"]
    for refusal in (enter(server, "online", "second"), http_client().get(link)):
        assert refusal.status_code == 404
        assert "sagen Sie bitte der Versuchsleitung Bescheid" in refusal.text


def test_two_tabs_that_press_create_give_a_room_one_lab_session(server):
    cookie = {"Cookie": f"session={server.experimenter.client.cookies['session']}"}
    form = {"session_config": "pd_short", "num_participants": "2", "room_name": "online"}

    async def press_create():
        address = f"ws://127.0.0.1:{server.port}/create_session"
        async with connect(address, extra_headers=cookie) as tab:
            await tab.send(json.dumps(form))
            while "progress" in (answer := json.loads(await tab.recv())):
                pass
            return answer.get("error", "")

    async def press_in_two_tabs():
        return await asyncio.gather(press_create(), press_create())

    def count():
        return len(server.experimenter.rest("GET", "/api/sessions").json())

    server.experimenter.post("/CloseRoom/online")
    before = count()
    first, second = sorted(asyncio.run(press_in_two_tabs()))
    assert (first, "in this room already" in second) == ("", True)
    assert session_in(server, "online") in asyncio.run(press_create())
    assert count() == before + 1
