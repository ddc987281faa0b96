"""The subject's pages. The lab session's state, not oTree's page counter, says who sees which.

So a reload, a second tab, a restart and oTree's "advance slowest" all lead to the right page.
"""

import json
import time
from collections.abc import Mapping
from decimal import Decimal
from html import escape
from typing import Any, ClassVar

from otree.api import Page
from otree.common import ADMIN_SECRET_CODE

from pd_game.lab.commands import receive
from pd_game.lab.earnings import Earnings, awaits_draw
from pd_game.lab.instructions import instructions, paragraphs, payoff_table
from pd_game.lab.money import amount
from pd_game.lab.quiz import questions
from pd_game.lab.view import actions_in_order, view
from pd_indefinite import forms
from pd_indefinite.ledger import ledger_of, settle, terms_of
from pd_indefinite.models import Player
from pd_indefinite.sockets import socket_path


class _Step(Page):
    """`submit` gives the change of status that the form brings, or none to show the page again."""

    # Whether "advance slowest" may submit the page in the subject's name.
    can_be_skipped = False

    def set_attributes(self, participant: Any) -> None:
        super().set_attributes(participant)
        self.ledger = ledger_of(self.player.subsession)
        self.lab = self.ledger.flow.lab
        self.subject = self.lab.subjects[self.player.id_in_group]
        self.say = self.lab.wordings[self.subject.treatment]
        self.order = actions_in_order(self.lab, self.subject)
        self.answers: dict[str, str] = {}
        self.errors: dict[str, str] = {}

    def inner_dispatch(self, request: Any) -> Any:
        if self.subject.stage == "absent" and not self.subject.out:
            self._change(stage="consent")
        return super().inner_dispatch(request)

    def get(self) -> Any:
        return self._redirect_if_elsewhere() or super().get()

    def post(self) -> Any:
        if redirect := self._redirect_if_elsewhere():
            return redirect
        self.answers = {key: v for key, v in self._form_data.items() if isinstance(v, str)}
        forced = self.answers.get("admin_secret_code") == ADMIN_SECRET_CODE
        if (self.can_be_skipped or not forced) and (changes := self.submit()):
            self._change(**changes)
        return self.get() if self.errors else self._go_to(self.subject.page)

    def submit(self) -> Mapping[str, str]:
        return {}

    def content(self) -> dict[str, Any]:
        return {}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        page = self.subject.page
        return super().get_context_data(
            **context,
            **self.content(),
            t={key: escape(self.say(key)) for key in self.say.texts},
            page=page,
            title=escape(self.say(f"{page}_title")),
            language=self.say.design.language,
            socket_path=socket_path(self.participant.code),
        )

    def _change(self, **changes: str) -> None:
        with self.ledger.change() as flow:
            flow.lab.record("status", time.time(), subject=self.subject.number, **changes)

    def _redirect_if_elsewhere(self) -> Any:
        here = self.subject.page == type(self).__name__.lower()
        return None if here else self._go_to(self.subject.page)

    def _go_to(self, page: str) -> Any:
        names = [step.__name__.lower() for step in page_sequence]
        if steps := names.index(page) - page_sequence.index(type(self)):
            self._record_page_completion_time()
            self.participant._index_in_pages += steps
        return self._redirect_to_page_the_user_should_be_on()


class Consent(_Step):
    def content(self) -> dict[str, Any]:
        return {"consent": paragraphs(self.say("consent"))}

    def submit(self) -> Mapping[str, str]:
        if self.answers.get("consent") not in ("yes", "no"):
            return {}
        self.player.consent = self.answers["consent"] == "yes"
        return {"stage": "instructions"} if self.player.consent else {"out": "declined"}


class Instructions(_Step):
    can_be_skipped = True

    def content(self) -> dict[str, Any]:
        return {"instructions": instructions(self.say, self.order)}

    def submit(self) -> Mapping[str, str]:
        return {"stage": "quiz"}


class Quiz(_Step):
    def content(self) -> dict[str, Any]:
        fields = (
            forms.radios(name, text, options, self.answers.get(name, ""), self.errors.get(name, ""))
            for name, text, options, _ in questions(self.say, self.order)
        )
        left = max(self.say.design.quiz_attempts - self.player.quiz_attempts, 1)
        return {
            "instructions": instructions(self.say, self.order),
            "fields": "".join(fields),
            "failed": bool(self.errors),
            "attempt": self.player.quiz_attempts,
            "attempts_left": escape(self.say("quiz_attempts_left", number=left)) * (left <= 10),
        }

    def submit(self) -> Mapping[str, str]:
        player, asked = self.player, list(questions(self.say, self.order))
        given = {q.name: a if (a := self.answers.get(q.name)) in q.options else "" for q in asked}
        self.errors = {q.name: self.say("quiz_wrong") for q in asked if given[q.name] != q.right}
        resent = self.answers.get("attempt", str(player.quiz_attempts)) != str(player.quiz_attempts)
        if resent and self.errors:
            return {}  # A double click or a reload is not a further attempt.
        attempt = {"answers": given, "wrong": list(self.errors)}
        player.quiz_answers = json.dumps([*json.loads(player.quiz_answers), attempt])
        player.quiz_attempts += 1
        player.quiz_passed = not self.errors
        if player.quiz_passed:
            return {"stage": "play"}
        return (
            {"out": "failed_quiz"} if player.quiz_attempts >= self.say.design.quiz_attempts else {}
        )


