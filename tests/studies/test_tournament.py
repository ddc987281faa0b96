import json

import pandas as pd
import pytest

from analysis.readers import read_decisions
from analysis.sfem import sfem
from analysis.statistics.means import means
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.player import Player, PlayerFailure
from pdlab.simulation.tournament.study import tournament
from tests.support import pdlab

PLAYERS = ["TFT", "AllD", "actr:modeler"]


def test_scores_worked_by_hand():
    result = tournament(["TFT", "AllD", "AllC"], Game(3, 0.9, 0, 5, 1), rounds=10, repetitions=2)
    assert result.matrix().to_dict("index") == {
        "TFT": {"TFT": 3, "AllD": 0.9, "AllC": 3},
        "AllD": {"TFT": 1.4, "AllD": 1, "AllC": 5},
        "AllC": {"TFT": 3, "AllD": 0, "AllC": 3},
    }
    assert result.ranking["player"].tolist() == ["AllD", "TFT", "AllC"]
    assert result.ranking["score"].tolist() == pytest.approx([7.4 / 3, 6.9 / 3, 2])
    assert result.ranking["cooperation"].tolist() == pytest.approx([0, 0.7, 1])
    assert result.ranking["score_low"].tolist() == pytest.approx(result.ranking["score"].tolist())


@pytest.mark.parametrize(("options", "groups"), [({"self_play": False}, 3), ({"population": 2}, 1)])
def test_intervals_are_those_of_the_decision_table_clustered_by_repetition(options, groups):
    result = tournament(PLAYERS, repetitions=12, supergames=4, noise=0.05, seed=2, **options)
    table = result.decisions()
    assert table["matching_group"].nunique() == 12 * groups
    table["repetition"] = (table["matching_group"] - 1) % 12
    for ours, by in (result.ranking, ["player"]), (result.cells, ["player", "opponent"]):
        named = table.rename(columns={"player_type": "player", "partner_type": "opponent"})
        both = ours.merge(means(named, "payoff", by, "repetition"), on=by)
        assert len(both) == len(ours)
        assert both[["score", "score_low", "score_high"]].to_numpy() == pytest.approx(
            both[["mean", "low", "high"]].to_numpy()
        )


def test_a_pairing_does_not_depend_on_the_other_players_or_their_order():
    few = tournament(PLAYERS, repetitions=5, seed=1).matrix()
    many = tournament(["Grim", *reversed(PLAYERS)], repetitions=5, seed=1).matrix()
    pd.testing.assert_frame_equal(few, many.loc[few.index, few.columns])


@pytest.mark.parametrize("matching", ["perfect_stranger", "Perfect-Stranger"])
def test_a_population_has_the_copies_asked_for_and_is_rematched(matching):
    table = tournament(
        PLAYERS, population=[3, 2, 1], matching=matching, supergames=5, repetitions=1
    ).decisions()
    assert table.groupby("player_type")["subject"].nunique()[PLAYERS].tolist() == [3, 2, 1]
    assert set(table.groupby("subject")["partner"].nunique()) == {5}


def test_a_player_that_always_fails_leaves_the_others_ranked():
    class Mute(Player):
        def choose(self):
            raise PlayerFailure("No idea.")

    with pytest.warns(PdlabWarning, match="6 of 12 games failed"):
        result = tournament(["TFT", "AllD", Mute], repetitions=2, seed=1)
    assert set(result.ranking["player"]) == {"TFT", "AllD"}
    assert "Games that failed: 6" in repr(result)


@pytest.mark.parametrize(
    ("players", "options", "message"),
    [
        (["TFT", "tft"], {}, "TFT is named more than once"),
        (["q?nu=4", "Q?Nu=4"], {}, r"q\?nu=4 is named more than once"),
        ("TFT", {}, "as a list"),
        (["TFT"], {"self_play": False}, "at least two"),
        (PLAYERS, {"population": 1}, "3 can't be split into pairs"),
        (PLAYERS, {"population": [2, 2]}, "2 numbers for 3 players"),
        (PLAYERS, {"population": 2, "matching": "perfect_stranger"}, "at most 5 supergames"),
        (PLAYERS, {"matching": "fixed"}, "Only a population"),
        (PLAYERS, {"repetitions": 100_000, "rounds": 100}, "decision table can have at most"),
    ],
)
def test_an_impossible_tournament_is_refused(players, options, message):
    with pytest.raises(PdlabError, match=message):
        tournament(players, **options)


def test_the_command_writes_heat_maps_and_a_table_that_sfem_reads(tmp_path):
    options = ["--noise", 0.1, "--repetitions", 20, "--seed", 1, "--format", "json"]
    result = json.loads(pdlab("tournament", "TFT", "WSLS", "--out", tmp_path, *options).stdout)
    assert (len(result["players"]), len(result["cells"]), result["seed"]) == (2, 4, 1)
    assert (tmp_path / "figures" / "score.pdf").read_bytes().startswith(b"%PDF")
    assert "<img" in (tmp_path / "report.html").read_text(encoding="utf-8")
    fit = sfem(read_decisions(tmp_path / "decisions.csv"), "TFT,WSLS,AllD,Grim", by="player_type")
    assert [round(fit[name].shares[name], 2) for name in ("TFT", "WSLS")] == [1, 1]


def test_the_command_lists_the_players():
    listed = pdlab("players").stdout
    assert all(name in listed for name in ("Grim", "actr:look-ahead", "llm:MODEL", "python:FILE"))


@pytest.mark.parametrize("seed", range(4))
def test_intervals_stay_within_what_is_possible(seed):
    result = tournament(["AllC", "AllD", "Grim"], repetitions=2, rounds=4, noise=0.2, seed=seed)
    for table in result.ranking, result.cells:
        assert 12 <= table["score_low"].min() <= table["score_high"].max() <= 50
        assert 0 <= table["cooperation_low"].min() <= table["cooperation_high"].max() <= 1
    own = result.cells[result.cells["player"] == result.cells["opponent"]]
    assert 25 <= own["score_low"].min() <= own["score_high"].max() <= 40


def test_the_four_outcomes_have_the_players_own_action_first():
    result = tournament(["TFT", "AllD"], rounds=4, repetitions=2, seed=1)
    cells = {(c["player"], c["opponent"]): c["outcomes"] for c in result.to_dict()["cells"]}
    assert cells["TFT", "AllD"] == {"CC": 0, "CD": 0.25, "DC": 0, "DD": 0.75}
    assert result.matrix("DC").loc["AllD", "TFT"] == 0.25
    assert result.ranking.set_index("player").loc["TFT", "CC"] == 0.5
