"""Lab sessions in memory, kept in step with their events in the database.

Every change is committed before anyone is told of it. If the commit fails, the state is dropped
and read again, so memory never runs ahead of the database. Callers hold oTree's global lock.
"""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from otree.database import db
from sqlalchemy import text
from sqlalchemy.exc import SQLAlchemyError

from bots.background import BackgroundBots
from pd_indefinite.models import Event, Player, Subsession
from pd_indefinite.old_payments import keep_old_payments
from pd_indefinite.results import ANSWER_TYPES, copy_changes, players_of
from pd_indefinite.silent_connections import limit_transaction
from pd_lab.log import events
from pd_lab.log.model import Subject
from pd_lab.log.upgrade import needs_answers, old_answers
from pd_lab.play.flow import Flow
from pd_lab.play.presence import Presence
from pd_lab.play.state import Lab

_IDLE_SECONDS = 3600
_FAULT_SECONDS = 6
_INSERT = text(
    f"INSERT INTO {Event.__table__.name} (subsession_id, number, data) "
    "VALUES (:subsession_id, :number, :data)"
)
_ledgers: dict[str, "Ledger"] = {}


class NoLabSession(LookupError):
    """The lab session was deleted, or is still being created."""


def read_lab(subsession_id: int) -> Lab | None:
    """The lab session as it is stored, unless it was deleted or is still being created."""
    rows = db.query(Event.data).filter_by(subsession_id=subsession_id).order_by(Event.number)
    log = [json.loads(data) for (data,) in rows]
    if not log:
        return None
    lab = Lab(log)
    if needs_answers(log):
        players = {
            player.id_in_group: {name: player.field_maybe_none(name) for name in ANSWER_TYPES}
            for player in Player.objects_filter(subsession_id=subsession_id)
        }
        for event in old_answers(log, players):
            lab.record(event)  # They are stored with the next change.
    keep_old_payments(lab, log, subsession_id)
    return lab


def write_events(subsession_id: int, first_number: int, new: Sequence[events.Event]) -> None:
    rows = [
        {"subsession_id": subsession_id, "number": number, "data": json.dumps(event.stored())}
        for number, event in enumerate(new, first_number)
    ]
    db._db.execute(_INSERT, rows)


class Ledger:
    """One lab session of this server."""

    def __init__(self, code: str, subsession_id: int, bots: BackgroundBots | None = None) -> None:
        self._code, self._subsession_id = code, subsession_id
        self._bots = bots or BackgroundBots()
        self._flow: Flow | None = None
        self._replaced = False
        self._fault = (0.0, "")
        self.used = time.monotonic()

    def give_way(self, subsession_id: int) -> None:
        """Stop serving if a new lab session has been given this one's id.

        SQLite gives a deleted lab session's id to the next, which its pages must not reach.
        """
        self._replaced |= subsession_id == self._subsession_id

    @property
    def fault(self) -> str:
        """Why the database has just refused to store a change, if it has."""
        at, reason = self._fault
        return reason if time.monotonic() - at < _FAULT_SECONDS else ""

    @property
    def flow(self) -> Flow:
        self.used = time.monotonic()
        if self._replaced:
            raise NoLabSession
        if self._flow is None:
            if (lab := read_lab(self._subsession_id)) is None:
                raise NoLabSession
            lab.touched.update(lab.subjects.values())
            self._flow = Flow(lab, Presence(lab.latest), self._bots)
        return self._flow

    @contextmanager
    def change(self) -> Iterator[Flow]:
        """Give the lab session to change, and commit what is recorded in it."""
        flow = self.flow
        try:
            yield flow
            if flow.lab.unsaved:
                self._save(flow.lab)
        except BaseException as error:
            if flow.lab.unsaved:
                self._flow = None
                if isinstance(error, SQLAlchemyError):
                    self._fault = time.monotonic(), str(error).partition("\n")[0]
                db.rollback()
            raise

    def players(self, subjects: Iterable[Subject]) -> list[Player]:
        """The subjects' rows in oTree's tables."""
        return players_of(self._subsession_id, subjects)

    def _save(self, lab: Lab) -> None:
        limit_transaction()
        write_events(self._subsession_id, lab.size - len(lab.unsaved), lab.unsaved)
        copy_changes(lab, self._code, self._subsession_id)
        db.commit()
        lab.unsaved.clear()
        self._fault = 0.0, ""


def ledger_of(subsession: Subsession, bots: BackgroundBots | None = None) -> Ledger:
    """The ledger of a lab session. Those that have been idle for an hour are dropped."""
    code = subsession.session.code
    if code not in _ledgers:
        for old_code, old in _ledgers.copy().items():
            old.give_way(subsession.id)
            if time.monotonic() - old.used > _IDLE_SECONDS:
                _ledgers.pop(old_code, None)
        _ledgers[code] = Ledger(code, subsession.id, bots)
    _ledgers[code].used = time.monotonic()
    return _ledgers[code]


def ledger_of_player(player: Player) -> Ledger:
    """The ledger of a subject's lab session. Once it is in memory, that takes no query."""
    ledger = _ledgers.get(player.participant._session_code)
    return ledger or ledger_of(player.subsession)
