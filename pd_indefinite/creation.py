"""Creating a lab session. The config is checked before oTree stores anything."""

import logging
import time
import warnings
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import replace
from functools import cache
from html import escape
from typing import Any, NamedTuple

from otree import settings
from otree.views.cbv import enqueue_admin_message

from bots.background import BackgroundBots
from pd_game.errors import PdlabError, PdlabWarning
from pd_indefinite.ledger import ledger_of, write_events
from pd_indefinite.models import Subsession
from pd_lab.config.setup import read_setup
from pd_lab.config.step_guard import Guard
from pd_lab.log.events import Created
from pd_lab.pages.printable import as_played
from pd_lab.play.state import Lab
from pd_lab.steps.prolific import keys_with_example_codes

_log_once = cache(logging.getLogger("pdlab").warning)
# Replaying a lab session's log would repeat the warnings of its config.
warnings.showwarning = lambda message, *_, **__: _log_once(str(message))


class CheckedConfig(NamedTuple):
    """What a lab session starts with, once its config has passed."""

    event: Created
    bots: BackgroundBots


checked: ContextVar[CheckedConfig] = ContextVar("checked")
"""server/new_sessions.py sets this before oTree creates the lab session."""


def check(config: Mapping[str, Any], subjects: int) -> CheckedConfig:
    """Check a session config and prepare its bots. That can be slow, and uses no database."""
    if config.get("use_browser_bots"):
        raise PdlabError("oTree's browser bots can't play live pages. Use `pdlab rehearse`.")
    bots = BackgroundBots()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PdlabWarning)
        setup = read_setup(config, subjects)
        players = bots.check(setup)
    messages = [str(warning.message) for warning in caught if warning.category is PdlabWarning]
    event = setup.created(players, list(dict.fromkeys(messages)), time.time())
    if event.own_steps:
        # A step may fail for the made-up subject of a printout, and work for every real one.
        parts = Lab([event.stored()], guard=Guard(logs=False)).parts
        event = replace(event, instructions=as_played(parts))
    return CheckedConfig(event, bots)


def check_codes(config: Mapping[str, Any]) -> None:
    """Refuse the shipped completion codes for a lab session that real subjects could enter."""
    if settings.PDLAB_REAL_DATA and (keys := keys_with_example_codes(config)):
        raise PdlabError(
            f"These completion codes are still the examples, which anyone can guess: "
            f"{', '.join(keys)}. Put in those of your study on Prolific."
        )


def creating_session(subsession: Subsession) -> None:
    event, bots = checked.get()
    subsession.seed = str(event.seed)
    write_events(subsession.id, 0, [event])
    ledger_of(subsession, bots)
    for message in event.warnings:
        _log_once(message)
        enqueue_admin_message("warning", escape(message))
