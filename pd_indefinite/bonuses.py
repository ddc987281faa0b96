"""The experimenter's page for Prolific: bonus lists for its bulk payment, and the ids.

A bonus is a subject's final amount less the show-up fee, which Prolific pays as the study's reward.
Each list is stored when it is made, and a later one has only what no earlier one had.
"""

import csv
import io
import time
from collections import defaultdict
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from otree.database import AnyModel, db
from otree.views.cbv import AdminSessionPage
from sqlalchemy import Column, Float, ForeignKey, Integer
from sqlalchemy.orm import joinedload
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from pd_indefinite.ledger import ledger_of
from pd_indefinite.models import Player, Subsession
from pd_indefinite.prolific import Submission, submissions_in
from pd_indefinite.results import earnings_of, terms_of
from pd_indefinite.server.patching import add_route
from pd_lab.output import overview

MOST_LINES = 200
"""Prolific takes this many participants in one payment."""


class Bonus(AnyModel):
    """A line of a bonus list. Lists are numbered within their lab session."""

    __tablename__ = "pdlab_prolific_bonus"

    submission_id = Column(Integer, ForeignKey(Submission.id, ondelete="CASCADE"), nullable=False)
    list_number = Column(Integer, nullable=False)
    cents = Column(Integer, nullable=False)
    listed_at = Column(Float, nullable=False)


class _Accounts:
    """For one lab session: the `lines` of its lists, and the cents still `owed` to a submission."""

    def __init__(self, session: Any) -> None:
        subsession = Subsession.objects_first(session_id=session.id)
        if subsession is None:
            raise HTTPException(404)
        self.lab = ledger_of(subsession).flow.lab
        self.submissions = submissions_in(session)
        self._by_id = {submission.id: submission for submission in self.submissions.values()}
        lines = db.query(Bonus).filter(Bonus.submission_id.in_(self._by_id))
        self.lines: list[Bonus] = lines.order_by(Bonus.id).all()
        self.listed: dict[int, int] = defaultdict(int)
        for line in self.lines:
            self.listed[line.submission_id] += line.cents
        self.owed: dict[Submission, int] = {}
        self.not_final = 0
        terms = terms_of(session)
        players = Player.objects_filter(session_id=session.id).order_by(Player.id_in_group)
        for player in players.options(joinedload(Player.participant)):
            if submission := self.submissions.get(player.id_in_group):
                earned = earnings_of(player, self.lab, terms)
                bonus = round(100 * (earned.amount - Decimal(str(terms.fee))))
                if not earned.final:
                    self.not_final += 1
                elif bonus > self.listed[submission.id]:
                    self.owed[submission] = bonus - self.listed[submission.id]

    def make_lists(self) -> None:
        """List all that is owed. A list holds one study's participants, as a payment does."""
        by_study = defaultdict(list)
        for submission in self.owed:
            by_study[submission.study_id].append(submission)
        number = max((line.list_number for line in self.lines), default=0)
        for submissions in by_study.values():
            for index, submission in enumerate(submissions):
                if index % MOST_LINES == 0:
                    number += 1
                line = {"submission_id": submission.id, "cents": self.owed[submission]}
                db.add(Bonus(**line, list_number=number, listed_at=time.time()))

    def lists(self) -> list[dict[str, Any]]:
        """Each list as the page shows it, the newest first."""
        by_number = defaultdict(list)
        for line in self.lines:
            by_number[line.list_number].append(line)
        return [
            {
                "number": number,
                "study": self._by_id[lines[0].submission_id].study_id,
                "made": f"{datetime.fromtimestamp(lines[0].listed_at, UTC):%Y-%m-%d %H:%M} UTC",
                "total": _decimal(sum(line.cents for line in lines)),
                "text": "\n".join(
                    f"{self._by_id[line.submission_id].prolific_pid},{_decimal(line.cents)}"
                    for line in lines
                ),
            }
            for number, lines in sorted(by_number.items(), reverse=True)
        ]


class BonusLists(AdminSessionPage):
    def get_template_name(self) -> str:
        return "pd_indefinite/bonuses.html"

    def vars_for_template(self) -> dict[str, Any]:
        accounts = _Accounts(self.session)
        return {
            "came": len(accounts.submissions),
            "not_final": accounts.not_final,
            "owed_count": len(accounts.owed),
            "owed": _decimal(sum(accounts.owed.values())),
            "currency": accounts.lab.designs[0].currency,
            "lists": accounts.lists(),
        }

    def post(self, request: Any, code: str) -> Response:
        _Accounts(self.session).make_lists()
        return RedirectResponse(request.url.path, status_code=303)


class IdsDownload(AdminSessionPage):
    """The one file that links subjects to people."""

    def get(self, request: Any, code: str) -> Response:
        accounts, text = _Accounts(self.session), io.StringIO()
        table = csv.writer(text)
        ids = ["prolific_pid", "study_id", "submission_id"]
        table.writerow(["session", "subject", *ids, "status", "bonus_listed"])
        for number, submission in accounts.submissions.items():
            status = overview.status(accounts.lab, accounts.lab.subjects[number])
            listed = _decimal(accounts.listed[submission.id])
            table.writerow([code, number, *(getattr(submission, i) for i in ids), status, listed])
        return Response(
            text.getvalue().encode("utf-8-sig"),
            media_type="text/csv",
            headers={"Content-Disposition": f'attachment; filename="prolific-ids-{code}.csv"'},
        )


def _decimal(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02d}"


def install() -> None:
    """Add the routes, which are behind the admin's login."""
    add_route("/pdlab/{code}/prolific", BonusLists)
    add_route("/pdlab/{code}/prolific/ids.csv", IdsDownload)
