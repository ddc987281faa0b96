"""oTree's Payments tab, with the amounts of pdlab's payment list.

oTree would add the fee for every place, also for those that nobody took.
"""

from collections.abc import Callable
from decimal import Decimal
from html import escape
from typing import Any

from otree import settings
from otree.currency import RealWorldCurrency
from otree.views.admin import SessionEditProperties, SessionPayments

from pd_indefinite.server import lab_state
from pd_indefinite.server.patching import expect_file, replace

_otree_payments_page = SessionPayments.vars_for_template
_otree_edit = SessionEditProperties.form_valid

_Money = Callable[[Any], Any]


class _Row:
    """A participant as the tab's template reads them, with their label as text."""

    def __init__(self, participant: Any, amount: Decimal, money: _Money) -> None:
        self._participant, self._money = participant, money
        self._amount = RealWorldCurrency(amount)
        self.label = escape(participant.label or "")

    def payoff_plus_participation_fee(self) -> Any:
        return self._money(self._amount)

    def payoff_in_real_world_currency(self) -> Any:
        fee = self._participant.session.config["participation_fee"] if self._amount else 0
        return self._money(self._amount - fee)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._participant, name)


def _money_in(currency: str) -> _Money:
    """How an amount is shown. oTree has one currency for all, and a config may have its own."""
    if currency == settings.REAL_WORLD_CURRENCY_CODE:
        return RealWorldCurrency
    return lambda amount: escape(f"{float(amount):.2f} {currency}")


def _payments_page(page: SessionPayments) -> dict[str, Any]:
    shown: dict[str, Any] = _otree_payments_page(page)
    participants = shown["participants"]
    if lab_state.is_ours(page.session.config):
        amounts = lab_state.amounts(page.session)
        money = _money_in(lab_state.currency(page.session))
        total = sum(amounts.values())
        came = sum(participant.visited for participant in participants)
        shown["participation_fee"] = money(shown["participation_fee"])
        shown["total_payments"] = money(total)
        shown["mean_payment"] = money(total / max(came, 1))
    else:
        amounts = {p.id_in_session: p.payoff_plus_participation_fee() for p in participants}
        money = RealWorldCurrency
    rows = [_Row(p, amounts[p.id_in_session], money) for p in participants]
    return shown | {"participants": rows}


def _edit(page: SessionEditProperties, form: Any) -> Any:
    """Store a new fee or rate, and bring the amounts in oTree's own exports up to date."""
    if lab_state.is_ours(page.session.config):
        lab_state.amounts(page.session)  # An old log's amounts are recovered under the old terms.
    response = _otree_edit(page, form)
    if lab_state.is_ours(page.session.config):
        lab_state.amounts(page.session)
    return response


def install() -> None:
    # oTree rounds every stored fee to this setting when it loads it, whatever its currency was.
    places = settings.REAL_WORLD_CURRENCY_DECIMAL_PLACES
    settings.REAL_WORLD_CURRENCY_DECIMAL_PLACES = max(places, 2)
    expect_file("templates/otree/SessionPayments.html", "038df988")
    replace(SessionPayments, "vars_for_template", _payments_page, "73ba6a06")
    replace(SessionEditProperties, "form_valid", _edit, "1de5db3a")
