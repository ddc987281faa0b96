"""From points to money, and the draw of the supergame that is paid."""

from decimal import ROUND_CEILING, ROUND_HALF_UP, Decimal

from pd_game.seeds import uniform

_CENT = Decimal("0.01")


def amount(points: float, rate: float, fee: float | Decimal, round_up_to: float = 0) -> Decimal:
    """The show-up fee plus the points at their rate. Losses never cut into the fee."""
    exact = Decimal(str(max(round(points, 6), 0))) * Decimal(str(rate)) + Decimal(str(fee))
    if round_up_to:
        step = Decimal(str(round_up_to))
        exact = (exact / step).to_integral_value(ROUND_CEILING) * step
    return exact.quantize(_CENT, ROUND_HALF_UP)


def paid_supergame(seed: int, group: int, supergames: int) -> int:
    """The one supergame that a matching group is paid for, of those it played."""
    return 1 + int(uniform(seed, "paid", group) * supergames)
