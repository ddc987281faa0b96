"""A treatment in one line, and the closed forms and plain loop that check the simulation."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np

from bots.fixed import StrategyPlayer
from pd_game.dilemma.catalogue import strategy
from pd_game.rules.lengths import rounds_played
from pd_game.supergame import play_supergame
from pd_lab.design.money import paid_supergame
from pd_lab.design.pairing import meet
from pd_people.fits import load_people
from pdlab.planning.design.guesses import read_guesses
from pdlab.planning.design.populations import Learners, Population
from pdlab.planning.design.settings import lab_sessions_of
from pdlab.planning.design.treatments import treatments_of

MIX = {"TFT": 0.4, "AllD": 0.25, "Grim": 0.2, "WSLS": 0.15}


def treatment(
    shares=MIX, tremble=0.05, *, correlation=0.0, choice_seconds=6.0, assume=None, **keys
):
    """`shares` can also be a model's name, or a list with the shares of each part."""
    config = {"time_limit_minutes": 0, **keys}
    (session,), _ = lab_sessions_of(config, None, {}, None, 40 - 4 * ("bots" in keys), 1)
    (designs,) = session.treatments.values()

    def population(design):
        own = shares[designs.index(design)] if isinstance(shares, list) else shares
        if isinstance(own, str):
            return Learners(load_people(own), "")
        return Population({strategy(name): x for name, x in own.items()}, tremble, "")

    (planned,) = treatments_of(session, population)
    guesses = read_guesses(assume)
    return replace(planned, correlation=correlation, choice_seconds=choice_seconds, guesses=guesses)


def with_bots(planned, *bots):
    return replace(planned, parts=(replace(planned.main, bots=bots),))


def chain(first, second, errors, game):
    """Two automata as a Markov chain: its transitions, and the first one's points in each state."""
    states = list(itertools.product(range(len(first.states)), range(len(second.states))))
    moves, points = np.zeros((len(states), len(states))), np.zeros(len(states))
    for row, (own, other) in enumerate(states):
        p = abs(first.states[own].cooperate - errors[0])
        q = abs(second.states[other].cooperate - errors[1])
        for a, b in itertools.product("CD", repeat=2):
            chance = (p if a == "C" else 1 - p) * (q if b == "C" else 1 - q)
            moves[row, states.index((first.step(own, a, b), second.step(other, b, a)))] += chance
            points[row] += chance * game.payoff(a, b)
    return moves, points


def supergame_value(first, second, errors, design):
    """(I − δM)⁻¹u from the opening state, or the sum of Mᵗu over a known length."""
    moves, points = chain(first, second, errors, design.rules.game)
    if known := design.rules.known_length:
        return sum(np.linalg.matrix_power(moves, t) @ points for t in range(known))[0]
    return np.linalg.solve(np.eye(len(points)) - design.delta * moves, points)[0]


def expected_points(planned):
    """A subject's expected points from play, where there is no time limit."""
    design, population = planned.main.design, planned.main.population
    shares, tremble = population.shares, population.tremble
    error = tremble * (1 - design.noise) + (1 - tremble) * design.noise
    bots = design.group_bots or [name for name in design.opponents if name != "human"]
    partners = [(one, (1 - design.computer_chance) * x, error) for one, x in shares.items()]
    partners += [(strategy(n), design.computer_chance / len(bots), design.noise) for n in bots]
    value = sum(
        share * chance * supergame_value(own, other, (error, other_error), design)
        for own, share in shares.items()
        for other, chance, other_error in partners
    )
    return value * (design.supergames if design.payment == "all" else 1)


def by_the_labs_rules(planned, strategies, seed, group):
    design, points = planned.main.design, Counter()
    paid = paid_supergame(seed, group, design.supergames)
    for supergame in range(1, design.supergames + 1):
        if design.payment == "random" and supergame != paid:
            continue
        length = design.length(seed, group, supergame)
        for pair in meet(design, range(design.people), seed, group, supergame):
            own = [strategy(m.player) if m.is_bot else strategies[int(m.id)] for m in pair]
            rounds = rounds_played(length, design.rules.block_length)
            for one in play_supergame([*map(StrategyPlayer, own)], design.rules, rounds)[:length]:
                points[pair[0].id] += design.rules.game.payoff(*one.actions)
                points[pair[1].id] += design.rules.game.payoff(*one.actions[::-1])
    return [points[str(subject)] for subject in range(design.people)]


DESIGNS = {
    "random termination": {"delta": 0.75},
    "noise": {"delta": 0.875, "noise": 0.125},
    "blocks": {"delta": 0.75, "termination": "block", "block_length": 4},
    "known length": {"termination": "fixed", "fixed_length": 6, "matching": "fixed"},
    "one supergame paid": {"delta": 0.75, "payment": "random"},
    "bots in the group": {"delta": 0.75, "bots": "TFT; AllD", "bot_share": 0.4},
    "opponents in turn": {"delta": 0.75, "opponent": "human; Grim; AllC"},
}
