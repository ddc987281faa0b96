"""What a plan has found, in the sentences with which it opens."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd
from scipy.stats import norm

from analysis.labels import counted
from analysis.statistics.ranks import LEVEL
from pdlab.planning.design.invitations import CONFIDENCE
from pdlab.planning.design.measures import WORDS
from pdlab.planning.estimates.hypotheses import MOST_SUBJECTS
from pdlab.planning.estimates.power import WANTED
from pdlab.planning.estimates.sample_size import SampleSize
from pdlab.planning.pages.assumptions import for_each
from pdlab.planning.pages.findings import Findings

_MOST_FALSE_ALARMS = 0.08
_NEAR = 0.2
_HARDLY = 0.035
_UNEQUAL_PAY = 1.1
_WORTH_A_WARNING = 0.005


def sample_size(plan: Findings) -> Iterator[str]:
    """For each comparison, the fewest matching groups that would show its difference."""
    if plan.sample_size:
        yield from _of_study(plan, plan.sample_size)
    for (name, versus), curves in plan.power.groupby(["treatment", "versus"], sort=False):
        planned, what = curves[curves["planned"]], f"{name} against {versus}"
        if curves["imagined"].iloc[0]:
            what = f"To detect a change in {WORDS[plan.measure]}"
        elif planned["difference"].abs().max() < _HARDLY:
            yield (
                f"{what}: the simulated subjects hardly differ. Give the difference that matters "
                "to you, with --effect or in a --study."
            )
            continue
        needed = [_needed(curve) for _, curve in curves.groupby("measure", sort=False)]
        powers = " and ".join(dict.fromkeys(f"{power:.0%}" for power in planned["power"]))
        yield (
            f"{what}: a power of {WANTED:.0%} takes {', and '.join(needed)}. "
            f"With {_size(planned.iloc[0])}, as planned, it is {powers}."
        )


def of_hypotheses(plan: Findings) -> Iterator[str]:
    """Each hypothesis's power at the planned size."""
    assert plan.sample_size is not None
    for one in plan.hypotheses:
        if one["remark"]:
            yield f"{one['name']}: no power is given, as {one['remark']}."
            continue
        (planned,) = (
            point for point in one["power"] if point["groups"] == plan.sample_size.planned
        )
        effect = f"an effect of {one['effect']:+z.3g}"
        yield f"{one['name']}: the power is {planned['power']:.0%} for {effect}."


def _of_study(plan: Findings, size: SampleSize) -> Iterator[str]:
    sessions = counted(sum(one["count"] for one in plan.lab_sessions), "lab session")
    invited = sum(one["count"] * one["invite"] for one in plan.lab_sessions)
    if size.needed:
        yield (
            f"A power of {WANTED:.0%} for each stated effect takes "
            f"{counted(size.needed, 'matching group')} per treatment."
        )
    elif any(one["power"] for one in plan.hypotheses):
        yield (
            f"Even {MOST_SUBJECTS:,} subjects per treatment don't give each hypothesis a power of "
            f"{WANTED:.0%}. State larger effects, or change the design."
        )
    singles = f", or {max(size.groups.values()):,} single subjects where they meet only bots"
    yield (
        f"The plan is for {sessions}: {counted(size.planned, 'matching group')} per treatment"
        f"{singles if len(set(size.groups.values())) > 1 else ''}. That is {size.subjects:,} "
        f"subjects, and {invited:,} people to invite."
    )
    yield from of_hypotheses(plan)


def time_and_money(plan: Findings) -> Iterator[str]:
    """How long each kind of lab session takes, what it costs, and how many to invite."""
    several = len(plan.lab_sessions) > 1
    totals: dict[str, float] = {}
    for one in plan.lab_sessions:
        minutes, currency = one["minutes"], one["currency"]
        totals[currency] = totals.get(currency, 0) + one["count"] * one["budget"]
        fee = f", with {one['platform_fee']:,.0f} for {one['platform']}" if one["platform"] else ""
        spares = f"About {one['spares']:.0f} more than needed will come"
        if round(one["spare_players"]):
            spares += f", of whom {one['spare_players']:.0f} will play"
        elif not one["platform"]:
            spares += ", and get only the show-up fee"
        yield (
            f"A lab session{' of ' + one['name'] if several else ''} has {one['subjects']} "
            f"subjects, who play for about {minutes['mean']:.0f} minutes (95th percentile: "
            f"{minutes['p95']:.0f}). {'Offer places to' if one['platform'] else 'Invite'} "
            f"{one['invite']} people, for a {CONFIDENCE:.0%} chance to fill its matching groups. "
            f"{spares}. With them it costs about {one['budget']:,.0f} {currency}{fee}."
        )
    payments = [one["payment"]["mean"] for one in plan.treatments]
    means = " to ".join(dict.fromkeys(f"{mean:.2f}" for mean in (min(payments), max(payments))))
    if len(totals) == 1:
        yield f"A subject earns {means} {next(iter(totals))} on average."
    if (count := sum(one["count"] for one in plan.lab_sessions)) > 1:
        money = " and ".join(f"{total:,.0f} {currency}" for currency, total in totals.items())
        yield f"All {count} lab sessions cost about {money}."


