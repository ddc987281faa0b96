"""Estimates as tables and sentences."""

import math
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from html import escape
from typing import Any

import pandas as pd

from analysis.labels import some_of
from analysis.sfem.results import GroupFit
from analysis.statistics.printing import p_value
from analysis.tables import to_html, to_latex, to_text

_WIDTH = 110
ON_PAYOFFS = (
    "A strategy's expected points per round against a partner drawn from the group's estimated "
    "shares, or against the bot that the group met, with the estimated trembles and, in brackets, "
    "without any. The best response is the best of these strategies."
)
COMPARISONS = {
    "adjusted": "Groups are compared by an F test on the independent units' scores.",
    "classic": "Groups are compared by a likelihood ratio, with p from reassigning their units.",
}
INTERVALS = {
    "adjusted": (
        "The intervals come from a bootstrap of subjects, widened for the correlation within "
        "independent units."
    ),
    "classic": "The intervals are the percentiles of the draws.",
}
SIGMA_SHARE = "choices under sigma"


def long_table(groups: Sequence[GroupFit]) -> pd.DataFrame:
    """A row for each group and estimate. Errors and intervals are there after a bootstrap."""
    table = pd.DataFrame(
        _long_row(group, kind, name, value)
        for group in groups
        for kind, named in {**group.estimates, "fit": _measures(group)}.items()
        for name, value in named.items()
    )
    return table if groups[0].units else table.drop(columns=["standard_error", "low", "high"])


def _long_row(group: GroupFit, kind: str, name: str, value: float) -> dict[str, object]:
    low, high = group.intervals.get(name, (math.nan, math.nan))
    least, most = group.ranges.get(name, (math.nan, math.nan))
    return {
        "group": group.group,
        "kind": kind,
        "name": name,
        "estimate": value,
        "standard_error": group.standard_errors.get(name, math.nan),
        "low": low,
        "high": high,
        "identified": group.identifies(name),
        "least": least,
        "most": most,
        "members": " ".join(group.members.get(name, ())),
    }


def as_data(group: GroupFit) -> dict[str, Any]:
    """One group's entry in the JSON."""
    data = asdict(group)
    del data["actions"]
    data["unidentified"] = list(group.unidentified)
    data["identified_sums"] = [
        {"strategies": list(members), "sum": total}
        for members, total in group.identified_sums.items()
    ]
    return data


def summary(groups: Sequence[GroupFit]) -> pd.DataFrame:
    """A column of text for each group: its estimates, then the measures of its fit."""
    mixed = _has_mixed_states(groups)

    def footer(group: GroupFit) -> dict[str, str]:
        cells = {
            **({SIGMA_SHARE: f"{group.sigma_applies_to:.0%}"} if mixed else {}),
            "log-likelihood": f"{group.log_likelihood:z.3f}",
            "gap": "" if math.isnan(group.gap) else f"{group.gap:.0e}",
            **{name.upper(): f"{getattr(group, name):z.1f}" for name in ("aic", "bic", "icl")},
            "subjects": f"{group.subjects:,}",
            "choices": f"{group.choices:,}",
        }
        return cells | ({"clusters": group.units} if group.units else {})

    return _by_group(groups, "estimate", _estimate_cell, footer)


def interval_table(groups: Sequence[GroupFit]) -> pd.DataFrame:
    """A column of text for each group, with each estimate's 95% interval."""
    return _by_group(groups, "95% interval", _interval_cell, lambda _: {})


def has_intervals(groups: Iterable[GroupFit]) -> bool:
    """Whether a bootstrap gave intervals to any of the groups."""
    return any(group.intervals for group in groups)


def tables(groups: Sequence[GroupFit]) -> list[pd.DataFrame]:
    """The summary and, after a bootstrap, the intervals."""
    return [summary(groups), interval_table(groups)] if has_intervals(groups) else [summary(groups)]


def payoff_summary(payoffs: pd.DataFrame) -> pd.DataFrame:
    """A column of text for each group in `Fit.payoffs`, with the best responses at its foot."""
    names = [*payoffs["strategy"].unique(), "best response", "without trembles"]
    columns = {}
    for group, rows in payoffs.groupby("group", sort=False):
        pairs = zip(rows["payoff"], rows["payoff_without_trembles"], strict=True)
        columns[group] = [
            *("" if math.isnan(x) else f"{x:z.2f} ({without:z.2f})" for x, without in pairs),
            _best(rows, "best_response"),
            _best(rows, "best_response_without_trembles"),
        ]
    table = pd.DataFrame(columns, index=pd.Index(names, name="payoff"))
    return table.reset_index(allow_duplicates=True)


