"""Assigns a lab session's seats to matching groups, and draws each group's lengths."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import NamedTuple

from pd_game.errors import PdlabError, check_range, warn
from pd_game.rules.lengths import implausibility, parse_lengths
from pd_game.rules.matching import check_matching
from pd_game.seeds import derive_seed
from pd_game.table import HUMAN
from pd_lab.design.design import Design
from pd_lab.design.keys import MOST_ROUNDS

Arm = Sequence[Design]
"""The parts of a treatment, in the order in which they are played."""


@dataclass(frozen=True)
class Seating:
    """A matching group to be: its treatment (an index), its seats and the lengths of all parts.

    `ordinal` counts the treatment's matching groups from 0. Where groups form on arrival, the
    seats only decide who reads which instructions.
    """

    treatment: int
    subjects: list[int]
    lengths: list[int]
    ordinal: int = 0


class _Seats(NamedTuple):
    """A matching group's seats. `turn` counts the passes through the treatments from 1."""

    treatment: int
    subjects: list[int]
    turn: int


def seat(arms: Sequence[Arm], listed: Sequence[str], subjects: int, seed: int) -> list[Seating]:
    """The matching groups of a lab session. `listed` names the parts as the config lists them."""
    assigned = _assign_seats(arms, subjects)
    _warn_if_unbalanced(arms, assigned)
    lengths = _given_lengths(arms, listed, assigned) or _drawn_lengths(arms, assigned, seed)
    seen: Counter[int] = Counter()
    groups = []
    for seats, drawn in zip(assigned, lengths, strict=True):
        groups.append(Seating(seats.treatment, seats.subjects, drawn, seen[seats.treatment]))
        seen[seats.treatment] += 1
    return groups


def people(arm: Arm) -> int:
    """The number of subjects in one of a treatment's matching groups."""
    return max(design.people for design in arm)


def seats_in_a_turn(arms: Sequence[Arm]) -> int:
    """The subjects that give each treatment, in each order of its parts, a matching group."""
    return sum(max(arm, key=lambda design: design.people).seats for arm in arms)


def part_seed(seed: int, design: Design) -> int:
    """The seed of a part's draws. It goes by the part's name, so the order of parts is free."""
    return derive_seed(seed, "part", design.context.part) if design.context.part else seed


def lengths_differ(arms: Sequence[Arm], groups: Sequence[Seating]) -> bool:
    """Whether treatments with the same chances of going on play different lengths.

    They are compared part by part, in the supergames that all of them have.
    """
    alike = defaultdict(list)
    for group in groups:
        alike[_endings(arms[group.treatment])].append(group)
    return any(_differ(arms, comparable) for comparable in alike.values())


def _differ(arms: Sequence[Arm], groups: Sequence[Seating]) -> bool:
    by_part = [_by_part(arms[group.treatment], group.lengths) for group in groups]
    shared = {part: min(len(each[part]) for each in by_part) for part in by_part[0]}
    played = defaultdict(set)
    for group, lengths in zip(groups, by_part, strict=True):
        played[group.treatment].add(tuple(lengths[part][:count] for part, count in shared.items()))
    fewest, *others = sorted(played.values(), key=len)
    return any(not fewest <= sequences for sequences in others)


def _by_part(parts: Sequence[Design], lengths: Sequence[int]) -> dict[str, tuple[int, ...]]:
    """Each part's lengths, from a list that follows the order of `parts`."""
    remaining = iter(lengths)
    return {part.context.part: tuple(islice(remaining, part.supergames)) for part in parts}


def _ending(design: Design) -> tuple[str, float | None, int]:
    """A part's name with what decides its lengths: δ, and the rounds that are known to come."""
    known = design.rules.known_length
    return (
        design.context.part,
        None if known else design.delta,
        known or design.rules.certain_rounds,
    )


def _endings(arm: Arm) -> frozenset[tuple[str, float | None, int]]:
    """What decides a treatment's lengths. Treatments that agree in it can share them."""
    return frozenset(map(_ending, arm))


