"""Rooms: seat labels as people save them, and places for those who come late."""

import pytest

from pd_game import PdlabError
from pdlab import init
from pdlab.rehearsal.pages import http_client
from pdlab.rehearsal.server import Server


def enter(server, room, label):
    query = {"welcome_page_ok": 1, "participant_label": label}
    return http_client().get(f"{server.url}/room/{room}", params=query)


def test_seat_labels_as_windows_saves_them():
    saved = [
        "PC01\r\nPC02\r\n\r\n".encode("utf-8-sig"),
        "PC01\r\nPC02\r\n".encode("utf-16"),
        b'"PC01";"PC02";\n',
        b" PC01 , PC02",
    ]
    with Server() as server:
        server.experimenter.create("pd_short", 2, room="lab")
        for content in saved:
            (server.lab / "seats.txt").write_bytes(content)
            codes = [enter(server, "lab", label).status_code for label in ("PC01", "PC02", "PC03")]
            assert codes == [200, 200, 404]


def test_a_wrong_seat_label_stops_the_server_at_its_start(tmp_path):
    (init(tmp_path) / "seats.txt").write_text("PC01\nPC 02\n")
    with pytest.raises(PdlabError, match='line 2: "PC 02"'), Server(tmp_path):
        pass


def test_advancing_the_slowest_leaves_the_free_places_free():
    with Server() as server:
        session = server.experimenter.create("pd_online", 4, room="online")
        enter(server, "online", "early")
        server.experimenter.post(f"/AdvanceSession/{session.code}", advancemode="all")
        assert "/Consent/" in enter(server, "online", "late").url
