"""A plan as text and as a page. Both show the same sections."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from analysis.document import Document
from analysis.statistics.ranks import LEVEL
from analysis.tables import to_text
from pdlab.planning.findings import Findings
from pdlab.planning.invitations import CONFIDENCE
from pdlab.planning.played import Played
from pdlab.planning.power import EXPERIMENTS, FEWEST, FEWEST_PAIRED, WANTED

_THEORY = {
    "delta": "δ",
    "delta_spne": "δ_SPNE",
    "delta_rd": "δ_RD",
    "size_bad": "sizeBAD",
    "expected_length": "mean length",
}
_OF_TREATMENT = {
    "supergames": "supergames played",
    "rounds": "rounds played",
    "rounds_without_limit": "rounds without the time limit",
    "minutes": "minutes of a matching group",
    "payment": "payment of a subject, {currency}",
    "first_round_cooperation": "a group's cooperation, first rounds",
    "cooperation": "a group's cooperation, all rounds",
}
_OF_PART = {key: _OF_TREATMENT[key] for key in ("rounds", "first_round_cooperation", "cooperation")}
_OF_LAB_SESSION = {
    "minutes": "minutes of the lab session",
    "cost": "cost of the lab session, {currency}",
}
_MOST_FALSE_ALARMS = 0.07
_MARGIN = 1.96 * math.sqrt(LEVEL * (1 - LEVEL) / EXPERIMENTS)
_QUANTILES = {"p05": "5%", "p50": "median", "p95": "95%"}


class _Text:
    """Takes what a `Document` takes, and keeps it as plain text."""

    def __init__(self) -> None:
        self.blocks: list[str] = []

    def heading(self, text: str) -> None:
        self.blocks.append(f"{text}\n{'=' * len(text)}")

    def paragraph(self, text: str) -> None:
        self.blocks.append(textwrap.fill(text, 100))

    note = paragraph

    def bullets(self, texts: Iterable[str]) -> None:
        items = (textwrap.fill(f"- {text}", 100, subsequent_indent="  ") for text in texts)
        self.blocks.append("\n".join(items))

    def code(self, text: str) -> None:
        self.blocks.append(textwrap.indent(text, "    "))

    def table(
        self, name: str, table: pd.DataFrame, caption: str, *, shown: pd.DataFrame, digits: int = 3
    ) -> None:
        self.blocks += [textwrap.fill(caption, 100), to_text(shown, digits)]


def text(plan: Findings) -> str:
    out = _Text()
    for section in (_assumed, _theory, _costs, _invitations, _power, _recovery, _lengths):
        section(out, plan)
    return "\n\n".join(out.blocks)


def page(plan: Findings, played: Mapping[str, Played]) -> Document:
    from pdlab.planning import figures

    out = Document("Plan of an experiment", f"{', '.join(played)}. Seed {plan.seed}.")
    _assumed(out, plan)
    _theory(out, plan)
    _costs(out, plan)
    figures.add_distributions(out, played)
    figures.add_learning(out, _parts(plan))
    _invitations(out, plan)
    _power(out, plan)
    figures.add_power(out, plan.power)
    _recovery(out, plan)
    figures.add_recovery(out, plan.recovery)
    _lengths(out, plan)
    return out


def distributions(plan: Findings) -> pd.DataFrame:
    """A row for each treatment, part or lab session and quantity."""
    entries = [(one["treatment"], one, _OF_TREATMENT) for one in plan.treatments]
    entries += [(one["name"], one, _OF_LAB_SESSION) for one in plan.lab_sessions]
    treatments = {one["treatment"] for one in plan.treatments}
    entries += [
        (one["title"], one, _OF_PART) for one in _parts(plan) if one["title"] not in treatments
    ]
    table = pd.DataFrame(
        {"treatment": name, "quantity": label.format_map(one), **one[key]}
        for name, one, labels in entries
        for key, label in labels.items()
    )
    order = {name: place for place, name in enumerate(table["treatment"].unique())}
    return table.sort_values("treatment", key=lambda names: names.map(order), kind="stable")


def _parts(plan: Findings) -> list[dict[str, Any]]:
    """The parts of all treatments, without practice."""
    return [part for one in plan.treatments for part in one["parts"] if not part["practice"]]


def _assumed(out: Document | _Text, plan: Findings) -> None:
    out.heading("Assumptions")
    out.bullets([*plan.notes, f"The seed is {plan.seed}."])


def _theory(out: Document | _Text, plan: Findings) -> None:
    out.heading("Theory")
    table = pd.DataFrame({"treatment": part["title"], **part["theory"]} for part in _parts(plan))
    shown = table[["treatment"]].assign(
        **{name: table[name].map("{:g}".format) for name in "RSTP"},
        **{label: table[name].astype(float) for name, label in _THEORY.items()},
    )
    caption = (
        "Grim is an equilibrium from δ_SPNE, and risk dominant from δ_RD. sizeBAD is AllD's basin "
        "of attraction."
    )
    if errors := [name for name in ("noise", "signal_error") if table[name].any()]:
        shown = shown.join(table[errors])
        caption += " The figures account for the errors. No δ meets a threshold of 1 or more."
    out.table("theory", table, caption, shown=shown)
    out.bullets(f"{part['title']}: {part['theory']['prediction']}" for part in _parts(plan))


def _costs(out: Document | _Text, plan: Findings) -> None:
    out.heading("Time and money")
    table = distributions(plan)
    shown = _once(table.rename(columns=_QUANTILES))
    caption = "Means and quantiles. A lab session lasts as long as its slowest matching group."
    out.table("distributions", table, caption, shown=shown, digits=2)
    out.bullets(
        f"{one['name']}: the chance that the time limit cuts the lab session short, in any of its "
        f"matching groups, is {one['cut_short']:.1%}."
        for one in plan.lab_sessions
    )
    totals: dict[str, float] = {}
    for one in plan.lab_sessions:
        totals[one["currency"]] = (
            totals.get(one["currency"], 0) + one["count"] * one["cost"]["mean"]
        )
    if (count := sum(one["count"] for one in plan.lab_sessions)) > 1:
        money = " and ".join(f"{total:,.0f} {currency}" for currency, total in totals.items())
        out.paragraph(f"All {count} lab sessions are expected to cost {money}.")
    if learning := [part for part in _parts(plan) if "model" in part["population"]]:
        out.bullets(
            f"{part['title']}: cooperation in round 1 goes from "
            f"{part['first_rounds_by_supergame'][0]:.2f} in the first supergame to "
            f"{part['first_rounds_by_supergame'][-1]:.2f} in the last."
            for part in learning
        )


def _invitations(out: Document | _Text, plan: Findings) -> None:
    out.heading("Invitations")
    out.paragraph(
        "Someone who is invited comes with the chance {show_up:g} (--assume show_up). Where groups "
        "form on arrival, they consent, pass the quiz and wait for a group with the chance "
        "{qualify:g} (qualify). A subject stays to the end with the chance {finish:g} (finish), "
        "and only groups in which all stay count.".format_map(plan.assumed)
    )
    out.bullets(
        f"{one['name']}: invite {one['invite']} to each lab session, for a {CONFIDENCE:.0%} chance "
        f"of its matching groups ({one['matching_groups']}). About {one['spares']:.0f} more than "
        f"needed will come, whose fees add {one['spares_fees']:,.0f} {one['currency']} to its cost."
        for one in plan.lab_sessions
    )


def _power(out: Document | _Text, plan: Findings) -> None:
    out.heading("Power")
    comparisons = plan.power.groupby(["treatment", "versus"], sort=False)
    for number, ((name, versus), curves) in enumerate(comparisons, 1):
        paired = curves["paired"].iloc[0]
        measures = [curve for _, curve in curves.groupby("measure", sort=False)]
        heading = "groups that play both" if paired else "groups per treatment"
        shown = pd.DataFrame({heading: list(map(_groups, measures[0].itertuples()))})
        for column, label in (("power", "power"), ("false_alarms", "no difference")):
            for curve in measures:
                measure = curve["measure"].iloc[0].removesuffix(" rounds")
                shown[f"{label}, {measure}"] = curve[column].to_numpy()
        caption = (
            f"{name} against {versus}: how often the report's two-sided "
            f"test of matching groups' cooperation ({_tests(curves)}) rejects at {LEVEL:.0%}."
        )
        out.table(f"power-{number}", curves, caption, shown=shown)
        out.bullets([*map(_needed, measures), *_too_many_false_alarms(curves)])
    fewest = plan.power["paired"].map({True: FEWEST_PAIRED, False: FEWEST})
    able = plan.power[plan.power[["groups", "other_groups"]].min(axis=1) >= fewest]
    level = f"Their level is {LEVEL:.0%}."
    if not able.empty:
        level = (
            f"With enough groups and no true difference, the tests reject in "
            f"{able['false_alarms'].mean():.1%} of all these experiments. {level}"
        )
    out.paragraph(
        f"Rank tests can never reject with fewer than {FEWEST} matching groups in each treatment, "
        f"or {FEWEST_PAIRED} that play both parts. {level} "
        f"Each figure is of {EXPERIMENTS:,} experiments, so one near the level may be off by "
        f"{_MARGIN:.2f} by chance. A power has a standard error of up to "
        f"{plan.power['power_error'].max():.3f} from the simulation."
    )
    out.note(plan.caveat)


def _tests(curves: pd.DataFrame) -> str:
    """The test's name, with the measure that it is for if the measures' tests differ."""
    tests = dict(zip(curves["measure"], curves["test"], strict=True))
    if len(set(tests.values())) == 1:
        return next(iter(tests.values()))
    return ", ".join(f"{test} in {measure}" for measure, test in tests.items())


def _groups(row: Any) -> str:
    count = str(row.groups)
    if row.groups != row.other_groups:
        count += f" and {row.other_groups}"
    return f"{count} (planned)" if row.planned else count


def _needed(curve: pd.DataFrame) -> str:
    """The difference in one measure, and the fewest matching groups that would show it."""

    def size(point: pd.Series) -> str:
        if point["paired"]:
            return f"{point['groups']} matching groups"
        if point["groups"] == point["other_groups"]:
            return f"{point['groups']} matching groups each"
        return f"{point['groups']} and {point['other_groups']} matching groups"

    curve = curve[curve["on_curve"]]
    first, enough = curve.iloc[0], curve[curve["power"] >= WANTED]
    start = f"In {first['measure']}, cooperation differs by {first['difference']:+z.2f}."
    if enough.empty:
        return f"{start} Even {size(curve.iloc[-1])} give under {WANTED:.0%}."
    return f"{start} {size(enough.iloc[0])} give {WANTED:.0%} or more."


def _too_many_false_alarms(curves: pd.DataFrame) -> list[str]:
    rate = curves.loc[curves["planned"], "false_alarms"].max()
    if rate <= _MOST_FALSE_ALARMS + _MARGIN:
        return []
    return [
        f"At the planned size the test would reject in {rate:.0%} of experiments without any true "
        "difference. Plan for more matching groups."
    ]


def _recovery(out: Document | _Text, plan: Findings) -> None:
    if plan.recovery.empty:
        return
    out.heading("Strategy estimates")
    labels = {"share": "true share", "rmse": "RMSE", **_QUANTILES}
    for number, (name, table) in enumerate(plan.recovery.groupby("treatment", sort=False), 1):
        caption = (
            f"{name}: SFEM's estimates in {table['experiments'].iloc[0]} simulated experiments of "
            f"{table['subjects'].iloc[0]} subjects, and how often a share was unidentified."
        )
        shown = table.drop(columns=["treatment", "subjects", "experiments"]).rename(columns=labels)
        out.table(f"recovery-{number}", table, caption, shown=shown, digits=2)
    if not plan.confusions.empty:
        _confusions(out, plan.confusions)


def _confusions(out: Document | _Text, table: pd.DataFrame) -> None:
    caption = (
        "Each strategy's closest rivals: the share of its followers for whom the two prescribe "
        "the same in every round, and a follower's mean number of choices in which they differ. "
        "Figures from few simulated followers are rough."
    )
    shown = table.drop(columns="told_apart").rename(columns={"telling_choices": "telling choices"})
    out.table("confusions", table, caption, shown=_once(shown), digits=2)
    verdicts = []
    for name, rows in table.groupby("treatment", sort=False):
        rivals = rows[~rows["told_apart"]].groupby("strategy", sort=False)["rival"]
        pairs = "; ".join(f"{one} from {', '.join(others)}" for one, others in rivals)
        can = f"can't tell {pairs}" if pairs else "can tell each strategy from its rivals"
        verdicts.append(f"{name}: for most followers, this design {can}.")
    out.bullets(verdicts)


def _lengths(out: Document | _Text, plan: Findings) -> None:
    out.heading("Lengths to share")
    sharing = "Treatments with the same δ get the same lengths, matching group by matching group."
    if not all(one.shared for one in plan.sequences):
        sharing = "The config's own keys decide these lengths, so treatments may not share them."
    out.paragraph(
        "Paste these lines into each lab session's config in settings.py, in place of the same "
        f"keys. {sharing}"
    )
    for one in plan.sequences:
        title = " ".join(f"# Lab session {one.lab_session} of {one.name}".split())
        out.code(f"{title}\n{one.config}")


def _once(table: pd.DataFrame) -> pd.DataFrame:
    """The table with each treatment named only in its first row."""
    return table.assign(treatment=table["treatment"].mask(table["treatment"].duplicated(), ""))
