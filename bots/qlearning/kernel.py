"""The fast trainer. It keeps the lanes of `lockstep` filled with runs, and skips quiet stretches.

Training has two phases. While ε is large no run can stop or skip, so the runs *explore* on one
clock, LANES at a time. Then they *settle*, each on its own clock, and a run that ends gives its
lane to the next.

A run ends once no greedy action has changed for `window` rounds. A pair is *at rest* when it is
on a cycle that brings every Q-value back to the last bit. Until the next deviation it can then
only go round that cycle, so its clock is set forward. Skipping changes no result.

A state is the last outcomes as base-4 digits, oldest first, as the first player sees them.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bots.qlearning import draws
from bots.qlearning.lockstep import FIRST, LANES, SECOND, STRIDE, Tables, draw_marks, play
from bots.qlearning.vectors import aligned
from pd_game.compiling import compiled

_ANCHOR = 512  # ε is worked out anew at multiples of this. It decides the last bits: keep it.
_BLOCK = 256  # Rounds between two looks at a settling run.
_IDLE = -1

# Nothing here allocates, so reference counting (_nrt) can be left out of the inner loops.
_entry = compiled(nogil=True, error_model="numpy", _nrt=False)
# Only compiled code calls the others. Without a wrapper for Python they compile sooner.
_inner = compiled(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)


class Task(NamedTuple):
    """A cell and its stopping rule, in the types that compiled code takes."""

    payoffs: tuple[float, float, float, float]
    alpha: float
    delta: float
    beta: float
    states: int
    window: int
    max_rounds: int
    skip: bool


class Results(NamedTuple):
    """Runs at their end. Between the two phases it holds them as they are then."""

    q: np.ndarray  # (runs, states, 4): each state's row
    state: np.ndarray  # (runs,): where the run stopped
    last_change: np.ndarray  # (runs,): rounds played up to the last change of a greedy action
    converged: np.ndarray  # (runs,)


class _Clocks(NamedTuple):
    """Where each lane's run stands while it settles."""

    run: np.ndarray  # Its place in the results, or _IDLE.
    now: np.ndarray
    cap: np.ndarray  # The round in which it is given up. Lifted once it is at rest for good.
    due: np.ndarray  # (LANES, 2): the next deviation of the first and of the second player


class _Scratch(NamedTuple):
    """Working room, made once since the compiled code can't allocate."""

    decay: np.ndarray  # (_ANCHOR,): exp(−βt)
    limits: np.ndarray  # (_ANCHOR,): see draw_marks
    keys: np.ndarray  # (LANES,): see draw_marks
    marks: np.ndarray  # (_ANCHOR,): who deviates in each round of a block
    cycle: np.ndarray  # (states,): the states of one lane's cycle
    outcomes: np.ndarray  # (states,): the greedy outcome in each of them
    trial: np.ndarray  # (states, 4): a copy of their rows


def run_lockstep(task: Task, key: int, runs: Sequence[int], halt: np.ndarray) -> Results:
    """Train these runs of the cell with this key. Another thread may set `halt[0]` to give up."""
    count = len(runs)
    results = Results(
        q=np.zeros((count, task.states, 4)),
        state=np.zeros(count, np.int64),
        last_change=np.zeros(count, np.int64),
        converged=np.zeros(count, bool),
    )
    tables = Tables(
        rule=np.array([task.alpha, task.delta, *task.payoffs]),
        q=aligned(task.states * STRIDE, np.float64),
        position=aligned(LANES, np.int64),
        following=aligned(LANES, np.int64),
        changed=aligned(LANES, np.int64),
    )
    clocks = _Clocks(
        run=np.full(LANES, _IDLE, np.int64),
        now=np.zeros(LANES, np.int64),
        cap=np.zeros(LANES, np.int64),
        due=np.zeros((LANES, 2), np.int64),
    )
    scratch = _Scratch(
        decay=np.array([math.exp(-task.beta * t) for t in range(_ANCHOR)]),
        limits=np.zeros(_ANCHOR, np.int64),
        keys=aligned(LANES, np.uint64),
        marks=np.zeros(_ANCHOR, np.int64),
        cycle=np.zeros(task.states, np.int64),
        outcomes=np.zeros(task.states, np.int64),
        trial=np.zeros((task.states, 4)),
    )
    keys = np.zeros(count, np.uint64)
    _start(results, keys, np.uint64(key), np.array(runs, np.int64))
    together = min(draws.sparse_from(task.beta), task.window, task.max_rounds)
    _explore(task, tables, scratch, results, keys, together, halt)
    _settle(task, tables, clocks, scratch, results, keys, together, halt)
    return results


