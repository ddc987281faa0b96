"""Creating a lab session. The config is checked before oTree stores anything."""

import logging
import time
import warnings
from collections.abc import Mapping
from contextvars import ContextVar
from html import escape
from typing import Any, NamedTuple

import otree.session
from otree.views.cbv import enqueue_admin_message

from bots.background import BackgroundBots
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.lab.setup import read_setup
from pd_game.lab.state import Event, first_event
from pd_indefinite.ledger import ledger_of, write_events
from pd_indefinite.models import Subsession

_log = logging.getLogger("pdlab")
_otree_create_session = otree.session.create_session


class _Checked(NamedTuple):
    event: Event
    bots: BackgroundBots


_checked: ContextVar[_Checked] = ContextVar("checked")


def _check(config: Mapping[str, Any], subjects: int) -> _Checked:
    if config.get("use_browser_bots"):
        raise PdlabError("oTree's browser bots can't play live pages. Use `pdlab rehearse`.")
    bots = BackgroundBots()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PdlabWarning)
        setup = read_setup(config, subjects)
        checked = bots.check(setup)
    doubts = [str(warning.message) for warning in caught if warning.category is PdlabWarning]
    return _Checked(first_event(setup, checked, list(dict.fromkeys(doubts)), time.time()), bots)


def _create_session(session_config_name: str, *, num_participants: int, **options: Any) -> Any:
    config = otree.session.SESSION_CONFIGS_DICT.get(session_config_name)
    if config and "pd_indefinite" in config["app_sequence"]:
        changed = {**config, **(options.get("modified_session_config_fields") or {})}
        try:
            _checked.set(_check(changed, num_participants or config["num_demo_participants"]))
        except PdlabError as error:
            # The admin's page shows this inside a traceback, as HTML.
            message = str(error).replace("<", "\N{FULLWIDTH LESS-THAN SIGN}")
            raise otree.session.CreateSessionInvalidArgs(message) from None
        num_participants = num_participants or config["num_demo_participants"]
    return _otree_create_session(session_config_name, num_participants=num_participants, **options)


def creating_session(subsession: Subsession) -> None:
    event, bots = _checked.get()
    subsession.seed = str(event["seed"])
    write_events(subsession.id, 0, [event])
    ledger_of(subsession, bots)
    for doubt in event["warnings"]:
        _log.warning(doubt)
        enqueue_admin_message("warning", escape(doubt))


def install() -> None:
    otree.session.create_session = _create_session
