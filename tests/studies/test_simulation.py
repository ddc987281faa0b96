import signal
import subprocess
import sys
import threading
from itertools import count

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.registry import prepare
from bots.source import PlayerSource
from pd_game.dilemma.catalogue import STRATEGIES
from pd_game.dilemma.game import Game
from pd_game.dilemma.outcomes import count_outcomes
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.rules.lengths import draw_lengths
from pd_game.rules.matching import match
from pdlab.simulation import workers
from pdlab.simulation.design import Treatment
from pdlab.simulation.engine import simulate
from tests.support import need

RULES = Rules(Game(delta=0.6))
TFT = prepare("TFT", RULES)


def scripted(choose, waits=False, concurrency=1):
    """Players that play `choose(seat)`."""

    class Scripted(Player):
        def __init__(self, seat):
            self.seat = seat

        def choose(self):
            return choose(self.seat)

        def details(self):
            return {"policy": f"seat {self.seat.number}.{self.seat.side}"}

    return PlayerSource("scripted", Scripted, waits, concurrency)


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(list(STRATEGIES)), min_size=4, max_size=4),
    st.sampled_from([2, 4]),
    st.sampled_from([0, 0.3]),
    st.integers(0, 10**6),
)
def test_the_table_tells_what_each_strategy_did(names, size, noise, seed):
    rules = Rules(RULES.game, noise)
    members = tuple(prepare(name, rules) for name in names[:size])
    treatments = [Treatment(name, members, rules, games=2, supergames=3) for name in "ab"]
    simulation = simulate(treatments, seed=seed)
    table = simulation.decisions()
    rows = {(row.subject, row.supergame, row.round): row for row in table.itertuples()}
    assert list(rows) == sorted(rows) and len(rows) == len(table)
    for (subject, supergame, number), row in rows.items():
        past = [rows[subject, supergame, before] for before in range(1, number)]
        state = STRATEGIES[row.player_type].after(one.action + one.partner_action for one in past)
        assert state.action == (row.intended_action if noise else row.action)
        other = rows[row.partner, supergame, number]
        assert (other.partner, other.action) == (subject, row.partner_action)
        assert (other.player_type, other.matching_group) == (row.partner_type, row.matching_group)
        assert row.payoff == rules.game.payoff(row.action, row.partner_action)
    totals = table.groupby(["subject", "supergame"])["payoff"].agg(["sum", "size"])
    summary = simulation.matches(count_outcomes).sort_values(["subject", "supergame"])
    assert summary[["payoff", "rounds"]].to_numpy().tolist() == totals.to_numpy().tolist()


@pytest.mark.parametrize("matching", ["random", "perfect_stranger", "fixed"])
def test_lengths_and_matching_are_the_labs(matching):
    treatment = Treatment("t", (TFT,) * 6, RULES, supergames=5, matching=matching)
    played = simulate([treatment], seed=7).matches(count_outcomes)
    assert played[played["subject"] == 1]["rounds"].tolist() == draw_lengths(0.6, 7, 1, 5)
    for supergame, rows in played.groupby("supergame"):
        met = list(zip(rows["subject"] - 1, rows["partner"] - 1, strict=True))
        assert met[::2] == match(matching, 6, 7, 1, supergame)


