"""The figures of docs/methods/people.md, best.md and act-r.md on models of people.

    python -m benchmarks.people FOLDER [PART...]

FOLDER has data/DBF2011.txt and data/FRD2012.csv. A part is one
of the functions in PARTS; by default all run.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm

from analysis.people.rounds import find_rounds
from analysis.sample import prepare
from analysis.statistics.choices import Choices
from analysis.tables import to_text
from benchmarks.fit_people import read_dbf2011
from pd_people.catalogue import ACTR_MODELS, QUICK_MODELS
from pdlab import Game, fit_people, forecast, load_people, play, predict, simulate_people

TERMS = {
    "none": "best",
    "types": "best?type_spread=0&type_change=0",
    "habits": "best?opening_habit=0&habit=0&memory=0",
    "learning between supergames": "best?novice=0&trust=0&success=0&reinforcement=0&length=0",
    "the run of play": "best?mood=0&goodwill=0&exploited=0&tempted=0",
    "the game": "best?incentive=0",
}
FORECASTERS = (
    ("constant", "choices"),
    ("irl-sg", "choices"),
    ("best", "choices"),
    ("irl-sg", "paths"),
)


def dbf(folder: Path) -> pd.DataFrame:
    return read_dbf2011(str(folder / "data" / "DBF2011.txt"))


def frd(folder: Path) -> pd.DataFrame:
    """Cooperating costs 1 and gives the partner `bc`, and δ is 7/8."""
    table = pd.read_csv(folder / "data" / "FRD2012.csv")
    return table.assign(R=table["bc"] - 1, S=-1, T=table["bc"], P=0, delta=7 / 8)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def baseline(table: pd.DataFrame) -> float:
    """The CPU seconds of statsmodels' logit with 20 random regressors, on as many choices."""
    regressors = np.random.default_rng(0).normal(size=(len(table), 20))
    logit = sm.Logit((table["action"] == "C").to_numpy(float), regressors)
    return min(cpu_seconds(lambda: logit.fit(disp=False)) for _ in range(3))


def timed(table: pd.DataFrame, models: str) -> None:
    predict(table[table["supergame"] == 1], models, hold_out="none")  # Compiles the models.
    seconds = cpu_seconds(lambda: print(predict(table, models)))
    print(f"{seconds:.1f} CPU seconds, or {seconds / baseline(table):.0f} baseline logits\n")


def scores(folder: Path) -> None:
    timed(dbf(folder), "quick")


def speed(folder: Path) -> None:
    """One pass over the choices, for more subjects and for longer lives."""
    for groups, supergames in ((10, 30), (40, 30), (10, 120)):
        table = simulate_people(
            "irl-sg", Game(40, 0.75), supergames=supergames, groups=groups, seed=1
        )
        data = find_rounds(Choices.of(prepare(table)), {})
        for people in map(load_people, ("best", "actr:look-ahead")):
            seconds = min(
                cpu_seconds(partial(data.chances, people.model, people.values)) for _ in range(3)
            )
            each = 1e6 * seconds / len(table)
            print(
                f"{people.name}, {groups} groups, {supergames} supergames: {each:.2f} µs a choice"
            )


def actr(folder: Path) -> None:
    table = dbf(folder)
    for agent in ACTR_MODELS:
        timed(table, agent)


def subjects(folder: Path) -> None:
    print(predict(dbf(folder), "actr:look-ahead", hold_out="none", by_subject=True))


def noisy(folder: Path) -> None:
    """FRD2012 with whole treatments held out, and under the values fitted to DBF2011."""
    models = [*QUICK_MODELS, "sfem:frd2012"]
    print(to_text(predict(frd(folder), models, hold_out="treatment").table(), 4))
    fixed = []
    for people in map(load_people, QUICK_MODELS):
        if not people.model.shares:
            values = "&".join(f"{name}={value}" for name, value in people.parameters.items())
            fixed.append(f"{people.name}?{values}")
    for score in predict(frd(folder), fixed, hold_out="treatment"):
        print(f"{score.model.partition('?')[0]}, not refitted: {score.held_out_log_loss:.4f}")


