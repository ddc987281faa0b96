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
    """One side of a pair: `id` is the `subject` in the export, `player` is human or a player name.

    `payee` is the passive subject who watches a bot and is paid its points.
    """

    id: str
    player: str = HUMAN
    payee: int | None = None

    @property
    def is_bot(self) -> bool:
        return self.player != HUMAN


def pair_up(
    design: Design,
    subjects: Sequence[int],
    seed: int,
    group: int,
    supergame: int,
    *,
    ordinal: int | None = None,
    earlier: int = 0,
) -> list[tuple[Member, Member]]:
    """The pairs of one of a part's supergames. Two bots that draw each other sit it out.

    `ordinal` counts a treatment's matching groups from 0, for counterbalancing. `earlier` is the
    number of supergames in the parts before.
    """
    ordinal = group - 1 if ordinal is None else ordinal

    def bot(place: str, player: str, payee: int | None = None) -> Member:
        part = f"-part{design.context.part_number}" if earlier else ""
        lifetime = part if design.keep_bots else f"-s{earlier + supergame}"
        return Member(f"bot-{place}{lifetime}", player, payee)

    among_people = supergame
    if design.opponents and _draws_bots(design, seed, ordinal):
        turns = [_opponent(design, seed, group, ordinal, n) for n in range(1, supergame + 1)]
        if (name := turns[-1]) != HUMAN:
            kind = design.bot_names.index(name) + 1
            return [
                (Member(str(active)), bot(f"p{active}-{kind}", name, passive))
                for active, passive in _roles(design, subjects, seed, group)
            ]
        among_people = turns.count(HUMAN)
    members = [Member(str(subject)) for subject in subjects]
    members += [bot(f"g{group}-{n}", name) for n, name in enumerate(design.group_bots, 1)]
    drawn = match(design.matching, len(members), seed, group, among_people)
    return [(members[a], members[b]) for a, b in sorted(map(sorted, drawn)) if a < len(subjects)]


def _draws_bots(design: Design, seed: int, ordinal: int) -> bool:
    """Whether a matching group meets its opponents, which it does with `bot_chance`.

    The groups' draws are evenly spaced from one random start. So each group has exactly the
    stated chance, and the share of groups with bots is as near to it as can be.
    """
    start = uniform(seed, "bot_chance", design.name)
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


def _roles(
    design: Design, subjects: Sequence[int], seed: int, group: int
) -> list[tuple[int, int | None]]:
    """Each subject who plays a bot, with the passive subject who is paid for that bot, if any."""
    if not design.passive_subject:
        return [(subject, None) for subject in subjects]
    order = shuffled(subjects, seed, "passive", group)
    return sorted(zip(order[::2], order[1::2], strict=True))
