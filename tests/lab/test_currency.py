"""Amounts have the decimals of their currency, which a lab session stores."""

import json
import re
from decimal import Decimal
from fractions import Fraction

import pytest

from pd_lab.output.earnings import PaymentTerms, earnings
from pd_lab.play.state import Lab
from pdlab.rehearsal.payments import amount_due
from tests.lab.room import Room

TERMS = {"participation_fee": 500, "real_world_currency_per_point": 0.33}


def played(currency):
    room = Room(supergames=1, lengths="2", currency=currency, **TERMS)
    room.play()
    return room


def lines_of(page):
    return [cell.replace("\N{NO-BREAK SPACE}", " ") for cell in re.findall("<td>(.*?)</td>", page)]


@pytest.mark.parametrize(
    ("currency", "amounts"),
    [("JPY", ["26", "500", "526"]), ("EUR", ["26.40", "500.00", "526.40"])],
)
def test_an_amount_can_be_paid_in_its_currency(currency, amounts):
    room = played(currency)
    assert str(room.earned(1, 0.33, 500).amount) == amounts[-1]
    assert amount_due(room.lab.designs[0], Fraction(80)) == Fraction(amounts[-1])
    shown = lines_of(room.payment_page(1, 0.33, 500))
    assert shown == ["80", *(f"{each} {currency}" for each in ("0.33", *amounts))]


@pytest.mark.parametrize("fee", [500.4, 500.5, 499.9])
def test_the_lines_of_a_payment_add_up(fee):
    page = played("JPY").payment_page(1, 0.33, fee)
    *parts, total = (Decimal(line.split()[0]) for line in lines_of(page)[2:])
    assert sum(parts) == total == round(26.4 + fee)


def test_a_log_without_its_decimals_keeps_the_two_that_subjects_were_shown():
    room = played("JPY")
    text = json.dumps(room.events)
    assert '"money_decimals": 0, ' in text
    old = Lab(json.loads(text.replace('"money_decimals": 0, ', "")), room.folder)
    assert str(earnings(old, old.subjects[1], PaymentTerms(0.33, 500)).amount) == "526.40"
