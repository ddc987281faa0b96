"""The trainer's loops, for one run at a time.

A *row* has one learner's Q-values in one state, and its number is ``state * learners + learner``.
Each row's greedy action and that action's value are kept beside it. A block of rounds is played in
one of two ways, which give the same bits:

- While greedy actions change often, no branch could be predicted. `_searching` has none, and
  searches each row that it updates.
- Later `_bounded` keeps an upper bound on each row's other values, and searches only when the
  greedy value meets it. A round in which nobody explores then takes a dozen instructions.

Indices are unsigned, which spares numba a test for negative ones.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from bots.qlearning.any_game.rows import CHUNK, put_and_search
from bots.qlearning.draws import bits
from pd_game.compiling import compiled

BLOCK = 512
"""ε is worked out anew at multiples of this round. It decides the last bits: keep it."""

_MANY_CHANGES, _FEW_CHANGES = 0.2, 0.1  # Changes a round at which the way of playing is switched.

_entry = compiled(nogil=True, error_model="numpy", _nrt=False)
_NOT_FROM_PYTHON = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # It compiles sooner.
_inner = compiled(error_model="numpy", _nrt=False, **_NOT_FROM_PYTHON)
_inline = compiled(error_model="numpy", _nrt=False, forceinline=True, **_NOT_FROM_PYTHON)


class Task(NamedTuple):
    """A cell and its stopping rule. The tuples' lengths are compiled in."""

    actions: tuple[uint64, ...]  # By learner, how many it has.
    keep: tuple[float, ...]  # 1 − α
    ahead: tuple[float, ...]  # αδ
    beta: tuple[float, ...]
    chunks: tuple[int, ...]  # An entry for each chunk of a row.
    reward: np.ndarray  # (profiles, learners), flat: α times the points
    shifted: np.ndarray  # (states,): the next state, if the profile is number 0
    mask: uint64  # Of the next state: 0 for learners without memory, and otherwise all ones.
    growth: np.ndarray  # (learners, BLOCK), flat: exp(βt)
    window: int
    max_rounds: int


class Tables(NamedTuple):
    """What a run changes."""

    q: np.ndarray  # (rows, padded actions), flat. In `_bounded` the greedy action's is out of date.
    greedy: np.ndarray  # (rows,)
    value: np.ndarray  # (rows,): the greedy action's Q-value
    bound: np.ndarray  # (rows,): no other action's is above it
    profile: np.ndarray  # (states,): of the greedy actions
    picks: np.ndarray  # (BLOCK,): a byte a learner, with 0 or 1 + the action that it explores


_Ended = tuple[uint64, int, int]


@_entry
def train(task: Task, tables: Tables, key: uint64, state: uint64, halt: np.ndarray) -> _Ended:
    """Play a run to its end. The result is its last state, its last change and its rounds."""
    now = last_change = 0
    is_bounded, rate = False, 1.0
    while now < min(last_change + task.window, task.max_rounds) and not halt[0]:
        rounds = _rounds_ahead(task, now, last_change)
        _draw(task, tables.picks, key, now, rounds)
        if is_bounded:
            state, changes, latest = _bounded(task, tables, state, rounds)
        else:
            state, changes, latest = _searching(task, tables, state, rounds)
        if changes:
            last_change = now + latest
        now += rounds
        rate += (changes / rounds - rate) / 16
        if is_bounded and rate > _MANY_CHANGES:
            is_bounded = False
            _complete_rows(task, tables)
        elif not is_bounded and rate < _FEW_CHANGES:
            is_bounded = True
            _forget_bounds(task, tables)
    _complete_rows(task, tables)
    return state, last_change, now


@_entry
def train_synchronously(
    task: Task, tables: Tables, key: uint64, state: uint64, halt: np.ndarray
) -> _Ended:
    """Like `train`, but each learner updates every action by what it would have earned."""
    now = last_change = 0
    while now < min(last_change + task.window, task.max_rounds) and not halt[0]:
        rounds = _rounds_ahead(task, now, last_change)
        _draw(task, tables.picks, key, now, rounds)
        for turn in range(rounds):
            now += 1
            picks = tables.picks[turn]
            profile, stride = _profile(task, tables, state, picks), uint64(1)
            for learner in range(len(task.actions) - 1, -1, -1):
                row = _row(task, state, learner)
                start, new = _start(task, row), 0.0
                first = profile - _action(tables, row, picks, learner) * stride
                for action in range(task.actions[learner]):
                    other, place = first + uint64(action) * stride, start + uint64(action)
                    following = _after(task, state, other)
                    new = _learned(task, tables, learner, tables.q[place], other, following)
                    tables.q[place] = new
                last = task.actions[learner] - uint64(1)
                best, tables.value[row], _ = put_and_search(tables.q, start, task.chunks, last, new)
                if best != tables.greedy[row]:
                    tables.greedy[row], last_change = best, now
                stride *= task.actions[learner]
            state = _after(task, state, profile)
    return state, last_change, now


@_inner
def _rounds_ahead(task: Task, now: int, last_change: int) -> int:
    """The rounds to the end of the block, or to where the run may stop."""
    return min(BLOCK - now % BLOCK, last_change + task.window - now, task.max_rounds - now)


