"""From a session config and a number of subjects to everything a lab session starts with."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import cycle
from typing import Any

from pd_game.errors import PdlabError, check_range, warn
from pd_game.lab.design import MOST_ROUNDS, MOST_SUBJECTS, Design
from pd_game.lab.wording import read_texts
from pd_game.lengths import implausibility, parse_lengths
from pd_game.matching import check_matching
from pd_game.seeds import fresh_seed
from pd_game.table import HUMAN
from pd_game.validation import validated

_OTREE_KEYS = {
    *("name", "display_name", "doc", "app_sequence", "num_demo_participants"),
    *("use_browser_bots", "mturk_hit_settings", "mock_exogenous_data"),
}
_OWN_PREFIX = "my_"
_SESSION_WIDE = {
    *("seed", "lengths", "treatment", "treatments", "grouping", "currency"),
    *("participation_fee", "real_world_currency_per_point"),
}


@dataclass(frozen=True)
class Seating:
    """A matching group to be: its treatment (an index), its seats and all its lengths.

    Where groups form on arrival, the seats only decide who reads which instructions.
    """

    treatment: int
    subjects: list[int]
    lengths: list[int]


@dataclass(frozen=True)
class Setup:
    """`texts` has, for each design, the texts that the experimenter replaced."""

    designs: list[Design]
    groups: list[Seating]
    seed: int
    texts: list[dict[str, str]]


def read_setup(config: Mapping[str, Any], subjects: int) -> Setup:
    """Check a session config, all but its player names, and draw the lengths."""
    check_range("The number of subjects", subjects, 1, MOST_SUBJECTS)
    designs = read_designs(config, subjects)
    seed = int(designs[0].seed) if designs[0].seed else fresh_seed()
    seats = _deal(designs, subjects)
    lengths = _lengths([designs[treatment] for treatment, _ in seats], seed)
    return Setup(
        designs,
        [Seating(*group, drawn) for group, drawn in zip(seats, lengths, strict=True)],
        seed,
        [read_texts(design.texts_file) if design.texts_file else {} for design in designs],
    )


def read_designs(config: Mapping[str, Any], subjects: int) -> list[Design]:
    """The design of each treatment in a session config."""
    where = f"Session config {config.get('name', '')}".strip()
    keys = {
        key: float(value) if isinstance(value, Decimal) else value
        for key, value in config.items()
        if key not in _OTREE_KEYS and not key.startswith(_OWN_PREFIX)
    }
    designs = []
    for changes in _treatments(str(keys.get("treatments", ""))) or [{}]:
        merged = keys | changes
        if str(merged.get("matching_group_size")) in ("0", "0.0"):
            merged["matching_group_size"] = subjects
        place = f"{where}, treatment {changes['treatment']}" if changes else where
        designs.append(validated(Design, merged, place))
    return designs


def _treatments(text: str) -> list[dict[str, str]]:
    """Read ``"low: delta=0.5, reward=32 | high: delta=0.9"``."""
    treatments: list[dict[str, str]] = []
    for part in filter(str.strip, re.split(r"[|\n]", text)):
        name, _, settings = (piece.strip() for piece in part.partition(":"))
        items = [item.partition("=") for item in re.split(r",(?=\s*\w+\s*=)", settings) if item]
        changes = {key.strip(): value.strip() for key, _, value in items}
        if not name or "=" in name or len(changes) < len(items) or not all(i[1] for i in items):
            raise PdlabError(
                f'Can\'t read the treatment "{part.strip()[:80]}". Write treatments as '
                '"low: delta=0.5, reward=32 | high: delta=0.9", each key once.'
            )
        if shared := sorted(_SESSION_WIDE & changes.keys()):
            raise PdlabError(f"{shared[0]} holds for the whole lab session, not for a treatment.")
        if any(other["treatment"] == name for other in treatments):
            raise PdlabError(f'Two treatments are called "{name}".')
        treatments.append(changes | {"treatment": name})
    return treatments


def _deal(designs: list[Design], subjects: int) -> list[tuple[int, list[int]]]:
    """Hand out seats in order, a matching group for each treatment in turn."""
    for design in designs:
        _check_matching(design)
    groups: list[tuple[int, list[int]]] = []
    seated = 0
    for treatment, design in cycle(enumerate(designs)):
        if seated >= subjects:
            break
        # Subjects who meet only bots are a matching group each, but fill a treatment together.
        block = design.matching_group_size - len(design.group_bots)
        seats = list(range(seated + 1, min(seated + block, subjects) + 1))
        if design.people == 1:
            groups += [(treatment, [seat]) for seat in seats]
        elif len(seats) == block or (design.grouping == "arrival" and seated):
            groups.append((treatment, seats))
        else:
            bots = f" subjects and {len(design.group_bots)} bots" if design.group_bots else ""
            raise PdlabError(
                f"{subjects} subjects don't fill matching groups of {block}{bots}. Use "
                f"{f'{seated} or ' if seated else ''}{seated + block} subjects, or change "
                "matching_group_size (0 puts everyone in one group)."
            )
        seated += len(seats)
    if len({treatment for treatment, _ in groups}) < len(designs):
        raise PdlabError(
            f"{subjects} subjects are too few to give each of the {len(designs)} treatments a "
            "matching group."
        )
    return groups


def _check_matching(design: Design) -> None:
    if not design.opponents:
        check_matching(design.matching, design.matching_group_size, design.supergames)
    elif HUMAN in design.opponents:
        turns = -(-design.supergames // len(design.opponents))
        with_people = turns * design.opponents.count(HUMAN)
        check_matching(design.matching, design.people, min(with_people, design.supergames))
    elif design.matching != "random":
        raise PdlabError("matching has no effect where every opponent is a bot; see keep_bots.")


def _lengths(designs: list[Design], seed: int) -> list[list[int]]:
    """The lengths of each matching group, whose design is given."""
    given = parse_lengths(designs[0].lengths)
    if not given:
        return [
            [design.length(seed, group, number) for number in range(1, design.supergames + 1)]
            for group, design in enumerate(designs, 1)
        ]
    if len(given) < len(designs) and any(design.people > 1 for design in designs):
        raise PdlabError(
            f"There are {len(designs)} matching groups, but lengths has a list for {len(given)}. "
            'Give one for each, with semicolons between them: "3,12,1; 7,2,9".'
        )
    if len(given) > len(designs):
        warn(f"Only the first {len(designs)} of the {len(given)} lists of lengths are used.")
    lists = []
    for index, design in enumerate(designs):
        number = index % len(given) + 1
        lengths = given[number - 1][: design.supergames]
        if len(lengths) < design.supergames:
            raise PdlabError(
                f"List {number} of lengths has {len(lengths)} of the {design.supergames} "
                f"supergames. Give all of them, or set supergames to {len(lengths)}."
            )
        check_range(f"A length in list {number}", max(lengths), 1, MOST_ROUNDS)
        if doubt := implausibility(lengths, design.delta):
            warn(f"List {number} of lengths is implausible for delta {design.delta:g}: {doubt}.")
        lists.append(lengths)
    return lists
