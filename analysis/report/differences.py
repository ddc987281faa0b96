"""The section with tests between groups."""

import pandas as pd

from analysis.cooperation import Cooperation
from analysis.document import Document
from analysis.report.layout import MEASURES, add_table
from analysis.report.material import Material
from analysis.statistics.comparisons import MOST_FOR_ALL_PAIRS, too_few_units
from analysis.statistics.printing import estimates, p_value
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
    if len(choices.groups) == 1:
        return
    page.heading("Tests")
    text = (
        "Two-sided tests compare the groups, with one rate of cooperation for each "
        f"{choices.unit_name}. A rank test is used where the two groups' units are of one kind "
        "and size, and a t test where they aren't."
    )
    if len(choices.groups) > MOST_FOR_ALL_PAIRS:
        text += (
            f" As there are more than {MOST_FOR_ALL_PAIRS} groups, each is compared only with the "
            "first group in the same game and the first with the same kind of player."
        )
    page.paragraph(text)
    for first_rounds, (rounds, suffix) in MEASURES.items():
        tests = Cooperation(choices).tests(first_rounds=first_rounds)
        if not first_rounds:
            _add_cautions(page, tests)
        for (name, between), part in _in_parts(tests, choices.groups).items():
            caption = (
                f"{_names(part)} tests of cooperation in {rounds}, between {between}. The means, "
                "in percent, weigh each unit equally."
            )
            if (count := tests["p"].count()) > 1:
                caption += f" Holm's p allows for all {count:,} tests of {rounds}."
            add_table(page, name + suffix, part, caption, as_printed(part), first_rounds)
    material.methods.append(_METHOD)


def _names(tests: pd.DataFrame) -> str:
    names = " and ".join(sorted(set(tests["test"]))) or "no"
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


def as_printed(tests: pd.DataFrame, name_all: bool = False) -> pd.DataFrame:
    """Tests as text. A test is named only where they differ, or with `name_all`."""
    table = pd.DataFrame(
        {
            "Group 1": tests["first"],
            "Group 2": tests["second"],
            "Mean 1": estimates(tests["first_mean"]),
            "Mean 2": estimates(tests["second_mean"]),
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
