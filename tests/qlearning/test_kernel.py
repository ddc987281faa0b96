"""The fast trainer against the plain one, and its random draws against their distribution."""

import hashlib
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bots.qlearning import draws
from bots.qlearning.runs import train_runs
from bots.qlearning.settings import Cell, Stopping
from bots.qlearning.states import cycle_outcomes, final_cycles, mirror, state_names
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from tests.qlearning.oracle import oracle
from tests.support import ROOT

GAMES = st.builds(
    lambda payoffs, delta: Game.from_payoffs(payoffs, delta),
    st.sampled_from(["32,12,50,25", "48,12,50,25", "3,0,5,1", "1,-1.5,2,0", "-1,-3,0,-2"]),
    st.sampled_from([0, 0.5, 0.9, 0.95]),
)
CELLS = st.builds(
    Cell.of,
    GAMES,
    st.integers(1, 4),
    st.sampled_from([0.05, 0.15, 0.5, 1]),
    st.sampled_from([0.1, 1, 4]),
)


def same(first, second, rows=slice(None)):
    fields = ("q", "state", "last_change", "converged")
    return all(np.array_equal(getattr(first, f)[rows], getattr(second, f)) for f in fields)


@given(CELLS, st.integers(0, 2**62), st.sampled_from([1, 7, 513, 20_000, 100_001]))
def test_equals_the_oracle_to_the_last_bit(cell, seed, window):
    runs = train_runs(cell, range(1, 11), seed, Stopping(window))
    assert runs.converged.all()
    for index, number in enumerate(runs.numbers):
        q, state, last_change, _ = oracle(cell, number, seed, window)
        assert np.array_equal(runs.q[index], q)
        assert (runs.state[index], runs.last_change[index]) == (state, last_change)


@pytest.mark.parametrize(("memory", "alpha"), [(1, 0.15), (2, 0.15), (3, 0.15), (2, 1)])
def test_skipping_equals_literally_running_on(memory, alpha):
    cell = Cell.of(Game(48, 0.95), memory, alpha)
    literal = train_runs(cell, range(16), 1, Stopping(3_000_000, literal=True))
    assert same(literal, train_runs(cell, range(16), 1, Stopping(3_000_000)))
    paper = train_runs(cell, range(16), 1, Stopping())
    assert np.array_equal(paper.defects, literal.defects)
    assert np.array_equal(paper.last_change, literal.last_change)


def test_a_run_stops_where_it_would_be_after_a_billion_rounds():
    # A window that is shorter by a multiple of every cycle's length ends in the same state.
    cell, window = Cell.of(Game(48, 0.9), 2), 10**9 % 720_720 + 720_720
    paper = train_runs(cell, range(24), 1, Stopping())
    assert same(paper, train_runs(cell, range(24), 1, Stopping(window, literal=True)))


def test_a_last_bit_that_circles_for_ever_still_counts_as_rest():
    cell = Cell.of(Game(40, 0.95), 3, alpha=1, nu=4)
    assert train_runs(cell, range(100), 1, Stopping(max_rounds=10**6)).converged.all()


@given(CELLS, st.integers(0, 19), st.integers(1, 12), st.sampled_from([300, 9_000, 10**10]))
def test_a_run_does_not_depend_on_its_batch(cell, first, count, cap):
    stopping = Stopping(max_rounds=cap)
    part = train_runs(cell, range(first, first + count), 5, stopping)
    assert same(train_runs(cell, range(32), 5, stopping), part, slice(first, first + count))


def test_a_cap_is_reported_and_leaves_converged_runs_as_they_were():
    cell = Cell.of(Game(40, 0.9))
    capped = train_runs(cell, range(64), 1, Stopping(max_rounds=18_000))
    free = train_runs(cell, range(64), 1, Stopping())
    assert 0 < capped.converged.sum() < 64
    assert np.array_equal(capped.q[capped.converged], free.q[capped.converged])
    assert np.array_equal(capped.state[capped.converged], free.state[capped.converged])


FINGERPRINT = """
import hashlib
from bots.qlearning.runs import train_runs
from bots.qlearning.settings import Cell, Stopping
from pd_game.dilemma.game import Game
runs = train_runs(Cell.of(Game(48, 0.95), 2), range(1, 41), 1, Stopping())
print(hashlib.sha256(runs.q.tobytes() + runs.state.tobytes()).hexdigest())
"""


