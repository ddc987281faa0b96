"""Draws configs until every two alternatives have been accepted together, or refused."""

import random
from itertools import combinations
from typing import NamedTuple

from tests.drawn.features import BASE, FEATURES

ALTERNATIVES = [(name, index) for name, listed in FEATURES.items() for index in range(len(listed))]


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
            for alternative in sorted(chosen):
                if is_refused(config_of(chosen - {alternative}, 1)):
                    chosen -= {alternative}
            conflicts.append(chosen)
            open_pairs = {pair for pair in open_pairs if not chosen <= pair}
        else:
            accepted.append(config_of(chosen, chance.randrange(10**11, 10**12)))
            open_pairs -= set(map(frozenset, combinations(chosen, 2)))
    return Drawn(accepted, [config_of(conflict, 1) for conflict in conflicts])


def _extend(start, open_pairs, conflicts, chance):
    """Add to two alternatives, for each other feature, the one that covers most open pairs."""
    chosen = set(start)
    for name in chance.sample(list(FEATURES), len(FEATURES)):
        candidates = [
            (sum(frozenset((new, old)) in open_pairs for old in chosen), chance.random(), new)
            for new in ALTERNATIVES
            if new[0] == name and not any(conflict <= chosen | {new} for conflict in conflicts)
        ]
        if name not in dict(chosen) and candidates:
            covered, luck, best = max(candidates)
            if covered or luck < 0.5:
                chosen.add(best)
    return chosen
