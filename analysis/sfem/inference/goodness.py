"""Tests of fit by a parametric bootstrap.

Each draw gives the subjects strategies by the fitted shares, replays their supergames against
what their partners really did, and refits. Two Pearson statistics are compared with the draws'.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.sfem.fitting.likelihood import Block, Points, log_shares_at, posterior_at, with_counts
from analysis.sfem.models.any_game import GameAutomata, GameHistories, excess_by_outcome, replay
from analysis.sfem.models.counts import Automata, Counts, Histories, count, walk
from analysis.sfem.models.samples import GroupData
from analysis.sfem.results import JointFit
from pd_game.seeds import derive_seed

TESTS = ("errors by subject", "choices by last outcome")


def goodness_of_fit(
    joints: Sequence[JointFit], samples: Sequence[GroupData], draws: int, seed: int
) -> pd.DataFrame:
    """A row for each group and test, with its statistic and p."""
    rows: list[tuple[str, str, float, float]] = []
    for joint in joints:
        first = len(rows) // len(TESTS)
        own = samples[first : first + len(joint.maximum.problem.blocks)]
        generator = np.random.default_rng(derive_seed(seed, "fit", own[0].label))
        real = [(sample.histories, sample.counts) for sample in own]
        observed = _statistics(own, joint.maximum.problem.blocks, joint.maximum.point, real)
        drawn = np.array([_draw(joint, own, generator) for _ in range(draws)])
        p = ((drawn > observed - 1e-6).sum(axis=0) + 1) / (draws + 1)
        rows += [
            (sample.label, test, observed[n, t], p[n, t])
            for n, sample in enumerate(own)
            for t, test in enumerate(TESTS)
        ]
    found = pd.DataFrame(rows, columns=["group", "test", "statistic", "p"])
    found.attrs["seed"] = seed
    return found


def _draw(
    joint: JointFit, samples: Sequence[GroupData], generator: np.random.Generator
) -> np.ndarray:
    """The statistics of one data set that is simulated from the fit, and fitted again."""
    maximum = joint.maximum
    data = []
    for block, sample in zip(maximum.problem.blocks, samples, strict=True):
        log_shares = log_shares_at(block, maximum.point)[:, 0].T
        if block.covariates is not None:
            log_shares = log_shares[block.pattern - block.patterns.start]
        noise = generator.gumbel(size=(len(block.pattern), log_shares.shape[1]))
        strategy = np.argmax(log_shares + noise, axis=1)  # A draw by the shares.
        automata, real = sample.model.automata, sample.histories
        chances = maximum.point.chances[0, block.parameters]
        owners = np.maximum.reduceat(real.subject, np.flatnonzero(real.opens))
        by_row = strategy[owners[np.cumsum(real.opens) - 1]]
        histories: Histories
        if isinstance(automata, GameAutomata) and isinstance(real, GameHistories):
            histories = replay(automata, real, by_row, chances, generator)
        else:
            histories = _replay(automata, real, by_row, automata.chance_of_c(chances), generator)
        data.append((histories, count(automata, histories, len(strategy))))
    problem = with_counts(joint.model, maximum.problem, [counts for _, counts in data])
    point = replace(maximum, problem=problem).refit(problem.weights[None])
    return _statistics(samples, problem.blocks, point, data)


def _replay(
    automata: Automata,
    real: Histories,
    strategy: np.ndarray,
    cooperate: np.ndarray,
    generator: np.random.Generator,
) -> Histories:
    """The histories with each scored choice drawn anew from its row's `strategy`.

    Partners' actions, unscored choices and noise stay as they were.
    """
    defects, outcome = real.choice.copy(), real.outcome.copy()
    luck = generator.random(len(defects))
    state = None
    for rows in real.rounds():
        state = automata.first[strategy[rows]] if state is None else state[: len(rows)]
        now_defects = luck[rows] >= cooperate[state]
        changed = (real.subject[rows] >= 0) & (now_defects != defects[rows])
        defects[rows] ^= changed
        # The own action is the higher of an outcome's two bits.
        outcome[rows] ^= 2 * changed.view(np.int8)
        state = automata.next[state, outcome[rows]]
    return replace(real, choice=defects, outcome=outcome)


def _statistics(
    samples: Sequence[GroupData],
    blocks: Sequence[Block],
    point: Points,
    data: Sequence[tuple[Histories, Counts]],
) -> np.ndarray:
    """The two Pearson statistics of each group, as an array (groups, tests)."""
    found = []
    for sample, block, (histories, counts) in zip(samples, blocks, data, strict=True):
        automata = sample.model.automata
        belief, chances = posterior_at(block, point)[0], point.chances[0, block.parameters]
        chance = np.append(chances, 0.5)[automata.slots]
        trials = counts.events.sum(axis=3)
        squares = _pearson(counts.events[..., 0] - trials * chance, trials * chance * (1 - chance))
        if isinstance(automata, GameAutomata) and isinstance(histories, GameHistories):
            by_outcome = _pearson(*excess_by_outcome(automata, histories, belief, chances)).sum()
        else:
            by_outcome = _by_outcome(automata, histories, belief, automata.chance_of_c(chances))
        found.append((np.vdot(belief, squares.sum(axis=2)), by_outcome))
    return np.array(found)


def _by_outcome(
    automata: Automata, histories: Histories, belief: np.ndarray, cooperate: np.ndarray
) -> float:
    """Cooperation against its prediction, in first rounds and after each outcome."""
    excess, variance = np.zeros((2, 5))
    for chunk in histories.chunks(belief.shape[1]):
        scored = chunk.subject >= 0
        weight, chance = belief[chunk.subject[scored]], cooperate[walk(automata, chunk)[scored]]
        cell = np.where(chunk.opens, 4, np.roll(chunk.outcome, 1))[scored]
        excess += np.bincount(cell, ~chunk.choice[scored] - np.vecdot(weight, chance), 5)
        variance += np.bincount(cell, np.vecdot(weight, chance * (1 - chance)), 5)
    return float(_pearson(excess, variance).sum())


def _pearson(excess: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return excess**2 / (variance + 1e-6)
