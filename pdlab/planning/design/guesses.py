"""Guesses about people that a plan needs beyond their strategies. The user can set each."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, Field

from pd_game.files.validation import validated

_Chance = Annotated[float, Field(ge=0, le=1)]
_Most = Annotated[float, Field(ge=0.05, le=1)]


class Guesses(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """The values of `--assume`. The defaults are round numbers, and no measurements."""

    delegate: _Chance = 0.5
    """The chance that a subject hands a supergame to one of the delegates."""
    follow: _Chance = 0.5
    """The chance that a subject takes a proposed move, whatever they would have chosen."""
    carry_over: _Chance = 0.5
    """The chance that a subject is as cooperative, relative to the others, in two parts."""
    answer_seconds: float = Field(default=15.0, ge=0, le=3600)
    """The mean time for a step during play, such as stating a plan or picking a message."""
    show_up: _Most = 0.85
    """The chance that someone who is invited comes."""
    qualify: _Most = 0.9
    """Where groups form on arrival, the chance of consenting, passing the quiz and waiting."""
    finish: _Most = 1.0
    """The chance that a subject who starts to play stays to the end."""
    other_minutes: float = Field(default=10.0, ge=0, le=600)
    """The time for consent, instructions, quiz and questionnaire, for a platform's least pay."""
    wait_minutes: float = Field(default=2.0, ge=0, le=600)
    """The mean wait until a subject's matching group starts."""
    platform_fee: _Chance = 1 / 3
    """The share of all payments that a platform such as Prolific adds as its fee."""


def read_guesses(given: Mapping[str, Any] | None) -> Guesses:
    """Check the user's values, whose names may have hyphens or capitals."""
    values = {key.lower().replace("-", "_"): value for key, value in (given or {}).items()}
    return validated(Guesses, values, "What you assume")
