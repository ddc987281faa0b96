"""A database that stalls or goes silent costs no click, and doesn't hang the server."""

import asyncio
import json
import socket
import sqlite3
import sys
import threading
import time
from contextlib import AsyncExitStack, closing, suppress

import pytest
from websockets.client import connect

from pdlab.lab.data import DATABASE_FILE
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.pages import http_client
from pdlab.rehearsal.server import Server
from tests.rehearse.playing import passed, prepare, seat_everyone, under_way, wait_for_choices


class Proxy:
    """Stands before PostgreSQL. It can swallow a COMMIT or its reply, and then all that follows."""

    def __init__(self, port):
        self.swallow, self.swallowed = "", threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._target, self.port = port, self._listener.getsockname()[1]
        self._sockets = [self._listener]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                lab = self._listener.accept()[0]
                database = socket.create_connection(("127.0.0.1", self._target))
                self._sockets += [lab, database]
                wrote = threading.Event()
                for ends in (("request", lab, database), ("reply", database, lab)):
                    threading.Thread(target=self._pass_on, args=(*ends, wrote), daemon=True).start()

    def _pass_on(self, kind, source, target, wrote):
        with suppress(OSError):
            while data := source.recv(65536):
                if self.swallow and b"INSERT INTO pd_indefinite_event" in data:
                    wrote.set()
                if self.swallow == kind and wrote.is_set() and b"COMMIT" in data:
                    self.swallow = ""
                    self.swallowed.set()
                    return
                target.sendall(data)


@pytest.fixture
def behind_proxy(postgres):
    with closing(Proxy(postgres.port)) as proxy:
        url = postgres.database().replace(f":{postgres.port}/", f":{proxy.port}/")
        with Server(database=url) as server:
            yield server, proxy


@pytest.mark.parametrize("swallowed", ["request", "reply"])
def test_play_goes_on_after_a_commit_gets_no_answer(behind_proxy, swallowed):
    server, proxy = behind_proxy
    with under_way(server, 2, matching_group_size=2) as performance:
        wait_for_choices(performance)
        proxy.swallow = swallowed
        assert proxy.swallowed.wait(60)
    pauses = [error for error in performance.stage.errors if "Play is paused" in error]
    assert "no answer within 10 s" in pauses[0]
    performance.stage.errors[:] = set(performance.stage.errors) - set(pauses)
    passed(performance)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGTERM")
def test_sigterm_ends_a_server_that_waits_for_its_database():
    with Server() as server, closing(sqlite3.connect(server.data / DATABASE_FILE)) as database:
        _, (first, _) = server.experimenter.create("pd_short", 2)
        http_client().get(f"{server.url}/InitializeParticipant/{first}")
        database.execute("BEGIN IMMEDIATE")

        async def leave():
            async with connect(address(server, first), close_timeout=0) as own:
                await own.send(json.dumps({"type": "leave"}))
                await asyncio.sleep(0.5)

        asyncio.run(leave())
        server.process.terminate()
        server.process.wait(20)  # It would wait 30 s for the database.
        assert not server.is_running


def address(server, participant):
    return f"ws://127.0.0.1:{server.port}/pdlab/socket/{participant}"


def test_clicks_made_in_time_count_though_the_database_stalls_past_the_deadline(server):
    performance = prepare(server, 4, matching_group_size=4, round_seconds=6.0)
    seat_everyone(performance)
    choice = json.dumps({"type": "choose", "supergame": 1, "round": 1, "choice": "B"})

    async def click_during_a_stall(database):
        async with AsyncExitStack() as stack:
            pages = [
                await stack.enter_async_context(connect(address(server, participant)))
                for participant in performance.session.participants
            ]
            await pages[0].send("{}")
            deadline = time.monotonic() + json.loads(await pages[0].recv())["seconds"]
            database.execute("BEGIN IMMEDIATE")
            for page in pages:
                await page.send(choice)
                await asyncio.sleep(0.3)
            await asyncio.sleep(deadline + 1 - time.monotonic())
            database.rollback()
            for page in pages:
                while not json.loads(await page.recv()).get("history"):
                    pass

    with closing(sqlite3.connect(server.data / DATABASE_FILE)) as database:
        asyncio.run(asyncio.wait_for(click_during_a_stall(database), 60))
    rows = read_rows(server.experimenter.download(performance.session.code, "decisions"))
    assert [(row["action"], row["decided_by"]) for row in rows] == [("D", "player")] * 4
