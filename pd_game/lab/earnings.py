"""Which rounds a subject is paid for, and what that comes to."""

from dataclasses import dataclass
from decimal import Decimal

from pd_game.lab.money import amount
from pd_game.lab.state import Lab, Place, Subject
from pd_game.table import BY_STAND_IN


@dataclass(frozen=True)
class Terms:
    """The exchange rate and the show-up fee, which oTree lets the experimenter change later."""

    rate: float
    fee: float


@dataclass(frozen=True)
class Earnings:
    """`final` is false while they can still change."""

    points: float
    belief_points: float
    amount: Decimal
    final: bool


def is_paid(place: Place, round_number: int) -> bool | None:
    """Whether a round's points become money; None until the paid supergame is drawn."""
    pair, side = place
    if (
        place.member.is_bot
        or round_number > pair.length
        or pair.rounds[round_number - 1].choices[side].by == BY_STAND_IN
    ):
        return False
    if pair.group.design.payment == "all":
        return True
    return pair.supergame == pair.group.paid_supergame if pair.group.is_last else None


def awaits_draw(subject: Subject) -> bool:
    """Whether a subject has points in supergames of which the paid one isn't drawn yet."""
    return any(
        is_paid(place, number) is None
        for place in subject.places
        for number in range(1, len(place.pair.rounds) + 1)
    )


def earnings(lab: Lab, subject: Subject, terms: Terms) -> Earnings:
    """Someone who never arrived earns nothing; everyone else gets at least the fee."""
    points = belief_points = 0.0
    for place in subject.places:
        for number, played in enumerate(place.pair.rounds, 1):
            if is_paid(place, number):
                points += played.points[place.side]
                belief_points += played.belief_points[place.side]
    fee = 0.0 if subject.stage == "absent" else terms.fee
    step = lab.designs[subject.treatment].round_up_to
    return Earnings(
        round(points, 6),
        round(belief_points, 6),
        amount(points + belief_points, terms.rate, fee, step),
        _is_over(subject) and not awaits_draw(subject) and not _awaits_partner(lab, subject),
    )


def _awaits_partner(lab: Lab, subject: Subject) -> bool:
    """A choice made before leaving still earns points once the partner has made theirs."""
    return any(
        place.pending and any(other.playing for other in lab.people(place.pair))
        for place in subject.places[-1:]
    )


def _is_over(subject: Subject) -> bool:
    """For someone who is away or never came, it is over when it is for their matching group."""
    if subject.page in ("questionnaire", "payment"):
        return True
    if group := subject.group:
        return group.is_last and not any(other.playing for other in group.subjects)
    return subject.stage == "absent"