@_entry
def _start(results: Results, keys: np.ndarray, cell_key: np.uint64, numbers: np.ndarray) -> None:
    """Draw each run's key, Q-values and first state."""
    runs, states, _ = results.q.shape
    for run in range(runs):
        keys[run] = draws.bits(cell_key, numbers[run])
        start = draws.bits(keys[run], draws.START)
        for state in range(states):
            for place in range(4):
                results.q[run, state, place] = draws.uniform(start, 4 * state + place)
        results.state[run] = int(draws.uniform(start, 4 * states) * states)


@_entry
def _explore(
    task: Task,
    tables: Tables,
    scratch: _Scratch,
    results: Results,
    keys: np.ndarray,
    rounds: int,
    halt: np.ndarray,
) -> None:
    """Play the first `rounds` rounds of every run. A spare lane plays along unseen."""
    for first in range(0, len(keys), LANES):
        used = min(LANES, len(keys) - first)
        for lane in range(used):
            _load(tables, lane, results, first + lane)
            scratch.keys[lane] = draws.bits(keys[first + lane], draws.EACH_ROUND)
        for now in range(0, rounds, _ANCHOR):
            if halt[0]:
                return
            epsilon = math.exp(-task.beta * now)
            for later in range(_ANCHOR):
                scratch.limits[later] = draws.limit(epsilon * scratch.decay[later])
            block = min(_ANCHOR, rounds - now)
            draw_marks(scratch.marks, block, scratch.keys, now, scratch.limits)
            play(tables, task.states, block, scratch.marks)
            for lane in range(used):
                if tables.changed[lane]:
                    results.last_change[first + lane] = now + tables.changed[lane]
        for lane in range(used):
            _save(tables, lane, results, first + lane)


@_entry
def _settle(
    task: Task,
    tables: Tables,
    clocks: _Clocks,
    scratch: _Scratch,
    results: Results,
    keys: np.ndarray,
    played: int,
    halt: np.ndarray,
) -> None:
    """Play every run to its end, after the `played` rounds of exploring."""
    sparse = draws.sparse_from(task.beta)
    started = finished = 0
    while finished < len(keys) and not halt[0]:
        rounds = _BLOCK
        for lane in range(LANES):
            if clocks.run[lane] == _IDLE and started < len(keys):
                _load(tables, lane, results, started)
                clocks.run[lane] = started
                clocks.now[lane] = played
                clocks.cap[lane] = task.max_rounds
                for side in range(2):
                    due = draws.next_deviation(keys[started], side, sparse, task.beta)
                    clocks.due[lane, side] = due
                started += 1
            if clocks.run[lane] != _IDLE:
                end = min(results.last_change[clocks.run[lane]] + task.window, clocks.cap[lane])
                rounds = min(rounds, end - clocks.now[lane])

        for place in range(rounds):
            scratch.marks[place] = 0
        for lane in range(LANES):
            if clocks.run[lane] != _IDLE:
                _mark(task.beta, clocks, scratch, lane, keys[clocks.run[lane]], rounds, sparse)
        play(tables, task.states, rounds, scratch.marks)

        for lane in range(LANES):
            run = clocks.run[lane]
            if run == _IDLE:
                continue
            if tables.changed[lane]:
                results.last_change[run] = clocks.now[lane] + tables.changed[lane]
            clocks.now[lane] += rounds
            end = results.last_change[run] + task.window
            if task.skip and clocks.now[lane] >= sparse:
                _skip(task, tables, clocks, scratch, lane, end)
            if clocks.now[lane] == min(end, clocks.cap[lane]):
                _save(tables, lane, results, run)
                results.converged[run] = clocks.now[lane] == end
                clocks.run[lane] = _IDLE
                finished += 1


@_inner
def _load(tables: Tables, lane: int, results: Results, run: int) -> None:
    for state in range(results.q.shape[1]):
        for place in range(4):
            tables.q[state * STRIDE + 4 * lane + place] = results.q[run, state, place]
    tables.position[lane] = results.state[run] * STRIDE


