"""What a step does to an experiment's time, cost and choices, as `pdlab plan` simulates it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Platform:
    """A platform that recruits and pays the subjects, and charges a fee on all that they get.

    Attributes:
        name: Its name.
        least_hourly_pay: The least `participation_fee` that it allows, for an hour.
    """

    name: str
    least_hourly_pay: float


@dataclass(frozen=True)
class PlanEffect:
    """A step's effect on a plan. Without one, a step in play takes the time of an answer.

    Attributes:
        keys: The step's keys that the plan accounts for. It names any other key that is set.
        assumptions: Sentences for the plan. They may use a value of `--assume`, as in ``{follow}``.
        moves: Whether the step's `players` are delegates or advisers, or the subjects' own plans
            make their moves.
        first_round_only: Whether a step in a round is asked only in a supergame's first.
        takes_all_its_time: Whether it lasts as long as its `seconds` allow.
        endowment: The points with which a subject starts.
        pay_per_minute_waited: Money for waiting until a matching group starts.
        platform: The platform that pays the subjects.
    """

    keys: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    moves: Literal["", "delegates", "advice", "plans"] = ""
    first_round_only: bool = False
    takes_all_its_time: bool = False
    endowment: float = 0.0
    pay_per_minute_waited: float = 0.0
    platform: Platform | None = None
