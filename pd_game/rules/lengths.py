"""Supergame lengths: geometric, P(length > n) = δ^n, and never capped."""

import math
import re
from collections.abc import Sequence

from pd_game.errors import PdlabError
from pd_game.seeds import uniform

IMPLAUSIBLE = 0.01
"""Lengths that δ would give less often than this are pointed out to the experimenter."""


def draw_length(delta: float, seed: int, group: int, supergame: int) -> int:
    """The length of one supergame of one matching group, both counted from 1."""
    if delta == 0:
        return 1
    draw = uniform(seed, "length", group, supergame)
    return 1 + int(math.log1p(-draw) / math.log(delta))  # The geometric distribution's inverse.


def draw_lengths(delta: float, seed: int, group: int, supergames: int) -> list[int]:
    """A matching group's sequence. Asking for more supergames leaves the first ones as they are."""
    return [draw_length(delta, seed, group, number) for number in range(1, supergames + 1)]


def rounds_played(length: int, block_length: int | None) -> int:
    """How many rounds are played in a supergame of which `length` count.

    Under block termination, play runs on to the end of the block in which `length` falls.
    """
    if not block_length:
        return length
    return math.ceil(length / block_length) * block_length


def parse_lengths(text: str) -> list[list[int]]:
    """Pre-drawn lengths such as ``"3,12,1; 7,2,9"``: a list per matching group."""
    # A group ends at a semicolon, a bar or a line break, or as in "[[3, 12], [7, 2]]".
    groups = re.split(r"[;|\n]|\]\s*,?\s*\[", text)
    lists = [re.findall(r"[^\s,\[\]]+", group) for group in groups]
    for words in lists:
        for word in words:
            if not re.fullmatch(r"0*[1-9][0-9]{0,8}", word):
                raise PdlabError(
                    f'"{word[:40]}" is no length. Write whole numbers from 1, with commas between '
                    'supergames and semicolons between matching groups: "3,12,1; 7,2,9".'
                )
    return [[int(word) for word in words] for words in lists if words]


def format_lengths(lists: Sequence[Sequence[int]]) -> str:
    return "; ".join(",".join(map(str, lengths)) for lengths in lists)


def implausibility(lengths: Sequence[int], delta: float, certain_rounds: int = 1) -> str | None:
    """The reason why these lengths hardly look drawn with δ, or None if they could well be."""
    count, before_draws = len(lengths), certain_rounds - 1
    total = sum(lengths) - count * before_draws
    # The chances that so many supergames last at most, and at least, `total` rounds together.
    at_most = 1 - _fewer_endings(count, total, delta)
    at_least = _fewer_endings(count, total - 1, delta)
    if 2 * min(at_most, at_least) < IMPLAUSIBLE:
        mean, expected = sum(lengths) / count, before_draws + 1 / (1 - delta)
        return f"they average {mean:.1f} rounds, where {expected:.1f} are expected"
    all_alike = (1 - delta) ** count / (1 - delta**count)
    if len(set(lengths)) == 1 and all_alike < IMPLAUSIBLE:
        return "they are all the same"
    return None


def _fewer_endings(count: int, rounds: int, delta: float) -> float:
    """The chance that fewer than `count` supergames end within `rounds` rounds."""
    if rounds < count or delta == 0:
        return float(rounds < count)
    return sum(
        math.exp(
            math.log(math.comb(rounds, ends))
            + ends * math.log1p(-delta)
            + (rounds - ends) * math.log(delta)
        )
        for ends in range(count)
    )
