"""Lab sessions in memory, kept in step with their events in the database.

Every change is committed before anyone is told of it. If the commit fails, the state is dropped
and read again, so memory never runs ahead of the database. Callers hold oTree's global lock.
"""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from otree.api import Currency
from otree.database import db
from sqlalchemy.orm import joinedload

from bots.background import BackgroundBots
from pd_game.lab import state
from pd_game.lab.earnings import Earnings, Terms, earnings
from pd_game.lab.flow import Flow
from pd_game.lab.presence import Presence
from pd_game.lab.state import Lab
from pd_indefinite.models import Event, Player, Subsession

_IDLE_SECONDS = 3600
_ledgers: dict[str, "Ledger"] = {}


class NoLabSession(LookupError):
    """It was deleted, or is still being created."""


def read_lab(subsession_id: int) -> Lab | None:
    """The lab session as it is stored, unless it was deleted or is still being created."""
    rows = db.query(Event.data).filter_by(subsession_id=subsession_id).order_by(Event.number)
    events = [json.loads(data) for (data,) in rows]
    return Lab(events) if events else None


def write_events(subsession_id: int, first_number: int, events: Sequence[state.Event]) -> None:
    rows = [
        {"subsession_id": subsession_id, "number": number, "data": json.dumps(event)}
        for number, event in enumerate(events, first_number)
    ]
    db.query(Event).session.execute(Event.__table__.insert(), rows)


def terms_of(session: Any) -> Terms:
    config = session.config
    return Terms(float(config["real_world_currency_per_point"]), float(config["participation_fee"]))


def settle(player: Player, lab: Lab) -> Earnings:
    """Copy a subject's result to oTree, so that its Payments page shows the same amount."""
    subject, terms = lab.subjects[player.id_in_group], terms_of(player.session)
    earned = earnings(lab, subject, terms)
    player.treatment = lab.designs[subject.treatment].name
    player.matching_group = subject.group.number if subject.group else None
    player.points = earned.points + earned.belief_points
    player.payment = float(earned.amount)
    payoff = Currency(player.points)
    in_otree = player.session._get_payoff_plus_participation_fee(payoff)
    if subject.stage != "absent" and terms.rate and float(in_otree) != player.payment:
        payoff = Currency((player.payment - terms.fee) / terms.rate)  # oTree can't round.
    if player.payoff != payoff:
        player.payoff = payoff
    return earned


class Ledger:
    """One lab session of this server."""

    def __init__(self, subsession_id: int, bots: BackgroundBots | None = None) -> None:
        self._subsession_id = subsession_id
        self._bots = bots or BackgroundBots()
        self._flow: Flow | None = None
        self._replaced = False
        self.used = time.time()

    def give_way(self, subsession_id: int) -> None:
        """SQLite gives a deleted lab session's id to the next, which its pages must not reach."""
        self._replaced |= subsession_id == self._subsession_id

    @property
    def flow(self) -> Flow:
        self.used = time.time()
        if self._replaced:
            raise NoLabSession
        if self._flow is None:
            if (lab := read_lab(self._subsession_id)) is None:
                raise NoLabSession
            lab.touched.update(lab.subjects.values())
            self._flow = Flow(lab, Presence(self.used), self._bots)
        return self._flow

    @contextmanager
    def change(self) -> Iterator[Flow]:
        flow = self.flow
        try:
            yield flow
            if flow.lab.unsaved:
                self._save(flow.lab)
        except BaseException:
            if flow.lab.unsaved:
                self._flow = None
                db.rollback()
            raise

    def _save(self, lab: Lab) -> None:
        write_events(self._subsession_id, lab.size - len(lab.unsaved), lab.unsaved)
        finishing: set[int] = set()
        for event in lab.unsaved:
            if event["kind"] == "last":
                subjects = lab.groups[event["group"] - 1].subjects
                finishing.update(s.number for s in subjects if not s.playing)  # The others follow.
            elif event.get("out") or event.get("stage") == "questionnaire":
                finishing.add(event["subject"])
        for number in finishing:
            found = Player.objects_filter(subsession_id=self._subsession_id, id_in_group=number)
            settle(found.options(*map(joinedload, (Player.participant, Player.session))).one(), lab)
        db.commit()
        lab.unsaved.clear()


def ledger_of(subsession: Subsession, bots: BackgroundBots | None = None) -> Ledger:
    code = subsession.session.code
    if code not in _ledgers:
        for old_code, old in _ledgers.copy().items():
            old.give_way(subsession.id)
            if time.time() - old.used > _IDLE_SECONDS:
                _ledgers.pop(old_code, None)
        _ledgers[code] = Ledger(subsession.id, bots)
    _ledgers[code].used = time.time()
    return _ledgers[code]
