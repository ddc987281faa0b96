"""Every kind of stage game keeps the same invariants, and its theory agrees with brute force."""

import json
from dataclasses import replace
from itertools import product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_game import Game, PdlabError
from pd_game.automata.automaton import built_in
from pd_game.games.kinds import read_stored, repeated
from pd_game.games.names import read_game
from pd_game.games.tables import Table
from pd_game.games.theory import theory_of
from pd_game.rules.round_arrays import resolve_rounds
from pd_game.rules.rounds import Errors, resolve_round
from pdlab import game_theory
from tests.support import pdlab

THREE = "dilemma?cooperate=0,0,800&defect=480,720,1440"
BATTLE = "2x2?row=10,0,0,7&column=7,0,0,10"
PENNIES = "2x2?row=1,-1,-1,1&column=-1,1,1,-1"
SMALL = [
    Game().stage,
    *map(read_game, (THREE, BATTLE, PENNIES, "2x2?row=3,1,4,0", "bertrand", "logit")),
    *map(read_game, ("bertrand?players=4&highest=3&value=2", "logit?players=3&prices=9")),
    *map(read_game, ("public-goods?players=3&endowment=2", "public-goods?endowment=3&mpcr=0.2")),
]


@st.composite
def tables(draw):
    sizes = draw(st.lists(st.integers(2, 3), min_size=2, max_size=3))
    row = st.tuples(*[st.integers(0, 4)] * len(sizes))
    rows = draw(st.lists(row, min_size=prod(sizes), max_size=prod(sizes)))
    return Table(tuple(tuple("xyz"[:size]) for size in sizes), tuple(rows))


games = st.sampled_from(SMALL) | tables()


@given(games)
def test_a_game_is_read_back_from_its_json(stage):
    assert read_stored(json.loads(json.dumps(stage.stored()))) == stage


def test_an_unknown_game_is_never_taken_for_another():
    for stored in ({"kind": "cournot"}, {"kind": "bertrand", "capacity": 3}, {}):
        with pytest.raises(PdlabError, match="unknown to this release"):
            read_stored(stored)


def test_only_the_dilemma_with_simultaneous_moves_has_the_dilemmas_theory():
    assert repeated(Game(32).stage, 0.75) == Game(32, 0.75)
    ordered = read_stored(Game(32).stage.stored() | {"sequential": True})
    assert repeated(ordered, 0.75).label == "D75R32-sequential"
    assert not isinstance(repeated(ordered, 0.75), Game)


@given(games, st.sampled_from([0, 0.3]), st.sampled_from([0, 0.3]), st.integers(0, 99))
def test_many_rounds_are_resolved_as_one_is(stage, noise, signal_error, seed):
    random = np.random.default_rng(seed)
    intended = random.integers([len(names) for names in stage.actions], size=(20, stage.players))
    draws = {purpose: random.random(intended.shape) for purpose in ("noise", "signal")}
    rounds = resolve_rounds(stage, intended, draws.get, noise, signal_error)
    for group, ids in enumerate(intended):
        profile = tuple(names[i] for names, i in zip(stage.actions, ids, strict=True))
        errors = Errors(noise, signal_error, public=True)
        one = resolve_round(stage, errors, profile, lambda why, role, g=group: draws[why][g, role])
        assert one == rounds.of_group(group, public=True)
        assert one.points == pytest.approx(rounds.points[group])


def test_noise_gives_each_other_action_the_same_chance():
    stage, draws = read_game("bertrand?highest=3"), (np.arange(600) + 0.5) / 600
    rounds = resolve_rounds(stage, np.ones((300, 2), int), lambda _: draws.reshape(-1, 2), 0.3)
    assert np.bincount(rounds.actions.ravel()).tolist() == [60, 420, 60, 60]


@given(games)
def test_the_theory_agrees_with_brute_force(stage):
    points = {profile: stage.points(profile) for profile in product(*stage.actions)}

    def is_equilibrium(profile):
        return all(
            points[(*profile[:role], other, *profile[role + 1 :])][role] <= own + 1e-9
            for role, own in enumerate(points[profile])
            for other in stage.actions[role]
        )

    theory = theory_of(stage)
    assert sorted(theory.equilibria) == sorted(filter(is_equilibrium, points))
    if stage.kind != "logit":
        assert theory.high == pytest.approx(max(map(np.mean, points.values())))


