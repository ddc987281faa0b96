"""The section on stated beliefs about the partner's action."""

import pandas as pd

from analysis.document import Document
from analysis.figures.charts import calibration_chart
from analysis.report.layout import LEAST_UNITS, add_figures, add_table, without_rough_intervals
from analysis.report.material import Material
from analysis.statistics.beliefs import MEASURES, belief_rows, belief_table, calibration
from analysis.statistics.printing import estimates

_METHOD = (
    "A belief is the stated chance that the partner's action in that round is C. The Brier score "
    "is the mean squared difference between belief and outcome: 0 is perfect, and always saying "
    "50% gives 0.25. A choice matches a belief if it is the action that the subject thinks more "
    "likely of the partner; beliefs of exactly 50% have no side. A first choice is a best reply if "
    "it is C at a belief above sizeBAD or D at one below, as if everybody played Grim or AllD; "
    "games with noise are left out of that."
)


def add(page: Document, material: Material) -> None:
    rows = belief_rows(material.choices)
    if rows.empty:
        return
    page.heading("Beliefs")
    if not material.choices.is_dilemma:
        page.paragraph(
            "Here C is the game's cooperative action or, without one, its first. The partner "
            "chose C if all the others did."
        )
    table = belief_table(rows, material.choices.groups)
    caption = (
        "The accuracy of beliefs, and how often choices follow them: in percent except for the "
        "Brier score, with clustered standard errors."
    )
    add_table(page, "beliefs", table, caption, _as_printed(table))
    _add_calibration(page, calibration(rows))
    material.methods.append(_METHOD)


def _as_printed(table: pd.DataFrame) -> pd.DataFrame:
    percents = estimates(table["mean"], table["standard_error"])
    scores = estimates(table["mean"], table["standard_error"], scale=1, digits=3)
    cells = table.assign(cell=scores.where(table["measure"] == "brier", percents))
    wide = cells.pivot(index="group", columns="measure", values="cell").fillna("")
    wide = wide.filter(list(MEASURES)).rename(columns=MEASURES)
    return wide.reset_index(names="Group")


def _add_calibration(page: Document, table: pd.DataFrame) -> None:
    drawn = without_rough_intervals(table)
    caption = (
        "Calibration: how often the partner chose C, by the stated belief in fifths of the scale. "
        "Calibrated beliefs lie on the dotted line. 95% intervals are drawn where at least "
        f"{LEAST_UNITS} units stated such a belief."
    )
    add_figures(page, "calibration", drawn, "group", calibration_chart, caption)
    shown = pd.DataFrame(
        {
            "Group": table["group"],
            "Belief": table["range"],
            "Beliefs": table["beliefs"].map("{:,}".format),
            "Mean belief": estimates(table["belief"]),
            "Partner's C": estimates(table["partner"], table["standard_error"]),
            "Own C": estimates(table["cooperation"]),
        }
    )
    caption = "Outcomes and own choices by belief, in percent. A range includes its lower end."
    add_table(page, "calibration", table, caption, shown, folded=True)
