"""How often `regress` rejects a true null at 5%, and how often its 95% intervals miss.

    python -m benchmarks.regression_levels [EXPERIMENTS]

The designs and subjects are those of `benchmarks.levels`. The model is cooperate ~ treatment, and a
figure is the worse of the mean shares 0.5 and 0.75 at a correlation of 0.3.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.regression.cells import gather
from analysis.regression.effects import marginal_effects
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


def probit(terms: Terms) -> tuple[float, float]:
    """The p of the treatment's coefficient and of its marginal effect."""
    fit = Fit(terms, fit_binary(terms, "probit", False), Method("probit"))
    coefficients = fit.solution.coefficients
    effect = fit.test(*marginal_effects(terms, coefficients, "probit"))
    return fit.test(terms.names, coefficients, terms.contrasts())["p"].iloc[1], effect["p"].iloc[0]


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
        p = pd.Series([term["p"], term["p_wild"], joint(of_three)], ["linear", "wild", "joint"])
        if seed % 2:  # A probit takes long.
            p["probit"], p["its effect"] = probit(null)
        rejects = (p <= 0.05).astype(float).where(p.notna())
        found.append({**rejects, "misses a difference": misses[1], "the intercept": misses[0]})
    return pd.DataFrame(found).mean()


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    generator = np.random.default_rng(1)
    worst = {}
    for name, design in DESIGNS.items():
        found = [errors(generator, design, share, count) for share in (0.5, 0.75)]
        worst[name] = 100 * pd.DataFrame(found).max()
        print(name, worst[name].round(1).to_dict(), file=sys.stderr)
    print(to_text(pd.DataFrame(worst).T.reset_index(names="units × subjects"), 1))


if __name__ == "__main__":
    main()
