"""Malformed, oversized and out-of-turn messages change nothing and disturb nobody."""

import asyncio
import json
import socket

import pytest
from websockets.client import connect
from websockets.exceptions import ConnectionClosed

from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.pages import http_client
from tests.rehearse.playing import (
    ask_as_admin,
    passed,
    prepare,
    seat_everyone,
    under_way,
    wait_for_choices,
)

CHOICE = {"type": "choose", "supergame": 1, "round": 1, "choice": "A", "belief": 50}
WRONG_VALUES = {
    "type": ["continue", "back", "Choose", None, ["choose"], {}],
    "supergame": [0, 2, -1, True, 1.0, "1", None, [1], 10**400],
    "round": [0, 2, -1, True, 1.0, "1", None, {"1": 1}],
    "choice": ["C", "a", "", None, ["A"], {"A": 1}, 0, "A\0", "\ud800"],
    "belief": [-1, 101, 0.5, "fifty", None, True, float("nan"), float("inf")],
}
BAD = [
    *(json.dumps(CHOICE | {key: value}) for key, wrong in WRONG_VALUES.items() for value in wrong),
    *("", "null", "[]", "7", '"choose"', "{", "[" * 1999, "9" * 1999, "{}"),
    json.dumps(CHOICE | {"padding": "x" * 100_000}),
    json.dumps(CHOICE).encode(),
]


def address(server, participant):
    return f"ws://127.0.0.1:{server.port}/pdlab/socket/{participant}"


async def ask(websocket, message):
    await websocket.send(message)
    return await next_view(websocket)


async def next_view(websocket):
    """Without the pieces of HTML, which come only once, and any word on a wrong answer."""
    shown = json.loads(await asyncio.wait_for(websocket.recv(), 60))
    return {key: value for key, value in shown.items() if key not in ("pieces", "refused")}


@pytest.fixture
def seated(server, request):
    """A lab session whose two subjects have passed the quiz."""
    keys = getattr(request, "param", {})
    performance = prepare(server, 2, "pd_short", belief_prize=1.0, lengths="3,1,2", **keys)
    seat_everyone(performance)
    return performance.session


def test_bad_messages_are_answered_with_the_same_view_and_store_nothing(server, seated):
    def stored():
        rows = read_rows(server.experimenter.download(seated.code, "choices"))
        return [(row["subject"], row["round"], row["choice"], row["belief"]) for row in rows]

    async def send_all():
        async with connect(address(server, seated.participants[0])) as own:
            await own.send("{}")
            while (before := await next_view(own))["phase"] != "choose":
                pass
            for message in BAD:
                assert await ask(own, message) == before, message[:100]
            assert stored() == []
            await own.send(json.dumps(CHOICE))
            while (chosen := await next_view(own))["phase"] != "chosen":
                pass
            for changes in ({}, {"choice": "B"}, {"round": 2}, {"type": "continue"}):
                assert await ask(own, json.dumps(CHOICE | changes)) == chosen

    asyncio.run(send_all())
    assert stored() == [("1", "1", "C", "0.5")]


@pytest.mark.parametrize("seated", [{"round_seconds": 9.0}], indirect=True)
def test_a_deadline_that_passes_while_the_network_is_down_starts_afresh(server, seated):
    async def choose_after_an_outage():
        async with connect(address(server, seated.participants[0])) as own:
            assert (await ask(own, "{}"))["phase"] == "choose"
        await asyncio.sleep(9.5)
        async with connect(address(server, seated.participants[0])) as own:
            await asyncio.sleep(0.5)
            return await ask(own, json.dumps(CHOICE | {"choice": "B"}))

    shown = asyncio.run(choose_after_an_outage())
    assert (shown["round"], shown["choice"], shown["choice_by"]) == (1, "B", "player")


def test_a_choice_before_the_quiz_is_ignored_and_an_unknown_subject_is_refused(server):
    code, participants = server.experimenter.create("pd_vs_bot", 1)

    async def send():
        async with connect(address(server, participants[0])) as own:
            assert (await ask(own, json.dumps(CHOICE)))["page"] == "consent"
        for unknown in ("nobody12", "%00", "x" * 500):
            async with connect(address(server, unknown)) as stranger:
                await stranger.wait_closed()
                assert stranger.close_code == 1008

    asyncio.run(send())
    assert read_rows(server.experimenter.download(code, "choices")) == []


def test_a_subjects_eleventh_tab_closes_the_first(server):
    _, participants = server.experimenter.create("pd_vs_bot", 1)

    async def open_tabs():
        tabs = []
        for _ in range(11):
            tabs.append(await connect(address(server, participants[0])))
            assert (await ask(tabs[-1], "{}"))["page"] == "consent"
        await asyncio.wait_for(tabs[0].wait_closed(), 60)
        still_open = [tab.open for tab in tabs]
        await asyncio.gather(*(tab.close() for tab in tabs))
        return still_open

    assert asyncio.run(open_tabs()) == [False] + [True] * 10
    assert "Traceback" not in server.log


def test_a_page_of_a_deleted_lab_session_cannot_write_into_the_next(server, seated):
    """SQLite gives the next lab session the ids of the deleted one."""

    async def send():
        async with connect(address(server, seated.participants[0])) as old:
            while (await ask(old, "{}"))["phase"] != "choose":
                pass
            await ask_as_admin(server, "/delete_sessions", [seated.code])
            following = server.experimenter.create("pd_short", 2)
            await old.send(json.dumps(CHOICE))
            await asyncio.wait_for(old.wait_closed(), 20)
        return following

    code, _ = asyncio.run(send())
    subjects = read_rows(server.experimenter.download(code, "subjects"))
    assert [row["status"] for row in subjects] == ["absent", "absent"]


def test_play_goes_on_beside_a_flood_huge_messages_and_a_stalled_form(server):
    async def flood(participant):
        async with connect(address(server, participant)) as tab:
            for message in BAD * 3:
                await tab.send(
                    message.replace('"supergame": 1,', "") if type(message) is str else message
                )
            assert "page" in json.loads(await tab.recv())
            tab.transport.abort()
        async with connect(address(server, participant), compression=None, max_queue=None) as tab:
            with pytest.raises(ConnectionClosed):
                await tab.send("x" * 3_000_000)
                while True:
                    await tab.recv()

    with (
        under_way(server, 4, matching_group_size=2) as performance,
        socket.create_connection(("127.0.0.1", server.port)) as stalled,
    ):
        wait_for_choices(performance)
        first = performance.session.participants[0]
        page = f"/p/{first}/study/Play/4"
        stalled.sendall(f"POST {page} HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\na=".encode())
        asyncio.run(flood(first))
        assert http_client().post(server.url + page, "x" * 1_000_001).status_code == 413
        assert http_client().post(server.url + page, {"consent": "no"}).url.endswith(page)
    passed(performance)
