"""Which rounds a subject is paid for, and what that comes to."""

from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal

from pd_lab.design.design import Design
from pd_lab.design.money import amount
from pd_lab.log.model import Place, Subject
from pd_lab.play import agenda
from pd_lab.play.state import Lab


@dataclass(frozen=True)
class PaymentTerms:
    """The exchange rate and the show-up fee, which oTree lets the experimenter change later."""

    rate: float
    fee: float

    def under(self, design: Design) -> "PaymentTerms":
        """The terms in a treatment, which may have an exchange rate of its own."""
        has_own = design.context.has_own_rate
        return replace(self, rate=design.real_world_currency_per_point) if has_own else self


@dataclass(frozen=True)
class Earnings:
    """A subject's points from play, from each step and from other apps, and their payment.

    `final` is false while that can still change. `step_money` is paid beside the points.
    """

    points: float
    step_points: dict[str, float]
    other_apps_points: float
    amount: Decimal
    final: bool
    step_money: dict[str, Decimal]

    @property
    def own_points(self) -> float:
        """All points that were earned in this app."""
        return round(self.points + sum(self.step_points.values()), 6)

    @property
    def all_points(self) -> float:
        return round(self.own_points + self.other_apps_points, 6)


def counts(place: Place, round_number: int) -> bool:
    """Whether a round's points go to the place's subject, be its supergame paid or not."""
    was_away = place.rounds[round_number - 1].was_away
    return place.subject is not None and round_number <= place.meeting.length and not was_away


def is_paid(place: Place, round_number: int) -> bool | None:
    """Whether a round's points become money; None until the paid supergame is drawn."""
    run = place.meeting.run
    if run.design.practice or not counts(place, round_number):
        return False
    if run.design.payment == "all":
        return True
    return place.meeting.supergame == run.paid_supergame if run.is_last else None


def awaits_draw(subject: Subject) -> bool:
    """Whether a subject has points in supergames of which the paid one isn't drawn yet."""
    return any(
        is_paid(place, number) is None
        for place in subject.places
        for number in range(1, len(place.rounds) + 1)
    )


def earnings(
    lab: Lab, subject: Subject, terms: PaymentTerms, other_apps_points: float = 0.0
) -> Earnings:
    """A subject's earnings. One who never arrived has none; all others get at least the fee."""
    points = 0.0
    from_steps: Counter[str] = Counter()
    for place in subject.places:
        for number, played in enumerate(place.rounds, 1):
            if is_paid(place, number):
                points += played.seen.points
                from_steps.update(played.step_points)
    parts = lab.arms[subject.treatment]
    for (step, part, _, _), entries in subject.answers.items():
        won = sum(entry.points for entry in entries)
        if won and not (part and parts[part - 1].design.practice):
            from_steps.update({step: won})
    from_steps.update(
        {s.name: given for s in parts[0].steps if (given := s.starting_points(subject))}
    )
    fee = 0.0 if subject.stage == "absent" else terms.fee
    total = points + sum(from_steps.values()) + other_apps_points
    unstored = [step for step in parts[0].paying if step.name not in subject.money]
    amounts = subject.money | {step.name: step.money(subject) for step in unstored}
    money = {step: paid for step, paid in amounts.items() if paid}
    fixed = Decimal(str(fee)) + sum(money.values())
    design = parts[0].design
    rate, decimals = terms.under(design).rate, design.context.money_decimals
    return Earnings(
        round(points, 6),
        {step: round(float(won), 6) for step, won in from_steps.items()},
        other_apps_points,
        amount(total, rate, fixed, design.round_up_to, decimals),
        _is_over(lab, subject) and not awaits_draw(subject) and not _awaits_partner(subject),
        money,
    )


def _awaits_partner(subject: Subject) -> bool:
    """Whether points can still come in the running supergame, though the subject has left.

    A choice made before leaving earns them once the others have chosen.
    """
    if not subject.places:
        return False
    place = subject.places[-1]
    has_chosen = place.person is not None and place.pending is not None
    return has_chosen and place.meeting.is_attended


def _is_over(lab: Lab, subject: Subject) -> bool:
    """For someone who is away or never came, it is over when it is for their matching group."""
    if subject.is_through:
        return True
    if subject.stage == "after" and agenda.ends_here(lab, subject):
        return not any(due.step.pays for due in agenda.pages_due(lab, subject))
    if group := subject.group:
        return group.is_final and not group.playing
    return subject.stage == "absent"
