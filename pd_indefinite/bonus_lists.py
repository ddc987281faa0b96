"""The bonus lists of a lab session on Prolific, and what is still owed.

A bonus is a subject's final amount less the show-up fee, which Prolific pays as the study's reward.
Each list is stored when it is made, and a later one has only what no earlier one had.
"""

import time
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Any, NamedTuple

from otree.database import AnyModel, db
from sqlalchemy import Column, Float, ForeignKey, Integer
from sqlalchemy.orm import joinedload

from pd_indefinite.models import Player
from pd_indefinite.prolific import Submission, submissions_in
from pd_indefinite.results import earnings_of, terms_of
from pd_lab.play.state import Lab

MOST_LINES = 200
"""Prolific takes this many participants in one payment."""


class Bonus(AnyModel):
    """A line of a bonus list. Lists are numbered within their lab session."""

    __tablename__ = "pdlab_prolific_bonus"

    submission_id = Column(Integer, ForeignKey(Submission.id, ondelete="CASCADE"), nullable=False)
    list_number = Column(Integer, nullable=False)
    cents = Column(Integer, nullable=False)
    listed_at = Column(Float, nullable=False)


class VoidList(AnyModel):
    """A list that the experimenter says was never paid."""

    __tablename__ = "pdlab_prolific_void_list"

    session_id = Column(Integer, ForeignKey("otree_session.id", ondelete="CASCADE"), nullable=False)
    list_number = Column(Integer, nullable=False)


class LeftOut(AnyModel):
    """A submission that the experimenter keeps off new lists."""

    __tablename__ = "pdlab_prolific_left_out"

    submission_id = Column(Integer, ForeignKey(Submission.id, ondelete="CASCADE"), nullable=False)


class Line(NamedTuple):
    """A subject's amount on a list."""

    list_number: int
    subject: int
    cents: int
    listed_at: float


class Accounts:
    """The bonuses of one lab session, in cents and by subject number.

    `bonuses` are those that are final, and `listed` is the sum on lists that aren't `void`.
    """

    def __init__(self, session: Any, lab: Lab) -> None:
        self._session = session
        self.submissions = submissions_in(session)
        numbers = {submission.id: number for number, submission in self.submissions.items()}
        stored = db.query(Bonus).filter(Bonus.submission_id.in_(numbers)).order_by(Bonus.id)
        self.lines = [
            Line(line.list_number, numbers[line.submission_id], line.cents, line.listed_at)
            for line in stored
        ]
        self.void = {row.list_number for row in db.query(VoidList).filter_by(session_id=session.id)}
        left_out = db.query(LeftOut).filter(LeftOut.submission_id.in_(numbers))
        self.left_out = {numbers[row.submission_id] for row in left_out}
        self.listed: Counter[int] = Counter()
        for line in self.lines:
            if line.list_number not in self.void:
                self.listed[line.subject] += line.cents
        self.bonuses: dict[int, int] = {}
        terms = terms_of(session)
        players = Player.objects_filter(session_id=session.id).order_by(Player.id_in_group)
        for player in players.options(joinedload(Player.participant)):
            if player.id_in_group in self.submissions:
                earned = earnings_of(player, lab, terms)
                if earned.final:
                    bonus = round(100 * (earned.amount - Decimal(str(terms.fee))))
                    self.bonuses[player.id_in_group] = max(bonus, 0)

    @property
    def owed(self) -> dict[int, int]:
        """What the next list would hold."""
        return {
            number: bonus - self.listed[number]
            for number, bonus in self.bonuses.items()
            if bonus > self.listed[number] and number not in self.left_out
        }

    def make_lists(self) -> None:
        """List all that is owed. A list holds one study's participants, as a payment does."""
        by_study = defaultdict(list)
        for subject, cents in self.owed.items():
            by_study[self.submissions[subject].study_id].append((subject, cents))
        number = max((line.list_number for line in self.lines), default=0)
        for owed in by_study.values():
            for index, (subject, cents) in enumerate(owed):
                number += index % MOST_LINES == 0
                line = {"submission_id": self.submissions[subject].id, "cents": cents}
                db.add(Bonus(**line, list_number=number, listed_at=time.time()))

    def make_void(self, number: int) -> None:
        """Have a list's amounts be owed again."""
        if number in {line.list_number for line in self.lines} - self.void:
            db.add(VoidList(session_id=self._session.id, list_number=number))

    def leave_out(self, subject: int, *, out: bool) -> None:
        """Keep a subject off new lists, or let them on again."""
        if submission := self.submissions.get(subject):
            db.query(LeftOut).filter_by(submission_id=submission.id).delete()
            if out:
                db.add(LeftOut(submission_id=submission.id))
