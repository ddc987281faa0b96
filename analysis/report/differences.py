"""The section with tests between groups."""

import pandas as pd

from analysis.document import Document
from analysis.measures import COOPERATION, POINTS, Measure
from analysis.report.layout import MEASURES, add_table
from analysis.report.material import Material
from analysis.statistics.choices import Choices
from analysis.statistics.comparisons import MOST_FOR_ALL_PAIRS, compare_groups, too_few_units
from analysis.statistics.cooperation import in_rounds
from analysis.statistics.printing import in_units, p_value
from analysis.statistics.ranks import PERMUTATIONS

_METHOD = (
    "The tests are two-sided, and take one rate from each independent unit. Units of one "
    "kind and size are compared by the Mann-Whitney test, or by Wilcoxon's signed-rank "
    "test if they are paired. These are exact, also with ties; samples too large to count "
    f"get {PERMUTATIONS:,} random permutations or, with few ties, the normal approximation. Other "
    "units are compared by Welch's t test, or by the paired t test. Welch's degrees of freedom "
    "come from the units' sizes alone, and the variance of a group with few units is raised where "
    "its subjects vary less than those of both groups."
)


def add(page: Document, material: Material) -> None:
    choices = material.choices
    if not choices.has_errors:
        return
    measures = {one.measure: one for one in (*material.main, *material.shares)}
    if not choices.is_dilemma and len((points := choices.measured(POINTS)).groups):
        measures[POINTS] = points
    found = {
        first_rounds: {measure: _tests(one, first_rounds) for measure, one in measures.items()}
        for first_rounds in MEASURES
    }
    if not any(map(len, found[False].values())):
        return
    page.heading("Tests")
    mean = "rate of cooperation" if choices.is_dilemma else "mean"
    text = (
        f"Two-sided tests compare the groups, with one {mean} for each "
        f"{choices.unit_name}. A rank test is used where these units have like numbers of "
        "subjects and choices in both groups, and a t test where they don't."
    )
    if not choices.is_dilemma:
        text += " Roles are compared with themselves, and actions only in games that share them."
    if len(choices.groups) > MOST_FOR_ALL_PAIRS:
        text += (
            f" As there are more than {MOST_FOR_ALL_PAIRS} groups, each is compared only with the "
            "first group in the same game and the first with the same kind of player."
        )
    page.paragraph(text)
    _add_cautions(page, pd.concat([tests for tests in found[False].values() if len(tests)]))
    for first_rounds, (rounds, suffix) in MEASURES.items():
        if not choices.is_dilemma:
            _add_measures(page, found[first_rounds], first_rounds)
            continue
        if (tests := found[first_rounds][COOPERATION]).empty:
            continue
        for (name, between), part in _in_parts(tests, choices.groups).items():
            caption = (
                f"{_names(part)} tests of cooperation in {rounds}, between {between}. The means, "
                "in percent, weigh each unit equally."
            )
            if (count := tests["p"].count()) > 1:
                caption += f" Holm's p corrects for all {count:,} tests of {rounds}."
            add_table(page, name + suffix, part, caption, as_printed(part), first_rounds)
    material.methods.append(_METHOD)


def _tests(choices: Choices, first_rounds: bool) -> pd.DataFrame:
    return compare_groups(in_rounds(choices.counts, first_rounds), choices.groups)


def _add_measures(page: Document, found: dict[Measure, pd.DataFrame], first_rounds: bool) -> None:
    """Add the tests of several measures as one table."""
    if not (found := {measure: tests for measure, tests in found.items() if len(tests)}):
        return
    rounds, suffix = MEASURES[first_rounds]
    table = pd.concat({one.words: tests for one, tests in found.items()}, names=["measure"])
    printed = {one.heading: as_printed(tests, True, one) for one, tests in found.items()}
    shown = pd.concat(printed, names=["Measure"]).fillna("").reset_index(level=0)
    caption = (
        f"Tests between groups, in {rounds}. The means weigh each unit equally. Holm's p allows "
        "for all tests of that measure."
    )
    table = table.reset_index(level=0).reset_index(drop=True)
    add_table(page, f"tests{suffix}", table, caption, shown, first_rounds)


def _names(tests: pd.DataFrame) -> str:
    names = " and ".join(sorted(set(tests["test"])))
    return names[0].upper() + names[1:]


def _in_parts(tests: pd.DataFrame, groups: pd.DataFrame) -> dict[tuple[str, str], pd.DataFrame]:
    """The tests as one or two tables, by each table's name and topic.

    Tests between kinds of player in the same game get a table of their own.
    """
    first, second = (groups.loc[tests[side]].reset_index() for side in ("first", "second"))
    rivals = (first[["delta", "R"]] == second[["delta", "R"]]).all(axis=1)
    rivals &= first["players"] != second["players"]
    if rivals.all() or not rivals.any():
        return {("tests", "groups"): tests}
    return {
        ("tests-of-players", "kinds of player in the same game"): tests[rivals],
        ("tests", "other groups"): tests[~rivals],
    }


def _add_cautions(page: Document, tests: pd.DataFrame) -> None:
    """Add a note for each kind of test that needs care, such as one of very few units."""

    def some(chosen: pd.DataFrame) -> str:
        every = len(chosen) == len(tests)
        return "every comparison" if every else f"{len(chosen)} of {len(tests)} comparisons"

    if lacking := too_few_units(tests):
        page.note(lacking)
    if len(shared := tests[tests["paired"]]):
        page.note(
            f"In {some(shared)} the two groups have units in common, as when the same people "
            "played several parts or met several kinds of partner. They aren't independent, so the "
            "test pairs the two rates of each common unit. U is then the sum of the ranks of those "
            "in which the first is higher. Units that are in only one of the groups count neither "
            "in the test nor in its means."
        )


def as_printed(
    tests: pd.DataFrame, name_all: bool = False, measure: Measure = COOPERATION
) -> pd.DataFrame:
    """Tests as text. A test is named only where they differ, or with `name_all`."""
    table = pd.DataFrame(
        {
            "Group 1": tests["first"],
            "Group 2": tests["second"],
            "Mean 1": in_units(measure, tests["first_mean"]),
            "Mean 2": in_units(measure, tests["second_mean"]),
            "Units 1": tests["first_units"],
            "Units 2": tests["second_units"],
            "Test": tests["test"],
            "Statistic": [_statistic(test) for test in tests.to_dict("records")],
            "p": tests["p"].map(p_value),
            "Holm's p": tests["p_holm"].map(p_value),
            "Remark": tests["remark"],
        }
    )
    if tests["test"].nunique() == 1 and not name_all:
        table = table.drop(columns="Test")
    return table if tests["remark"].ne("").any() else table.drop(columns="Remark")


def _statistic(test: dict[str, float]) -> str:
    if pd.notna(test["u"]):
        return f"U={test['u']:,.10g}"
    return f"t({test['df']:.1f})={test['t']:z.2f}" if pd.notna(test["t"]) else ""