@pytest.mark.parametrize(
    ("name", "equilibria", "best", "delta"),
    [
        (THREE, ["DDD"], "CCC", 2 / 3),
        ("bertrand", ["00", "11", "22"], "44", 1 / 3),
        ("public-goods", ["0000"], "20202020", 1 / 2),
        ("2x2?row=40,12,50,25", ["BB"], "AA", Game().delta_spne),
    ],
)
def test_the_theory_of_known_games(name, equilibria, best, delta):
    theory = theory_of(read_game(name))
    assert ["".join(profile) for profile in theory.equilibria] == equilibria
    assert ("".join(theory.best), theory.critical_delta) == (best, pytest.approx(delta))


def test_the_logit_game_has_the_published_prices():
    stage = read_game("logit")
    assert stage.grid[[0, -1]] == pytest.approx([1.427725, 1.970185], abs=1e-5)
    theory = theory_of(stage)
    assert (theory.low, theory.high) == pytest.approx((0.22293, 0.33749), abs=1e-5)


def test_the_largest_games_never_list_their_profiles():
    theory = theory_of(read_game("bertrand?players=10&highest=100&value=80"))
    assert theory.up_to_symmetry
    assert theory.unlisted > 10**11
    assert theory.best == ("80",) * 10
    assert theory_of(read_game("public-goods?players=10&endowment=100")).high == 400
    assert theory_of(read_game("logit?players=10&prices=101")).equilibria


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cournot", "Unknown game"),
        ("Stag.xlsx", 'write "table:Stag.xlsx"'),
        (r"C:\lab\stag.csv", 'write "table:C:'),
        ("bertrand?firms=3", 'Unknown key "firms"'),
        ("bertrand?players=11", "players is 11"),
        ("bertrand:3", "question mark"),
        ("public-goods?endowment=101", "endowment is 101"),
        ("2x2?row=1,2,3", "four points"),
        ("2x2?row=1,2,3,nan", "finite"),
        ("dilemma?cooperate=1,2&defect=1,2,3", "cooperate has 2 numbers"),
    ],
)
def test_a_wrong_name_is_refused_with_its_cause(name, cause):
    with pytest.raises(PdlabError, match=cause):
        read_game(name)


def moves(name, stage, rounds, role=0, earlier=()):
    """What an automaton plays at first, and after each of these profiles."""
    automaton = built_in(name, stage, role)
    seen = [resolve_round(stage, Errors(), tuple(one), None).observations[role] for one in rounds]
    states = [automaton.after(seen[:count]) for count in range(len(seen) + 1)]
    return "".join(automaton.choose(state, earlier, 0.6) for state in states)


def test_the_built_in_automata():
    market, three = read_game("bertrand?players=3"), read_game(THREE)
    assert moves("Grim", market, ["444", "443", "444"]) == "4400"
    assert moves("TFT", market, ["444", "423", "244"]) == "4424"
    assert moves("TFT", three, ["CCD", "DCC"]) == "CDC"
    assert moves("Repeat", market, ["144", "500"]) == "315"
    assert moves("Proportional", three, ["CCD", "DCC", "CDD"]) == "CDCD"
    assert moves("always:2", market, ["244"]) == "22"


def test_a_second_mover_answers_the_same_rounds_move():
    ordered = read_game("bertrand", sequential=True)
    assert moves("TFT", ordered, ["11"], role=1, earlier=["3"]) == "33"
    assert moves("Grim", ordered, ["44"], role=1, earlier=["3"]) == "00"
    assert moves("Grim", ordered, ["44", "30"], role=1, earlier=["4"]) == "440"


@pytest.mark.parametrize("game", [BATTLE, PENNIES])
@pytest.mark.parametrize("name", ["Grim", "TFT"])
def test_a_strategy_without_meaning_is_refused(name, game):
    with pytest.raises(PdlabError, match=f"{name} has no meaning in 2x2"):
        built_in(name, read_game(game))


@given(games, st.booleans())
def test_a_games_name_gives_it_back(stage, sequential):
    stage = replace(stage, sequential=sequential)
    assert read_game(stage.name) == stage
    assert stage.name in repr(game_theory(stage.name))


def test_the_command_gives_the_theory():
    found = json.loads(pdlab("game", THREE, "--format", "json").stdout)
    assert (found["players"], found["actions"]) == (3, [["C", "D"]] * 3)
    assert (found["pure_nash"], found["best"]) == ([["D"] * 3], ["C"] * 3)
    assert found["critical_delta"] == pytest.approx(2 / 3)
    assert game_theory(PENNIES).to_dict()["critical_delta"] is None