@_inner
def _save(tables: Tables, lane: int, results: Results, run: int) -> None:
    for state in range(results.q.shape[1]):
        for place in range(4):
            results.q[run, state, place] = tables.q[state * STRIDE + 4 * lane + place]
    results.state[run] = tables.position[lane] // STRIDE


@_inner
def _mark(
    beta: float,
    clocks: _Clocks,
    scratch: _Scratch,
    lane: int,
    key: np.uint64,
    rounds: int,
    sparse: int,
) -> None:
    """Mark a lane's deviations in the coming block."""
    start = clocks.now[lane]
    # Only a window that is shorter than the exploring leaves rounds with a draw of their own.
    for now in range(start, min(start + rounds, sparse)):
        later = now % _ANCHOR
        epsilon = math.exp(-beta * (now - later)) * scratch.decay[later]
        both = draws.deviations(draws.bits(key, draws.EACH_ROUND), now, epsilon)
        for player in range(2):
            if both & (1 << player):
                scratch.marks[now - start] |= 1 << (player * LANES + lane)
    for side in range(2):
        while clocks.due[lane, side] < start + rounds:
            due = clocks.due[lane, side]
            player = SECOND if side else FIRST
            scratch.marks[due - start] |= 1 << (player * LANES + lane)
            clocks.due[lane, side] = draws.next_deviation(key, side, due + 1, beta)


@_inner
def _skip(
    task: Task, tables: Tables, clocks: _Clocks, scratch: _Scratch, lane: int, end: int
) -> None:
    """Set a resting pair's clock forward to its next deviation, or to the `end` of its window."""
    length = _copy_cycle(task.states, tables, scratch, lane)
    if not length:
        return
    due = min(clocks.due[lane, 0], clocks.due[lane, 1])
    # With α near 1, a difference in the last bit can travel round the cycle for ever. That takes
    # up to `length` laps to show, and is worth them only once the deviations are over.
    laps = length if due >= end else 1
    period = _period(task, tables, scratch, lane, length, laps)
    if period:
        if due >= end:
            clocks.cap[lane] = draws.NEVER
        quiet = min(end, due, clocks.cap[lane]) - clocks.now[lane]
        clocks.now[lane] += quiet // period * period


@_inner
def _copy_cycle(states: int, tables: Tables, scratch: _Scratch, lane: int) -> int:
    """Copy the rows of the cycle that the pair is on, and return its length: 0 if on none."""
    start = state = tables.position[lane] // STRIDE
    for step in range(states):
        for place in range(4):
            scratch.trial[step, place] = tables.q[state * STRIDE + 4 * lane + place]
        scratch.cycle[step] = state
        scratch.outcomes[step] = _greedy_outcome(scratch.trial, step)
        state = (4 * state + scratch.outcomes[step]) & (states - 1)
        if state == start:
            return step + 1
    return 0


@_inner
def _greedy_outcome(rows: np.ndarray, row: int) -> int:
    first_defects = rows[row, FIRST + 2] > rows[row, FIRST]
    second_defects = rows[row, SECOND + 2] > rows[row, SECOND]
    return int(2 * first_defects + second_defects)


@_inner
def _period(
    task: Task, tables: Tables, scratch: _Scratch, lane: int, length: int, laps: int
) -> int:
    """The rounds after which the copied cycle is just as it was: 0 if not within `laps`."""
    trial = scratch.trial
    for lap in range(laps):
        same = True
        for step in range(length):
            outcome, ahead = scratch.outcomes[step], step + 1 if step + 1 < length else 0
            for player in range(2):
                action, partner_action = outcome >> player & 1, outcome >> (1 - player) & 1
                best = max(trial[ahead, player], trial[ahead, player + 2])
                target = task.payoffs[2 * action + partner_action] + task.delta * best
                place = player + 2 * action
                trial[step, place] = (1 - task.alpha) * trial[step, place] + task.alpha * target
                before = tables.q[scratch.cycle[step] * STRIDE + 4 * lane + place]
                same &= trial[step, place] == before
            if _greedy_outcome(trial, step) != outcome:
                return 0
        if same:
            return (lap + 1) * length
    return 0
