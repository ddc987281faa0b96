"""The first table, earnings, beliefs, guesses, parts and names, by hand."""

import re
from html import unescape
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from analysis.cooperation import cooperation
from analysis.document import Document
from analysis.figures.charts import lines
from analysis.regression.models import regress
from analysis.report import report
from analysis.sample.naming import name_groups
from pd_game.errors import PdlabError, PdlabWarning
from tests.report.tables import played, together
from tests.report.test_report import words

GAME = {"delta": 0.75, "R": 40, "S": 12, "T": 50, "P": 25}


def test_the_first_table_has_six_measures_and_their_tests():
    table = together(
        played(*["CC DD | DD | DD CC CC CC"] * 4, treatment="A"),
        played(*["DD DD | DD | CC DD DD DD"] * 4, treatment="B"),
    )
    found = cooperation(table, cluster="subject")
    a, b, p = found.standard_table().to_numpy().tolist()
    assert a == ["(1) A", *(f"{x} (0.0)" for x in (100.0, 0.0, 33.3, 50.0, 75.0, 57.1))]
    assert b == ["(2) B", *(f"{x} (0.0)" for x in (0.0, 100.0, 33.3, 0.0, 25.0, 14.3))]
    assert p == ["p: (1) vs (2)", "0.029", "0.029", "1.000", "0.029", "0.029", "0.029"]
    assert list(found.table(supergames="last")["cooperation"]) == [0.75, 0.25]
    assert found.tests(first_rounds=True, supergames="first")["first_mean"].item() == 1


def test_earnings_come_from_the_payoff_table_or_from_the_points():
    table = played("CC CD", "DC DD", **GAME)
    (row,) = cooperation(table).earnings().itertuples()
    assert (row.points, row.efficiency) == pytest.approx((127 / 4, (127 / 4 - 25) / 15))
    assert cooperation(table.assign(payoff=[1, 2, 3, 6])).earnings()["points"].item() == 3
    assert cooperation(played("CC")).earnings().empty
    taking_turns = played("CD DC", **GAME | {"T": 100})
    assert cooperation(taking_turns).earnings()["efficiency"].item() == pytest.approx(1)


def test_who_gains_against_a_bot():
    table = played("CD DD", "DD DD", "CD CD", partner_type="AllD", **GAME)
    (row,) = cooperation(table).against_bots().itertuples()
    assert (row.person, row.bot, row.difference) == pytest.approx((18.5, 37.5, -19))
    assert row.p == pytest.approx(ttest_1samp([-19, 0, -38], 0).pvalue)
    seen = played("CC", partner_type="TFT", signal="D", partner_signal="C", **GAME)
    assert cooperation(seen).against_bots()[["person", "bot"]].iloc[0].tolist() == [12, 40]


def test_beliefs_by_hand():
    table = played("CC DC | CD", "DD | DC", belief=[0.9, 0.7, 0.3, 0.5, None], **GAME)
    found = cooperation(table)
    assert dict(found.beliefs()[["measure", "mean"]].to_numpy()) == pytest.approx(
        {
            "belief": 0.6,
            "partner": 0.5,
            "bias": 0.1,
            "brier": (0.01 + 0.09 + 0.09 + 0.25) / 4,
            "hit": 1,
            "matches": 1 / 3,
            "best_reply": 2 / 3,  # sizeBAD is 0.27, so C is best at 0.9, 0.3 and 0.5.
        }
    )
    assert list(found.calibration()["partner"]) == [0, 0, 1, 1]
    with pytest.warns(PdlabWarning, match="from 0 to 1"), pytest.raises(PdlabError):
        cooperation(table.assign(belief=70)).beliefs()


