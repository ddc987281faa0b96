"""Seeds. Each random thing has its own, derived from the user's seed and what it is for.

Draws use only `random.Random.random`, whose sequence Python keeps the same in every version.
"""

import hashlib
import random
import secrets
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def fresh_seed() -> int:
    """A new seed, short enough that Excel and Stata keep every digit."""
    return secrets.randbelow(10**15)


def derive_seed(seed: int, *purpose: object) -> int:
    """A 63-bit seed that depends on `seed` and on the text of each part of `purpose`."""
    text = "\x1f".join(str(part) for part in (seed, *purpose))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big") >> 1


def uniform(seed: int, *purpose: object) -> float:
    """One draw from [0, 1), which is always the same for the same `seed` and `purpose`."""
    return (derive_seed(seed, *purpose) >> 10) / 2**53  # A float holds 53 of the 63 bits.


def shuffled(items: Iterable[Item], seed: int, *purpose: object) -> list[Item]:
    generator = random.Random(derive_seed(seed, *purpose))
    return sorted(items, key=lambda _: generator.random())