class Play(_Step):
    _TEXTS: ClassVar[str] = """
        decimal_mark connecting lobby match round round_of first_partner new_partner same_partner
        next_match choose sending chosen seconds_left reminder result changed own_deadline
        own_stand_in other_deadline other_stand_in draw_continue draw_end block_hidden
        block_continue block_end fixed_end waiting_group away match_points mark_changed
        mark_deadline mark_stand_in mark_unpaid earlier_empty
    """

    @staticmethod
    def live_method(player: Player, message: Any) -> dict[int, Any]:
        """oTree's way in, which its bots take. Browsers send the same messages to sockets.py."""
        now = time.time()
        with ledger_of(player.subsession).change() as flow:
            subject = flow.lab.subjects[player.id_in_group]
            receive(flow, subject, message, now)
        return {subject.number: view(flow, subject, now)}

    def content(self) -> dict[str, Any]:
        say, design = self.say, self.say.design
        labels = [design.label(action) for action in self.order]
        settings = {
            "texts": {key: say.texts[key] for key in self._TEXTS.split()},
            "values": say.values,
            "knownLength": design.termination == "fixed",
            "reminder": min(design.reminder_seconds, design.round_seconds / 2),
        }
        return {
            "instructions": instructions(say, self.order),
            "payoffs": payoff_table(say, self.order),
            "options": [(escape(x), escape(say("choose_button", label=x))) for x in labels],
            "settings": escape(json.dumps(settings)),
        }


class Questionnaire(_Step):
    can_be_skipped = True

    def content(self) -> dict[str, Any]:
        return {"fields": forms.questionnaire(self.say, self.answers, self.errors)}

    def submit(self) -> Mapping[str, str]:
        answers, self.errors = forms.read_questionnaire(self.say, self.answers)
        if self.errors:
            return {}
        for name, answer in answers.items():
            setattr(self.player, name, answer)
        return {"stage": "payment"}


class Payment(_Step):
    @property
    def _app_follows(self) -> bool:
        more = self.participant._index_in_pages < self.participant._max_page_index
        return more and not self.subject.out

    def post(self) -> Any:
        if self._app_follows and self.subject.page == "payment":
            return Page.post(self)
        return super().post()

    def content(self) -> dict[str, Any]:
        say, subject, group = self.say, self.subject, self.subject.group
        earned = settle(self.player, self.lab)
        remarks = [say(f"out_{subject.out}" if subject.out else "thanks")]
        if awaits_draw(subject):
            remarks.append(say("draw_pending"))
        elif group and group.paid_supergame and subject.stage not in ("consent", "quiz"):
            remarks.append(say("drawn_match", number=group.paid_supergame))
        if self.participant.label:
            remarks.append(say("pay_seat", label=self.participant.label))
        finished = subject.out in (None, "no_group")
        lines = self._lines(earned)
        return {
            "remarks": "".join(f"<p>{escape(remark)}</p>" for remark in remarks),
            "lines": [(escape(say(key)), escape(text)) for key, text in lines.items()],
            "pending": not earned.final,
            "completion_link": escape(say.design.completion_link) * finished,
            "app_follows": self._app_follows,
        }

    def _lines(self, earned: Earnings) -> dict[str, str]:
        say, terms = self.say, terms_of(self.player.session)
        value = amount(earned.points + earned.belief_points, terms.rate, 0)
        fee = Decimal(str(terms.fee if self.subject.stage != "absent" else 0))
        lines = {
            "pay_points": say.number(earned.points),
            "pay_belief_points": say.number(earned.belief_points) * bool(say.design.belief_prize),
            "pay_rate": say.money(terms.rate),
            "pay_earned": say.money(value),
            "pay_fee": say.money(fee),
            "pay_rounding": say.money(earned.amount - value - fee) * bool(say.design.round_up_to),
            "pay_total": say.money(earned.amount),
        }
        return {key: text for key, text in lines.items() if text}


page_sequence = [Consent, Instructions, Quiz, Play, Questionnaire, Payment]
