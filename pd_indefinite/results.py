"""The copies that oTree's own tables get of the lab's state, for its pages and its exports."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from otree.api import Currency
from otree.database import db
from otree.lookup import get_min_idx_for_app
from sqlalchemy import bindparam, text
from sqlalchemy.ext import baked
from sqlalchemy.orm import joinedload

from pd_indefinite.models import Player
from pd_lab.log import events
from pd_lab.log.model import Subject
from pd_lab.output.earnings import Earnings, PaymentTerms, earnings
from pd_lab.output.rows import subject_answers
from pd_lab.pages.screen import Screen, payment_screen
from pd_lab.play import agenda
from pd_lab.play.state import Lab

PAGES = ("consent", "instructions", "quiz", "play", "questionnaire", "payment")

ANSWER_TYPES = {
    "consent": bool,
    "quiz_attempts": int,
    "quiz_passed": bool,
    "quiz_answers": str,
    "age": int,
    "gender": str,
    "studies": str,
    "approach": str,
}
"""The answers for which oTree's table of players has a column."""

# These statements are built once. Building them for each screen would cost more than running them.
_ANSWERS = text(
    "UPDATE pd_indefinite_player SET "
    + ", ".join(f"{name} = COALESCE(:{name}, {name})" for name in ANSWER_TYPES)
    + " WHERE subsession_id = :subsession AND id_in_group = :number"
)
_MOVE = text(
    "UPDATE otree_participant SET _index_in_pages = :index, _current_page_name = :name "
    "WHERE _session_code = :session AND id_in_session IN :numbers "
    "AND _index_in_pages BETWEEN :first AND :last AND NOT _is_bot"
).bindparams(bindparam("numbers", expanding=True))

_PLAYERS = baked.bakery()(
    lambda session: (
        session.query(Player)
        .filter(Player.subsession_id == bindparam("subsession"))
        .filter(Player.id_in_group.in_(bindparam("numbers", expanding=True)))
        .options(joinedload(Player.participant), joinedload(Player.session))
    )
)


def terms_of(session: Any) -> PaymentTerms:
    """The fee and the rate that are in force."""
    config = session.config
    return PaymentTerms(
        float(config["real_world_currency_per_point"]), float(config["participation_fee"])
    )


def earnings_of(player: Player, lab: Lab, terms: PaymentTerms) -> Earnings:
    """A subject's earnings, with their payoffs in the lab session's other apps."""
    has_others = lab.designs[0].context.has_other_apps
    others = float(player.participant.payoff - player.payoff) if has_others else 0.0
    return earnings(lab, lab.subjects[player.id_in_group], terms, others)


def may_adjust_payoff(lab: Lab, subject: Subject) -> bool:
    """Whether a subject has come, and no other app can still read or set their payoff."""
    has_others = lab.designs[0].context.has_other_apps
    return subject.stage != "absent" and (subject.is_through or not has_others)


def settle(player: Player, lab: Lab) -> Earnings:
    """Copy a subject's result to oTree, so that its Payments page shows the same amount."""
    subject, terms = lab.subjects[player.id_in_group], terms_of(player.session)
    earned = earnings_of(player, lab, terms)
    player.treatment = lab.part_of(subject).design.name
    player.matching_group = subject.group.number if subject.group else None
    player.points = earned.own_points
    player.payment = float(earned.amount)
    payoff = Currency(earned.own_points)
    in_otree = player.session._get_payoff_plus_participation_fee(Currency(earned.all_points))
    if may_adjust_payoff(lab, subject) and terms.rate and float(in_otree) != player.payment:
        # oTree can't round or pay for waiting, so the payoff takes up the difference.
        payoff = Currency((player.payment - terms.fee) / terms.rate - earned.other_apps_points)
    if gain := payoff - player.payoff:
        # Assigning to `player.payoff` does the same, but also commits in the middle of a change.
        player._payoff += gain
        player.participant.payoff += gain
    return earned


def settle_for_screen(player: Player, lab: Lab) -> Screen:
    """Settle a subject's result, and give the screen that shows it."""
    subject, terms = lab.subjects[player.id_in_group], terms_of(player.session)
    return payment_screen(lab, subject, settle(player, lab), terms, player.participant.label)


def players_of(subsession_id: int, subjects: Iterable[Subject]) -> list[Player]:
    """The subjects' rows in oTree's tables, with all that `settle` reads, in one query."""
    numbers = [subject.number for subject in subjects]
    found: list[Player] = _PLAYERS(db._db).params(subsession=subsession_id, numbers=numbers).all()
    return found


def copy_changes(lab: Lab, session_code: str, subsession_id: int) -> None:
    """Bring oTree's tables up to date with the lab's unsaved events."""
    answered: set[Subject] = set()
    moved: set[Subject] = set()
    finishing: set[Subject] = set()
    for event in lab.unsaved:
        if isinstance(event, events.Answered) and not event.supergame:
            moved.add(lab.subjects[event.subject])
            if event.values:
                answered.add(lab.subjects[event.subject])
        elif isinstance(event, events.Status) and (event.stage or event.out is not None):
            moved.add(lab.subjects[event.subject])
            if event.out is not None or event.stage == "after":
                finishing.add(lab.subjects[event.subject])
        elif isinstance(event, events.MadeLast):  # Those who play follow when they finish.
            finishing.update(s for s in lab.groups[event.group - 1].subjects if not s.playing)
    if answered:
        db._db.execute(_ANSWERS, [_answer_row(lab, each, subsession_id) for each in answered])
    if finishing:
        for player in players_of(subsession_id, finishing):
            settle(player, lab)
    if moved:
        _move_counters(lab, session_code, moved)


def _answer_row(lab: Lab, subject: Subject, subsession_id: int) -> dict[str, Any]:
    """The values for `_ANSWERS`. An answer that doesn't fit its column is left out."""
    answers = subject_answers(lab, subject)
    fitting = {
        name: answers[name] if type(answers.get(name)) is kind else None
        for name, kind in ANSWER_TYPES.items()
    }
    return fitting | {"subsession": subsession_id, "number": subject.number}


def _move_counters(lab: Lab, session_code: str, subjects: set[Subject]) -> None:
    """Set oTree's page counter of each subject to the page that they belong on.

    oTree's Monitor tab and its "advance slowest" go by that counter.

    It is moved only among our pages. oTree's bots move theirs by the pages that they submit.
    """
    first = get_min_idx_for_app(session_code, "pd_indefinite")
    by_page = defaultdict(list)
    for subject in subjects:
        by_page[agenda.page_of(lab, subject)].append(subject.number)
    where = {"session": session_code, "first": first, "last": first + len(PAGES) - 1}
    for page, numbers in by_page.items():
        if page in PAGES[1:]:  # Everyone begins on the first.
            position = {"index": first + PAGES.index(page), "name": page.title()}
            db._db.execute(_MOVE, where | position | {"numbers": numbers})
