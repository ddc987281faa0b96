"""The replication as a page."""

from collections import Counter

import pandas as pd

from analysis.document import Document
from pdlab.replication.agreement import add_published_figures
from pdlab.replication.collusion.figures import converged_runs
from pdlab.training.game_policies import response_chart
from pdlab.training.game_sweep import GameSweep

_MEASURES = {
    "profit_gain": "Profit gain",
    "profit_gain_strangers": "Profit gain with rivals from other runs",
    "mean_action": "Mean price",
    "no_one_round_deviation": "Share of runs in which no deviation for one round pays",
    "best_reply": "Share of runs in which all play a best reply among all strategies",
    "best_reply_gain": "Profit a round that a best reply would gain",
    "deviation_loses": "Share of forced static best replies that lose money",
}


def outcomes(markets: dict[str, GameSweep]) -> pd.DataFrame:
    """Each market's means, with their Monte Carlo errors in parentheses."""
    table = pd.DataFrame({"Measure": list(_MEASURES.values())})
    for name, sweep in markets.items():
        cell = sweep.cells().iloc[0]
        table[name] = [f"{cell[one]:.3f} ({cell[f'{one}_se']:.3f})" for one in _MEASURES]
    return table


def as_document(markets: dict[str, GameSweep], figures: pd.DataFrame) -> Document:
    """The page. `markets` has the sweep of each number of firms, by its title."""
    from analysis.figures.prices import price_distribution

    settings = next(iter(markets.values())).settings
    page = Document(
        "Algorithmic collusion",
        f"After Calvano, Calzolari, Denicolò and Pastorello (2020). {settings.runs:,} runs of each "
        f"market, seed {settings.seed}.",
    )
    page.paragraph(
        "Q-learners set one of 15 prices under logit demand, with α = 0.15, β = 4·10⁻⁶ and "
        "δ = 0.95, until no greedy price has changed for 100,000 rounds. The profit gain is 0 at "
        "the equilibrium of one round, and 1 at the joint optimum."
    )
    add_published_figures(page, figures)

    page.heading("Are the prices an equilibrium?")
    page.paragraph(
        "The paper's test is that no deviation for one round pays, if the deviator then returns to "
        "its learned policy. A firm that may change its whole strategy can nearly always do better."
    )
    cells = pd.concat([sweep.cells() for sweep in markets.values()])
    caption = "Means over the converged runs, with Monte Carlo standard errors in parentheses."
    page.table("markets", cells, caption, shown=outcomes(markets))

    page.heading("The response to a price cut")
    responses = pd.concat([sweep.responses().assign(cell=name) for name, sweep in markets.items()])
    page.figure(
        "impulse-response",
        response_chart(responses, "Mean price"),
        "One firm is forced to its static best reply in round 1. Then all follow their policies.",
    )
    page.note(
        "The paper's figure 4 has the deviator at 1.505 in round 1, because its code looks up the "
        "best reply in another state. With the right state, the authors' stored runs give 1.611."
    )
    page.table("impulse-response", responses, "The prices and profits in each round.", folded=True)

    page.heading("The distribution of prices")
    prices = pd.concat([_prices(sweep).assign(market=name) for name, sweep in markets.items()])
    stages = {name: sweep.settings.cells[0].stage for name, sweep in markets.items()}
    marks = {name: (stage.equilibrium_price, stage.joint_price) for name, stage in stages.items()}
    page.figure(
        "prices",
        price_distribution(prices, marks),
        "The prices on the limit cycles, with equal weight on each run. The dotted lines are the "
        "equilibrium of one round and the joint optimum.",
    )
    page.table("prices", prices, "The share of each price.", folded=True)
    return page


def _prices(sweep: GameSweep) -> pd.DataFrame:
    """The share of each price, with equal weight on each run."""
    cycles = converged_runs(sweep)["cycle"].str.split(r";| > ")
    shares = dict.fromkeys(sweep.settings.cells[0].stage.actions[0], 0.0)
    for prices in cycles:
        for price, count in Counter(prices).items():
            shares[price] += count / len(prices) / len(cycles)
    return pd.DataFrame({"price": list(map(float, shares)), "share": list(shares.values())})
