"""`otree test`: subjects with known strategies play each config, and the outcome is checked."""

import asyncio
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from otree.api import Bot, Submission, expect
from sqlalchemy.orm import object_session

from pd_game.dilemma.game import Game
from pd_game.rules.lengths import rounds_played
from pd_game.table import BY_PLAYER, SEPARATOR
from pd_indefinite.exports import custom_export
from pd_indefinite.ledger import ledger_of
from pd_indefinite.models import Group, Player
from pd_indefinite.pages import Play, page_sequence
from pd_indefinite.results import may_adjust_payoff, settle, terms_of
from pd_indefinite.screens import Visit
from pd_lab.design.design import Design
from pd_lab.log.model import Run, Subject
from pd_lab.play import agenda
from pd_lab.play.commands import arrive
from pd_lab.play.recount import agrees, points_due
from pd_lab.play.scripted import (
    scripted_action,
    scripted_click_answers,
    scripted_form,
    scripted_strategy,
)
from pd_lab.play.state import Lab

STRATEGIES = ("TFT", "AllD", "Grim", "TFT", "WSLS")
"""Subjects 1, 2, 3... follow these in turn, if the game is the prisoner's dilemma."""

_Row = dict[str, Any]
_PAGES = {page.__name__.lower(): page for page in page_sequence}


class PlayerBot(Bot):
    """Posts the forms before play. The first bot at the decision page plays on for everyone."""

    def play_round(self) -> Iterator[Any]:
        lab = ledger_of(self.subsession).flow.lab
        subject = lab.subjects[self.player.id_in_group]
        chance = random.Random(subject.number)
        while (page := self._page()) not in ("payment", ""):
            due, form = agenda.step_due(lab, subject), {}
            if due and due.step.page == page != "play":
                questions = list(due.step.questions(due.turn))
                form = due.step.scripted(questions, due.attempt, chance)
                if page == "quiz" and not due.attempt and due.step.settings.quiz_attempts > 1:
                    form |= _one_wrong(questions)
            yield Submission(_PAGES[page], form, check_html=False)
        if page == "payment":
            expect('id="payment"', "in", self.html)

    def _page(self) -> str:
        """Which of our pages the bot is on, if it is on one."""
        found = re.search(r"/study/(\w+)/\d+$", self.participant_bot.path)
        return found[1].lower() if found else ""


def _one_wrong(questions: list[Any]) -> dict[str, str]:
    for question in questions:
        for option in question.choices:
            if option != question.right:
                return {question.name: option}
    return {}


def call_live_method(
    method: Callable[[int, Any], Any], group: Group, page_class: type, **_: Any
) -> None:
    """Take every subject through all that is left, by the messages that a browser sends."""
    assert page_class is Play
    loop = asyncio.new_event_loop()

    def send(number: int, message: Any) -> _Row:
        return dict(loop.run_until_complete(anext(method(number, message)))[number])

    ledger, players = ledger_of(group.subsession), group.get_players()
    ledger.flow.hurry = True
    lab, chance = ledger.flow.lab, random.Random(ledger.flow.lab.seed)
    transaction = object_session(group)
    transaction.expire_on_commit = False  # Or most of the time goes on reloading players.
    with ledger.change() as flow:
        for subject in lab.subjects.values():
            arrive(flow, subject, flow.clock.read())
    busy = list(lab.subjects.values())
    while busy:
        before = lab.size
        for subject in list(busy):
            shown = send(subject.number, {"type": "state"})
            if shown["page"] == "elsewhere" and subject.stage == "before":
                Visit(players[subject.number - 1]).finish_step(BY_PLAYER)
            elif shown["page"] in ("payment", "elsewhere"):
                busy.remove(subject)
            elif message := _message(lab, subject, shown, chance):
                send(subject.number, message)
                send(subject.number, message)  # A repeat must change nothing.
        if lab.size == before:
            time.sleep(0.002)  # Bots are thinking.
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()
    transaction.expire_on_commit = True
    expect(lab.faults, [])
    _check(lab, players)


def _message(lab: Lab, subject: Subject, shown: _Row, chance: random.Random) -> _Row | None:
    part = lab.part_of(subject)
    if "form" in shown:
        return scripted_form(part, shown, chance)
    if shown["phase"] not in ("choose", "ended", "away"):
        return None
    message = {key: shown[key] for key in ("supergame", "round")}
    message |= scripted_click_answers(part, shown, chance)
    if shown["phase"] != "choose":
        return message | {"type": "back" if shown["phase"] == "away" else "continue"}
    design, name = part.design, STRATEGIES[(subject.number - 1) % len(STRATEGIES)]
    if not isinstance(design.rules.game, Game):
        name = scripted_strategy(design, subject.number)
    action = scripted_action(design, name, shown, chance.random())
    return message | {"type": "choose", "choice": design.label(action)}


