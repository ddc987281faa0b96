"""The first section on other games than the dilemma: actions, efficiency and points."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.document import Document
from analysis.figures.charts import histogram
from analysis.labels import counted
from analysis.measures import ACTION, COOPERATION, EFFICIENCY, SHARE, cooperative
from analysis.report import summary
from analysis.report.layout import add_figures, add_table, crossed
from analysis.report.material import Material
from analysis.statistics.choices import Choices
from analysis.statistics.play import FEW_ACTIONS, MEASURES, action_shares, has_labels, means_table
from analysis.statistics.printing import in_units

_METHOD = (
    "Means are taken over the scored choices, so that longer supergames weigh more. Standard "
    "errors are clustered by {unit}, with the factor G/(G − 1) for G units. The 95% intervals of "
    "shares are Korn and Graubard's, and those of other means use Student's t, widened for unequal "
    "units. A round's efficiency comes from the mean points of all who played it, by the "
    "game's own table, so it is the same for each role. Points are before any discounting."
)
_ONLY_DILEMMA = (
    "The theory of Grim, regressions on it, best responses and the sections on kinds of player, "
    "predictions and learners are only for the two-player dilemma with simultaneous moves."
)


def add(page: Document, material: Material) -> None:
    choices = material.choices
    if choices.is_dilemma:
        return
    table, shares = means_table(choices), action_shares(choices, choices.rows)
    page.heading("Play")
    page.paragraph(" ".join([*_in_brief(choices, table, shares), *choices.notes]))
    caption = "The groups, and their means where the game has any."
    if choices.has_errors:
        caption += f" In parentheses, standard errors clustered by {choices.unit_name}."
    add_table(page, "play", table, caption + _on_cooperation(choices), as_printed(table))
    if table[EFFICIENCY.name].isna().all():
        page.paragraph("Efficiency and theory need the game's points: name it with --game.")
    for caution in summary.cautions(choices):
        page.note(caution)
    _add_actions(page, choices, shares)
    for measured in material.main:
        summary.add_first_table(page, measured)
    if choices.has_errors:
        material.methods.append(_METHOD.format(unit=choices.unit_name))
    material.methods.append(_ONLY_DILEMMA)


def as_printed(table: pd.DataFrame) -> pd.DataFrame:
    """The groups' sizes and means as text, without the measures that no group has."""
    shown = {
        "Group": table["group"],
        "Subjects": table["subjects"].map("{:,}".format),
        "Independent units": table["units"],
        "Choices": table["choices"].map("{:,}".format),
    }
    for measure in MEASURES:
        if (values := table[measure.name]).notna().any():
            errors = table[f"{measure.name}_standard_error"]
            shown[measure.heading] = in_units(measure, values, errors)
    return pd.DataFrame(shown)


def shares_as_printed(shares: pd.DataFrame) -> pd.DataFrame:
    """The actions' shares as text, with a column for each action if they are few."""
    if shares["action"].nunique() > FEW_ACTIONS:
        return crossed(shares, {"action": "Action"}, "group", SHARE)
    return crossed(shares, {"group": "Group"}, "action", SHARE)


def _in_brief(choices: Choices, table: pd.DataFrame, shares: pd.DataFrame) -> Iterator[str]:
    """The opening sentences: the size of the data, and the range of each main measure."""
    subjects = counted(choices.rows["subject"].nunique(), "subject")
    groups = f" in {len(table)} groups" if len(table) > 1 else ""
    yield f"The report covers {counted(len(choices.rows), 'choice')} by {subjects}{groups}."
    own = ACTION if table[ACTION.name].notna().all() else COOPERATION
    known = [one for one in (own, EFFICIENCY) if table[one.name].notna().any()]
    for measure in known:
        values = table[measure.name].dropna()
        texts = in_units(measure, values) + "%" * measure.in_percent
        low, high = values.idxmin(), values.idxmax()
        name = "The mean action" if measure == ACTION else measure.title
        if texts[low] == texts[high]:
            yield f"{name} is {texts[low]}."
        else:
            ends = (f"{texts[end]} ({table.at[end, 'group']})" for end in (low, high))
            yield f"{name} ranges from {' to '.join(ends)}."
    if not known:
        most = shares.loc[shares["share"].idxmax()]
        where = f" in {most.group}" if groups else ""
        yield f"The commonest action is {most.action}, with {most.share:.1%}{where}."


def _on_cooperation(choices: Choices) -> str:
    """A sentence on what counts as cooperation, if anything does."""
    stages = dict.fromkeys(map(choices.stage, choices.groups.index))
    found = {
        stage.title if stage else "dilemma": action
        for stage in stages
        if (action := cooperative(stage))
    }
    if len(set(found.values())) > 1:
        listed = ", ".join(f"{action} in {game}" for game, action in found.items())
        return f" To cooperate is to choose {listed}."
    return f" To cooperate is to choose {next(iter(found.values()))}." if found else ""


def _add_actions(page: Document, choices: Choices, shares: pd.DataFrame) -> None:
    """How often each action was chosen. Groups with the same actions share a figure."""
    labelled = [group for group in choices.groups.index if has_labels(choices, group)]
    caption = "The share of each action, in percent (standard error)."
    add_table(
        page,
        "actions",
        shares,
        caption,
        shares_as_printed(shares),
        folded=not labelled or shares["action"].nunique() > FEW_ACTIONS,
    )
    numbered = choices.measured(ACTION)
    scales = [labels for _, labels in numbered.groups.groupby("scale", sort=False).groups.items()]
    for number, labels in enumerate(scales, 1):
        add_figures(
            page,
            "actions" if len(scales) == 1 else f"actions-of-game-{number}",
            numbered.among(labels).rows.sort_values("group"),
            "group",
            partial(_distribution, choices.actions(labels[0])),
            "How often each action was chosen.",
        )


def _distribution(actions: tuple[str, ...], rows: pd.DataFrame) -> Figure:
    """A bar for each action, in a panel for each group."""
    values = np.unique(np.array(actions, float))
    middles = (values[:-1] + values[1:]) / 2
    edges = [2 * values[0] - middles[0], *middles, 2 * values[-1] - middles[-1]]
    chosen = {str(group): own.to_numpy() for group, own in rows.groupby("group")["number"]}
    return histogram(chosen, "Action", bins=edges)
