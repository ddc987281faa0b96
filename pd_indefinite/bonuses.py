"""The experimenter's page for Prolific: bonus lists for its bulk payment, and the ids."""

import csv
import io
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from otree.views.cbv import AdminSessionPage
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response

from pd_indefinite.bonus_lists import Accounts
from pd_indefinite.ledger import ledger_of
from pd_indefinite.models import Subsession
from pd_indefinite.prolific import looks_real
from pd_indefinite.server.patching import add_route
from pd_indefinite.server.restores import was_restored
from pd_lab.output import overview
from pd_lab.play.state import Lab


class BonusLists(AdminSessionPage):
    def get_template_name(self) -> str:
        return "pd_indefinite/bonuses.html"

    def vars_for_template(self) -> dict[str, Any]:
        lab = _lab(self.session)
        accounts = Accounts(self.session, lab)
        people = [_person(accounts, lab, number) for number in sorted(accounts.submissions)]
        return {
            "people": people,
            "came": len(people),
            "not_final": len(people) - len(accounts.bonuses),
            "unusual_ids": ", ".join(
                each["id"] for each in people if not (each["looks_real"] or each["left_out"])
            ),
            "disagreeing": sum(each["differs"] for each in people),
            "restored": was_restored(self.session),
            "owed_count": len(accounts.owed),
            "owed": _decimal(sum(accounts.owed.values())),
            "currency": lab.designs[0].currency,
            "lists": _lists(accounts),
        }

    def post(self, request: Any, code: str) -> Response:
        accounts = Accounts(self.session, _lab(self.session))
        form = self.get_post_data()
        action, _, number = str(form.get("action", "list")).partition(":")
        if action == "list" and (form.get("compared") or not was_restored(self.session)):
            accounts.make_lists()
        elif action == "void" and number.isdecimal():
            accounts.make_void(int(number))
        elif action in ("leave_out", "include") and number.isdecimal():
            accounts.leave_out(int(number), out=action == "leave_out")
        return RedirectResponse(request.url.path, status_code=303)


class IdsDownload(AdminSessionPage):
    """The one file that links subjects to people."""

    def get(self, request: Any, code: str) -> Response:
        lab, text = _lab(self.session), io.StringIO()
        accounts, table = Accounts(self.session, lab), csv.writer(text)
        ids = ["prolific_pid", "study_id", "submission_id"]
        table.writerow(["session", "subject", *ids, "status", "bonus_listed"])
        for number, submission in accounts.submissions.items():
            status = overview.status(lab, lab.subjects[number])
            listed = _decimal(accounts.listed[number])
            table.writerow([code, number, *(getattr(submission, i) for i in ids), status, listed])
        return Response(
            text.getvalue().encode("utf-8-sig"),
            media_type="text/csv",
            headers={"Content-Disposition": f'attachment; filename="prolific-ids-{code}.csv"'},
        )


def _lab(session: Any) -> Lab:
    subsession = Subsession.objects_first(session_id=session.id)
    if subsession is None:
        raise HTTPException(404)
    return ledger_of(subsession).flow.lab


def _person(accounts: Accounts, lab: Lab, number: int) -> dict[str, Any]:
    """A row of the page's table of subjects."""
    person, bonus = accounts.submissions[number].prolific_pid, accounts.bonuses.get(number)
    return {
        "number": number,
        "id": person,
        "looks_real": looks_real(person),
        "status": overview.status(lab, lab.subjects[number]),
        "bonus": "not final" if bonus is None else _decimal(bonus),
        "listed": _decimal(accounts.listed[number]),
        "differs": bonus is not None and accounts.listed[number] not in (0, bonus),
        "left_out": number in accounts.left_out,
    }


def _lists(accounts: Accounts) -> list[dict[str, Any]]:
    """Each list as the page shows it, the newest first."""
    by_number = defaultdict(list)
    for line in accounts.lines:
        by_number[line.list_number].append(line)
    return [
        {
            "number": number,
            "void": number in accounts.void,
            "study": accounts.submissions[lines[0].subject].study_id,
            "made": f"{datetime.fromtimestamp(lines[0].listed_at, UTC):%Y-%m-%d %H:%M} UTC",
            "total": _decimal(sum(line.cents for line in lines)),
            "text": "\n".join(
                f"{accounts.submissions[line.subject].prolific_pid},{_decimal(line.cents)}"
                for line in lines
            ),
        }
        for number, lines in sorted(by_number.items(), reverse=True)
    ]


def _decimal(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02d}"


def install() -> None:
    """Add the routes, which are behind the admin's login."""
    add_route("/pdlab/{code}/prolific", BonusLists)
    add_route("/pdlab/{code}/prolific/ids.csv", IdsDownload)
