"""The section on how the policies of learning machines moved.

A learner's `bot_policy` has its greedy action, C or D, for each state that it can be in.
"""

import numpy as np
import pandas as pd

from analysis.document import Document
from analysis.figures.charts import lines
from analysis.report.designs.shares import add_shares, has, share_table, widened, with_columns
from analysis.report.layout import add_figures
from analysis.report.material import Material
from pd_game.dilemma.game import OUTCOMES

_MOST_POINTS = 40


def add(page: Document, material: Material) -> None:
    if not has(material, "bot_policy"):
        return
    choices = widened(material, with_bots=True, with_delegated=True, with_stand_ins=True)
    choices = choices.among(choices.groups.index[choices.groups["game"].isna()])
    rows = with_columns(material, choices.all_rows, "bot_policy")
    if rows.empty:
        return
    page.heading("Learning machines")
    page.paragraph(
        "A learner's policy is the action that it values most in each state, whatever it tries out "
        "meanwhile. With a memory of one round, the states are the four outcomes, the learner's "
        "own action first. This section covers all supergames, whatever the window."
    )
    _add_first_and_last(page, rows)
    _add_figure(page, rows)


def _cooperation(policies: pd.Series) -> dict[str, pd.Series]:
    """Whether each policy plays C after each outcome or, with a longer memory, in what share."""
    texts = policies.astype("str")
    is_short = texts.str.len() == len(OUTCOMES)
    measures = {
        f"C after {outcome}": (texts.str[place] == "C").where(is_short)
        for place, outcome in enumerate(OUTCOMES)
    }
    return measures | {"States with C": (texts.str.count("C") / texts.str.len()).where(~is_short)}


def _add_first_and_last(page: Document, rows: pd.DataFrame) -> None:
    learners = rows.groupby(["group", "subject"])
    moved = learners["bot_policy"].transform("first") != rows["bot_policy"]
    ends = pd.concat(
        [
            learners.head(1).assign(when="first", moved=np.nan),
            learners.tail(1).assign(when="last", moved=moved.astype(float)),
        ],
        ignore_index=True,
    )
    measures = _cooperation(ends["bot_policy"]) | {"Policy differs from the first": ends["moved"]}
    caption = "The learners' policies at their first and last decision. N counts learners."
    add_shares(page, "learners", ends, {"when": "Decision"}, measures, caption)


def _add_figure(page: Document, rows: pd.DataFrame) -> None:
    """The policy at the end of each supergame or, if there is only one, in each round."""
    x = "supergame" if rows["supergame"].nunique() > 1 else "round"
    points = np.unique(np.linspace(rows[x].min(), rows[x].max(), _MOST_POINTS).round())
    rows = rows[rows[x].isin(points)].drop_duplicates(["group", "subject", x], keep="last")
    table = share_table(rows, ["group", x], _cooperation(rows["bot_policy"]))
    when = "at its last decision in each supergame" if x == "supergame" else "in each round"
    add_figures(
        page,
        "learners-policies",
        table.drop(columns=["low", "high"]),
        "group",
        lambda part: lines(
            part,
            x,
            "share",
            series="measure",
            panel="group",
            xlabel=x.capitalize(),
            ylabel="Share of learners",
        ),
        f"How often a learner's policy is to cooperate, {when}.",
    )
