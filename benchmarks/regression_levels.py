"""How often `regress` rejects a true null at 5%, and how often its 95% intervals miss.

    python -m benchmarks.regression_levels [EXPERIMENTS] [SHARE]

The designs and subjects are those of `benchmarks.levels`. The model is cooperate ~ treatment, the
correlation is 0.3, and the mean share of cooperators is SHARE, by default 0.75.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.regression.cells import gather
from analysis.regression.fitting import fit_binary, fit_linear
from analysis.regression.formulas import Formula
from analysis.regression.inference import Fit
from analysis.regression.restrictions import Restrictions
from analysis.regression.results import Method
from analysis.regression.terms import Terms
from analysis.regression.variables import Variables
from analysis.statistics.contrasts import UnitRates
from analysis.tables import to_text
from analysis.units import Roster
from benchmarks.levels import CHOICES, DESIGNS, Sizes, simulate

DRAWS = 199
CORRELATION = 0.3
CHOSEN = (
    *("3 × 10 each", "4 × 10 each", "8, 8, 12, 20 against 8, 10, 10, 10, 14"),
    *("4 × 12 against 8 × 6", "4 × 10 against 40 × 1", "6 × 10 against 60 × 1"),
)


def layout(arms: list[Sizes]) -> Terms:
    """The terms of a model of some treatments, with placeholders as outcomes."""
    sizes = np.concatenate(arms)
    group = np.repeat(np.arange(len(sizes)), sizes)
    treatment = np.repeat(np.arange(len(arms)), [len(arm) for arm in arms])[group]
    subjects = pd.DataFrame({"treatment": treatment, "matching_group": group}).reset_index()
    table = subjects.rename(columns={"index": "subject"}).merge(
        pd.DataFrame({"supergame": np.arange(CHOICES) + 1}), how="cross"
    )
    roster = Roster(table.assign(round=1, action="C", partner_action="C"))
    everything = np.ones(len(table), bool)
    variables, rows = Variables(roster, everything, everything), np.flatnonzero(everything)
    formula = Formula.parse("cooperate ~ C(treatment)")
    return Terms.of(gather(formula, variables, rows, roster.units().codes, None), linear=True)


def experiments(
    generator: np.random.Generator, arms: list[Sizes], shares: list[float], count: int
) -> list[Terms]:
    """The model's terms in each of some simulated experiments."""
    terms = layout(arms)
    drawn = [
        simulate(generator, a, CORRELATION, s, count) for a, s in zip(arms, shares, strict=True)
    ]
    rates, spreads = np.hstack([d.rates for d in drawn]), np.hstack([d.spread for d in drawn])
    found = []
    for mean, spread in zip(rates, spreads, strict=True):
        units = UnitRates(mean, np.concatenate(arms), spread=spread)
        squares = terms.cells.size * mean * (1 - mean)
        found.append(
            replace(terms, cells=replace(terms.cells, mean=mean, spread=squares, units=units))
        )
    return found


def linear(terms: Terms, **method: object) -> pd.DataFrame:
    fit = Fit(terms, fit_linear(terms), Method(**method))  # type: ignore[arg-type]
    return fit.test(terms.names, fit.solution.coefficients, terms.contrasts())


def joint(terms: Terms) -> float:
    """The p of no difference between any treatments."""
    others = np.eye(len(terms.names))[1:]
    claims = Restrictions(others, np.zeros(len(others)))
    return Fit(terms, fit_linear(terms), Method()).joint_test(claims)["p"]


def probit(terms: Terms) -> float:
    """The p of the treatment's coefficient in a probit model."""
    fit = Fit(terms, fit_binary(terms, "probit", False), Method("probit"))
    return fit.test(terms.names, fit.solution.coefficients, terms.contrasts())["p"].iloc[1]


def errors(
    generator: np.random.Generator, design: tuple[Sizes, Sizes], share: float, count: int
) -> pd.Series:
    """How often each test rejects, and how often each interval misses."""
    found = []
    alike = experiments(generator, [*design], [share] * 2, count)
    three = experiments(generator, [*design, design[1]], [share] * 3, count)
    apart = experiments(generator, [*design], [share, share - 0.3], count)
    for seed, (null, of_three, differing) in enumerate(zip(alike, three, apart, strict=True)):
        term, effect = linear(null, wild=DRAWS, seed=seed).iloc[1], linear(differing)
        truths = np.array([0.05 + 0.9 * share, -0.9 * 0.3])
        misses = ((truths < effect["low"]) | (effect["high"] < truths)).to_numpy()
        p = pd.Series({"linear": term["p"], "wild": term["p_wild"], "probit": probit(null)})
        p["joint"] = joint(of_three)
        rejects = (p <= 0.05).astype(float).where(p.notna())
        found.append({**rejects, "misses a difference": misses[1], "the intercept": misses[0]})
    return pd.DataFrame(found).mean()


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    share = float(sys.argv[2]) if len(sys.argv) > 2 else 0.75
    generator = np.random.default_rng(1)
    found = {}
    for name in CHOSEN:
        found[name] = 100 * errors(generator, DESIGNS[name], share, count)
        print(name, found[name].round(1).to_dict(), file=sys.stderr)
    print(to_text(pd.DataFrame(found).T.reset_index(names="units × subjects"), 1))


if __name__ == "__main__":
    main()