def test_a_processor_without_avx_gives_the_same_bits(tmp_path):
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    command = [sys.executable, "-c", FINGERPRINT]
    there = subprocess.check_output(command, env=os.environ | plain, cwd=ROOT, encoding="utf-8")
    runs = train_runs(Cell.of(Game(48, 0.95), 2), range(1, 41), 1, Stopping())
    assert there.strip() == hashlib.sha256(runs.q.tobytes() + runs.state.tobytes()).hexdigest()


@pytest.mark.parametrize(
    ("memory", "released"),
    [(1, "a67a442916a2148f"), (2, "de2600b0036431b0"), (3, "c5e503e736ac3398")],
)
def test_runs_have_the_bits_that_version_1_0_gave(memory, released):
    runs = train_runs(Cell.of(Game(48, 0.95), memory), range(1, 41), 1, Stopping())
    content = runs.q.tobytes() + runs.state.tobytes() + runs.last_change.tobytes()
    assert hashlib.sha256(content).hexdigest().startswith(released)


def test_the_generator_is_splitmix64():
    assert draws.bits(np.uint64(0), 0) == 0xE220A8397B1DCDAF


@pytest.mark.parametrize("epsilon", [1, 0.3, 0.02])
def test_each_player_deviates_independently_with_half_of_epsilon(epsilon):
    drawn = [draws.deviations(np.uint64(7), now, float(epsilon)) for now in range(100_000)]
    chances = np.outer(*[[1 - epsilon / 2, epsilon / 2]] * 2).ravel()
    assert stats.chisquare(np.bincount(drawn, minlength=4), chances * len(drawn)).pvalue > 0.001


@pytest.mark.parametrize("beta", [0.3, 0.002])
def test_deviations_drawn_directly_are_as_frequent_as_a_coin_each_round(beta):
    start, runs, rounds = round(2 / beta), 10_000 if beta > 0.1 else 2_000, []
    for key in np.random.default_rng(1).integers(2**64, size=runs, dtype=np.uint64):
        now = start
        while (now := draws.next_deviation(key, 0, now, beta)) != draws.NEVER:
            rounds.append(now)
            now += 1
    edges = start + np.round(np.array([0, 0.3, 0.7, 1.3, 2, 3, 5, 40]) / beta).astype(int)
    expected = np.diff(-np.exp(-beta * edges)) * runs / 2 / -math.expm1(-beta)
    found = np.histogram(rounds, edges)[0]
    assert stats.chi2.sf(((found - expected) ** 2 / expected).sum(), len(found)) > 0.001


def test_beta_follows_from_nu_and_nu_from_beta():
    assert Cell.of(Game(), 1).beta == pytest.approx(-math.log(1 - 1 / 640) / 3)
    assert Cell.of(Game(), 3, beta=Cell.of(Game(), 3, nu=100).beta).nu == pytest.approx(100)


@given(GAMES, st.floats(0, 0.999), st.integers(1, 5), st.floats(0.001, 1), st.floats(1e-9, 1))
def test_a_label_holds_every_setting(game, delta, memory, alpha, beta):
    game = Game(game.reward, delta, *game.payoffs[1:])
    for cell in Cell.of(game, memory, alpha, beta=beta), Cell.of(game, memory, alpha, 0.1 + beta):
        again = Cell.from_label(cell.label)
        assert again.values() | {"nu": 0} == cell.values() | {"nu": 0}


@pytest.mark.parametrize(
    "wrong",
    [
        *({"memory": memory} for memory in (0, 1.5, 6)),
        *({name: value} for name in ("alpha", "nu", "beta") for value in (0, math.nan, math.inf)),
        {"nu": 20, "beta": 0.001},
    ],
)
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(PdlabError, match=next(iter(wrong))):
        Cell.of(Game(), **wrong)


def test_the_partner_sees_each_outcome_reversed():
    names = state_names(2)
    assert names[mirror(2)[names.index("CD-DD")]] == "DC-DD"


@pytest.mark.parametrize(
    ("first", "second", "state", "outcomes"),
    [
        ("CDCD", "CDCD", "CD", (0.5, 2, 0)),  # Two TFTs echo a defection.
        ("CDDC", "CDDC", "CD", (1, 1, 1)),  # Two WSLSs recover.
        ("DDDC", "DDDC", "CC", (0.5, 2, 1)),
        ("CDDC", "DDDD", "CC", (0.25, 2, 0.5)),
    ],
)
def test_outcomes_are_those_of_the_final_cycle(first, second, state, outcomes):
    defects = np.array([[list(first), list(second)]]) == "D"
    cycles = final_cycles(defects, np.array([state_names(1).index(state)]), 1)
    assert tuple(value[0] for value in cycle_outcomes(cycles).values()) == outcomes
