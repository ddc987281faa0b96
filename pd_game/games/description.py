"""A game by its name, and its theory as `pdlab game` shows it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any

from tabulate import tabulate

from pd_game.games.formulas import Bertrand, GroupDilemma, Logit, PublicGoods
from pd_game.games.kinds import repeated
from pd_game.games.names import is_sequential, read_game
from pd_game.games.theory import theory_of
from pd_game.rules.stage import Profile, RepeatedGame, StageGame

_MOST_ROWS = 64
_MOST_COLUMNS = 8
_MOST_NAMED = 12


def game(name: str, delta: float = 0.9, moves: str = "simultaneous") -> RepeatedGame:
    """A repeated game by its name, for `play`, `tournament` and `train`.

    Args:
        name: A stage game with its options, such as "bertrand?players=3".
        delta: The chance that a supergame goes on after a round.
        moves: "sequential" lets the roles move in their order, each seeing the earlier moves.

    Returns:
        The game. Its `stage` has the `actions` of each role, and the `points` of a profile.

    Example:
        >>> game("bertrand").stage.points(("3", "4"))
        (180.0, 0.0)
    """
    return repeated(read_game(name, sequential=is_sequential(moves)), delta)


def game_theory(game: RepeatedGame | str) -> "GameTheory":
    """A stage game's payoffs, its pure equilibria and the δ that cooperation needs.

    Args:
        game: A game, or its name.

    Returns:
        A result that prints as text, and has `to_dict`.

    Example:
        >>> game_theory("public-goods").to_dict()["critical_delta"]
        0.5
    """
    return GameTheory(read_game(game) if isinstance(game, str) else game.stage)


@dataclass(frozen=True, repr=False)
class GameTheory:
    """What `game_theory` gives."""

    stage: StageGame

    def to_dict(self) -> dict[str, Any]:
        """What `pdlab game --format json` prints."""
        theory = theory_of(self.stage)
        return {
            "game": self.stage.name,
            "players": self.stage.players,
            "actions": [list(own) for own in self.stage.actions],
            "pure_nash": [list(profile) for profile in theory.equilibria],
            "up_to_symmetry": theory.up_to_symmetry,
            "unlisted": theory.unlisted,
            "best": theory.best and list(theory.best),
            "critical_delta": theory.critical_delta,
            "efficiency_scale": [theory.low, theory.high],
        }

    def payoffs(self) -> tuple[str, list[str], list[list[Any]]]:
        """A caption, a header and rows of points. A large game shows only some of its profiles."""
        stage = self.stage
        own, other = stage.actions[:2]
        if isinstance(stage, GroupDilemma):
            rows = [[own[0], *stage.cooperate], [own[1], *stage.defect]]
            caption = f"Own points, by the own action and the number of others who choose {own[0]}"
            return caption, ["action", *map(str, range(stage.players))], rows
        if stage.is_symmetric and (stage.players == 2 or _formula(stage)):
            shown, others = _spread(other), stage.players - 1
            rows = [
                [one, *(stage.points((one, *[theirs] * others))[0] for theirs in shown)]
                for one in _spread(own, 2 * _MOST_COLUMNS)
            ]
            who = "the other chooses" if others == 1 else "all others choose"
            return f"Own points, by the own action and what {who}", ["action", *shown], rows
        roles = range(1, stage.players + 1)
        header = [f"{what}_{role}" for what in ("action", "points") for role in roles]
        profiles = list(product(*stage.actions))
        rows = [[*profile, *stage.points(profile)] for profile in profiles[:_MOST_ROWS]]
        part = f", for the first {_MOST_ROWS} profiles" if len(profiles) > _MOST_ROWS else ""
        return f"Each role's points{part}", header, rows

    def __repr__(self) -> str:
        stage, (caption, header, rows) = self.stage, self.payoffs()
        cells = [[cell if isinstance(cell, str) else f"{cell:.5g}" for cell in row] for row in rows]
        table = tabulate(cells, header, disable_numparse=True, stralign="right")
        moves = "move in turn" if stage.sequential else "move at the same time"
        intro = f"{stage.name}\n{stage.players} players {moves}. {_formula(stage)}".strip()
        return "\n\n".join([intro, f"{caption}:\n{table}", "\n".join(self._findings())])

    def _findings(self) -> Iterable[str]:
        stage, theory = self.stage, theory_of(self.stage)
        listed = "; ".join(map(_named, theory.equilibria[:_MOST_NAMED])) or "none"
        more = theory.unlisted + len(theory.equilibria[_MOST_NAMED:])
        kind = " with simultaneous moves" * stage.sequential
        kind += ", up to symmetry" * theory.up_to_symmetry
        yield f"Pure Nash equilibria{kind}: {listed}{f'; and {more:,} more' if more else ''}."
        if theory.best is None:
            yield "There is no profile in which all choose the same action."
        else:
            points = ", ".join(f"{value:.5g}" for value in stage.points(theory.best))
            yield f"The best symmetric profile is {_named(theory.best)}, which pays {points}."
        if theory.best and theory.worst:
            threat = f"Reverting for good to {_named(theory.worst)}"
            if theory.critical_delta is None:
                yield f"{threat} sustains it at no δ."
            elif theory.critical_delta == 0:
                yield "Nobody gains by leaving it, so it is sustained at any δ."
            else:
                yield f"{threat} sustains it from δ = {theory.critical_delta:.3f}."
        yield f"Efficiency goes from {theory.low:.5g} to {theory.high:.5g}: from {theory.scale}."


def _named(profile: Profile) -> str:
    return f"({', '.join(profile)})"


def _spread(actions: tuple[str, ...], most: int = _MOST_COLUMNS) -> tuple[str, ...]:
    """Up to about so many of the actions, evenly spaced, with the first and the last."""
    step = -(-(len(actions) - 1) // (most - 1))
    return (*actions[:-1:step], actions[-1])


def _formula(stage: StageGame) -> str:
    match stage:
        case PublicGoods(endowment=endowment, mpcr=mpcr):
            return f"Each gets what they keep of {endowment}, and {mpcr:g} times all contributions."
        case Bertrand(buyers=buyers, value=value):
            return f"The cheapest firms share {buyers} buyers, if their price is at most {value}."
        case Logit():
            return (
                f"With any price allowed, the equilibrium is {stage.equilibrium_price:.5f} and the "
                f"joint optimum {stage.joint_price:.5f}."
            )
    return ""
