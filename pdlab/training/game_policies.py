"""Look at one policy of any game, and at the response to a forced deviation."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bots.qlearning.any_game.policy import GamePolicy
from pd_game.errors import PdlabError
from pd_game.games.theory import theory_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PANELS = 36


def describe(policy: GamePolicy) -> dict[str, Any]:
    """The policy's name and game, its group's limit cycle with its profit gain, and its opening."""
    cell = policy.origin.cell
    rounds = [state % cell.states.profiles for state in policy.cycle if cell.memory]
    points = cell.states.points[rounds].mean() if rounds else np.nan
    return {
        "policy": policy.name,
        "game": cell.stage.name,
        "player": policy.origin.player,
        "cycle": [cell.states.spelled([profile]) for profile in rounds],
        "profit_gain": float(theory_of(cell.stage).efficiency(points)),
        "opening": policy.opening,
    }


def in_words(policy: GamePolicy) -> str:
    """What the policy does, and for two players with a memory of one round its whole table."""
    from analysis.tables import to_text

    about, cell = describe(policy), policy.origin.cell
    lines = [policy.name, f"Player {about['player']} in {about['game'][:80]}"]
    if not cell.memory:
        return "\n".join([*lines, f"It has no memory, and always plays {policy.action(0)}."])
    lines += [
        f"Limit cycle: {' > '.join(about['cycle'])} (profit gain {about['profit_gain']:.2f})",
        f"Opening: {about['opening']}",
        "",
        "Its next action after the cycle's first round, by what one other player did in it:",
        to_text(_reactions(policy)),
        "",
        f"--format csv lists all {cell.states.count:,} states, and --diagram draws them.",
    ]
    return "\n".join(lines)


def _reactions(policy: GamePolicy) -> pd.DataFrame:
    """The next action after each action of each other player, in the cycle's first state."""
    states, state = policy.origin.cell.states, policy.cycle[0]
    last, rows = states.actions[state % states.profiles], []
    for role, names in enumerate(states.stage.actions):
        for action, name in enumerate(names if role + 1 != policy.origin.player else ()):
            reached = state + (action - last[role]) * states.strides[role]
            rows.append((role + 1, name, policy.action(reached)))
    return pd.DataFrame(rows, columns=["player", "plays", "next action"])


def table(policy: GamePolicy) -> pd.DataFrame:
    """A row per state, with the greedy action."""
    return pd.DataFrame({"state": policy.states, "action": policy.actions})


def diagram(policy: GamePolicy) -> "Figure":
    """The action by its own last one and another player's, in a panel for the rest of the state."""
    from analysis.figures.policy_maps import policy_map

    cell, own = policy.origin.cell, policy.origin.player - 1
    states, other = cell.states, 0 if own else 1
    count = states.count // states.sizes[own] // states.sizes[other]
    if not 1 <= count <= _MOST_PANELS:
        raise PdlabError(
            f"A policy with {states.count:,} state{'s' * (states.count > 1)} makes no diagram. "
            "`pdlab policy --format csv` lists its actions."
        )
    earlier = (cell.memory - 1) * cell.stage.players
    numbers = np.arange(states.count).reshape(states.sizes * cell.memory)
    numbers = np.moveaxis(numbers, (earlier + own, earlier + other), (-2, -1))
    numbers = numbers.reshape(count, *numbers.shape[-2:])
    titles = []
    for first in numbers[:, 0, 0].tolist():
        *before, last = states.history(first)
        rest = [(role, name) for role, name in enumerate(states.named(last))]
        words = [f"player {role + 1}: {name}" for role, name in rest if role not in (own, other)]
        titles.append(", ".join([f"before: {states.spelled(before)}"] * bool(before) + words))
    return policy_map(
        np.frombuffer(policy.greedy, np.uint8)[numbers],
        np.isin(numbers, policy.cycle),
        titles,
        own=cell.stage.actions[own],
        other=cell.stage.actions[other],
        other_label=f"Player {other + 1}'s last action",
        title=f"Run {policy.origin.run}, player {own + 1}",
    )


def response_chart(responses: pd.DataFrame, ylabel: str = "Mean action") -> "Figure":
    """Draw `GameSweep.responses`: the actions if they are numbers, and otherwise the points."""
    from analysis.figures.charts import lines

    if "deviator" not in responses:
        responses, ylabel = responses.rename(columns=lambda c: c.removesuffix("_points")), "Points"
    long = responses.melt(["cell", "round"], ["deviator", "rival"], "who")
    return lines(
        long,
        "round",
        "value",
        series="who",
        panel="cell",
        xlabel="Round (the deviation is in round 1)",
        ylabel=ylabel,
        rate=False,
    )
