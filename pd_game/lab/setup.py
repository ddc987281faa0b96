"""From a session config and a number of subjects to everything a lab session starts with."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import compress, cycle, islice
from typing import Any

from pd_game.errors import PdlabError, check_range, warn
from pd_game.lab.design import DEFAULTS, MOST_ROUNDS, MOST_SUBJECTS, Design
from pd_game.lab.wording import read_texts, shipped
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
    """`texts` has, for each design, all that subjects read, which an upgrade must not change."""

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
        [
            {**shipped(d.language), **(read_texts(d.texts_file) if d.texts_file else {})}
            for d in designs
        ],
    )


def read_designs(config: Mapping[str, Any], subjects: int) -> list[Design]:
    """The design of each treatment in a session config."""
    where = f"Session config {config.get('name', '')}".strip()
    keys = {
        key: _plain(key, value)
        for key, value in config.items()
        if key not in _OTREE_KEYS and not key.startswith(_OWN_PREFIX)
    }
    if keys.get("treatment") and keys.get("treatments"):
        raise PdlabError(f"{where}: give either treatment or treatments, which names its own.")
    designs = []
    for changes in _treatments(str(keys.get("treatments", ""))) or [{}]:
        merged = keys | changes
        if str(merged.get("matching_group_size")) in ("0", "0.0"):
            merged["matching_group_size"] = _one_group(subjects, merged.get("bot_share", 0))
        place = f"{where}, treatment {changes['treatment']}" if changes else where
        designs.append(validated(Design, merged, place))
    _check_effects(designs, where)
    return designs


def _plain(key: str, value: Any) -> Any:
    """A value as a design takes it. None switches off what can be switched off."""
    if value is None and (DEFAULTS.get(key) in ("", 0) or key == "time_limit_minutes"):
        return type(DEFAULTS[key])()
    if key == "treatments" and isinstance(value, list | tuple):
        return " | ".join(map(str, value))
    return float(value) if isinstance(value, Decimal) else value


def _one_group(subjects: int, bot_share: Any) -> int:
    with suppress(TypeError, ValueError, ArithmeticError):  # The design names a wrong share.
        return max(round(subjects / (1 - float(bot_share))), subjects)
    return subjects


def _check_effects(designs: list[Design], where: str) -> None:
    """Refuse a key that was set, but that no treatment uses."""
    needs = {
        "block_length": ('termination is "block"', [d.termination == "block" for d in designs]),
        "fixed_length": ('termination is "fixed"', [d.termination == "fixed" for d in designs]),
        "belief_rounds": ("there is a belief_prize", [d.belief_prize > 0 for d in designs]),
    }
    for key, (condition, used) in needs.items():
        values = [getattr(design, key) for design in designs]
        if set(values) - set(compress(values, used)) - {DEFAULTS[key]}:
            raise PdlabError(f"{where}: {key} has no effect unless {condition}.")


def _treatments(text: str) -> list[dict[str, str]]:
    """Read ``"low: delta=0.5, reward=32 | high: delta=0.9"``."""
    treatments: list[dict[str, str]] = []
    for part in filter(str.strip, re.split(r"[|\n]", text)):
        name, _, settings = (piece.strip() for piece in part.partition(":"))
        items = [item.partition("=") for item in re.split(r",(?=\s*\w+\s*=)", settings) if item]
        changes = {key.strip(): value.strip() for key, _, value in items}
        run_together = "," in name or re.search(r"[;,][^;,=?]*:\s*\w+\s*=", settings)
        malformed = not name or "=" in name or not all(equals for _, equals, _ in items)
        if run_together or malformed or len(changes) < len(items):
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
    seated, all_alone = 0, all(design.people == 1 and design.opponents for design in designs)
    for treatment, design in cycle(enumerate(designs)):
        if seated >= subjects:
            break
        # Subjects who meet only bots are a matching group each. Beside a treatment among people,
        # they get as many seats at a turn as one of its matching groups.
        block = 1 if all_alone else design.seats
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
        # A shuffled list may have all its people first in the last, unfinished pass.
        order = sorted(design.opponents, key=lambda name: design.hides_partner and name != HUMAN)
        with_people = list(islice(cycle(order), design.supergames)).count(HUMAN)
        check_matching(design.matching, design.people, with_people)
    elif design.matching != "random":
        raise PdlabError("matching has no effect where every opponent is a bot; see keep_bots.")


def _lengths(designs: list[Design], seed: int) -> list[list[int]]:
    """The lengths of each matching group, whose design is given."""
    given = parse_lengths(designs[0].lengths)
    if not given:
        return [design.all_lengths(seed, group) for group, design in enumerate(designs, 1)]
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
