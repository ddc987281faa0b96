"""A plan as text and as a page. Both show the same sections."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from analysis.document import Document
from analysis.statistics.ranks import LEVEL
from pdlab.planning.design.measures import WORDS
from pdlab.planning.estimates.power import EXPERIMENTS, FEWEST, FEWEST_PAIRED
from pdlab.planning.pages import answer
from pdlab.planning.pages.assumptions import for_each
from pdlab.planning.pages.findings import Findings
from pdlab.planning.pages.plain_text import PlainText
from pdlab.planning.play.played import Played

_THEORY = {
    "delta": "δ",
    "delta_spne": "δ_SPNE",
    "delta_rd": "δ_RD",
    "size_bad": "sizeBAD",
    "expected_length": "mean length",
}
_OTHER_THEORY = {"delta": "δ", "critical_delta": "least δ", "expected_length": "mean length"}
_OF_TREATMENT = {
    "supergames": "supergames played",
    "rounds": "rounds played",
    "rounds_without_limit": "rounds without a time limit, exact",
    "minutes": "minutes of a matching group",
    "payment": "payment of a subject, {currency}",
}
_OF_LAB_SESSION = {
    "minutes": "minutes of the lab session",
    "cost": "cost without extra people, {currency}",
}
_MARGIN = 1.96 * math.sqrt(LEVEL * (1 - LEVEL) / EXPERIMENTS)
_QUANTILES = {"p05": "5%", "p50": "median", "p95": "95%"}


def text(plan: Findings) -> str:
    out = PlainText()
    for section in (_answer, _power, _costs, _recovery, _theory, _lengths, _assumed):
        section(out, plan)
    return str(out)


def page(plan: Findings, played: Mapping[str, Played]) -> Document:
    from pdlab.planning.pages import figures

    out = Document("Plan of an experiment", f"{', '.join(played)}. Seed {plan.seed}.")
    _answer(out, plan)
    _power(out, plan)
    figures.add_power(out, plan.power, WORDS[plan.measure])
    figures.add_hypotheses(out, plan.hypotheses)
    _costs(out, plan)
    _recovery(out, plan)
    figures.add_recovery(out, plan.recovery)
    with out.folded():
        out.heading("Simulated play")
        figures.add_distributions(out, played)
        figures.add_learning(out, _parts(plan), WORDS[plan.measure])
        for section in (_theory, _lengths, _assumed):
            section(out, plan)
    return out


def distributions(plan: Findings) -> pd.DataFrame:
    """A row for each treatment, part or lab session and quantity."""
    measured = {
        f"first_round_{plan.measure}": f"a group's {WORDS[plan.measure]}, first rounds",
        plan.measure: f"a group's {WORDS[plan.measure]}, all rounds",
    }
    of_part = {"rounds": _OF_TREATMENT["rounds"], **measured}
    entries = [(one["treatment"], one, _OF_TREATMENT | measured) for one in plan.treatments]
    treatments = {one["treatment"] for one in plan.treatments}
    entries += [
        (one["name"] if one["name"] in treatments else "all treatments", one, _OF_LAB_SESSION)
        for one in plan.lab_sessions
    ]
    entries += [
        (one["title"], one, of_part) for one in _parts(plan) if one["title"] not in treatments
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


def _answer(out: Document | PlainText, plan: Findings) -> None:
    out.heading("Answer")
    out.bullets([*answer.sample_size(plan), *answer.time_and_money(plan)])
    for warning in answer.warnings(plan):
        out.note(warning)


def _assumed(out: Document | PlainText, plan: Findings) -> None:
    out.heading("Assumptions")
    invited = "An invited person comes with the probability {show_up:g} (--assume show_up)."
    if any(one["platform"] for one in plan.lab_sessions):
        invited = "The platform fills every place."
    if plan.groups_on_arrival:
        invited += (
            " They consent, pass the quiz and wait with the probability {qualify:g} (qualify)."
        )
    if plan.assumed["finish"] < 1:
        invited += " They stay with the probability {finish:g}, and only whole groups count."
    out.bullets([*plan.notes, invited.format_map(plan.assumed), f"The seed is {plan.seed}."])


def _theory(out: Document | PlainText, plan: Findings) -> None:
    out.heading("Theory")
    rows = [{"treatment": part["title"], **part["theory"]} for part in _parts(plan)]
    if dilemmas := [row for row in rows if "game" not in row]:
        _theory_of_dilemmas(out, pd.DataFrame(dilemmas))
    if others := [row for row in rows if "game" in row]:
        _theory_of_other_games(out, pd.DataFrame(others))
    predictions = {row["treatment"]: row["prediction"] for row in rows}
    out.bullets(for_each(predictions.items(), everyone=predictions))


def _theory_of_other_games(out: Document | PlainText, table: pd.DataFrame) -> None:
    shown = table[["treatment", "players"]].assign(
        **{label: table[name].astype(float) for name, label in _OTHER_THEORY.items()},
        points=["{:g} to {:g}".format(*scale) for scale in table["efficiency_scale"]],
    )
    caption = (
        "From the least δ, the best profile is sustained by reverting for good to the worst pure "
        "equilibrium. The points are the means of a round at an efficiency of 0 and of 1."
    )
    out.table("theory-of-games", table, caption, shown=shown)


def _theory_of_dilemmas(out: Document | PlainText, table: pd.DataFrame) -> None:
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


def _costs(out: Document | PlainText, plan: Findings) -> None:
    out.heading("Time and money")
    table = distributions(plan)
    shown = _once(table.rename(columns=_QUANTILES))
    caption = "Simulated means and quantiles. A lab session lasts as long as its slowest group."
    out.table("distributions", table, caption, shown=shown, digits=2, folded=len(shown) > 12)
    if len(plan.treatments) > 1:
        pay = pd.DataFrame(plan.treatments)[["treatment", "rate", "payment", "equal_pay_rate"]]
        pay["payment"] = pay["payment"].map(lambda payment: payment["mean"])
        shown = pay.rename(columns={"payment": "mean payment", "equal_pay_rate": "for equal pay"})
        for column in ("rate", "for equal pay"):
            shown[column] = shown[column].map("{:g}".format, na_action="ignore")
        caption = (
            "Exchange rates (real_world_currency_per_point): as they are, and those at which all "
            "treatments would pay the same on average, at the same cost. Set each in the config's "
            "key treatments, also beside factors."
        )
        out.table("rates", pay, caption, shown=shown, digits=2)


def _power(out: Document | PlainText, plan: Findings) -> None:
    if plan.sample_size:
        _power_of_hypotheses(out, plan)
        return
    out.heading("Power")
    comparisons = plan.power.groupby(["treatment", "versus"], sort=False)
    for number, ((name, versus), curves) in enumerate(comparisons, 1):
        paired = curves["paired"].iloc[0]
        measures = [curve for _, curve in curves.groupby("measure", sort=False)]
        heading = "groups that play both" if paired else "groups per treatment"
        shown = pd.DataFrame({heading: list(map(_groups, measures[0].itertuples()))})
        for column, label in (("power", "power"), ("false_alarms", "type I error")):
            for curve in measures:
                measure = curve["measure"].iloc[0].removesuffix(" rounds")
                shown[f"{label}, {measure}"] = curve[column].to_numpy()
        caption = (
            f"{name} against {versus}: how often the report's two-sided test of matching "
            f"groups' {WORDS[plan.measure]} ({_tests(curves)}) rejects at {LEVEL:.0%}."
        )
        out.table(f"power-{number}", curves, caption, shown=shown, folded=True)
    fewest = plan.power["paired"].map({True: FEWEST_PAIRED, False: FEWEST})
    able = plan.power[plan.power[["groups", "other_groups"]].min(axis=1) >= fewest]
    level = f"Their level is {LEVEL:.0%}."
    if not able.empty:
        level = (
            f"With enough groups and no true difference, the tests reject in "
            f"{able['false_alarms'].mean():.1%} of all these experiments. {level}"
        )
    out.paragraph(
        f"A rank test needs {FEWEST} matching groups in each of two equal treatments, "
        f"or {FEWEST_PAIRED} that play both parts. {level} "
        f"Each figure is of {EXPERIMENTS:,} experiments, so one near the level may be off by "
        f"{_MARGIN:.2f} by chance. A power has a standard error of up to "
        f"{plan.power['power_error'].max():.3f} from the simulation."
    )


def _power_of_hypotheses(out: Document | PlainText, plan: Findings) -> None:
    points = [{"hypothesis": one["name"], **p} for one in plan.hypotheses for p in one["power"]]
    if not points:
        return
    out.heading("Power")
    labels = {one["name"]: f"H{number}" for number, one in enumerate(plan.hypotheses, 1)}
    table = pd.DataFrame(points)
    shown = pd.DataFrame({"groups per treatment": table["groups"].unique()})
    for column, label in (("power", "power"), ("false_alarms", "type I error")):
        for name, curve in table.groupby("hypothesis", sort=False):
            shown[f"{label}, {labels[name]}"] = curve[column].to_numpy()
    caption = (
        f"How often each hypothesis is significant at {LEVEL:.0%} after Holm's correction, in "
        f"{EXPERIMENTS:,} experiments: if all have their effect, and if none has any. "
    ) + " ".join(f"{label}: {name}." for name, label in labels.items())
    out.table("power", table, caption, shown=shown, folded=True)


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


def _recovery(out: Document | PlainText, plan: Findings) -> None:
    if plan.recovery.empty:
        return
    out.heading("Strategy estimates")
    out.bullets(answer.strategies(plan))
    labels = {"share": "true share", "rmse": "RMSE", **_QUANTILES}
    for number, (name, table) in enumerate(plan.recovery.groupby("treatment", sort=False), 1):
        caption = (
            f"{name}: SFEM's estimates in {table['experiments'].iloc[0]} simulated experiments of "
            f"{table['subjects'].iloc[0]} subjects, and how often a share was unidentified."
        )
        shown = table.drop(columns=["treatment", "subjects", "experiments", "biased"])
        shown = shown.rename(columns=labels)
        out.table(f"recovery-{number}", table, caption, shown=shown, digits=2, folded=True)
    if not plan.confusions.empty:
        _confusions(out, plan.confusions)


def _confusions(out: Document | PlainText, table: pd.DataFrame) -> None:
    caption = (
        "Each strategy's closest rivals: the share of its followers for whom the two prescribe "
        "the same in every round, and a follower's mean number of choices in which they differ. "
        "Figures from few simulated followers are rough."
    )
    shown = table.drop(columns="told_apart").rename(
        columns={"telling_choices": "choices that differ"}
    )
    out.table("confusions", table, caption, shown=_once(shown), digits=2, folded=True)


def _lengths(out: Document | PlainText, plan: Findings) -> None:
    out.heading("Lengths to share")
    if len({(one.name, one.config) for one in plan.sequences}) < len(plan.sequences):
        out.paragraph(
            "The config fixes the lengths, so all its lab sessions play the same ones. For a new "
            "draw for each, remove its keys lengths and seed, and plan again."
        )
        return
    sharing = "Treatments with the same δ get the same lengths, matching group by matching group."
    if not all(one.shared for one in plan.sequences):
        sharing = "The config's own keys decide these lengths, so treatments may not share them."
    out.paragraph(
        "To use these pre-drawn lengths, paste a lab session's lines into the config in "
        f"settings.py before you run it, in place of the same keys. {sharing}"
    )
    blocks = []
    for one in plan.sequences:
        kind = f" of {one.name}" if len(plan.lab_sessions) > 1 else ""
        title = " ".join(f"# Lab session {one.lab_session}{kind}".split())
        blocks.append(f"{one.config}  {title}" if len(one.keys) == 1 else f"{title}\n{one.config}")
    out.code("\n".join(blocks))


def _once(table: pd.DataFrame) -> pd.DataFrame:
    """The table with each treatment named only in its first row."""
    return table.assign(treatment=table["treatment"].mask(table["treatment"].duplicated(), ""))