def _warn_if_unbalanced(arms: Sequence[Arm], assigned: Sequence[_Seats]) -> None:
    """Warn where a treatment's orders of parts don't get the same number of matching groups."""
    groups = Counter(seats.treatment for seats in assigned)
    by_treatment = defaultdict(list)
    for index, arm in enumerate(arms):
        if arm[0].part_order.endswith("balanced") and arm[0].grouping == "seats":
            by_treatment[arm[0].name].append(groups[index])
    for name, counts in by_treatment.items():
        if len(set(counts)) > 1:
            warn(
                f"{name}: the orders of parts aren't balanced, as they get "
                f"{' and '.join(map(str, counts))} matching groups. Every lab session begins with "
                "the listed order."
            )


def _assign_seats(arms: Sequence[Arm], subjects: int) -> list[_Seats]:
    """Hand out seats in order, a matching group for each treatment in turn."""
    for arm in arms:
        _check_groups(arm)
    groups: list[_Seats] = []
    seated = 0
    all_alone = all(design.people == 1 and design.opponents for arm in arms for design in arm)
    for count, (treatment, arm) in enumerate(cycle(enumerate(arms))):
        if seated >= subjects:
            break
        design, turn = max(arm, key=lambda design: design.people), 1 + count // len(arms)
        # Subjects who meet only bots are a matching group each. Beside a treatment among people,
        # they get as many seats at a turn as one of its matching groups.
        block = 1 if all_alone else design.seats
        seats = list(range(seated + 1, min(seated + block, subjects) + 1))
        if design.people == 1:
            groups += [_Seats(treatment, [number], turn) for number in seats]
        elif len(seats) == block or (design.grouping == "arrival" and seated):
            groups.append(_Seats(treatment, seats, turn))
        elif turn == 1 and len(arms) > 1:
            break
        else:
            bots = f" subjects and {len(design.group_bots)} bots" if design.group_bots else ""
            raise PdlabError(
                f"{subjects} subjects don't fill matching groups of {block}{bots}. Use "
                f"{f'{seated} or ' if seated else ''}{seated + block} subjects, or change "
                "matching_group_size (0 puts everyone in one group)."
            )
        seated += len(seats)
    if len({group.treatment for group in groups}) < len(arms):
        raise PdlabError(
            f"{subjects} subjects are too few to give each of the {len(arms)} treatments (and "
            f"orders of parts) a matching group. Use {seats_in_a_turn(arms)} subjects, or a "
            "smaller matching_group_size."
        )
    return groups


def _check_groups(arm: Arm) -> None:
    sizes = {design.people for design in arm if design.meets_people or design.passive_subject}
    if len(sizes) > 1:
        raise PdlabError(
            f"A matching group stays together through all parts, but these have groups of "
            f"{min(sizes)} and of {max(sizes)} subjects. For fixed partners in one part, use "
            'matching "fixed".'
        )
    for design in arm:
        _check_matching(design)


def _check_matching(design: Design) -> None:
    game = design.stage.players, design.keeps_roles
    if design.opponents and design.matching == "each_round":
        raise PdlabError('matching "each_round" has no list of opponents. Use bots and bot_share.')
    size, multiple = design.matching_group_size, design.group_multiple
    if size % multiple and design.stage.players > 2:
        lower = f"{size - size % multiple} or " if size > multiple else ""
        raise PdlabError(
            f"A matching group of {size} can't be split into groups of {multiple} for this game. "
            f"Set matching_group_size to {lower}{size - size % multiple + multiple}, or another "
            f"multiple of {multiple}."
        )
    if design.shares_opponent:
        check_matching(design.matching, design.stage.players, design.supergames, *game)
    elif not design.opponents or design.bot_chance < 1:
        check_matching(design.matching, design.matching_group_size, design.supergames, *game)
    elif HUMAN in design.opponents:
        # A shuffled or turned list may have all its people first in the last, unfinished pass.
        reordered = design.hides_partner or design.opponent_order != "fixed"
        order = sorted(design.opponents, key=lambda name: reordered and name != HUMAN)
        with_people = list(islice(cycle(order), design.supergames)).count(HUMAN)
        check_matching(design.matching, design.people, with_people, *game)
    elif design.matching != "random" and design.context.part_count == 1:
        raise PdlabError("matching has no effect where every opponent is a bot; see keep_bots.")
    elif design.passive_subject:
        check_matching("random", design.people, 1)