def _best(payoffs: pd.DataFrame, column: str) -> str:
    best = list(payoffs.loc[payoffs[column], "strategy"])
    return ", ".join(best) if len(best) <= 3 else f"{best[0]} and {len(best) - 1} more"


def summary_of_tests(tests: pd.DataFrame) -> pd.DataFrame:
    """A table of tests as it is printed: p to three digits, and `least_p` only if it says more."""
    if "least_p" in tests and not tests["least_p"].any():
        tests = tests.drop(columns="least_p")
    return tests.assign(p=tests["p"].map(p_value))


def with_symbols(table: pd.DataFrame) -> pd.DataFrame:
    """A summary as a paper prints it, with σ and γ."""
    return table.replace({"estimate": {"sigma": "σ", "gamma": "γ", SIGMA_SHARE: "choices under σ"}})


def text(shown: Sequence[pd.DataFrame], sentences: Sequence[str]) -> str:
    """Tables of text, cut to a terminal's width, with sentences below them."""
    panels = [to_text(panel) for table in shown for panel in _panels(table)]
    lines = (textwrap.fill(s, _WIDTH, subsequent_indent="  ") for s in sentences)
    return "\n\n".join([*panels, "\n".join(lines)]).rstrip()


def html(shown: Sequence[pd.DataFrame], sentences: Sequence[str]) -> str:
    """The same for a notebook."""
    paragraphs = (f"<p>{escape(sentence)}</p>" for sentence in sentences)
    return "\n".join([*map(to_html, shown), *paragraphs])


def remarks(
    groups: Sequence[GroupFit], draws: int, seed: int | None, method: str | None = None
) -> list[str]:
    """The sentences under a table of estimates, which explain its marks and its limits."""
    found = _on_groups(groups)
    if failed := [group.group for group in groups if not group.converged]:
        found.append(f"NOT CONVERGED: {some_of(failed)}.")
    found += on_families(max(groups, key=lambda group: len(group.members)))
    if _has_mixed_states(groups):
        found.append(
            "Sigma, the tremble and gamma describe only choices in states that prescribe an "
            "action, not those left to chance, as Random's are. They don't measure the "
            "whole fit, and can't be compared with those of pure strategies alone."
        )
    if not all(group.certified for group in groups):
        found.append(
            "With several estimated probabilities or with covariates, the maximum is the best one "
            "found; a gap holds only for the shares, given the rest."
        )
    if draws:
        found.append(
            f"In brackets, standard errors from {draws:,} bootstrap draws with seed {seed}"
            + (
                "; for a share of zero, the upper end of its 95% interval."
                if has_intervals(groups)
                else "."
            )
        )
    if method and has_intervals(groups):
        found.append(INTERVALS[method])
    return found


def members(group: GroupFit) -> dict[str, str]:
    """What each family or category sums, such as "lenient = TF2T + Grim2"."""
    found = {name: f"{name} = {' + '.join(some)}" for name, some in group.members.items()}
    if "cooperative" in found:
        others = [name for name in group.shares if name not in group.members["cooperative"]]
        but = f" but {' and '.join(others)}" if others else ""
        found["cooperative"] = f"cooperative = all{but}"
    return found


def on_families(group: GroupFit) -> list[str]:
    """The sentence that lists what each family or category sums, if there are any."""
    sums = members(group)
    return [f"Sums of shares: {'; '.join(sums.values())}."] if sums else []


def latex(table: pd.DataFrame, group: GroupFit) -> str:
    """A summary as a tabular, with the members of "lenient" and "forgiving" at its foot."""
    *body, end = to_latex(with_symbols(table)).splitlines()
    for name, words in members(group).items():
        if name in ("lenient", "forgiving") and name in set(table.iloc[:, 0]):
            body.append(rf"\multicolumn{{{table.shape[1]}}}{{l}}{{\footnotesize {words}}} \\")
    return "\n".join([*body, end])


def cautions(groups: Sequence[GroupFit]) -> Iterator[str]:
    """The warnings about an estimate: no convergence, a sigma of ½, or separation."""
    if failed := [group.group for group in groups if not group.converged]:
        yield f"The fit didn't converge in {some_of(failed)}. Try fewer strategies or parameters."
    at_half = [group for group in groups if group.sigma < 1 / group.actions + 1e-6]
    least = " or ".join(dict.fromkeys(f"{1 / group.actions:.2g}" for group in at_half))
    if random := [group.group for group in at_half if group.sigma_applies_to == 1]:
        yield (
            f"In {some_of(random)}, these strategies predict no better than chance: sigma is "
            f"{least}."
        )
    if absorbing := [group.group for group in at_half if group.sigma_applies_to < 1]:
        yield (
            f"In {some_of(absorbing)}, sigma is {least}, so the pure strategies only take in "
            "subjects who choose at random: don't read their shares. This says nothing against the "
            "mixed strategies."
        )
    if separated := [group.group for group in groups if group.separated]:
        yield (
            f"In {some_of(separated)}, the covariates rule out a strategy for some subjects, so "
            "some coefficients have no finite estimate. Use fewer strategies or covariates."
        )


