"""Imperfect monitoring and messages in simulations, with players that are no language models."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.registry import prepare
from bots.source import Seat
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.player import Chat, Player, Rules
from pdlab.simulation.play import play
from pdlab.simulation.tournament.study import tournament


class Apologises(Player):
    """Plays what the partner last saw of it, and says so."""

    def begin(self, rules):
        self.seen, self.heard = "C", ""

    def observe_own_signal(self, signal):
        self.seen = signal

    def write(self):
        return f"{self.seen} after {self.heard[:1]}"

    def read(self, message):
        self.heard = message

    def choose(self):
        return self.seen


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    monitoring=st.sampled_from(["public", "private"]),
    noise=st.sampled_from([0, 0.2]),
    seed=st.integers(0, 1000),
)
def test_players_and_points_follow_the_signals(monitoring, noise, seed):
    rules = {"monitoring": monitoring, "signal_error": 0.3, "noise": noise, "seed": seed}
    result = tournament(["TFT", "AllC"], repetitions=2, rounds=8, **rules)
    table = result.decisions()
    points = map(Game().payoff, table["action"], table["signal"])
    assert table["payoff"].tolist() == list(points)
    assert result.games["score"].sum() == table["payoff"].sum()
    met = table.merge(table, left_on=["partner", "round"], right_on=["subject", "round"])
    assert (met["signal_x"] == met["partner_signal_y"]).all()
    assert (met["action_x"] == met["partner_action_y"]).all()
    tft = table[table["player_type"] == "TFT"]
    last_signal = tft.groupby("subject")["signal"].shift(fill_value="C")
    assert (tft["intended_action" if noise else "action"] == last_signal).all()


def test_signals_are_wrong_as_often_as_stated_and_differ_between_pairs():
    table = play("AllC", "AllC", pairs=400, rounds=5, monitoring="public", signal_error=0.2, seed=1)
    wrong = table[["signal", "partner_signal"]] == "D"
    assert wrong["signal"].mean() == pytest.approx(0.2, abs=0.025)
    assert wrong.all(axis=1).mean() == pytest.approx(0.04, abs=0.017)
    assert table["treatment"][0].endswith("public0.2")


@pytest.mark.parametrize("notes", [False, True])
@pytest.mark.parametrize("monitoring", ["public", "private"])
def test_a_users_player_gets_messages_and_only_a_public_signal_of_itself(monitoring, notes):
    rules = {"monitoring": monitoring, "signal_error": 0.4, "chat": Chat("round")}
    table = play(Apologises, Apologises, rounds=20, notes=notes, seed=1, **rules)
    own = table[table["subject"] == 1]
    seen = ["C", *own["partner_signal"][:-1]] if monitoring == "public" else ["C"] * 20
    heard = ["", *own["partner_message"][:-1]]
    assert own["action"].tolist() == seen
    assert own["message"].tolist() == [
        f"{a} after {b[:1]}" for a, b in zip(seen, heard, strict=True)
    ]


def test_a_users_player_learns_its_deadline_and_is_known_to_talk():
    class Hurried(Player):
        def choose(self):
            return "D" if self.deadline else "C"

    rules = Rules(Game())
    player = prepare(Hurried, rules).create(Seat(1))
    player.deadline = 5.0
    assert player.choose() == "D"
    assert [prepare(one, rules).talks for one in (Apologises, Hurried, "TFT")] == [
        True,
        False,
        False,
    ]


def test_a_chat_among_silent_players_is_warned_of():
    with pytest.warns(PdlabWarning, match="chat stays empty"):
        play("TFT", "AllD", chat="free")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"monitoring": "public"}, "go together"),
        ({"signal_error": 0.1}, "go together"),
        ({"monitoring": "publik", "signal_error": 0.1}, "Did you mean public"),
        ({"chat": "menu"}, "Give the menu"),
        ({"chat": Chat(menu="Hello")}, "list of messages"),
        ({"chat": Chat(when="match")}, "before each"),
        ({"chat": Chat(labels=("a", "A"))}, "two different names"),
        ({"chat": Chat(menu=("Hello",))}, "not on the chat's menu"),
        ({"chat": Chat(most_characters=3)}, "more than 3 characters"),
    ],
)
def test_bad_rules_and_bad_messages_are_named(keys, message):
    with pytest.raises(PdlabError, match=message):
        play(Apologises, "TFT", **keys)
