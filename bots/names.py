"""Player names: ``kind:argument?key=value&key=value``."""

from pd_game.names import Name


class PlayerName(Name):
    """A player's name, such as ``q?memory=2``."""

    what = "player"
