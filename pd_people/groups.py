"""Matching groups of simulated people, who are paired at random for each supergame.

All groups play at once, a round at a time, so the time goes with the longest group's rounds. The
draws don't depend on the parameters, which makes runs with the same seed easy to compare.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pd_game.dilemma.outcomes import seen_outcomes
from pd_game.player import Rules
from pd_game.rules.matching import check_matching
from pd_game.rules.round_arrays import as_pairs, resolve_rounds
from pd_people.crowd import SimulatedSubjects
from pd_people.model import Floats, PeopleModel

Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class MatchingGroup:
    """`size` subjects who play supergames of these `lengths`, each under its own `rules`."""

    size: int
    lengths: Sequence[int]
    rules: Sequence[Rules]

    def __post_init__(self) -> None:
        check_matching("random", self.size, len(self.lengths))


@dataclass(frozen=True, eq=False)
class Moves:
    """One round of each subject who still plays. Subjects are numbered on across the groups.

    `group`, `subject` and `partner` count from 0, and `supergame` and `round` from 1. The flags
    are true for C. `signal` is what the subject saw of the partner's action.
    """

    group: Integers
    subject: Integers
    partner: Integers
    supergame: Integers
    round: Integers
    chance: Floats
    intended: Flags
    action: Flags
    partner_action: Flags
    signal: Flags


def play_groups(
    model: PeopleModel, values: Floats, groups: Sequence[MatchingGroup], seed: int
) -> Iterator[Moves]:
    """Let the groups play. `values` is (parameters,), or (groups, parameters)."""
    generator = np.random.default_rng(seed)
    sizes = [group.size for group in groups]
    group_of = np.repeat(np.arange(len(groups)), sizes)
    members = np.split(np.arange(len(group_of)), np.cumsum(sizes)[:-1])
    crowd = SimulatedSubjects(
        model, np.broadcast_to(values, (len(groups), values.shape[-1]))[group_of]
    )
    last_step = np.array([sum(group.lengths) for group in groups])[group_of]
    partner, supergame, first_step = np.zeros((3, len(group_of)), int)
    noise, signal_error = np.zeros((2, len(group_of)))
    beginnings, stage = _beginnings(groups), groups[0].rules[0].stage

    for step in range(last_step.max()):
        for rules, numbers in beginnings[step].items():
            # Adding a draw to the group's number shuffles each group and keeps the groups apart.
            starting = np.concatenate([members[number] for number in numbers])
            starting = starting[np.argsort(group_of[starting] + generator.random(len(starting)))]
            firsts, seconds = starting[0::2], starting[1::2]
            partner[firsts], partner[seconds] = seconds, firsts
            supergame[starting] += 1
            first_step[starting] = step
            noise[starting], signal_error[starting] = rules.noise, rules.signal_error
            crowd.begin(starting, rules)
        playing = np.flatnonzero(last_step > step)
        opposite = np.searchsorted(playing, partner[playing])  # Each partner's place in `playing`.
        chance = crowd.chances(playing)
        draws = generator.random((3, len(playing)))
        intended = draws[0] < chance
        pairs = as_pairs(opposite)
        rounds = resolve_rounds(
            stage,
            ~intended[pairs],
            {"noise": draws[1, pairs], "signal": draws[2, pairs]}.__getitem__,
            noise[playing[pairs]],
            signal_error[playing[pairs]],
        )
        outcome = np.empty(len(playing), int)
        outcome[pairs] = seen_outcomes(rounds)
        action, signal = outcome < 2, outcome % 2 == 0
        crowd.observe(playing, intended, outcome)
        yield Moves(
            group=group_of[playing],
            subject=playing,
            partner=partner[playing],
            supergame=supergame[playing],
            round=step - first_step[playing] + 1,
            chance=chance,
            intended=intended,
            action=action,
            partner_action=action[opposite],
            signal=signal,
        )


def _beginnings(groups: Sequence[MatchingGroup]) -> dict[int, dict[Rules, list[int]]]:
    """The numbers of the groups that begin a supergame, by step and then by its rules.

    A step is a round of the whole simulation, counted from 0 through all supergames.
    """
    found: dict[int, dict[Rules, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, group in enumerate(groups):
        step = 0
        for length, rules in zip(group.lengths, group.rules, strict=True):
            found[step][rules].append(number)
            step += length
    return found
