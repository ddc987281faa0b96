"""Takes needless work out of each page load, since a crowd loads its first page all at once.

Most of a page's time went into turning the same few lookups into SQL again and again.
"""

from typing import Any

from otree.channels.utils import channel_layer, session_monitor_group_name
from otree.database import AnyModel, DBWrapper, db
from otree.models import Participant
from otree.views.participant import InitializeParticipant
from sqlalchemy import bindparam
from sqlalchemy.ext import baked
from starlette.requests import Request

from pd_indefinite.server.patching import replace

_bakery = baked.bakery()

_otree_get = vars(AnyModel)["objects_get"].__func__
_otree_first = vars(AnyModel)["objects_first"].__func__
_otree_get_or_404 = DBWrapper.get_or_404
_otree_update_monitor = Participant._update_monitor_table
_otree_start_link = InitializeParticipant.get


def _lookup(model: Any, conditions: tuple[Any, ...], given: dict[str, Any]) -> Any:
    """A query for the rows with the given values, whose SQL is made only once.

    It is None for anything but plain values of the model's own columns.
    """
    values = dict(given)
    if isinstance(values.get("participant"), Participant):
        values["participant_id"] = values.pop("participant").id
    columns = model.__table__.columns
    plain = all(name in columns and type(value) in (int, str) for name, value in values.items())
    if conditions or not plain:
        return None
    names = tuple(values)
    query = _bakery(lambda session: session.query(model), model, names)
    query += lambda rows: rows.filter_by(**{name: bindparam(name) for name in names})
    return query(db._db).params(values)


def _get(model: Any, *conditions: Any, **values: Any) -> Any:
    query = _lookup(model, conditions, values)
    return query.one() if query else _otree_get(model, *conditions, **values)


def _first(model: Any, *conditions: Any, **values: Any) -> Any:
    query = _lookup(model, conditions, values)
    return query.first() if query else _otree_first(model, *conditions, **values)


def _get_or_404(wrapper: DBWrapper, model: Any, **given: Any) -> Any:
    values = {name: value for name, value in given.items() if name != "msg"}
    return _first(model, **values) or _otree_get_or_404(wrapper, model, **given)


def _update_monitor_if_open(participant: Participant) -> None:
    if channel_layer._subs.get(session_monitor_group_name(participant._session_code)):
        _otree_update_monitor(participant)


async def _start_link(view: InitializeParticipant, request: Request) -> Any:
    """oTree's start link, without the change of threads, which costs more than the work."""
    return _otree_start_link(view, request)


def install() -> None:
    replace(AnyModel, "objects_get", classmethod(_get), "593b4693")
    replace(AnyModel, "objects_first", classmethod(_first), "201fbaf2")
    replace(DBWrapper, "get_or_404", _get_or_404, "85eb901f")
    replace(Participant, "_update_monitor_table", _update_monitor_if_open, "a939d780")
    replace(InitializeParticipant, "get", _start_link, "30159112")
