"""Data of other games than the dilemma: pdlab's own, and other people's."""

import numpy as np
import pandas as pd
import pytest

from analysis.readers import read_decisions
from analysis.sample import prepare
from analysis.stages import moves_of
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.games.names import read_game
from pdlab import game, play

BATTLE = "2x2?row=10,0,0,7&column=7,0,0,10"
THREE = "dilemma?cooperate=0,0,800&defect=480,720,1440"
GAMES = [
    BATTLE,
    THREE,
    "bertrand?players=3&moves=sequential",
    "public-goods",
    "logit",
    "dilemma?cooperate=12,40&defect=25,50&moves=sequential",
    "table?actions=U,D;L,M,R&points=1,2,3,4,5,6,7,8,9,10,11,12",
]


def played(name, **options):
    players = ["Random"] * read_game(name).players
    return play(players[0], players[1:], game=game(name, 0.7), supergames=6, seed=1, **options)


@pytest.mark.parametrize("name", GAMES)
def test_own_tables_need_no_options_and_their_actions_give_their_points(name, tmp_path):
    stage = read_game(name)
    played(name).to_csv(tmp_path / "own.csv", index=False)
    sample = prepare(read_decisions(tmp_path / "own.csv"))
    assert set(sample.stages.values()) == {stage}
    assert sorted(sample.grouping.roles.values()) == [*range(stage.players * stage.has_roles)]
    moves = moves_of(sample.table, stage, slice(None))
    points = [stage.payoff(role, moves.profile) for role in range(stage.players)]
    assert np.allclose(np.choose(moves.role, points), sample.table["payoff"])


def test_several_games_in_one_table_stay_apart():
    tables = [played(BATTLE), played(THREE), play("TFT", "AllD", seed=1)]
    sample = prepare(read_decisions(pd.concat(tables)), by=[])
    assert set(sample.stages.values()) == {read_game(BATTLE), read_game(THREE), None}
    assert list(sample.table["action"].cat.categories) == ["C", "D", "A", "B"]
    assert len(read_decisions(tables)) == len(sample.table)


def test_the_others_actions_are_found_by_group():
    ours = played("public-goods")
    theirs = pd.DataFrame(
        {"id": ours["subject"], "game": ours["supergame"], "period": ours["round"]}
    ).assign(group=ours["matching_group"], choice=ours["action"].astype(int), profit=ours["payoff"])
    table = read_decisions(theirs, game="public-goods")
    assert list(table["others_actions"]) == list(read_decisions(ours)["others_actions"])
    assert table["matching_group"].nunique() == ours["matching_group"].nunique()
    assert prepare(read_decisions(theirs, actions=range(21))).stages["all"].players == 4
    with pytest.raises(PdlabError, match="--game or --actions"):
        read_decisions(theirs)
    with pytest.raises(PdlabError, match=r"has 3 subjects in .* expected 4"):
        read_decisions(theirs.iloc[:-1], game="public-goods")


def test_groups_change_within_a_supergame_only_by_design():
    rows = [(who, 1, 1, who // 3, 1) for who in range(6)]
    rows += [(who, 1, 2, who % 2, who % 2) for who in range(6)]
    theirs = pd.DataFrame(rows, columns=["subject", "supergame", "round", "group", "coop"])
    with pytest.raises(PdlabError, match="in a group with other members in round 2"):
        read_decisions(theirs, game=THREE)
    table = read_decisions(theirs.assign(matching="each_round"), game=THREE)
    assert list(table["others_actions"][:4]) == ["C;C", "D;D", "C;C", "C;C"]


@pytest.mark.parametrize(
    ("name", "column", "value", "message"),
    [
        (THREE, "others_actions", "C", "expected 2 of C, D"),
        ("public-goods", "others_actions", "20;20;20", "contradicts itself"),
        ("public-goods", "action", "21", 'the action is "21"; expected one of 0, 1'),
        (BATTLE, "role", 3, "expected a number from 1 to 2"),
        (BATTLE, "game", "2x2?row=1", "row 1: Game 2x2"),
    ],
)
def test_a_wrong_cell_is_named(name, column, value, message):
    table = played(name).astype({column: object})
    table.loc[0, column] = value
    with pytest.raises(PdlabError, match=message):
        read_decisions(table)


def test_rock_paper_scissors_is_read_with_its_actions(shared):
    file = shared / "data" / "games" / "WXZ2014.csv"
    assert len(read_decisions(file, actions="r,p,s")) == 72 * 300
    with pytest.raises(PdlabError, match="--game or --actions"):
        read_decisions(file)


def test_labels_stand_for_the_actions_of_a_game_and_the_points_check_their_order(shared):
    file = shared / "data" / "games" / "akata_battle.csv"
    table = read_decisions(file, game=BATTLE, actions="J,F")
    agreed = table[table["action"] == table["partner_action"]]
    assert agreed.groupby(["role", "action"])["payoff"].mean().tolist() == [10, 7, 7, 10]
    with pytest.warns(PdlabWarning, match="order of --actions"):
        read_decisions(file, game=BATTLE, actions="F,J")
