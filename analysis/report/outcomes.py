"""The section with each kind of player's points and outcomes."""

import pandas as pd

from analysis.document import Document
from analysis.report.layout import add_table
from analysis.report.material import Material
from analysis.sample.labels import PEOPLE, short_player_names
from analysis.statistics.players import player_table
from analysis.statistics.printing import estimates
from pd_game.dilemma.game import OUTCOMES
from pd_game.table import HUMAN


def add(page: Document, material: Material) -> None:
    table = player_table(material.choices)
    names = short_player_names(table["player_type"].dropna()) | {HUMAN: PEOPLE}
    shown = pd.DataFrame(
        {
            "Group": table["group"],
            "Player": table["player_type"].map(names),
            "Points": estimates(table["points"], scale=1, digits=2),
            "C": estimates(table["cooperation"]),
            **{outcome: estimates(table[outcome]) for outcome in OUTCOMES},
            "Predicted": estimates(table["accuracy"]),
        }
    )
    page.heading("Outcomes")
    caption = (
        "Each kind of player's points per round and, in percent, their cooperation and the four "
        "outcomes, with the own action first."
    )
    add_table(page, "players", table, caption, shown.loc[:, shown.ne("").any()])