def on_units(groups: Sequence[tuple[str, str]], in_all: int) -> str:
    """A phrase such as "3 lab sessions in each of A; B", for some of `in_all` groups.

    `groups` has the label and the units of each.
    """
    labels: dict[str, list[str]] = {}
    for label, units in groups:
        labels.setdefault(units, []).append(label)
    phrases = []
    for units, some in labels.items():
        each = "each of " if len(some) > 1 else ""
        where = "every group" if len(some) == in_all > 1 else f"{each}{some_of(some)}"
        phrases.append(f"{units} in {where}")
    return some_of(phrases)


def _has_mixed_states(groups: Sequence[GroupFit]) -> bool:
    return any(group.sigma_applies_to < 1 for group in groups)


def _measures(group: GroupFit) -> dict[str, float]:
    names = ("log_likelihood", "gap", "converged", "aic", "bic", "icl", "subjects", "choices")
    measures = {name: float(getattr(group, name)) for name in names}
    if group.sigma_applies_to < 1:
        measures["sigma_applies_to"] = group.sigma_applies_to
    return measures


def _on_groups(groups: Sequence[GroupFit]) -> list[str]:
    """Each remark on a group once, after the groups that it is about."""
    about: dict[tuple[str, str], list[str]] = {}
    for group in groups:
        for remark in _on_group(group):
            about.setdefault(remark, []).append(group.group)
    return [f"{mark}{'; '.join(labels)}: {text}" for (mark, text), labels in about.items()]


def _on_group(group: GroupFit) -> Iterator[tuple[str, str]]:
    """Each remark, after the mark in the table that it explains."""
    for members, total in group.identified_sums.items():
        ranges = ", ".join("{} {:.3f} to {:.3f}".format(m, *group.ranges[m]) for m in members)
        yield "? ", f"not identified: {ranges}. Their sum, {total:.3f}, is identified."
    if group.reference:
        yield "", f"coefficients are log odds against {group.reference}."
    if group.separated:
        yield "? ", "some coefficients aren't finite (separation)."


def _by_group(
    groups: Sequence[GroupFit],
    title: str,
    cell: Callable[[GroupFit, str, float], str],
    footer: Callable[[GroupFit], dict[str, str]],
) -> pd.DataFrame:
    """A table with a column for each group: a `cell` for each estimate, then its `footer`."""
    names = dict.fromkeys(
        name for kind in groups[0].estimates for group in groups for name in group.estimates[kind]
    )
    columns = [[*names, *footer(groups[0])]]
    for group in groups:
        values = {name: x for named in group.estimates.values() for name, x in named.items()}
        cells = [cell(group, name, values.get(name, math.nan)) for name in names]
        columns.append([*cells, *footer(group).values()])
    return pd.DataFrame(zip(*columns, strict=True), columns=[title, *(g.group for g in groups)])


def _estimate_cell(group: GroupFit, name: str, value: float) -> str:
    if name in group.dropped:
        return "dropped"
    if math.isnan(value):
        return ""
    cell = f"{value:z.3f}".replace("inf", "∞") + ("" if group.identifies(name) else "?")
    if name in group.fixed:
        return f"{cell} (fixed)"
    if name in group.upper_bounds:
        return f"{cell} (<{group.upper_bounds[name]:.3f})"
    error = group.standard_errors.get(name, math.nan)
    return cell if math.isnan(error) else f"{cell} ({error:.3f})"


def _interval_cell(group: GroupFit, name: str, _: float) -> str:
    return "{:z.3f} to {:z.3f}".format(*group.intervals[name]) if name in group.intervals else ""


def _panels(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The table cut into as many columns as fit a terminal, each part with the first column."""
    widths = [max(len(name) + 2, *map(len, cells)) + 2 for name, cells in table.items()]
    chosen = [0]
    for column in range(1, len(widths)):
        if len(chosen) > 1 and sum(widths[n] for n in [*chosen, column]) > _WIDTH + 2:
            yield _filled_rows(table.iloc[:, chosen])
            chosen = [0]
        chosen.append(column)
    yield table if len(chosen) == len(widths) else _filled_rows(table.iloc[:, chosen])


def _filled_rows(panel: pd.DataFrame) -> pd.DataFrame:
    """A panel without the rows of other panels' strategies."""
    return panel[(panel.iloc[:, 1:] != "").any(axis=1)]
