"""The section with each kind of player's points and outcomes."""

import pandas as pd

from analysis.document import Document
from analysis.measures import ACTION, EFFICIENCY
from analysis.report.layout import add_table
from analysis.report.material import Material
from analysis.sample.labels import PEOPLE, short_player_names
from analysis.statistics.play import players_in_any_game
from analysis.statistics.players import player_table
from analysis.statistics.printing import estimates, in_units
from pd_game.dilemma.game import COOPERATE, OUTCOMES
from pd_game.table import HUMAN


def add(page: Document, material: Material) -> None:
    choices = material.choices
    table = player_table(choices) if choices.is_dilemma else players_in_any_game(choices)
    names = short_player_names(table["player_type"].dropna()) | {HUMAN: PEOPLE}
    shown = pd.DataFrame(
        {
            "Group": table["group"],
            "Player": table["player_type"].map(names),
            "Points": estimates(table["points"], scale=1, digits=2),
            COOPERATE if choices.is_dilemma else "Cooperation": estimates(table["cooperation"]),
            **{
                measure.title: in_units(measure, table[measure.name])
                for measure in (ACTION, EFFICIENCY)
                if measure.name in table
            },
            **{outcome: estimates(table[outcome]) for outcome in OUTCOMES},
            "Predicted": estimates(table["accuracy"]),
        }
    )
    page.heading("Outcomes")
    caption = (
        "Each kind of player's points per round and, in percent, their cooperation and the four "
        "outcomes, with the own action first."
    )
    if not choices.is_dilemma:
        shown.insert(2, "Choices", table["choices"].map("{:,}".format))
        caption = (
            "Each kind of player's means, also of the bots that a group met. All but points per "
            "round and the mean action are in percent."
        )
    add_table(page, "players", table, caption, shown.loc[:, shown.ne("").any()])
