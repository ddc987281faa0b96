"""The experimenter's monitor (oTree's Report tab), its buttons and its downloads."""

import csv
import io
import time
from html import escape
from typing import Any

from otree import export
from otree.channels.routing import websocket_routes
from otree.database import session_scope
from otree.models import Participant
from otree.templating import render
from otree.views.admin import SessionPayments
from otree.views.cbv import AdminSessionPage
from sqlalchemy.orm import joinedload
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from pd_game.errors import PdlabError
from pd_game.lab import overview
from pd_game.lab.commands import control
from pd_game.lab.printable import printable
from pd_indefinite import exports
from pd_indefinite.ledger import ledger_of, settle
from pd_indefinite.models import Player, Subsession

_DOWNLOADS = {
    "decisions": exports.custom_export,
    "subjects": exports.custom_export_subjects,
    "payments": exports.custom_export_payments,
    "choices": exports.custom_export_choices,
    "transcripts": exports.custom_export_transcripts,
}
_MOST_FAILURES = 20


def vars_for_admin_report(subsession: Subsession) -> dict[str, Any]:
    lab = ledger_of(subsession).flow.lab
    return {
        "base": f"/pdlab/{subsession.session.code}",
        "download": f"/pdlab/download/{subsession.session.code}",
        "seed": lab.seed,
        "doubts": list(map(escape, lab.warnings)),
    }


def _players(session_id: int) -> list[Player]:
    query = Player.objects_filter(session_id=session_id).options(joinedload(Player.participant))
    return list(query.order_by(Player.id_in_group))


def _clock(seconds: float | None) -> str:
    return "" if seconds is None else f"{int(seconds) // 60}:{int(seconds) % 60:02d}"


class _View(AdminSessionPage):
    def intercept_dispatch(self, **_: str) -> None:
        self.subsession = Subsession.objects_first(session=self.session)
        if self.subsession is None:
            raise HTTPException(404)
        self.ledger = ledger_of(self.subsession)


class Monitor(_View):
    def get(self, request: Any, code: str) -> Response:
        flow, now = self.ledger.flow, time.time()
        query = Participant.objects_filter(session=self.session)
        labels = dict(query.with_entities(Participant.id_in_session, Participant.label))
        subjects = {
            number: overview.subject_status(flow, subject, now)
            for number, subject in flow.lab.subjects.items()
        }

        def name(number: int) -> str:
            return escape(f"{number} ({labels[number]})" if labels[number] else str(number))

        failures = overview.bot_failures(flow.lab)
        groups = [g for g in flow.lab.groups if g.subjects]
        return render(
            "pd_indefinite/monitor.html",
            {
                "groups": [
                    _group_row(overview.group_status(group, now), subjects, name)
                    for group in groups
                ],
                "subjects": [_subject_row(status, name) for status in subjects.values()],
                "failure_count": len(failures),
                "failures": list(map(escape, failures[:_MOST_FAILURES])),
            },
        )

    def post(self, request: Any, code: str) -> Response:
        form = self.get_post_data()
        try:
            target, minutes = int(form.get("target", 0)), float(form.get("minutes") or 0)
        except (TypeError, ValueError):
            return PlainTextResponse("The minutes must be a number.", 400)
        try:
            with self.ledger.change() as flow:
                answer = control(flow, str(form.get("action")), target, minutes, time.time())
        except PdlabError as error:
            return PlainTextResponse(str(error), 400)
        return PlainTextResponse(answer)


def _group_row(
    status: overview.GroupStatus, subjects: dict[int, overview.SubjectStatus], name: Any
) -> dict[str, Any]:
    group = status.group
    members = [subjects[subject.number] for subject in group.subjects]
    awaited = sorted((m for m in members if m.awaited is not None), key=lambda m: -(m.awaited or 0))
    waits = [f"{name(m.subject.number)}: {_clock(m.awaited)}" for m in awaited]
    return {
        "number": group.number,
        "treatment": escape(group.design.name),
        "state": status.state,
        "supergame": f"{group.supergame} of {group.design.supergames}" if group.supergame else "",
        "round": " to ".join(map(str, dict.fromkeys(status.rounds or ()))),
        "awaited": "<br>".join(waits[:3] + [f"and {len(waits) - 3} more"] * (len(waits) > 3)),
        "disconnected": "<br>".join(name(m.subject.number) for m in members if m.is_missed),
        "time_left": _clock(status.seconds_left),
        "cooperation": "" if status.cooperation is None else f"{status.cooperation:.0%}",
        "can_start": group.can_start,
        "can_end": group.can_end,
    }


def _subject_row(status: overview.SubjectStatus, name: Any) -> dict[str, Any]:
    subject = status.subject
    return {
        "number": subject.number,
        "name": name(subject.number),
        "group": subject.group.number if subject.group else "",
        "doing": status.doing,
        "awaited": _clock(status.awaited),
        "connection": "disconnected" if status.is_missed else "connected" * status.connected,
        "can_remove": subject.page != "payment",
        "can_restore": bool(subject.out),
    }


def _csv(name: str, session_id: int) -> bytes:
    text = io.StringIO()
    with session_scope():
        table = _DOWNLOADS[name](_players(session_id))
        csv.writer(text).writerows(map(export.sanitize_for_csv, row) for row in table)
    return text.getvalue().encode("utf-8-sig")


class Download(AdminSessionPage):
    """Only reads the database, so it takes no lock, and play goes on meanwhile."""

    async def get(self, request: Any, code: str, name: str) -> Response:
        if name not in _DOWNLOADS:
            raise HTTPException(404)
        return Response(
            await run_in_threadpool(_csv, name, self.session.id),
            media_type="text/csv",
            headers={
                "Content-Disposition": f'attachment; filename="{name}-{self.session.code}.csv"'
            },
        )


class PaymentList(_View):
    def get(self, request: Any, code: str) -> Response:
        rows = list(exports.payment_rows(self.ledger.flow.lab, _players(self.session.id)))
        shown = [
            {key: escape(str(value or "")) for key, value in row.items()}
            | {"amount": row["amount"], "points": f"{row['points'] + row['belief_points']:.10g}"}
            for row in rows
        ]
        total = f"{sum(row['amount'] for row in rows)} {shown[0]['currency']}"
        return render("pd_indefinite/payments.html", {"code": code, "rows": shown, "total": total})


class PrintedInstructions(_View):
    def get(self, request: Any, code: str) -> Response:
        return HTMLResponse(printable(self.ledger.flow.lab.wordings))


def install() -> None:
    """oTree puts the routes in this list behind its login, as it doesn't know their names."""
    views = {
        "/pdlab/{code}/monitor": Monitor,
        "/pdlab/{code}/payments": PaymentList,
        "/pdlab/{code}/instructions": PrintedInstructions,
        "/pdlab/download/{code}/{name}.csv": Download,
    }
    websocket_routes.extend(Route(path, view) for path, view in views.items())

    def settle_all(page: SessionPayments, **_: str) -> None:
        if subsession := Subsession.objects_first(session=page.session):
            for player in _players(page.session.id):
                settle(player, ledger_of(subsession).flow.lab)

    SessionPayments.intercept_dispatch = settle_all
