"""A policy that looks at the last k rounds, drawn as a grid of its 4^k states."""

import itertools
from collections.abc import Collection, Mapping

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Rectangle

from analysis.figures.style import INK, PALE_BLUE, PALE_ORANGE, panels, plain, styled
from pd_game.dilemma.game import OUTCOMES
from pd_game.errors import PdlabError

History = tuple[str, ...]
"""The last outcomes, the oldest first, such as ``("CC", "CD")``."""

MOST_MEMORY = 5


@styled
def policy_diagram(
    actions: Mapping[History, str],
    *,
    title: str = "",
    opening: History | None = None,
    cycle: Collection[History] = (),
) -> Figure:
    """The action after each history, with the opening state framed and the cycle's ringed."""
    memory = len(next(iter(actions), ()))
    if not 1 <= memory <= MOST_MEMORY or set(actions) != set(_histories(memory)):
        raise PdlabError(
            f"A policy is drawn from an action for each history of 1 to {MOST_MEMORY} rounds."
        )
    older = memory // 2
    rows, columns = _histories(older), _histories(memory - older)
    cell = 0.5 if memory < 3 else 0.35
    width = max(3.8, cell * len(columns) + 0.9)
    figure, (ax,) = panels(1, cell * len(rows), width=width, margin=1.45)
    for (y, row), (x, column) in itertools.product(enumerate(rows), enumerate(columns)):
        history = row + column
        fill = PALE_BLUE if actions[history] == "C" else PALE_ORANGE
        ax.add_artist(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=fill, ec="white", lw=1.5))
        ax.text(x, y, actions[history], size=10, ha="center", va="center_baseline")
        if history in cycle:
            ax.add_artist(Circle((x, y), 0.33, fill=False, ec=INK, lw=1.1, zorder=3))
        if history == opening:
            ax.add_artist(Rectangle((x - 0.44, y - 0.44), 0.88, 0.88, fill=False, lw=1.6, zorder=3))
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5), aspect=1)
    ax.set_xticks(range(len(columns)), ["\n".join(column) for column in columns])
    ax.set_yticks(range(len(rows)), [" ".join(row) for row in rows])
    recent = "Last round" if memory < 3 else f"Last {memory - older} rounds, the latest below"
    ax.set_xlabel(f"{recent} (own action first)")
    if older:
        ax.set_ylabel("The round before" if memory == 2 else "Before those")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    figure.suptitle(plain(title, int(11 * width)), weight="bold")
    marks = {"opening state": "s"} if opening else {}
    marks |= {"on the limit cycle": "o"} if cycle else {}
    if marks:
        keys = [Line2D([], [], marker=m, ls="", ms=9, mfc="none", c=INK) for m in marks.values()]
        figure.legend(keys, list(marks), loc="outside lower center", ncols=2)
    return figure


def _histories(rounds: int) -> list[History]:
    return list(itertools.product(OUTCOMES, repeat=rounds))
