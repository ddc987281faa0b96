"""Who meets whom in a supergame of a lab session, bots included."""

from collections.abc import Sequence
from dataclasses import dataclass

from pd_game.lab.design import Design
from pd_game.matching import pairs
from pd_game.seeds import shuffled
from pd_game.table import HUMAN


@dataclass(frozen=True)
class Member:
    """`id` is the `subject` in the export, and `player` is `human` or a player name."""

    id: str
    player: str = HUMAN

    @property
    def is_bot(self) -> bool:
        return self.player != HUMAN


def pair_up(
    design: Design, subjects: Sequence[int], seed: int, group: int, supergame: int
) -> list[tuple[Member, Member]]:
    """The pairs of a supergame. Two bots that draw each other sit it out."""

    def bot(place: str, player: str) -> Member:
        return Member(f"bot-{place}" if design.keep_bots else f"bot-{place}-s{supergame}", player)

    members = [Member(str(subject)) for subject in subjects]
    among_people = supergame
    if design.opponents:
        turns = [_opponent(design, seed, group, number) for number in range(1, supergame + 1)]
        if (name := turns[-1]) != HUMAN:
            kind = design.bot_names.index(name) + 1
            return [(person, bot(f"p{person.id}-{kind}", name)) for person in members]
        among_people = turns.count(HUMAN)
    members += [bot(f"g{group}-{n}", name) for n, name in enumerate(design.group_bots, 1)]
    drawn = pairs(design.matching, len(members), seed, group, among_people)
    return [(members[a], members[b]) for a, b in sorted(map(sorted, drawn)) if a < len(subjects)]


def _opponent(design: Design, seed: int, group: int, supergame: int) -> str:
    """The list is repeated. Where subjects are told only a chance, each pass is shuffled."""
    passes, place = divmod(supergame - 1, len(design.opponents))
    if design.hides_partner:
        return shuffled(design.opponents, seed, "opponents", group, passes)[place]
    return design.opponents[place]