def _check(lab: Lab, players: list[Player]) -> None:
    header, *lines = custom_export(players)
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    expect(len({(row["subject"], row["supergame"], row["round"]) for row in rows}), len(rows))
    own, together = defaultdict(list), defaultdict(list)
    for row in rows:
        met = row.get("group") or frozenset((row["subject"], row["partner"]))
        together[row["matching_group"], row["supergame"], row["round"], met].append(row)
        is_passive = row["player_type"] != "human" and row.get("passive_subject")
        own[str(row["passive_subject"]) if is_passive else row["subject"]].append(row)
    for of_round in together.values():
        group = lab.groups[of_round[0]["matching_group"] - 1]
        _check_round(group.designs[of_round[0]["part_number"] - 1], of_round)
    for player in players:
        subject, paid_for = lab.subjects[player.id_in_group], own[str(player.id_in_group)]
        for run in subject.group.runs if subject.group else ():
            assert subject.group is not None
            in_part = [row for row in paid_for if row["part_number"] == run.part]
            _check_part(run, subject.group.lengths(run.part)[: run.supergames], in_part)
        _check_payment(lab, player, paid_for)


def _check_round(design: Design, rows: list[_Row]) -> None:
    """The rows of those who played a round together agree, and each has the points that are due.

    The `partners` of each row are noted in it.
    """
    expect(len(rows), design.stage.players)
    rows.sort(key=lambda row: row.get("role") or 0)
    for role, row in enumerate(rows):
        others = rows[:role] + rows[role + 1 :]
        actions = row["partner_action"] or row["others_actions"]
        expect(actions, SEPARATOR.join(other["action"] for other in others))
        seen = (row.get("signal") or actions).split(SEPARATOR)
        due = points_due(design, row["round"], role, row["action"], seen)
        expect(agrees(row["payoff"], due), True)
        row["partners"] = tuple(sorted((o["subject"], o["player_type"]) for o in others))


def _check_part(run: Run, lengths: list[int], rows: list[_Row]) -> None:
    design = run.design
    played = Counter(row["supergame"] for row in rows)
    counted = Counter(row["supergame"] for row in rows if not row["after_end"])
    expect(list(counted.values()), lengths)
    expect(list(played.values()), [rounds_played(n, design.rules.block_length) for n in lengths])

    met = {(row["supergame"], row["partners"]) for row in rows}
    people = [partner for _, partners in met for partner, kind in partners if kind == "human"]
    others = design.stage.players - 1
    if not design.rematches_each_round:
        expect(len(met), len(lengths))
    if not design.passive_subject:
        if design.matching == "perfect_stranger":
            expect(len(set(people)), len(people))
        if design.matching == "fixed":
            expect(len(set(people)), "<=", others)
        if design.computer_chance in (0, 1):
            expect(len(people), 0 if design.computer_chance else others * len(met))

    due = 0 if design.practice else 1 if design.payment == "random" else len(lengths)
    expect(len({row["supergame"] for row in rows if row["paid"]}), due)


def _check_payment(lab: Lab, player: Player, rows: list[_Row]) -> None:
    subject, terms = lab.subjects[player.id_in_group], terms_of(player.session)
    terms = terms.under(lab.part_of(subject).design)
    earned = settle(player, lab)
    points = sum(entry.points for entries in subject.answers.values() for entry in entries)
    points += getattr(lab.part_of(subject).design, "endowment", 0)
    for row in rows:
        if row["paid"]:
            won = [value or 0 for column, value in row.items() if column.endswith("_points")]
            points += row["payoff"] + sum(won)
    expect(abs(player.points - points), "<", 1e-4)
    rounding = player.payment - terms.fee - max(points + earned.other_apps_points, 0) * terms.rate
    rounding -= float(sum(earned.step_money.values()))
    expect(rounding, ">", -0.00501)
    expect(rounding, "<", max(lab.part_of(subject).design.round_up_to, 0.00501))
    if may_adjust_payoff(lab, subject):
        expect(float(player.participant.payoff_plus_participation_fee()), player.payment)