def test_the_result_is_the_same_in_processes_and_in_threads(monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_ALONE", 0)
    agent = prepare("actr:look-ahead", RULES)

    def table(source, jobs):
        treatment = Treatment("t", (source, TFT), Rules(RULES.game, 0.1), games=30, supergames=3)
        return simulate([treatment], seed=3, jobs=jobs, notes=True).decisions()

    pd.testing.assert_frame_equal(table(agent, 1), table(agent, 2))
    waiting = PlayerSource(agent.name, agent.create, waits=True, concurrency=4)
    pd.testing.assert_frame_equal(table(agent, 1), table(waiting, 1))


def test_details_are_given_for_the_player_and_its_partner():
    treatment = Treatment("t", (TFT, scripted(lambda seat: "C")), RULES, 2, 2, 1, False)
    table = simulate([treatment], seed=1).decisions()
    policies = [f"seat {number}.1" for number in range(4)]
    assert table[table["player_type"] == "scripted"]["policy"].tolist() == policies
    assert table[table["player_type"] == "TFT"]["partner_policy"].tolist() == policies
    assert table[table["player_type"] == "TFT"]["policy"].isna().all()


@pytest.mark.parametrize("waits", [False, True])
def test_a_failed_game_is_reported_and_the_others_are_kept(waits):
    def choose(seat):
        if seat.number == 1:
            raise PlayerFailure("Lost for words.", "its notes")
        return "C"

    seen = []
    treatment = Treatment("t", (scripted(choose, waits, 2), TFT), RULES, games=3)
    with pytest.warns(PdlabWarning, match="(?s)1 of 3 games failed.*Lost for words"):
        simulation = simulate([treatment], seed=1, progress=lambda *state: seen.append(state))
    assert set(simulation.decisions()["matching_group"]) == {1, 3}
    assert [(failure.game, failure.notes) for failure in simulation.failures] == [(2, "its notes")]
    assert seen == [(1, 3), (2, 3), (3, 3)]


def test_it_is_an_error_if_every_game_fails():
    with pytest.raises(PdlabError, match=r"(?s)No game was finished.*chose 'X'"):
        simulate([Treatment("t", (scripted(lambda seat: "X"), TFT), RULES, games=2)])


def test_as_many_games_wait_at_once_as_the_player_allows():
    together, threads = threading.Barrier(5), set()

    def choose(seat):
        threads.add(threading.get_ident())
        together.wait(30)
        return "C"

    simulate([Treatment("t", (scripted(choose, True, 5), TFT), RULES, games=10, rounds=2)])
    assert len(threads) == 5


def test_an_error_stops_every_game_without_waiting_for_slow_replies():
    asked, threads = count(), []
    together, reply = threading.Barrier(3), threading.Event()

    def choose(seat):
        next(asked)
        threads.append(threading.current_thread())
        together.wait(30)
        if seat.number == 0:
            raise PdlabError("Wrong key.")
        assert reply.wait(30)
        return "C"

    with pytest.raises(PdlabError, match="Wrong key"):
        simulate([Treatment("t", (scripted(choose, True, 3), TFT), RULES, games=50, rounds=9)])
    reply.set()
    for thread in threads:
        thread.join()
    assert next(asked) == 3


SCRIPT = """
import os, pathlib, time
from pd_game import PdlabError, Player
from pdlab.simulation.play import play
from pdlab.simulation import workers
workers._SECONDS_ALONE = 0
PARENT = os.getpid()
print("started", flush=True)

class Mine(Player):
    def choose(self):
        if os.getpid() != PARENT:
            {in_a_worker}
        return "C"
"""


def test_a_plain_script_can_use_processes_and_players_of_its_own(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from pd_game import Player\nclass Mean(Player):\n  def choose(self): return 'D'",
        encoding="utf-8",
    )
    (tmp_path / "script.py").write_text(
        SCRIPT.format(in_a_worker="return 'D'")
        + "print(play(Mine, 'python:mine.py', rounds=1, pairs=5, jobs=2).payoff.tolist())",
        encoding="utf-8",
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == (f"started\n{[12, 50] + [25] * 8}\n", "")


@pytest.mark.parametrize("cause", ["ctrl-c", "error"])
def test_processes_stop_at_ctrl_c_or_an_error(tmp_path, cause):
    need(sys.platform != "win32" or cause == "error", "Ctrl-C can't be sent on Windows")
    stop = f"os.killpg(PARENT, {int(signal.SIGINT)}); time.sleep(600)"
    script = SCRIPT.format(in_a_worker=stop if cause == "ctrl-c" else "raise PdlabError('No.')")
    script += (
        "try: play(Mine, 'TFT', rounds=1, pairs=3, jobs=2)\n"
        "except (KeyboardInterrupt, PdlabError): print('stopped')"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        timeout=200,
        start_new_session=True,
    )
    assert done.stdout == "started\nstopped\n"


class Tires(Player):
    """Has no move for its sixth choice, if its seed is even."""

    choices = 0

    def choose(self):
        self.choices += 1
        if self.choices == 6 and self.seed % 2 == 0:
            raise PlayerFailure("Tired.")
        return "C"


@pytest.mark.parametrize("rounds", [3, 5])
def test_a_failed_game_keeps_its_finished_rounds_and_is_marked(rounds):
    source = PlayerSource("tires", lambda seat: Tires(seat.number))
    treatments = [
        Treatment(name, (one, TFT), RULES, games=3, supergames=3, rounds=rounds)
        for name, one in (("sound", TFT), ("tiring", source))
    ]
    with pytest.warns(PdlabWarning, match="2 of 6 games failed"):
        table = simulate(treatments, seed=1, notes=True).decisions()
    games = table.groupby("matching_group")
    assert games.size().tolist() == [6 * rounds] * 3 + [10, 6 * rounds, 10]
    assert games["failure"].first().tolist() == ["", "", "", "Tired.", "", "Tired."]
    assert games["failed_games"].first().tolist() == [0, 0, 0, 2, 2, 2]
    cut_short = (table["failure"] != "") & (table["supergame"] == 2)
    assert ((table["complete"] == 0) == cut_short).all() and cut_short.any() == (rounds == 3)
