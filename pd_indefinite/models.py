"""The tables. oTree has no migrations, so their columns never change.

Play is stored as events, which can hold whatever a later design needs. All supergames lie in one
oTree round, since creating a round for each would take minutes for a large lab session.
"""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, models
from sqlalchemy import Column, ForeignKey, Integer, UniqueConstraint


class C(BaseConstants):
    NAME_IN_URL = "study"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    seed = models.StringField()


class Group(BaseGroup):
    """Everyone, so `id_in_group` is the subject's number. Matching groups are in the events."""


class Player(BasePlayer):
    """A subject's answers, and a copy of their result for oTree's own pages and exports."""

    consent = models.BooleanField()
    quiz_attempts = models.IntegerField(initial=0)
    quiz_passed = models.BooleanField()
    quiz_answers = models.LongStringField(initial="[]")
    age = models.IntegerField()
    gender = models.StringField()
    studies = models.StringField()
    approach = models.LongStringField()
    treatment = models.StringField()
    matching_group = models.IntegerField()
    points = models.FloatField()
    payment = models.FloatField()


class Event(ExtraModel):
    """A line of a lab session's log, as JSON. Two servers can't both write the same line."""

    __table_args__ = (UniqueConstraint("subsession_id", "number"),)

    subsession_id = Column(
        Integer, ForeignKey("pd_indefinite_subsession.id", ondelete="CASCADE"), nullable=False
    )
    number = Column(Integer, nullable=False)
    data = models.LongStringField(null=False)
