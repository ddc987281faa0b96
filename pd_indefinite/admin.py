"""The experimenter's routes: oTree's Report tab with the monitor, its buttons and its downloads."""

import csv
import io
from collections.abc import Iterator
from html import escape
from typing import Any

from otree import export
from otree.database import session_scope
from otree.models import Participant
from otree.templating import render
from otree.views.cbv import AdminSessionPage
from sqlalchemy.orm import joinedload
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from pd_game.errors import PdlabError
from pd_indefinite import exports
from pd_indefinite.ledger import ledger_of, read_lab
from pd_indefinite.models import Player, Subsession
from pd_indefinite.monitor import monitor_tables
from pd_indefinite.prolific import submissions_in
from pd_indefinite.results import terms_of
from pd_indefinite.server.lab_state import is_on_prolific
from pd_indefinite.server.patching import add_route
from pd_lab.design.seating import lengths_differ
from pd_lab.output import overview
from pd_lab.pages.printable import as_played, printable
from pd_lab.play.controls import control
from pd_lab.play.state import Lab

_DOWNLOADS = {
    "decisions": exports.custom_export,
    "subjects": exports.custom_export_subjects,
    "payments": exports.custom_export_payments,
    "choices": exports.custom_export_choices,
    "answers": exports.custom_export_answers,
    "transcripts": exports.custom_export_transcripts,
}


def vars_for_admin_report(subsession: Subsession) -> dict[str, Any]:
    lab, session = ledger_of(subsession).flow.lab, subsession.session
    return {
        "base": f"/pdlab/{session.code}",
        "download": f"/pdlab/download/{session.code}",
        "has_prolific_ids": is_on_prolific(session) or bool(submissions_in(session)),
        "seed": lab.seed,
        "config_warnings": list(map(escape, lab.warnings)),
        "designs": [
            {key: escape(text) for key, text in overview.describe_design(part).items()}
            for part in lab.parts
        ],
        "remarks": list(map(escape, _remarks(lab, session))),
    }


def _remarks(lab: Lab, session: Any) -> Iterator[str]:
    """What the experimenter should know of the design in force, beside its table."""
    terms, currency = terms_of(session), lab.designs[0].currency
    yield f"Show-up fee: {terms.fee:g} {currency}. One point: {terms.rate:.10g} {currency}."
    own = {each.name: terms.under(each).rate for each in lab.designs if each.context.has_own_rate}
    for name, rate in own.items():
        yield f"In {name}, one point: {rate:.10g} {currency}. The Edit tab doesn't change that."
    design = min(lab.designs, key=lambda each: each.context.has_own_rate)
    told = design.participation_fee, design.real_world_currency_per_point
    if told != (terms.fee, terms.under(design).rate):
        yield f"These were edited. The instructions still say {told[0]:g} and {told[1]:.10g}."
    arms = [[part.design for part in arm] for arm in lab.arms]
    if lengths_differ(arms, [group.seating for group in lab.groups]):
        yield "The treatments play different lengths. Next time, same_lengths=True can match them."
    for facts in lab.bots.values():
        if facts.summary:
            yield f"{facts.player_type}: {facts.summary}"
    if session.is_demo:
        yield "This is a demo. Its rows are marked, and analyses leave them out."


def _players(session_id: int) -> list[Player]:
    query = Player.objects_filter(session_id=session_id).options(joinedload(Player.participant))
    return list(query.order_by(Player.id_in_group))


class _View(AdminSessionPage):
    def intercept_dispatch(self, **_: str) -> None:
        self.subsession = Subsession.objects_first(session=self.session)
        if self.subsession is None:
            raise HTTPException(404)
        self.ledger = ledger_of(self.subsession)


class Monitor(_View):
    def get(self, request: Any, code: str) -> Response:
        query = Participant.objects_filter(session=self.session)
        labels = dict(query.with_entities(Participant.id_in_session, Participant.label))
        flow = self.ledger.flow
        return monitor_tables(flow, labels, self.ledger.fault, flow.clock.read())

    def post(self, request: Any, code: str) -> Response:
        form = self.get_post_data()
        try:
            target, minutes = int(form.get("target", 0)), float(form.get("minutes") or 0)
            part = int(form["part"]) if form.get("part") else None
        except (TypeError, ValueError):
            return PlainTextResponse("The minutes must be a number.", 400)
        try:
            with self.ledger.change() as flow:
                action = str(form.get("action"))
                answer = control(flow, action, target, minutes, flow.clock.read(), part)
        except PdlabError as error:
            return PlainTextResponse(str(error), 400)
        return PlainTextResponse(answer)


def _csv(name: str, session_id: int) -> bytes:
    text = io.StringIO()
    with session_scope():
        table = _DOWNLOADS[name](_players(session_id))
        csv.writer(text).writerows(map(export.sanitize_for_csv, row) for row in table)
    return text.getvalue().encode("utf-8-sig")


class Download(AdminSessionPage):
    """An export as a file. It only reads, so it takes no lock, and play goes on meanwhile."""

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


class InstructionsDownload(AdminSessionPage):
    """The instructions and forms as a file. Like the other downloads, it takes no lock."""

    async def get(self, request: Any, code: str) -> Response:
        name = f"instructions-{self.session.code}.html"
        return HTMLResponse(
            await run_in_threadpool(_instructions, self.session.id),
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )


def _instructions(session_id: int) -> str:
    with session_scope():
        subsession = Subsession.objects_first(session_id=session_id)
        lab = read_lab(subsession.id) if subsession else None
    if lab is None:
        raise HTTPException(404)
    return lab.stored_instructions or as_played(lab.parts)


class PaymentList(_View):
    def get(self, request: Any, code: str) -> Response:
        rows = list(exports.payment_rows(self.ledger.flow.lab, _players(self.session.id)))
        shown = [
            {key: escape(str(value or "")) for key, value in row.items()}
            | {"amount": row["amount"], "points": f"{row['all_points']:.10g}"}
            | {"status": escape(overview.STATUS_WORDS.get(row["status"]) or row["status"])}
            for row in rows
        ]
        total = f"{sum(row['amount'] for row in rows)} {shown[0]['currency']}"
        return render("pd_indefinite/payments.html", {"code": code, "rows": shown, "total": total})


class PrintedInstructions(_View):
    def get(self, request: Any, code: str) -> Response:
        return HTMLResponse(printable(self.ledger.flow.lab.parts))


def install() -> None:
    """Add the routes, which are all behind the admin's login."""
    add_route("/pdlab/{code}/monitor", Monitor)
    add_route("/pdlab/{code}/payments", PaymentList)
    add_route("/pdlab/{code}/instructions", PrintedInstructions)
    add_route("/pdlab/download/{code}/instructions.html", InstructionsDownload, lock=False)
    add_route("/pdlab/download/{code}/{name}.csv", Download, lock=False)
