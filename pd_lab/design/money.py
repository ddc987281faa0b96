"""From points to money, and the draw of the supergame that is paid."""

from decimal import ROUND_CEILING, ROUND_HALF_UP, Decimal

from pd_game.seeds import uniform

_WITHOUT_CENTS = ("CLP", "COP", "HUF", "IDR", "IRR", "ISK", "JPY", "KRW", "VND")


def decimals_of(currency: str) -> int:
    """The decimals of the amounts that can be paid in a currency, given by its code."""
    return 0 if currency.strip().upper() in _WITHOUT_CENTS else 2


def rounded(money: Decimal, decimals: int) -> Decimal:
    """An amount as it is paid. A half is rounded up."""
    return money.quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)


def amount(
    points: float, rate: float, fee: float | Decimal, round_up_to: float = 0, decimals: int = 2
) -> Decimal:
    """The show-up fee plus the points at their rate. Losses never cut into the fee."""
    exact = Decimal(str(max(round(points, 6), 0))) * Decimal(str(rate)) + Decimal(str(fee))
    if round_up_to:
        step = Decimal(str(round_up_to))
        exact = (exact / step).to_integral_value(ROUND_CEILING) * step
    return rounded(exact, decimals)


def paid_supergame(seed: int, group: int, supergames: int) -> int:
    """The one supergame that a matching group is paid for, of those it played."""
    return 1 + int(uniform(seed, "paid", group) * supergames)
