"""The Configure form and the Edit tab: each value is taken as it was meant, or refused by name.

oTree's forms have number fields, in which a browser drops a comma or empties what it can't read,
and oTree takes an empty field for the default. Here they are text fields, read on the server.
"""

import re
from collections.abc import Mapping
from decimal import Decimal
from html import escape
from typing import Any

import wtforms
from otree import settings
from otree.currency import RealWorldCurrency
from otree.session import SessionConfig
from otree.views import admin

from pd_game.errors import PdlabError, check_range
from pd_indefinite.server.patching import expect, replace
from pd_lab.config.keys import DEFAULTS

_FEE, _RATE = "participation_fee", "real_world_currency_per_point"
_MOST_MONEY = {_FEE: 10**9, _RATE: 10**6}

_NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3}|\.[0-9]00)")

_otree_field = SessionConfig.editable_field_html


def read_number(name: str, typed: str) -> Decimal:
    """A number with a decimal point or a decimal comma. `name` is the field's, for the error."""
    text = typed.strip()
    if not text:
        raise PdlabError(f"{name} is empty; it must be a number.")
    if len(text) > 40 or not _NUMBER.fullmatch(text):
        raise PdlabError(f'{name} is "{text[:40]}"; it must be a number, such as 12 or 0.75.')
    number = Decimal(text.replace(",", "."))
    if _MAYBE_THOUSANDS.fullmatch(text):
        raise PdlabError(
            f'{name} is "{text}", which could mean {_plain(number)} or {_plain(1000 * number)}. '
            "Write one of those."
        )
    return number


def read_whole_number(name: str, typed: str) -> int:
    """Like `read_number`, but a fraction is refused."""
    number = read_number(name, typed)
    if number != int(number):
        raise PdlabError(f'{name} is "{typed.strip()}"; it must be a whole number.')
    return int(number)


def read_changes(config: SessionConfig, form: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that the Configure form changes. A field that wasn't sent changes nothing."""
    changes = {}
    for key in config.editable_fields():
        typed = form.get(config.html_field_name(key))
        if isinstance(config[key], bool):
            if bool(typed) != config[key]:  # A browser doesn't send a box that isn't ticked.
                changes[key] = bool(typed)
        elif typed is not None and str(typed) != _shown(config, key):
            changes[key] = _read_value(key, str(typed), config[key])
    return changes


def _read_value(key: str, typed: str, before: Any) -> Any:
    kind = type(DEFAULTS.get(key, before))  # A lab's `reward=40` doesn't make it a whole number.
    if key in _MOST_MONEY:
        return float(_read_money(key, typed))
    if kind is int:
        return read_whole_number(key, typed)
    if kind is float:
        return float(read_number(key, typed))
    return typed


def _read_money(key: str, typed: str) -> Decimal:
    number = read_number(key, typed)
    check_range(key, float(number), 0, _MOST_MONEY[key])
    if key == _FEE and Decimal(RealWorldCurrency(number)) != number:
        places = settings.REAL_WORLD_CURRENCY_DECIMAL_PLACES
        raise PdlabError(f'{key} is "{typed.strip()}"; it can have at most {places} decimals.')
    return number


def _plain(number: float | Decimal) -> str:
    """All digits of a number, with no exponent and no zeros at the end."""
    digits = Decimal(number) if isinstance(number, Decimal) else Decimal(repr(number))
    return f"{digits.normalize():f}"


def _shown(config: SessionConfig, key: str) -> str:
    """A value as its field shows it, in one line."""
    value = config[key]
    if not isinstance(value, str):
        return _plain(value)
    separator = " | " if key in ("treatments", "parts") else " "
    return separator.join(value.strip().splitlines())


def _field(config: SessionConfig, key: str) -> str:
    """A row of the Configure form."""
    if isinstance(config[key], bool):
        return str(_otree_field(config, key))
    name, value = escape(config.html_field_name(key)), escape(_shown(config, key))
    return (
        f'<tr><td><b>{escape(key)}</b></td><td><input type="text" name="{name}" value="{value}" '
        f'aria-label="{escape(key)}" class="form-control"></td></tr>'
    )


class _MoneyField(wtforms.StringField):
    def process_formdata(self, valuelist: list[str]) -> None:
        try:
            self.data = _read_money(self.name, valuelist[0] if valuelist else "")
        except PdlabError as error:
            raise ValueError(escape(str(error), quote=False)) from None  # Shown as HTML.

    def _value(self) -> str:
        return str(self.raw_data[0]) if self.raw_data else _plain(self.data)


class _EditForm(wtforms.Form):
    participation_fee = _MoneyField()
    real_world_currency_per_point = _MoneyField()
    label = wtforms.StringField()
    comment = wtforms.TextAreaField(render_kw={"rows": "3", "cols": "40"})


def install() -> None:
    replace(SessionConfig, "editable_field_html", _field, "05921925")
    replace(admin, "SessionEditPropertiesForm", _EditForm, "6f8e4e19")
    expect(admin, "SessionEditProperties", "d9645982")
    admin.SessionEditProperties.form_class = _EditForm
