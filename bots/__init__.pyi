from .registry import players as players
from .registry import prepare as prepare
from .source import PlayerSource as PlayerSource
from .source import Seat as Seat
