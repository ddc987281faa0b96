"""`otree test`: subjects with known strategies play each config, and the outcome is checked."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from otree.api import Bot, Submission, SubmissionMustFail, expect
from sqlalchemy.orm import object_session

from pd_game.catalogue import strategy
from pd_game.lab.design import Design
from pd_game.lab.quiz import questions
from pd_game.lab.state import Lab
from pd_game.lab.view import actions_in_order
from pd_game.lengths import rounds_played
from pd_indefinite.exports import custom_export
from pd_indefinite.ledger import ledger_of, terms_of
from pd_indefinite.models import Group, Player
from pd_indefinite.pages import Consent, Instructions, Play, Questionnaire, Quiz

STRATEGIES = ("TFT", "AllD", "Grim", "TFT", "WSLS")
"""Subjects 1, 2, 3... follow these in turn."""

_Row = dict[str, Any]


class PlayerBot(Bot):
    def play_round(self) -> Iterator[Any]:
        lab = ledger_of(self.subsession).flow.lab
        subject = lab.subjects[self.player.id_in_group]
        asked = list(questions(lab.wordings[subject.treatment], actions_in_order(lab, subject)))
        yield Consent, {"consent": "yes"}
        yield Instructions
        if tries_twice := lab.designs[subject.treatment].quiz_attempts > 1:
            yield SubmissionMustFail(Quiz, {question.name: "" for question in asked})
        yield Quiz, {question.name: question.right for question in asked}
        expect(self.player.quiz_attempts, 1 + tries_twice)
        yield Submission(Play, check_html=False)
        if subject.out != "no_group":
            yield Questionnaire, {"age": 25, "gender": "unstated", "approach": "By a rule."}
        expect('id="payment"', "in", self.html)


def call_live_method(method: Callable[[int, Any], Any], group: Group, **_: Any) -> None:
    loop = asyncio.new_event_loop()

    def send(number: int, message: Any) -> _Row:
        return dict(loop.run_until_complete(anext(method(number, message)))[number])

    flow = ledger_of(group.subsession).flow
    for each in flow.lab.groups:  # Nobody is here to be fooled by a bot's pause.
        each.design = each.design.model_copy(update={"bot_delay_seconds": 0.0})
    transaction = object_session(group)
    transaction.expire_on_commit = False  # Or most of the time goes on reloading players.
    playing = list(flow.lab.subjects)
    while playing:
        before = flow.lab.size
        for number in list(playing):
            shown = send(number, {"type": "state"})
            if shown["page"] != "play":
                playing.remove(number)
            elif shown["phase"] in ("choose", "ended", "away"):
                design = flow.lab.designs[flow.lab.subjects[number].treatment]
                message = _answer(number, design, shown)
                send(number, message)
                send(number, message)  # A repeat must change nothing.
        if flow.lab.size == before:
            time.sleep(0.002)  # Bots are thinking.
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()
    transaction.expire_on_commit = True
    _check(flow.lab, group.get_players())


def _answer(number: int, design: Design, shown: _Row) -> _Row:
    message = {key: shown[key] for key in ("supergame", "round")}
    if shown["phase"] != "choose":
        return message | {"type": "back" if shown["phase"] == "away" else "continue", "guess": True}
    actions = {design.cooperate_label: "C", design.defect_label: "D"}
    history = (actions[row["own"]] + actions[row["other"]] for row in shown["history"])
    state = strategy(STRATEGIES[(number - 1) % len(STRATEGIES)]).after(history)
    choice = design.label("C" if state.cooperate else "D")
    return message | {"type": "choose", "choice": choice, "belief": 70}


def _check(lab: Lab, players: list[Player]) -> None:
    header, *lines = custom_export(players)
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    by_key = {(row["subject"], row["supergame"], row["round"]): row for row in rows}
    expect(len(by_key), len(rows))
    for row in rows:
        other = by_key[row["partner"], row["supergame"], row["round"]]
        expect(other["partner"], row["subject"])
        expect(other["matching_group"], row["matching_group"])
        expect(other["action"], row["partner_action"])
        name = {"CC": "R", "CD": "S", "DC": "T", "DD": "P"}[row["action"] + row["partner_action"]]
        expect(row["payoff"], row[name])
    own = defaultdict(list)
    for row in rows:
        own[row["subject"]].append(row)
    for player in players:
        if lab.subjects[player.id_in_group].group:
            _check_subject(lab, player, own[str(player.id_in_group)])


def _check_subject(lab: Lab, player: Player, rows: list[_Row]) -> None:
    group = lab.groups[rows[0]["matching_group"] - 1]
    design, terms = group.design, terms_of(player.session)
    lengths = group.seating.lengths[: group.supergame]
    played = Counter(row["supergame"] for row in rows)
    counted = Counter(row["supergame"] for row in rows if not row["after_end"])
    expect(list(counted.values()), lengths)
    expect(list(played.values()), [rounds_played(n, design.rules.block_length) for n in lengths])

    partners = {(row["supergame"], row["partner"], row["partner_type"]) for row in rows}
    people = [partner for _, partner, kind in partners if kind == "human"]
    expect(len(partners), len(lengths))
    if design.matching == "perfect_stranger":
        expect(len(set(people)), len(people))
    if design.matching == "fixed":
        expect(len(set(people)), "<=", 1)
    if design.computer_chance in (0, 1):
        expect(len(people), 0 if design.computer_chance else len(lengths))

    paid = [row for row in rows if row["paid"]]
    supergames_paid = len({row["supergame"] for row in paid})
    expect(supergames_paid, 1 if design.payment == "random" else len(lengths))
    points = sum(row["payoff"] + (row["belief_points"] or 0) for row in paid)
    expect(round(player.points, 4), round(points, 4))
    rounding = player.payment - terms.fee - max(points, 0) * terms.rate
    expect(rounding, ">", -0.00501)
    expect(rounding, "<", max(design.round_up_to, 0.00501))
    in_otree = player.session._get_payoff_plus_participation_fee(player.payoff)
    expect(float(in_otree), player.payment)
