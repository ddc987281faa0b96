"""Payments worked out again in exact fractions, with none of the lab's own arithmetic."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

from pd_lab.content.wording import Wording
from pd_lab.design.design import Design
from pd_lab.play.recount import exact
from pdlab.rehearsal.findings import Finding
from pdlab.rehearsal.record import Diary

Points = Fraction | float | str

_SLACK_SECONDS = 10


def amount_due(
    design: Design, points: Fraction, waited: int = 0, other: Fraction | int = 0
) -> Fraction:
    """The payment for so many points and paid seconds of waiting, with an `other` amount."""
    due = exact(design.participation_fee) + other
    due += _rounded(exact(getattr(design, "waiting_pay", 0)) * waited / 60, design)
    due += max(round(points, 6), Fraction(0)) * exact(design.real_world_currency_per_point)
    if step := exact(design.round_up_to):
        due = math.ceil(due / step) * step
    return _rounded(due, design)


def check_payment(
    say: Wording, record: Diary, points: Iterable[Points], row: dict[str, str], waited: int = 0
) -> Iterator[Finding]:
    """Compare the amount due for the points with the list of payments and the last page."""
    # What a lab's own steps pay can't be worked out again, so it is taken from the list.
    own = [
        cell for name, cell in row.items() if name.endswith("_amount") and name != "waiting_amount"
    ]
    other = sum(map(exact, filter(None, own)))
    due, wrong = amount_due(say.design, sum(map(exact, points), Fraction(0)), waited, other), []
    if getattr(say.design, "waiting_pay", 0):
        limit = 60 * say.design.longest_wait_minutes
        seen = min(record.waits.get(("lobby", 1), 0), limit)
        if not seen - _SLACK_SECONDS <= waited <= limit + 1:
            wrong.append(f"{waited} s of waiting are paid, and they saw {seen:.0f} s")
    if Fraction(row["amount"]) != due:
        wrong.append(f"the list of payments has {row['amount']}")
    if record.has_left:  # Their page, if they saw it, said that the amount could still change.
        pass
    elif record.payment is None:
        wrong.append("they never saw their payment")
    elif record.payment != say.money(float(due)):
        wrong.append(f"their page showed {record.payment}")
    elif row["final"] != "1":
        wrong.append("the amount isn't marked as final")
    if row["seat_label"] != record.label:
        wrong.append(f'it is listed under the seat "{row["seat_label"]}"')
    if wrong:
        what = f"{float(due):.2f} is due, but {' and '.join(wrong)}."
        yield Finding("wrong_payments", str(record.subject), what)


def _rounded(money: Fraction, design: Design) -> Fraction:
    units = 10**design.context.money_decimals
    return Fraction(math.floor(units * money + Fraction(1, 2)), units)
