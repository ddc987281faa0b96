"""An online crowd: people who arrive one by one, have slow phones, or leave at any step."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from pd_game.errors import check_range

SLOW_SECONDS = (0.3, 1.5)
"""The least and most that a slow phone adds to each click and page."""

_EXITS = ("consent", "instructions", "quiz", "lobby", "play", "questionnaire")
_MOST_CLICKS_BEFORE_LEAVING = 12


class Habits(NamedTuple):
    """What one of the crowd does.

    They leave on the screen `leaves_at`, if that is given; in play, after so many `clicks`. They
    either press the button to stop, or just close the page.
    """

    arrives: float
    is_slow: bool
    leaves_at: str
    clicks: int
    says_so: bool


@dataclass(frozen=True)
class Crowd:
    """How subjects come and go: evenly within `seconds`, with a share `slow` and one `leaving`."""

    seconds: float = 0.0
    slow: float = 0.0
    leaving: float = 0.0

    def __post_init__(self) -> None:
        check_range("The seconds within which subjects arrive", self.seconds, 0, 3600)
        check_range("The share with slow phones", self.slow, 0, 1)
        check_range("The share who leave", self.leaving, 0, 0.9)

    def draw(self, chance: random.Random) -> Habits:
        """One subject's habits."""
        return Habits(
            arrives=self.seconds * chance.random(),
            is_slow=chance.random() < self.slow,
            leaves_at=chance.choice(_EXITS) if chance.random() < self.leaving else "",
            clicks=chance.randrange(_MOST_CLICKS_BEFORE_LEAVING),
            says_so=chance.random() < 0.25,
        )