def terms(folder: Path) -> None:
    """`best` without each group of its terms, with whole treatments held out."""
    for name, table in (("DBF2011", dbf(folder)), ("FRD2012", frd(folder))):
        result = predict(table, list(TERMS.values()), hold_out="treatment")
        for without, score in zip(TERMS, result, strict=True):
            print(f"{name}, without {without}: {score.held_out_log_loss:.4f}")


def forecasts(folder: Path) -> None:
    """Each lab session's share of C, from a fit to the other treatments."""
    table = dbf(folder)
    for model, fit in FORECASTERS:
        rows = []
        for treatment, left_out in table.groupby("treatment"):
            people = fit_people(table[table["treatment"] != treatment], model, fit=fit, seed=1)
            for _, session in left_out.groupby("session"):
                game = Game(float(session["R"].iloc[0]), float(session["delta"].iloc[0]))
                lengths = session.groupby("supergame")["round"].max().tolist()
                size = session["subject"].nunique()
                found = forecast(
                    game, len(lengths), people, subjects=size, lengths=[lengths], draws=100, seed=1
                )
                observed = (session["action"] == "C").mean()
                covered = found.low <= observed <= found.high
                rows.append(
                    (game.label, observed, found.cooperation, found.high - found.low, covered)
                )
        results = pd.DataFrame(rows, columns=["game", "observed", "forecast", "width", "covered"])
        error = ((results["observed"] - results["forecast"]) ** 2).mean()
        hits = results["covered"].sum()
        print(f"{model}, fitted to {fit}: squared error {error:.4f}, {hits} covered")
        print(to_text(results.groupby("game").mean().reset_index(), 2))


def switch(folder: Path) -> None:
    """Each agent's share of C before and after its partner switches in round 51."""
    spans = [40, 50, 55, 70, 100]
    for partner in ("switch:TFT+AllD?round=51", "switch:AllD+TFT?round=51"):
        for agent in ACTR_MODELS:
            table = play(agent, partner, rounds=100, supergames=1, pairs=100, seed=1, jobs=1)
            own = table[table["player_type"] == agent]
            shares = (own["action"] == "C").groupby(pd.cut(own["round"], spans)).mean()
            print(partner, agent, *(f"{share:.0%}" for share in shares))


def level(folder: Path) -> None:
    """How often intervals cover the truth, and two equally wrong models are called different."""
    truth = load_people("irl-sg?p_mixed=0.5")
    true = pd.Series(truth.parameters)
    others = "&".join(f"{name}={value}" for name, value in true.drop("p_mixed").items())
    rivals = [f"irl-sg?{others}&p_mixed={wrong}" for wrong in (0.4, 0.6)]
    covered, rejected = [], []
    for seed in range(0, 200, 2):
        low = simulate_people(truth, Game(32, 0.5), supergames=15, groups=3, seed=seed)
        high = simulate_people(truth, Game(48, 0.75), supergames=15, groups=3, seed=seed + 1)
        result = predict(pd.concat([low, high]), ["irl-sg", *rivals])
        estimates = result.estimates().set_index("parameter")
        covered.append((estimates["low"] <= true) & (true <= estimates["high"]))
        pairs = result.comparisons().query("better != 'irl-sg' and worse != 'irl-sg'")
        rejected.append(pairs["p"].item() < 0.05)
    print(f"Rejected {np.mean(rejected):.1%}. Coverage: {pd.DataFrame(covered).mean().to_dict()}")


PARTS = (scores, speed, actr, subjects, noisy, forecasts, terms, switch, level)


def main(folder: str, *names: str) -> None:
    by_name = {part.__name__: part for part in PARTS}
    for name in names or by_name:
        print(f"== {name}", flush=True)
        by_name[name](Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