@_inner
def _draw(task: Task, picks: np.ndarray, key: uint64, now: int, rounds: int) -> None:
    """Fill `picks` for the coming rounds. A draw of 64 bits serves two learners.

    With u uniform on (0, 1), a learner of m actions explores if m·u/ε is below m, and the whole
    part of that number is its action.
    """
    offset, learners = now % BLOCK, len(task.actions)
    picks[:] = 0
    for first in range(0, learners, 2):
        second = min(first + 1, learners - 1)
        stream = bits(key, first)
        sizes = float(task.actions[first]), float(task.actions[second])
        scale = sizes[0] * math.exp(task.beta[first] * (now - offset)) / 2**31
        other_scale = sizes[1] * math.exp(task.beta[second] * (now - offset)) / 2**31
        growth = task.growth[first * BLOCK + offset :]
        other_growth = task.growth[second * BLOCK + offset :]
        shift, other_shift = np.uint32(8 * first), np.uint32(8 * first + 8)
        for turn in range(rounds):
            draw = bits(stream, now + turn)
            pick = _pick(draw >> uint64(33), scale * growth[turn], sizes[0])
            other = _pick(draw & uint64(2**31 - 1), other_scale * other_growth[turn], sizes[1])
            picks[turn] |= pick << shift | (other << other_shift if second > first else uint64(0))


@_inline
def _pick(draw: uint64, scale: float, size: float) -> uint64:
    scaled = (float(np.int32(draw)) + 0.5) * scale
    return uint64(np.uint32(np.int32(scaled if scaled < size else -1.0) + 1))


@_inner
def _searching(task: Task, tables: Tables, state: uint64, rounds: int) -> _Ended:
    """Play a block. The result is the state, the number of changes, and the round of the latest."""
    changes = latest = 0
    for turn in range(rounds):
        picks, before = tables.picks[turn], changes
        profile = _profile(task, tables, state, picks)
        following = _after(task, state, profile)
        for learner in range(len(task.actions)):
            row = _row(task, state, learner)
            start, action = _start(task, row), _action(tables, row, picks, learner)
            new = _learned(task, tables, learner, tables.q[start + action], profile, following)
            best, tables.value[row], _ = put_and_search(tables.q, start, task.chunks, action, new)
            changes += best != tables.greedy[row]
            tables.greedy[row] = best
        latest = turn + 1 if changes > before else latest
        state = following
    return state, changes, latest


@_inner
def _bounded(task: Task, tables: Tables, state: uint64, rounds: int) -> _Ended:
    """Play a block, with the result of `_searching`."""
    q, greedy, value, bound = tables.q, tables.greedy, tables.value, tables.bound
    changes = latest = 0
    for turn in range(rounds):
        picks = tables.picks[turn]
        if picks:
            profile = _profile(task, tables, state, picks)
            following = _after(task, state, profile)
            for learner in range(len(task.actions)):
                row = _row(task, state, learner)
                start, action = _start(task, row), _action(tables, row, picks, learner)
                q[start + greedy[row]] = value[row]
                new = _learned(task, tables, learner, q[start + action], profile, following)
                q[start + action] = new
                value[row] = q[start + greedy[row]]
                bound[row] = max(bound[row], -math.inf if action == greedy[row] else new)
        else:
            profile = uint64(tables.profile[state])
            following = _after(task, state, profile)
            for learner in range(len(task.actions)):
                row = _row(task, state, learner)
                value[row] = _learned(task, tables, learner, value[row], profile, following)
        for learner in range(len(task.actions)):
            row = _row(task, state, learner)
            if bound[row] >= value[row]:
                was = uint64(greedy[row])
                found = put_and_search(q, _start(task, row), task.chunks, was, value[row])
                greedy[row], value[row], bound[row] = found
                if found[0] != was:
                    changes, latest = changes + 1, turn + 1
                    tables.profile[state] = _profile(task, tables, state, np.uint32(0))
        state = following
    return state, changes, latest


@_inner
def _complete_rows(task: Task, tables: Tables) -> None:
    for row in range(len(tables.greedy)):
        tables.q[_start(task, uint64(row)) + tables.greedy[row]] = tables.value[row]


@_inner
def _forget_bounds(task: Task, tables: Tables) -> None:
    tables.bound[:] = math.inf
    for state in range(len(tables.profile)):
        tables.profile[state] = _profile(task, tables, uint64(state), np.uint32(0))


@_inline
def _profile(task: Task, tables: Tables, state: uint64, picks: np.uint32) -> uint64:
    """The number of the profile that is played."""
    profile = uint64(0)
    for learner in range(len(task.actions)):
        action = _action(tables, _row(task, state, learner), picks, learner)
        profile = profile * task.actions[learner] + action
    return profile


@_inline
def _action(tables: Tables, row: uint64, picks: np.uint32, learner: int) -> uint64:
    pick = uint64(picks >> (8 * learner) & 255)
    # A mask, since the compiler would turn a choice into a branch that can't be predicted.
    is_greedy = (pick - uint64(1)) >> uint64(8)
    return (pick - uint64(1) + (is_greedy & (tables.greedy[row] + uint64(1)))) & uint64(255)


@_inline
def _learned(
    task: Task, tables: Tables, learner: int, old: float, profile: uint64, following: uint64
) -> float:
    """A Q-value after a round with this profile."""
    reward = task.reward[_row(task, profile, learner)]
    best_ahead = tables.value[_row(task, following, learner)]
    return task.keep[learner] * old + reward + task.ahead[learner] * best_ahead


@_inline
def _after(task: Task, state: uint64, profile: uint64) -> uint64:
    return (task.shifted[state] + profile) & task.mask


@_inline
def _row(task: Task, state: uint64, learner: int) -> uint64:
    return state * uint64(len(task.actions)) + uint64(learner)


@_inline
def _start(task: Task, row: uint64) -> uint64:
    return row * uint64(CHUNK * len(task.chunks))
