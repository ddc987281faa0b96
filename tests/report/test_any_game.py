"""Reports, regressions, studies and packages of other games, on the lab's own exports."""

import json
import runpy
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

from analysis.package.designs import factor_meanings
from analysis.report import layout
from analysis.statistics.players import partner_rows
from pd_game.errors import PdlabError
from pdlab import cooperation, package, predict, read_decisions, regress, report
from tests.report.played import export, shipped
from tests.support import pdlab

pytestmark = pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")

ARMS = {"arm": {"first": {}, "second": {"round_seconds": 500}}}
GAMES = {  # The players, and the mean points at an efficiency of 0 and of 1.
    "battle": (2, 0, 8.5),
    "pd_punishment": (2, 0, 1),
    "pd_three": (3, 480, 800),
    "bertrand": (3, 0, 80),
    "public_goods": (4, 20, 32),
    "pd_sequential": (2, 25, 40),
    "pd_strangers": (4, 10, 25),
    "pd_discounted": (2, 25, 40),
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Gives the export of a shipped config: two treatments of four short matching groups."""
    folder = tmp_path_factory.mktemp("games")

    @cache
    def play(name):
        config, size = shipped(name), GAMES[name][0]
        config |= {"supergames": 2, "matching_group_size": size, "factors": ARMS}
        if name == "battle":
            config["fixed_length"] = 3
        else:
            config["lengths"] = "; ".join(["6,5" if "certain_rounds" in config else "3,2"] * 8)
        if name == "pd_three":
            config["certain_rounds"] = 3
        return export(folder / f"{name}.csv", 8 * size, **config)

    return play


@pytest.fixture
def tables(monkeypatch):
    """Gives a report's tables. It draws no figures, which take seconds."""
    monkeypatch.setattr(layout, "MOST_DRAWN", 0)
    return _tables


@cache
def _tables(path):
    return report(path, bootstrap=0).tables


def by_hand(path, name):
    """The export, with each round's points before discounting and its efficiency."""
    rows, (_, low, high) = pd.read_csv(path), GAMES[name]
    rows["points"] = rows["payoff"] / rows.get("payoff_weight", 1)
    rows["efficiency"] = (rows["points"] - low) / (high - low)
    return rows


@pytest.mark.parametrize("name", GAMES)
def test_efficiency_and_points_are_those_of_the_export(played, tables, name):
    rows, found = by_hand(played(name), name), tables(played(name))
    table = found["play" if "game" in rows else "earnings"]
    keys = ["arm", "role"] if name in ("battle", "pd_sequential") else ["arm"]
    assert table["points"].tolist() == pytest.approx(rows.groupby(keys)["points"].mean().tolist())
    of_arms = rows.groupby("arm")["efficiency"].mean()
    assert table["efficiency"].tolist() == pytest.approx(np.repeat(of_arms, len(keys)).tolist())
    assert found["strategies"]["group"].unique().tolist() == table["group"].tolist()
    terms = regress(played(name), "efficiency ~ arm")[0].terms["estimate"]
    assert terms.cumsum().tolist() == pytest.approx(of_arms.tolist())


def test_prices_have_means_paths_and_the_dilemmas_test(played, tables):
    rows, found = pd.read_csv(played("bertrand")), tables(played("bertrand"))
    assert found["play"]["action"].tolist() == pytest.approx(
        rows.groupby("arm")["action"].mean().tolist()
    )
    for x in ("supergame", "round"):
        expected = rows.groupby(["arm", x])["action"].mean().tolist()
        assert found[f"action-by-{x}"]["action"].tolist() == pytest.approx(expected)
    units = rows.groupby(["arm", "matching_group"])["action"].mean()
    test = found["tests"].set_index("measure").loc["mean action"]
    assert test["test"] == "Mann-Whitney"
    assert test["u"] == mannwhitneyu(units["first"], units["second"]).statistic
    assert found["game-theory"].loc[0, ["best", "sustained"]].tolist() == ["(4, 4, 4)", "yes"]


def test_roles_are_compared_with_themselves(played, tables):
    rows, found = pd.read_csv(played("pd_sequential")), tables(played("pd_sequential"))
    rows["c"] = rows["action"] == "C"
    pairs = found["tests"][["first", "second"]].drop_duplicates().to_numpy().tolist()
    assert pairs == [[f"first, role {role}", f"second, role {role}"] for role in (1, 2)]
    replies = rows[rows["role"] == 2].groupby(["arm", "partner_action"])["c"].mean()
    assert found["cooperation-by-first-move"]["cooperation"].tolist() == pytest.approx(
        list(replies)
    )
    first = found["first-table"].query("rounds == 'all' and supergames == 'first'")
    expected = rows[rows["supergame"] == 1].groupby(["arm", "role"])["c"].mean()
    assert first["cooperation"].dropna().tolist() == pytest.approx(expected.tolist())


@pytest.mark.parametrize("name", ["pd_strangers", "pd_sequential", "pd_discounted"])
def test_the_theory_of_grim_is_given_only_where_it_holds(played, tables, name):
    found = tables(played(name))
    holds = name == "pd_discounted"
    assert ("theory" in found, "strategy-payoffs" in found) == (holds, holds)
    if not holds:
        with pytest.raises(PdlabError, match="theory of Grim is only for"):
            regress(played(name), "cooperate ~ size_bad")


def test_a_stranger_is_the_partner_of_that_round(played):
    table = read_decisions(played("pd_strangers"))
    partners = table.iloc[partner_rows(table)]
    assert partners["subject"].tolist() == table["partner"].tolist()
    assert partners["action"].tolist() == table["partner_action"].tolist()


def test_one_export_may_hold_several_games(played, tables, tmp_path):
    names = ("bertrand", "pd_three", "pd_discounted")
    rows = [pd.read_csv(played(name)).assign(session=name) for name in names]
    rows = [own.assign(treatment=own["session"] + "-" + own["arm"]) for own in rows]
    pd.concat(rows).to_csv(tmp_path / "all.csv", index=False)
    found = tables(tmp_path / "all.csv")
    efficiency = found["play"].set_index("group")["efficiency"]
    for name in names:
        expected = by_hand(played(name), name).query("arm == 'first'")["efficiency"].mean()
        assert efficiency[f"{name}-first"] == pytest.approx(expected)
    assert (found["tests"]["measure"] == "mean action").sum() == 1
    fit = regress(tmp_path / "all.csv", "action ~ 1", where="session == 'bertrand'")[0]
    assert fit.terms["estimate"].item() == pytest.approx(rows[0]["action"].mean())


def test_formulas_know_the_others_contributions(played):
    rows = pd.read_csv(played("public_goods"))
    others = rows["others_actions"].str.split(";", expand=True).astype(float).mean(axis=1)
    rows["before"] = others.groupby([rows["subject"], rows["supergame"]]).shift()
    rows = rows.dropna(subset="before")
    terms = regress(played("public_goods"), "action ~ previous_others_mean")[0].terms
    expected = np.polyfit(rows["before"], rows["action"], 1)[::-1]
    assert terms["estimate"].tolist() == pytest.approx(expected.tolist())


def test_what_a_game_lacks_is_refused_in_a_sentence(played):
    for attempt, words in (
        (lambda path: regress(path, "cooperate ~ arm"), "counts as cooperation"),
        (lambda path: regress(path, "action ~ arm"), "must be a number"),
        (cooperation, "counts as cooperation"),
        (lambda path: predict(path, "constant"), "only for the two-player dilemma"),
    ):
        with pytest.raises(PdlabError, match=words):
            attempt(played("battle"))


def test_bots_beliefs_and_advice_in_a_market(tables, tmp_path):
    path = export(
        tmp_path / "bots.csv",
        4,
        **{"game": "bertrand?players=3", "matching_group_size": 2, "supergames": 2, "delta": 0.6},
        **{"opponent": "always:4", "opponent_seats": 1, "bots_play": "4"},
        **{"belief_prize": 5, "adviser": "always:4"},
    )
    rows, found = pd.read_csv(path), tables(path)
    people, bots = (rows[(rows["player_type"] == "human") == own] for own in (True, False))
    players = found["players"].set_index("player_type")
    assert players["choices"].to_dict() == {"human": len(people), "always:4": len(bots)}
    assert players.loc["always:4", "points"] == pytest.approx(bots["payoff"].mean())
    outcome = found["beliefs"].set_index("measure").loc["partner", "mean"]
    assert outcome == pytest.approx((people["others_actions"] == "4;4").mean())
    followed = found["advice"].set_index("measure").loc["Followed", "share"]
    assert followed == pytest.approx((people["action"] == 4).mean())


def test_markets_with_one_bot_and_with_two_are_tested_apart(tables, tmp_path):
    bots = {"opponent": "always:4"}
    rivals = {"people": {}, "one": bots | {"opponent_seats": 1}, "two": bots}
    config = {"game": "bertrand?players=3", "matching_group_size": 6, "supergames": 1, "delta": 0.5}
    path = export(tmp_path / "bots.csv", 36, "4", factors={"rivals": rivals}, **config)
    rows, found = pd.read_csv(path).query("player_type == 'human'"), tables(path)
    assert set(found["disclosure"].query("partner == 'algorithm'")["group"]) == {"one", "two"}
    tests = found["disclosure-tests"].query("measure == 'Efficiency in all rounds'")
    units = {}
    for test in tests.itertuples():
        units |= {test.first: test.first_units, test.second: test.second_units}
    assert len(tests) == 3
    assert units == {
        "person": 2,
        "algorithm, people too, explained: its kind": 2,
        "algorithm, only algorithms, explained: its kind": rows.query("treatment == 'two'")[
            "subject"
        ].nunique(),
    }


@pytest.mark.slow
def test_others_data_with_a_study_give_json(played, tmp_path):
    rows = pd.read_csv(played("pd_punishment"))
    own = rows[["treatment", "matching_group", "subject", "supergame", "round", "partner"]]
    own.assign(choice=rows["action"].str.lower()).to_csv(tmp_path / "theirs.csv", index=False)
    (tmp_path / "study.toml").write_text(
        'version = 1\ntitle = "T"\n[[hypothesis]]\nname = "More efficient"\n'
        'outcome = "efficiency"\ncompare = ["treatment == \'second\'", "treatment == \'first\'"]\n'
    )
    options = ["--game", shipped("pd_punishment")["game"], "--study", tmp_path / "study.toml"]
    options += ["--out", tmp_path / "report.html", "--bootstrap", 20, "--format", "json"]
    content = json.loads(pdlab("report", tmp_path / "theirs.csv", *options).stdout)
    first = rows[rows["arm"] == "first"]
    shares = first["action"].value_counts(normalize=True).to_dict()
    assert content["groups"][0]["shares"] == pytest.approx(shares)
    assert content["players"][0]["points"] == pytest.approx(first["payoff"].mean())
    assert content["players"][0]["outcomes"] == dict.fromkeys(("CC", "CD", "DC", "DD"))
    units = rows.groupby(["arm", "matching_group"])["payoff"].mean()
    difference = units["second"].mean() - units["first"].mean()
    assert content["hypotheses"][0]["estimate"] == pytest.approx(difference)


@pytest.mark.slow
def test_a_package_holds_the_games_file_and_rebuilds(tmp_path, monkeypatch, capsys):
    prices = np.indices((7, 7, 7)).reshape(3, -1).T / 2
    game = pd.DataFrame(np.hstack([prices, prices.sum(axis=1, keepdims=True) - 2 * prices]))
    game.columns = [f"{what}_{role}" for what in ("action", "points") for role in (1, 2, 3)]
    (file := tmp_path / "private" / "market.csv").parent.mkdir()
    game.to_csv(file, index=False)
    config = {"game": f"table:{file}", "supergames": 1, "delta": 0.5, "factors": ARMS}
    path = export(file.parent / "lab.csv", 6, matching_group_size=3, **config)
    monkeypatch.setattr(layout, "MOST_DRAWN", 0)
    made = package(path, tmp_path / "out", bootstrap=0)
    assert made.undescribed == ()
    file.unlink()
    shared, rows = pd.read_stata(made.folder / "data/decisions.dta"), pd.read_csv(path)
    assert set(shared["game"]) == {"table:market.csv"}
    for column in ("action", "others_actions", "role", "group", "arm"):
        assert sorted(shared[column]) == sorted(rows[column])
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(made.folder / "rebuild.py"))
    assert "have the same numbers" in capsys.readouterr().out


def test_a_factor_is_described_by_the_keys_that_change_with_it():
    subjects = pd.DataFrame(
        {
            "treatment": ["people-delta0.5", "bot-delta0.5", "people-delta0.9", "bot-delta0.9"],
            "rival": ["people", "bot"] * 2,
            "config_opponent": [None, "TFT"] * 2,
            "config_delta": [0.5, 0.5, 0.9, 0.9],
        }
    )
    assert factor_meanings({"decisions": subjects, "subjects": subjects}) == {
        "rival": "A factor of the design. In the session config, bot has opponent = TFT; people "
        "has opponent = none."
    }
