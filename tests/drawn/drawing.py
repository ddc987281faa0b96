"""Draws configs until every two alternatives have been accepted together, or refused."""

import random
from itertools import combinations
from typing import NamedTuple

from tests.drawn.features import BASE, FEATURES

ALTERNATIVES = [(name, index) for name, listed in FEATURES.items() for index in range(len(listed))]
_OTHER_GAMES = {
    (name, index)
    for name, index in ALTERNATIVES
    if name == "game" or FEATURES[name][index].get("matching") == "each_round"
}
"""Fewer checks apply to these, so any two other alternatives also meet in the plain dilemma."""


class Drawn(NamedTuple):
    """Configs that the lab takes, and the smallest ones that it doesn't."""

    accepted: list[dict]
    refused: list[dict]


def config_of(alternatives, seed):
    keys = BASE | {"seed": str(seed)}
    for name, index in sorted(alternatives):
        keys |= FEATURES[name][index]
    return keys


def draw(seed, is_refused):
    """A covering array, built greedily. Which alternatives exclude each other is learned."""
    chance = random.Random(seed)
    open_pairs = {frozenset(pair) for pair in combinations(ALTERNATIVES, 2) if len(dict(pair)) == 2}
    accepted, conflicts = [], []
    while open_pairs:
        chosen = _extend(
            chance.choice(sorted(map(sorted, open_pairs))), open_pairs, conflicts, chance
        )
        if is_refused(config_of(chosen, 1)):
            # A config without treatments and parts is quick to check, so those go first.
            for alternative in sorted(chosen, key=lambda a: (a[0] not in ("between", "within"), a)):
                if is_refused(config_of(chosen - {alternative}, 1)):
                    chosen -= {alternative}
            conflicts.append(chosen)
            open_pairs = {pair for pair in open_pairs if not chosen <= pair}
        else:
            accepted.append(config_of(chosen, chance.randrange(10**11, 10**12)))
            pairs, other_games = map(frozenset, combinations(chosen, 2)), chosen & _OTHER_GAMES
            open_pairs -= {pair for pair in pairs if pair & other_games or not other_games}
    return Drawn(accepted, [config_of(conflict, 1) for conflict in conflicts])


def _extend(start, open_pairs, conflicts, chance):
    """Add to two alternatives, for each other feature, the one that covers most open pairs."""
    chosen = set(start)
    allowed = [each for each in ALTERNATIVES if each not in _OTHER_GAMES]
    if chosen & _OTHER_GAMES:
        open_pairs = {pair for pair in open_pairs if pair & _OTHER_GAMES}
    for name in chance.sample(list(FEATURES), len(FEATURES)):
        candidates = [
            (sum(frozenset((new, old)) in open_pairs for old in chosen), chance.random(), new)
            for new in allowed
            if new[0] == name and not any(conflict <= chosen | {new} for conflict in conflicts)
        ]
        if name not in dict(chosen) and candidates:
            covered, luck, best = max(candidates)
            if covered or luck < 0.5:
                chosen.add(best)
    return chosen
