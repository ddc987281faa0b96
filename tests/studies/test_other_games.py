"""`play` and `tournament` in other games than the dilemma, and over sets of games."""

from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest

from pd_game.games.ordinal import family_of
from pdlab import PdlabError, Player, game, ordinal_games, play, tournament

MARKET = game("bertrand?players=3")
BATTLE = game("2x2?row=10,0,0,7&column=7,0,0,10")


class Undercut(Player):
    """Asks one less than the others' lowest price, and 4 in the last round if it knows which."""

    def begin(self, rules):
        self.price, self.left = 4, rules.known_length

    def choose(self):
        return "4" if self.left == 1 else str(self.price)

    def observe_round(self, seen):
        self.price = max(min(map(int, seen.others)) - 1, 0)
        self.left = self.left and self.left - 1


class ForTwo(Player):
    def choose(self):
        return "4"

    def observe(self, intended, action, partner_action):
        pass


def test_a_users_player_meets_two_others_and_can_be_told_the_length():
    def prices(**length):
        table = play(Undercut, ["TFT", "always:4"], MARKET, seed=1, **length)
        return "".join(table.query("role == 1")["action"]), table["delta"].isna().all()

    assert prices(rounds=5) == ("43322", False)
    assert prices(known_length=5) == ("43324", True)


@pytest.mark.parametrize(
    ("players", "cause"),
    [
        (["TFT", "TFT"], "name 3 players, not 2"),
        ([ForTwo, "TFT", "TFT"], "write observe_round"),
        (["always:9", "TFT", "TFT"], 'Unknown action "9"'),
        (["actr:modeler", "TFT", "TFT"], "only for the prisoner's dilemma"),
    ],
)
def test_players_that_dont_fit_are_refused(players, cause):
    with pytest.raises(PdlabError, match=cause):
        play(players[0], players[1:], MARKET)


@pytest.mark.slow
def test_worker_processes_give_the_same_games(monkeypatch):
    def table(jobs):
        players = ["TFT", "random", "best-reply", "always:2"]
        return tournament(players, MARKET, repetitions=2, seed=1, jobs=jobs).decisions()

    alone = table(1)
    monkeypatch.setattr("pdlab.simulation.workers._SECONDS_ALONE", 0)
    pd.testing.assert_frame_equal(table(2), alone)


def test_a_round_robin_of_three_firms_has_every_combination():
    result = tournament(["Grim", "always:3"], MARKET, rounds=2, repetitions=2, seed=1)
    scores = result.matrix()
    assert scores.loc["Grim", "Grim"] == 80
    assert scores.loc["always:3", "Grim"] == (180 + 0) / 2
    assert scores.loc["always:3", "Grim+always:3"] == (90 + 0) / 2
    assert result.matrix("efficiency").loc["always:3", "always:3"] == 60 / 80
    assert "Game: bertrand?players=3" in result.report()._repr_html_()


def test_each_player_takes_each_role():
    result = tournament(["always:A", "best-reply"], BATTLE, rounds=3, repetitions=2, seed=1)
    assert result.decisions().groupby("player_type")["role"].nunique().tolist() == [2, 2]
    assert result.matrix().loc["always:A", "always:A"] == 8.5
    assert "cooperation" not in result.ranking


def test_scores_over_the_ordinal_games_are_shares_by_family():
    result = tournament(["always:A"], ordinal_games(), known_length=2, repetitions=2, seed=1)
    points = pd.DataFrame(
        (family_of(one.stage), np.mean(one.stage.points(("A", "A"))) / 4) for one in ordinal_games()
    )
    found = result.families.set_index("family")["score"]
    assert found.to_dict() == pytest.approx(points.groupby(0)[1].mean().to_dict())
    assert result.ranking["score"].item() == pytest.approx(points[1].mean())
    assert "win-win" in str(result)


def test_the_ordinal_games_are_those_of_the_published_list(shared):
    listed = pd.read_csv(shared / "data" / "games" / "akata_144_games.csv", sep=";")
    ours = {one.stage.rows: family_of(one.stage) for one in ordinal_games()}
    renamed = {"PD Family": "prisoner's dilemma"}
    families = [renamed.get(name, name.lower()) for name in listed["game_family"]]
    assert Counter(ours.values()) == Counter(families)
    found, tied = set(), 0
    for family, cells in zip(families, listed.filter(regex="_p[12]$").to_numpy(), strict=True):
        points = cells.reshape(2, 2, 2)
        if any(len(set(own.flat)) < 4 for own in points.T):
            tied += 1  # The list gives a player the same rank twice, so this is no ordinal game.
            continue
        turns = (points[::rows, ::columns] for rows, columns in product((1, -1), repeat=2))
        (rows,) = ours.keys() & {tuple(map(tuple, one.reshape(4, 2).tolist())) for one in turns}
        assert ours[rows] == family
        found.add(rows)
    assert (len(found), tied) == (129, 15)
