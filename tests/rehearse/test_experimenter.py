"""Whatever the experimenter looks at or presses, thirty subjects play on."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.server import Server
from tests.rehearse.playing import ask_as_admin, passed, under_way, wait_for_choices

TABS = ("SessionMonitor", "SessionData", "session_data", "SessionPayments", "AdminReport")
EXPORTS = ("decisions", "choices", "subjects", "payments", "transcripts")


def links(server, code):
    """The downloads and printable pages that the monitor offers."""
    report = server.experimenter.get(f"/AdminReport/{code}").text
    return re.findall(r'href="(/pdlab/[^"]+)"', report)


def export_by_socket(server, asked):
    return asyncio.run(ask_as_admin(server, "/export", asked))["data"]


def look_at_everything(server, code):
    admin, app = server.experimenter, {"app_name": "pd_indefinite"}
    pages = [*links(server, code), *(f"/{tab}/{code}" for tab in TABS)]
    pages += [f"/pdlab/{code}/monitor", "/ExportIndex", "/ExportWide", "/ExportPageTimes"]
    for page in pages:
        assert "login" not in admin.get(page).url
    for export in ("export_wide", "export_app?app=pd_indefinite", "export_page_times"):
        assert admin.rest("GET", f"/api/{export}").text
    for asked in ({}, app):
        assert len(read_rows(export_by_socket(server, asked))) == 30
    for mode in ("visited_only", "all"):
        admin.post(f"/AdvanceSession/{code}", advancemode=mode)
    tables = [admin.download(code, name) for name in EXPORTS]
    return tables[0], export_by_socket(server, app | {"is_custom": True})


def test_thirty_subjects_play_on_while_everything_is_watched_and_downloaded(database):
    with Server(database=database) as server:
        admin = server.experimenter
        with under_way(server, 30) as performance, ThreadPoolExecutor(3) as tabs:
            code = performance.session.code
            while not performance.stage.choices:
                admin.post(f"/AdvanceSession/{code}", advancemode="visited_only")
                admin.get(f"/session_data/{code}")
            wait_for_choices(performance)
            during = list(tabs.map(lambda _: look_at_everything(server, code), range(3)))
        result = passed(performance)
        (ours,) = (link for link in links(server, code) if link.endswith("decisions.csv"))
        assert admin.get(ours).content.decode("utf-8-sig") == result.exports["decisions"]
        info = admin.rest("POST", f"/api/get_session/{code}").json()
        assert "locked" not in server.log

    final = read_rows(result.exports["decisions"])
    for table in (read_rows(text) for texts in during for text in texts):
        assert table and len(table) % 2 == 0
        assert all(row | {"complete": "1"} in final for row in table)
    in_otree = {p["code"]: 4 + p["payoff_in_real_world_currency"] for p in info["participants"]}
    for row in read_rows(result.exports["payments"]):
        assert f"{in_otree[row['participant_code']]:.2f}" == row["amount"]
