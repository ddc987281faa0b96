"""Size the error of each built-in model's forecasts, and write analysis/people/model_errors.csv.

    python -m benchmarks.forecast_errors

The rates are the twelve that Kasberger et al. (2023) list for people. Each game is forecast for six
matching groups of ten and 15 supergames. It also prints the intervals of `best` with each rate left
out of the error's size in turn.
"""

from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.people import model_error
from analysis.people.forecasting import forecast
from analysis.people.model_error import ModelError, distance
from pd_game.dilemma.game import Game
from pd_game.player import Rules
from pd_people.catalogue import MODELS
from pd_people.fits import load_people


def simulated_games(model: str, draws: int) -> pd.DataFrame:
    """Each published game with its `rate`, and the model's `draws` without any model error."""
    source = files("pdlab.replication.cooperation") / "published" / "human_cooperation.csv"
    people, rows = load_people(model), []
    for delta, reward, percent in pd.read_csv(str(source), comment="#").itertuples(index=False):
        rules, exact = Rules(Game(reward, delta)), replace(people, method="given")
        found = forecast(rules, 15, exact, subjects=10, groups=6, draws=draws, seed=1)
        rows.append((rules, percent / 100, found.cooperation, distance(people, rules), found.draws))
    return pd.DataFrame(rows, columns=["rules", "rate", "forecast", "distance", "draws"])


def estimate(games: pd.DataFrame) -> ModelError:
    return ModelError.estimate(np.array(list(games["draws"])), games["rate"], games["distance"])


def left_out(games: pd.DataFrame, model: str) -> pd.DataFrame:
    """Each game's interval, from an error that the other eleven rates sized."""
    people, generator, rows = load_people(model), np.random.default_rng(1), []
    for place, game in games.iterrows():
        error = estimate(games.drop(index=place))
        rates = error.added_to(np.tile(game["draws"], 100), people, game["rules"], generator)
        rows.append((game["rules"].game.label, *np.quantile(rates, (0.025, 0.975))))
    found = pd.DataFrame(rows, columns=["game", "low", "high"]).join(games[["rate", "forecast"]])
    return found.assign(
        held=found["rate"].between(found["low"], found["high"]), width=found["high"] - found["low"]
    )


def main() -> None:
    rows = []
    for model in (*MODELS, "irl-sg:published"):
        games = simulated_games(model, 200 if model == "best" else 40)
        rows.append({"model": model, **asdict(estimate(games))})
        if model == "best":
            print(left_out(games, model).round(3).to_string(), flush=True)
    table = pd.DataFrame(rows).round(3)
    table.to_csv(Path(model_error.__file__).with_name("model_errors.csv"), index=False)
    print(table.to_string())


if __name__ == "__main__":
    main()
