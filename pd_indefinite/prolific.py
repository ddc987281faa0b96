"""The ids in a Prolific link, kept in a table of their own.

No export of the lab session reads it, so the data can be shared without them.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from otree.database import AnyModel, db
from otree.models import Participant
from sqlalchemy import Column, ForeignKey, Integer, String

_PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


class Ids(NamedTuple):
    """A person, a study, and that person's submission to it. The last two may be empty."""

    person: str
    study: str
    submission: str


class Submission(AnyModel):
    """The place that a Prolific participant has in a lab session."""

    __tablename__ = "pdlab_prolific_submission"

    participant_id = Column(
        Integer, ForeignKey("otree_participant.id", ondelete="CASCADE"), nullable=False, unique=True
    )
    prolific_pid = Column(String(64), nullable=False, index=True)
    study_id = Column(String(64), nullable=False)
    submission_id = Column(String(64), nullable=False)


def looks_real(person: str) -> bool:
    """Whether a person's id has the form of those that Prolific gives out."""
    return bool(re.fullmatch(r"[0-9a-f]{24}", person))


def has_ids(query: Mapping[str, str]) -> bool:
    """Whether a link is meant to carry a Prolific id, be that sound or not."""
    return any(name.upper() == _PARAMETERS[0] for name in query)


def has_person(query: Mapping[str, str]) -> bool:
    """Whether the person's id is sound, whatever the other two are."""
    return bool(_ID.fullmatch(_given(query).person))


def ids_in(query: Mapping[str, str]) -> Ids | None:
    """The ids in a link, unless the person's is missing or one is still a placeholder."""
    ids = _given(query)
    return ids if ids.person and all(_ID.fullmatch(each) for each in ids if each) else None


def _given(query: Mapping[str, str]) -> Ids:
    values = {name.upper(): value.strip().lower() for name, value in query.items()}
    return Ids(*(values.get(name, "") for name in _PARAMETERS))


def submission_of(ids: Ids, session: Any) -> Submission | None:
    """The place that a person has in this lab session, or in any other of the same study.

    Where a link has no study's id, every study counts as the same.
    """
    found = db.query(Submission, Participant.session_id).join(Participant)
    own = found.filter(Submission.prolific_pid == ids.person).order_by(Submission.id.desc())
    for submission, session_id in own:
        same_study = not ids.study or submission.study_id in ("", ids.study)
        if same_study or (session is not None and session_id == session.id):
            return submission
    return None


def remember(ids: Ids, place: Participant) -> None:
    """Store that a place is this person's."""
    db.add(
        Submission(
            participant_id=place.id,
            prolific_pid=ids.person,
            study_id=ids.study,
            submission_id=ids.submission,
        )
    )


def submissions_in(session: Any) -> dict[int, Submission]:
    """The submissions of a lab session, by subject number."""
    found = db.query(Participant.id_in_session, Submission).join(Submission)
    return dict(found.filter(Participant.session_id == session.id).order_by(Submission.id))