def _drawn_lengths(arms: Sequence[Arm], assigned: Sequence[_Seats], seed: int) -> list[list[int]]:
    same = arms[0][0].same_lengths
    if same:
        _check_same_chances(arms)
    if same and len(arms) == 1 and not arms[0][0].seed:
        warn(
            "same_lengths has no effect with one treatment and one order of parts. For the same "
            "lengths in separate lab sessions, give them the same seed."
        )
    return [
        [
            length
            for design in arms[seats.treatment]
            for length in design.all_lengths(part_seed(seed, design), seats.turn if same else group)
        ]
        for group, seats in enumerate(assigned, 1)
    ]


def _check_same_chances(arms: Sequence[Arm]) -> None:
    if len(arms) > 1 and len({_endings(arm) for arm in arms}) == len(arms):
        raise PdlabError(
            "same_lengths needs treatments with the same delta and certain_rounds, or the same "
            "fixed_length. Otherwise subjects would be told a chance that their lengths don't "
            "have."
        )


def _given_lengths(
    arms: Sequence[Arm], listed: Sequence[str], assigned: Sequence[_Seats]
) -> list[list[int]]:
    """Each matching group's lengths from the key `lengths`, if that is given."""
    first = arms[0][0]
    given = parse_lengths(first.lengths)
    if not given:
        return []
    if first.same_lengths:
        _check_same_chances(arms)
    owners = [
        (seats.turn, _endings(arms[seats.treatment])) if first.same_lengths else group
        for group, seats in enumerate(assigned)
    ]
    places = {owner: place for place, owner in enumerate(dict.fromkeys(owners))}
    wanted = len(places)
    if len(given) < wanted and any(people(arm) > 1 for arm in arms):
        raise PdlabError(
            f"There are {wanted} {'sets of ' if first.same_lengths else ''}matching groups, "
            f"but lengths has a list for {len(given)}. "
            'Give one for each, with semicolons between them: "3,12,1; 7,2,9".'
        )
    if len(given) > wanted and first.same_lengths and len(set(map(_endings, arms))) > 1:
        # Lists that were meant for single matching groups would go to another δ.
        raise PdlabError(
            f"With same_lengths, lengths needs {wanted} lists, one for each set of matching groups "
            f"with the same delta, but it has {len(given)}. If there is one for each matching "
            "group, as from pdlab plan, set same_lengths=False. Otherwise remove the last ones."
        )
    if len(given) > wanted:
        warn(f"Only the first {wanted} of the {len(given)} lists of lengths are used.")
    lists = []
    for owner, seats in zip(owners, assigned, strict=True):
        index = places[owner] % len(given)
        lists.append(_share_out(given[index], index + 1, arms[seats.treatment], listed))
    return lists


def _share_out(lengths: list[int], number: int, arm: Arm, listed: Sequence[str]) -> list[int]:
    """A given list, which follows the parts as they are listed, in the order of play."""
    needed = sum(design.supergames for design in arm)
    if len(lengths) < needed:
        remedy = f", or set supergames to {len(lengths)}" if len(arm) == 1 else ""
        raise PdlabError(
            f"List {number} of lengths has {len(lengths)} of the {needed} supergames. "
            f"Give all of them{remedy}."
        )
    check_range(f"A length in list {number}", max(lengths[:needed]), 1, MOST_ROUNDS)
    as_listed = sorted(arm, key=lambda design: listed.index(design.context.part))
    by_part = _by_part(as_listed, lengths)
    for design in as_listed:
        own, certain = by_part[design.context.part], design.rules.certain_rounds
        if min(own) < certain:
            raise PdlabError(
                f"List {number} of lengths has a supergame of {min(own)} rounds, but "
                f"certain_rounds is {certain}. Lengths include the certain rounds."
            )
        if reason := implausibility(own, design.delta, certain):
            warn(f"List {number} of lengths is implausible for delta {design.delta:g}: {reason}.")
    return [length for design in arm for length in by_part[design.context.part]]
