"""Who meets whom in a supergame of a lab session, bots included."""

from collections.abc import Sequence
from dataclasses import dataclass

from pd_game.rules.matching import match
from pd_game.seeds import shuffled, uniform
from pd_game.table import HUMAN
from pd_lab.design.design import Design
from pd_lab.design.orders import orders


@dataclass(frozen=True)
class Member:
    """One player: `id` is the `subject` in the export, and `player` is human or a player name.

    `payee` is the passive subject who watches a bot and is paid its points.
    """

    id: str
    player: str = HUMAN
    payee: int | None = None

    @property
    def is_bot(self) -> bool:
        return self.player != HUMAN


def meet(
    design: Design,
    subjects: Sequence[int],
    seed: int,
    group: int,
    supergame: int,
    *,
    ordinal: int | None = None,
    earlier: int = 0,
) -> list[tuple[Member, ...]]:
    """Who meets at the start of one of a part's supergames, in the order of their roles.

    Bots that draw only each other sit the supergame out, unless each round is rematched.

    `ordinal` counts a treatment's matching groups from 0, for counterbalancing. `earlier` is the
    number of supergames in the parts before.
    """
    ordinal = group - 1 if ordinal is None else ordinal

    def bot(place: str, player: str, payee: int | None = None) -> Member:
        part = f"-part{design.context.part_number}" if earlier else ""
        lifetime = part if design.keep_bots else f"-s{earlier + supergame}"
        return Member(f"bot-{place}{lifetime}", player, payee)

    among_people, players = supergame, design.stage.players
    if design.opponents and _draws_bots(design, seed, ordinal):
        turns = [_opponent(design, seed, group, ordinal, n) for n in range(1, supergame + 1)]
        if (name := turns[-1]) != HUMAN:
            kind = design.bot_names.index(name) + 1
            met: list[tuple[Member, ...]] = []
            for active, payees in _beside_bots(design, subjects, seed, group, supergame):
                owner = f"g{group}m{len(met) + 1}" if design.shares_opponent else f"p{active[0]}"
                members = [
                    bot(f"{owner}-{kind}{f'-{n}' if n > 1 else ''}", name, payee)
                    for n, payee in enumerate(payees, 1)
                ]
                if design.shares_opponent:
                    members += [Member(str(subject)) for subject in active]
                    members = shuffled(members, seed, "seats", group, supergame, len(met))
                else:
                    role = _role(design, subjects, seed, group, active[0], supergame)
                    members.insert(role, Member(str(active[0])))
                met.append(tuple(members))
            return met
        among_people = turns.count(HUMAN)
    members = [Member(str(subject)) for subject in subjects]
    members += [bot(f"g{group}-{n}", name) for n, name in enumerate(design.group_bots, 1)]
    keep_roles = design.keeps_roles
    drawn = match(design.matching, len(members), seed, group, among_people, players, keep_roles)
    # Among three or more, a sorted order would put the bots last on the screen, and so show them.
    keep_order = design.stage.has_roles or players > 2
    return [
        tuple(members[number] for number in numbers)
        for numbers in sorted(one if keep_order else sorted(one) for one in drawn)
        if min(numbers) < len(subjects) or design.matching == "each_round"
    ]


def _role(
    design: Design, subjects: Sequence[int], seed: int, group: int, subject: int, supergame: int
) -> int:
    """The role of a subject who meets only bots in a supergame.

    A role that is kept is the one that they have among people, or else goes round the seats.
    """
    if not design.stage.has_roles:
        return 0
    if design.keeps_roles and HUMAN in design.opponents:
        member = subjects.index(subject)
        drawn = match(design.matching, len(subjects), seed, group, 1, design.stage.players, True)
        return next(numbers.index(member) for numbers in drawn if member in numbers)
    if design.keeps_roles:
        return (subject - 1) % design.stage.players
    return int(uniform(seed, "role", subject, supergame) * design.stage.players)


def _draws_bots(design: Design, seed: int, ordinal: int) -> bool:
    """Whether a matching group meets its opponents, which it does with `bot_chance`.

    The groups' draws are evenly spaced from one random start. So each group has exactly the
    stated chance, and the share of groups with bots is as near to it as can be.
    """
    start = uniform(seed, "bot_chance", design.seed_key)
    return (start + ordinal * design.bot_chance) % 1 < design.bot_chance


def _opponent(design: Design, seed: int, group: int, ordinal: int, supergame: int) -> str:
    """The player whom a matching group meets in a supergame. The list is gone through again.

    Where subjects are told only a chance, each pass is shuffled.
    """
    passes, place = divmod(supergame - 1, len(design.opponents))
    if design.hides_partner:
        return shuffled(design.opponents, seed, "opponents", group, passes)[place]
    in_turn = orders(len(design.opponents), design.opponent_order)
    return design.opponents[in_turn[ordinal % len(in_turn)][place]]


def _beside_bots(
    design: Design, subjects: Sequence[int], seed: int, group: int, supergame: int
) -> list[tuple[Sequence[int], Sequence[int | None]]]:
    """The subjects who play in each match with bots, and each bot's passive subject, if any."""
    players, playing = design.stage.players, design.stage.players - design.bot_seats
    active = list(subjects)
    payees: Sequence[Sequence[int | None]] = [[None] * design.bot_seats] * (len(active) // playing)
    if design.passive_subject:
        order = shuffled(subjects, seed, "passive", group)
        drawn = sorted(order[start : start + players] for start in range(0, len(order), players))
        active = [subject for one in drawn for subject in one[:playing]]
        payees = [one[playing:] for one in drawn]
    met: Sequence[Sequence[int]] = [[number] for number in range(len(active))]
    if design.shares_opponent:
        met = match(design.matching, len(active), seed, group, supergame, playing)
    return [([active[n] for n in numbers], paid) for numbers, paid in zip(met, payees, strict=True)]