def warnings(plan: Findings) -> Iterator[str]:
    """What the user may want to change in the design."""
    if plan.caveat:
        yield plan.caveat
    remarks = [(one["name"], text) for one in plan.lab_sessions for text in _of_lab_session(one)]
    yield from for_each(remarks, everyone=(one["name"] for one in plan.lab_sessions))
    for one in plan.treatments:
        if one["below_zero"] > _WORTH_A_WARNING:
            yield (
                f"{one['treatment']}: about {one['below_zero'] * one['subjects']:.1f} of a lab "
                f"session's {one['subjects']} subjects ({one['below_zero']:.0%}) end below zero "
                "points, where further losses cost them nothing. Raise the endowment."
            )
    payments = [one["payment"]["mean"] for one in plan.treatments]
    one_currency = len({one["currency"] for one in plan.treatments}) == 1
    if one_currency and max(payments) > _UNEQUAL_PAY * min(payments):
        yield 'The treatments pay unequally. "Time and money" below has rates for equal pay.'
    planned = plan.power[plan.power["planned"].astype(bool)]
    if (rate := max(planned["false_alarms"], default=0)) > _MOST_FALSE_ALARMS:
        yield (
            f"At the planned size a test would reject in {rate:.0%} of experiments without any "
            "true difference. Plan for more matching groups."
        )


def strategies(plan: Findings) -> list[str]:
    """For each treatment, the shares that SFEM would get wrong, or else whether it can tell all."""
    verdicts = []
    for name, shares in plan.recovery.groupby("treatment", sort=False):
        biased = ", ".join(
            f"{row.strategy}'s {row.share:.2f} comes out as {row.mean:.2f}"
            for row in shares[shares["biased"]].itertuples()
        )
        compared = plan.confusions[plan.confusions["treatment"] == name]
        rivals = compared[~compared["told_apart"].astype(bool)].groupby("strategy", sort=False)
        alike = "; ".join(f"{one} from {', '.join(others)}" for one, others in rivals["rival"])
        if biased:
            verdicts.append((str(name), f"SFEM would not recover the shares: {biased}."))
        if alike:
            verdicts.append((str(name), f"for most followers, this design can't tell {alike}."))
        if len(compared) and not (biased or alike):
            verdicts.append((str(name), "this design can tell each strategy from its rivals."))
    return for_each(verdicts, everyone=plan.recovery["treatment"])


def _of_lab_session(one: dict[str, Any]) -> Iterator[str]:
    if one["cut_short"] > _WORTH_A_WARNING:
        yield f"the time limit cuts {one['cut_short']:.0%} of lab sessions short."
    if one["least_participation_fee"] > one["participation_fee"]:
        yield (
            f"{one['platform']}'s least hourly pay needs a participation_fee of "
            f"{one['least_participation_fee']:.2f} {one['currency']}, as bonuses don't count. The "
            "cost includes that rise."
        )


def _needed(curve: pd.DataFrame) -> str:
    curve = curve[curve["on_curve"]]
    first, enough = curve.iloc[0], curve[curve["power"] >= WANTED]
    size = _beyond_the_curve(curve.iloc[-1]) if enough.empty else _size(enough.iloc[0])
    return f"{size} for {first['difference']:+z.2f} in {first['measure']}"


def _beyond_the_curve(last: pd.Series) -> str:
    """The size that would give the wanted power, by the normal approximation if it is near."""
    if last["power"] < _NEAR:
        return f"over {_size(last)}"
    critical = norm.ppf(1 - LEVEL / 2)
    factor = ((critical + norm.ppf(WANTED)) / (critical + norm.ppf(last["power"]))) ** 2
    counts = {key: math.ceil(factor * last[key]) for key in ("groups", "other_groups")}
    return f"about {_size(pd.Series({**last, **counts}))}"


def _size(point: pd.Series) -> str:
    if point["groups"] != point["other_groups"]:
        return f"{point['groups']} and {point['other_groups']} matching groups"
    groups = counted(point["groups"], point["unit"])
    return groups if point["paired"] else f"{groups} each"