def test_guesses_are_counted_once_and_tested_as_a_regression():
    generator = np.random.default_rng(1)
    table = played(*["CC CC | CC CC | CC CC | CC CC"] * 12, partner_decided_by="player")
    bot, said = generator.random((2, 48)) < 0.5
    said = np.where(generator.random(48) < 0.5, bot, said)
    table["matching_group"] = table["subject"] % 4
    table["partner_type"] = np.repeat(np.where(bot, "TFT", "human"), 2)
    table["guessed_computer"] = np.repeat(said, 2).astype(int)
    (row,) = cooperation(table).guesses().itertuples()
    assert (row.guesses, row.correct) == (48, (bot == said).mean())
    formula = "guessed_computer ~ I(partner_type == 'TFT')"
    slope = regress(table, formula, where="round == 1")[0].terms.iloc[1]
    assert (row.difference, row.p) == pytest.approx((slope["estimate"], slope["p"]))
    table.loc[1, "partner_decided_by"] = "stand_in"
    assert cooperation(table).guesses()["guesses"].item() == 47


def test_parts_are_compared_within_subjects_in_either_order():
    def order(first, second, outcomes):
        parts = {"part": ["practice", first, second], "part_number": [1, 2, 3]}
        table = played(outcomes, treatment="A", practice=[1, 0, 0], **parts)
        return [table.assign(subject=f"{first}{number}") for number in range(3)]

    table = together(
        *order("long", "short", "DD | CC | DD"), *order("short", "long", "DD | DD | CC")
    )
    found = cooperation(table, cluster="subject")
    (test,) = found.tests().itertuples()
    assert (test.first, test.second, test.test) == ("A, long", "A, short", "Wilcoxon signed-rank")
    assert test.p == 2 / 2**6
    assert list(found.by_supergame()["supergame"]) == [1, 1]
    assert cooperation(table, with_practice=True).table()["group"].iloc[0] == "A, practice"


@pytest.mark.parametrize(
    ("names", "said"),
    [(["Z=x"], "Valid choices: A, B"), (["A=B"], "Two groups"), (["A=x,B=y"], "once for each")],
)
def test_slips_in_names(names, said):
    with pytest.raises(PdlabError, match=said):
        name_groups(["A", "B"], names)


@pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")
def test_a_page_with_everything_has_one_name_and_order_for_each_group():
    columns = {"belief": 0.7, "guessed_computer": 1, "partner_type": "TFT", "noise": 0.1, **GAME}
    table = together(
        *(played("CC CD | DD | CC", "DC | CC | CD", treatment=t, **columns) for t in ("ta", "tb"))
    )
    table["supergame"] = table["supergame"].replace(3, 5)
    page = report(table, "TFT,AllD", names={"tb": "Zed", "ta": "Abe"}, bootstrap=0)
    assert {"first-table", "earnings", "people-and-bots", "beliefs", "guesses"} <= set(page.tables)
    for name, shown in page.tables.items():
        if "group" in shown:
            assert list(pd.unique(shown["group"].dropna())) == ["Zed", "Abe"], name
    assert list(page.tables["guesses"]["treatment"]) == ["Zed", "Abe", "all"]
    assert page.tables["theory"]["noise"].item() == 0.1
    learning = page.figures["cooperation-by-supergame"].axes
    assert [ax.get_title() for ax in learning] == ["Zed", "Abe"]
    assert list(np.isnan(learning[0].lines[0].get_ydata())) == [False, False, True, False]


def test_long_player_names_stay_apart_in_tables_and_figures():
    names = [f"llm:a-model-with-a-long-name?temperature={t}&prompt=neutral" for t in (0, 1)]
    table = pd.DataFrame({"group": names, "x": 1, "y": 0.5})
    page = Document("Long names")
    page.table("names", table, "")
    cells = re.findall(r"<td>(llm.*?) *</td>", page.html())
    titles = [ax.get_title() for ax in lines(table, "x", "y", panel="group").axes]
    assert titles == [unescape(cell) for cell in cells] and len(set(titles)) == 2
    assert max(map(len, titles)) < 36 and all(name in words(page) for name in names)


def test_a_report_that_cannot_fit_in_memory_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=100))
    with pytest.raises(PdlabError, match="more memory"):
        report(played("CC CC"))
