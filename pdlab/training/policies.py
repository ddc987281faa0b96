"""Look at one policy: as a table, or as a diagram."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bots.qlearning.any_game.policy import GamePolicy
from bots.qlearning.nearest import nearest_strategies
from bots.qlearning.policy import Policy
from bots.qlearning.policy_file import load_policy as load_policy
from pd_game.files.output_files import FIGURE_ENDINGS, check_file, write_file
from pdlab.training import game_policies

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def describe_policy(policy: Policy) -> dict[str, Any]:
    """The policy's name, nearest strategy, limit cycle with its cooperation rate, and opening."""
    defects = np.array([policy.actions]) == "D"
    on_cycle = np.isin([range(len(policy.states))], policy.cycle)
    (strategy,), (agreement,) = nearest_strategies(defects, on_cycle, policy.origin.cell.memory)
    cycle = [policy.states[state] for state in policy.cycle]
    return {
        "policy": policy.name,
        "strategy": str(strategy),
        "agreement": float(agreement),
        "cooperation": sum(state[-2:].count("C") for state in cycle) / (2 * len(cycle)),
        "cycle": cycle,
        "opening": policy.opening,
    }


def policy_table(policy: Policy) -> pd.DataFrame:
    """A row per state, with the greedy action and both Q-values."""
    table = pd.DataFrame(policy.q_values, columns=["q_cooperate", "q_defect"])
    return pd.DataFrame({"state": policy.states, "action": policy.actions}).join(table)


def draw_policy(
    policy: Policy | GamePolicy | str | Path, out: str | Path | None = None
) -> "Figure":
    """Draw a policy's action in each state, with the limit cycle marked.

    Args:
        policy: A policy, its file or its name.
        out: A PNG, PDF or SVG file to save the diagram as.

    Returns:
        The matplotlib figure.
    """
    if not isinstance(policy, Policy | GamePolicy):
        policy = load_policy(policy)
    figure = _diagram(policy) if isinstance(policy, Policy) else game_policies.diagram(policy)
    if out is not None:
        save_figure(figure, out)
    return figure


def save_figure(figure: "Figure", out: str | Path) -> None:
    """Save a figure as PNG, PDF or SVG."""
    from analysis.figures.style import render

    check_file(out, FIGURE_ENDINGS)
    write_file(out, render(figure, Path(out).suffix.lower()[1:]))


def _diagram(policy: Policy) -> "Figure":
    from analysis.figures.policies import policy_diagram

    histories = {state: tuple(state.split("-")) for state in policy.states}
    about = describe_policy(policy)
    return policy_diagram(
        dict(zip(histories.values(), policy.actions, strict=True)),
        title=f"Run {policy.origin.run}, player {policy.origin.player}: near {about['strategy']}",
        opening=histories.get(policy.opening),
        cycle=[histories[state] for state in about["cycle"]],
    )
