"""All that the patches need to know of a lab session. No other patch reads the lab's state.

Callers hold oTree's global lock. `session` and `participant` are oTree's objects.
"""

from decimal import Decimal
from typing import Any

from pd_indefinite.ledger import ledger_of
from pd_indefinite.models import Player, Subsession
from pd_indefinite.results import settle, terms_of
from pd_lab.output.earnings import earnings
from pd_lab.play.state import Lab


def is_ours(config: Any) -> bool:
    """Whether a session config runs pdlab's app. The functions below are only for those."""
    return "pd_indefinite" in config["app_sequence"]


def language(session: Any) -> str:
    """The language of a lab session's first treatment."""
    return _lab(session).designs[0].language


def groups_by_seats(session: Any) -> bool:
    """Whether a subject's number decides their matching group."""
    return bool(session.config.get("grouping", "seats").strip().lower() == "seats")


def is_on_prolific(session: Any) -> bool:
    """Whether a lab session admits only those whose link has a Prolific id."""
    return bool(getattr(_lab(session).designs[0], "prolific", False))


def amounts(session: Any) -> dict[int, Decimal]:
    """What each subject is paid in all, by their number, as the payment list has it.

    The copies in oTree's tables are renewed on the way.
    """
    with ledger_of(Subsession.objects_first(session_id=session.id)).change() as flow:
        players = Player.objects_filter(session_id=session.id)
        return {player.id_in_group: settle(player, flow.lab).amount for player in players}


def currency(session: Any) -> str:
    """The currency in which subjects are told that they are paid."""
    return _lab(session).designs[0].currency


def numbers_out(session: Any) -> set[int]:
    """The numbers of the subjects who are out. The experimenter can also remove an empty place."""
    return {number for number, subject in _lab(session).subjects.items() if subject.out}


def numbers_past_play(session: Any) -> set[int]:
    """The numbers of the places whose matching group has ended, or is in its last supergame."""
    groups = [group for group in _lab(session).groups if group.is_final]
    return {subject.number for group in groups for subject in group.subjects}


def is_done(participant: Any) -> bool:
    """Whether someone has nothing left to answer, in pdlab's app or in one after it."""
    return _lab(participant.session).subjects[participant.id_in_session].is_through


def is_finished(session: Any, *, more_may_come: bool = False) -> bool:
    """Whether play has taken place and all who came are done, or were left behind by their group.

    With `more_may_come`, a place that nobody has taken keeps the lab session open for as long as
    it could be played.
    """
    lab, terms = _lab(session), terms_of(session)
    subjects = lab.subjects.values()
    if not any(subject.places for subject in subjects) and not all(s.out for s in subjects):
        return False
    for subject in subjects:
        if subject.is_through:
            continue
        left_behind = subject.group is not None and earnings(lab, subject, terms).final
        unused = subject.stage == "absent" and not more_may_come
        if subject.stage == "after" or not (left_behind or unused):
            return False
    return True


def _lab(session: Any) -> Lab:
    return ledger_of(Subsession.objects_first(session_id=session.id)).flow.lab
