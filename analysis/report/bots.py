"""The section that compares the bots that people met."""

import pandas as pd

from analysis.document import Document
from analysis.figures.stacks import estimate_and_shares
from analysis.report.layout import MOST_DRAWN, add_table
from analysis.report.material import Material
from analysis.statistics.comparisons import compare_measures, too_few_units
from analysis.statistics.means import rates_of_counts
from analysis.statistics.players import bot_labels, bot_measures, bot_rounds
from analysis.statistics.printing import estimates, p_value
from pd_game.dilemma.game import OUTCOMES

_TITLES = {
    "points": "Bot's points",
    "partner_points": "Person's points",
    "partner_cooperates": "Person's C (%)",
    **{outcome: f"{outcome} (%)" for outcome in OUTCOMES},
}
_POINTS = ("points", "partner_points")
_MOST_FOR_ALL_PAIRS = 8
_METHOD = (
    "Bots are compared on the rounds in which their partner's choice is scored. Where the same "
    "people, or the same matching groups, met both bots, the test pairs their two means. Holm's p "
    "allows for all pairs of bots on that measure."
)


def add(page: Document, material: Material) -> None:
    choices = material.dilemma
    bots = bot_rounds(choices)
    if bots.empty or bots["player_type"].nunique() < 2:
        return
    labels = bot_labels(bots)
    people = bots["group"].groupby(labels).first().sort_values(kind="stable")
    groups = choices.groups.loc[people].set_axis(people.index)
    counts = bot_measures(bots.assign(group=pd.Categorical(labels, people.index)))
    counts = {name: tally for name, tally in counts.items() if len(tally)}
    means = {
        name: rates_of_counts(tally, ["group"], is_rate=name not in _POINTS)
        .set_index("group")
        .reindex(people.index)
        for name, tally in counts.items()
    }
    page.heading("Bots against people")
    page.paragraph(_in_brief(means))
    _add_means(page, means)
    _add_tests(page, counts, groups)
    material.methods.append(_METHOD)


def _in_brief(means: dict[str, pd.DataFrame]) -> str:
    joint = means[OUTCOMES[0]]["mean"]
    text = (
        f"Joint cooperation is highest with {joint.idxmax()} ({joint.max():.0%}) and lowest with "
        f"{joint.idxmin()} ({joint.min():.0%})."
    )
    if "points" in means:
        own, theirs = (means[name]["mean"] for name in _POINTS)
        text += (
            f" {own.idxmax()} earns most, {own.max():z.2f} points a round, and people earn most "
            f"with {theirs.idxmax()}, {theirs.max():z.2f}."
        )
    return text


def _add_means(page: Document, means: dict[str, pd.DataFrame]) -> None:
    shown = pd.DataFrame(
        {
            _TITLES[name]: estimates(table["mean"], table["se"], scale=1, digits=2)
            if name in _POINTS
            else estimates(table["mean"], table["se"])
            for name, table in means.items()
        }
    )
    table = pd.concat(means, names=["measure", "bot"]).rename(columns={"se": "standard_error"})
    caption = (
        "Points per round, people's cooperation and the four outcomes, with the bot's action "
        "first. In parentheses, standard errors clustered by independent unit."
    )
    add_table(page, "bots", table.reset_index(), caption, shown.reset_index(names="Bot"))

    name = "points" if "points" in means else "partner_cooperates"
    rows = means[name].rename(columns={"mean": "value"}).reset_index(names="label")
    shares = pd.DataFrame({outcome: means[outcome]["mean"] for outcome in OUTCOMES})
    titles = _TITLES[name], "Outcomes, the bot's action first (%)"
    figure = estimate_and_shares(
        rows.head(MOST_DRAWN), shares.head(MOST_DRAWN), titles, percent=name not in _POINTS
    )
    page.figure("bots", figure, "How each bot did against people, with 95% intervals.")


def _add_tests(page: Document, counts: dict[str, pd.DataFrame], groups: pd.DataFrame) -> None:
    found = compare_measures(list(counts.values()), groups, _MOST_FOR_ALL_PAIRS)
    tests = pd.concat(dict(zip(counts, found, strict=True)), names=["measure", None])
    tests = tests.reset_index(level="measure").reset_index(drop=True)
    if tests.empty:
        return
    cells = tests.assign(cell=tests["p_holm"].map(p_value))
    shown = cells.pivot(index=["first", "second"], columns="measure", values="cell")
    order = pd.MultiIndex.from_frame(tests[["first", "second"]].drop_duplicates())
    shown = shown.loc[order, list(counts)].fillna("")
    shown.columns = [_TITLES[name].removesuffix(" (%)") for name in counts]
    caption = (
        f"Holm's p of each difference between bots, from {' and '.join(tests['test'].unique())} "
        f"tests on the independent units. {page.once(too_few_units(tests))}"
    )
    shown = shown.rename_axis(["Bot 1", "Bot 2"]).reset_index()
    add_table(page, "bots-tests", tests, caption.strip(), shown, folded=cells["p"].isna().all())
