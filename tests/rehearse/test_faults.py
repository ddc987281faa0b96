import pytest

from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.pages import http_client
from pdlab.rehearsal.server import Server
from tests.rehearse.playing import passed, prepare

DESIGN = {
    "bots": "TFT; actr:modeler",
    "bot_share": 0.2,
    "noise": 0.1,
    "supergames": 4,
    "lengths": "12,3,17,8",
}


def outcome(result):
    decisions = read_rows(result.exports["decisions"])
    amounts = [row["amount"] for row in read_rows(result.exports["payments"])]
    return [row | {"session": "", "response_ms": ""} for row in decisions], amounts


@pytest.fixture(scope="module")
def undisturbed(server):
    performance = prepare(server, 8, **DESIGN)
    performance.play()
    return outcome(passed(performance))


def test_kills_a_database_restart_and_a_bad_network_change_nothing(database, undisturbed, request):
    with Server(database=database) as server:
        outages = [("kills", server.restart)] * 3
        if database:
            outages += [("restarts", request.getfixturevalue("postgres").restart)] * 2
        performance = prepare(server, 8, faults=True, **DESIGN)
        performance.play(outages)
        result = passed(performance)
    assert outcome(result) == undisturbed
    assert result.faults["kills"] + result.faults.get("restarts", 0) == len(outages)
    assert {"dropped_sockets", "repeated_messages", "stale_messages"} < result.faults.keys()


def test_a_crash_that_the_rehearsal_did_not_cause_is_reported():
    with Server() as server:
        performance = prepare(server, 8, **DESIGN)
        performance.play(progress=lambda done, _: done and server.kill())
        result = performance.result()
    assert not result.passed
    assert any("The server ended by itself" in problem for problem in result.problems)
    assert result.to_dict()["lost"] == 0


def test_a_page_reloads_itself_while_the_database_is_down(postgres):
    with Server(database=postgres.database()) as server, http_client() as browser:
        _, (first, _) = server.experimenter.create("pd_short", 2)
        page = browser.get(f"{server.url}/InitializeParticipant/{first}").url
        postgres.stop()
        try:
            failed = browser.post(page, {"consent": "yes"})
        finally:
            postgres.start()
        assert (failed.ok, failed.headers["Refresh"]) == (False, "3")
        assert 'data-page="consent"' in http_client().get(page).text
        assert postgres.password not in server.log
