"""Lab sessions played by scripted subjects, for tests to disturb."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from websockets.client import connect

from pdlab.rehearsal.pages import http_client
from pdlab.rehearsal.performance import Performance
from pdlab.rehearsal.script import write_script


def prepare(
    server, subjects, config="pd_indefinite", *, think=(0, 0), faults=False, crowd=None, **keys
):
    changes = {"seed": "1", **keys}
    script = write_script(
        server.lab, config, subjects, changes, think=think, faults=faults, crowd=crowd
    )
    return Performance(server, script)


def seat_everyone(performance):
    """Take all subjects through consent, instructions and quiz."""
    items = performance.script.lab.parts[0].step("quiz").items["C", "D"]
    with http_client() as browser:
        for participant in performance.session.participants:
            page = browser.get(f"{performance.server.url}/InitializeParticipant/{participant}")
            for form in ({"consent": "yes"}, {}, {item.name: item.right for item in items}):
                page = browser.post(page.url, form)


def passed(performance):
    result = performance.result()
    assert result.problems == [], result.problems
    assert result.passed
    return result


async def ask_as_admin(server, path, message):
    cookie = {"Cookie": f"session={server.experimenter.client.cookies['session']}"}
    async with connect(f"ws://127.0.0.1:{server.port}{path}", extra_headers=cookie) as socket:
        await socket.send(json.dumps(message))
        return json.loads(await socket.recv())


def wait_until(condition):
    until = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.05)


@contextmanager
def under_way(server, subjects, **keys):
    """Play goes on for as long as the block takes."""
    performance = prepare(server, subjects, think=(0.1, 0.4), supergames=1000, delta=0.5, **keys)
    with ThreadPoolExecutor(1) as thread:
        play = thread.submit(performance.play)
        try:
            yield performance
            wait_for_choices(performance)
        except BaseException:
            server.kill()  # This ends the performance.
            raise
        server.experimenter.control(performance.session.code, "last")
        play.result()


def wait_for_choices(performance):
    """Until every subject has had one more choice confirmed."""
    before = [(record, len(record.confirmed)) for record in performance.records]
    wait_until(lambda: all(len(record.confirmed) > count for record, count in before))
