"""Plans of other games than the dilemma in pairs, against the lab and the report."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from analysis.sample import prepare
from analysis.sfem.simulation import simulate_subjects
from analysis.study import read_study
from analysis.study.answers import answers
from bots.background import BackgroundBots
from pd_game.automata.named import automaton_named
from pd_game.errors import PdlabError
from pd_game.games.description import game
from pd_game.rules.matching import rematch
from pdlab import read_decisions, write_decisions
from pdlab.cli import _make_app
from pdlab.planning.design import game_populations
from pdlab.planning.design.casting import Casting
from pdlab.planning.design.meetings import Meetings
from pdlab.planning.design.settings import lab_sessions_of
from pdlab.planning.design.treatments import treatments_of
from pdlab.planning.estimates import costs
from pdlab.planning.play.simulated_table import decision_table
from pdlab.planning.play.simulation import simulate
from pdlab.planning.study import plan
from tests.lab.room import Room, patient

THREE = "dilemma?cooperate=0,0,800&defect=480,720,1440"
GOODS = "public-goods?players=3&endowment=4&mpcr=0.5"
BATTLE = "2x2?row=10,0,0,7&column=7,0,0,10"
PUNISH = "table?actions=C,D,P;C,D,P&points=1,1,-2,3,-5,1,3,-2,0,0,-3,-2,1,-5,-2,-3,-5,-5"
UNEQUAL = "table?actions=U,D;L,M,R&points=1,2,3,4,5,6,7,8,9,10,11,13"
MIX = "TFT=0.4,Grim=0.3,AllD=0.3"
SMALL = {"delta": 0.5, "supergames": 2, "most_groups": 4, "seed": 1}

DESIGNS = {
    "three actions": ("Punish=0.4,TFT=0.3,always:D=0.3", {"game": PUNISH}),
    "certain rounds": (MIX, {"game": THREE, "certain_rounds": 3}),
    "discounted": (MIX, {"certain_rounds": 3, "discounted": True}),
    "blocks": (MIX, {"game": THREE, "termination": "block", "block_length": 2}),
    "roles": ("always:A=0.5,always:B=0.5 | always:A=1", {"game": BATTLE, "roles": "kept"}),
    "unequal roles": ("always:D=1 | always:R=0.5,always:L=0.5", {"game": UNEQUAL}),
    "ordered": ("TFT=0.4,Grim=0.3,always:1=0.3", {"game": GOODS, "moves": "sequential"}),
    "a bot second or first": (MIX, {"moves": "sequential", "opponent": "human; TFT"}),
    "a bot among people": (MIX, {"game": THREE, "opponent": "TFT", "opponent_seats": 1}),
    "passive subjects": (
        MIX,
        {"game": THREE, "opponent": "Grim", "opponent_seats": 1, "passive_subject": True},
    ),
    "rematched": (MIX, {"matching": "each_round"}),
    "rematched in order": (
        "TFT=0.6,always:1=0.4",
        {"game": GOODS, "moves": "sequential", "matching": "each_round"},
    ),
}


def planned(population, subjects=6, tremble=0.0, **keys):
    config = {"time_limit_minutes": 0, "matching_group_size": subjects} | keys
    (session,), _ = lab_sessions_of(config, None, {}, None, subjects, 1)
    designs = list(session.treatments.values())
    casting = Casting(designs, [population], None, None, None, tremble, True)
    return treatments_of(session, casting.population)[0]


def play_in_the_lab(treatment, played, keys):
    """The lab's first matching group, whose subjects follow the simulated ones' strategies."""
    mix, bots = list(treatment.main.population.shares), BackgroundBots()
    room, design = Room(6, players=patient(bots), **keys), treatment.main.design

    def label(number):
        place, own = room.lab.subjects[number].places[-1], mix[played.strategies[number - 1]]
        if hasattr(own, "by_role"):
            automaton = own.by_role[place.role % len(own.by_role)]
        else:
            automaton = automaton_named(own.name, design.stage, 0)
        state = automaton.after(one.seen for one in place.rounds)
        return design.label(automaton.choose(state, [p.pending.action for p in place.earlier], 0.5))

    room.play(label=label)
    return room


@pytest.mark.parametrize("name", DESIGNS)
def test_each_subject_plays_and_earns_as_in_the_lab(name, monkeypatch):
    population, keys = DESIGNS[name]
    keys = {"delta": 0.6, "supergames": 3} | keys
    if "matching" in keys:
        keys |= {"supergames": 1, "termination": "fixed", "fixed_length": 6}
    numbers = itertools.count(2)

    def as_in_the_lab(group, players, keep_roles, random):
        met = np.arange(6).reshape(-1, players).tolist()
        return Meetings(np.array(rematch(met, keep_roles, 1, 1, 1, next(numbers))))

    monkeypatch.setattr(Meetings, "drawn", as_in_the_lab)
    treatment = planned(population, **keys)
    played = simulate(treatment, 1, 1, record=True)
    assert len(set(played.parts[0].strategies)) > 1
    room = play_in_the_lab(treatment, played.parts[0], keys)
    earned = [float(room.earned(number).points) for number in range(1, 7)]
    assert played.points[0].tolist() == pytest.approx(earned)

    real, table = pd.DataFrame(room.rows()), decision_table([treatment], {treatment.name: played})
    assert (
        len(table) == len(real)
        and played.rounds[0] == real.groupby("supergame")["round"].max().sum()
    )
    columns = ["subject", "supergame", "round", "action", "payoff", "partner_type"]
    columns += list(real.filter(["role", "group", "game", "others_actions", "partner_action"]))
    columns += list(real.filter(["payoff_weight", "certain_rounds"]))
    rows = [
        sorted(t.loc[t["player_type"] == "human", columns].values.tolist()) for t in (real, table)
    ]
    assert rows[0] == rows[1]


@pytest.mark.parametrize("keep_roles", [False, True])
def test_rematching_is_uniform_within_each_matching_group(keep_roles):
    group = np.arange(3000)[::-1].repeat(2)
    order = Meetings.drawn(group, 2, keep_roles, np.random.default_rng(1)).order
    assert sorted(order.ravel()) == list(range(12000))
    assert (group[order // 2] == group[:, None]).all()
    partners = (order[(order % 4 == 0).any(axis=1)] % 4).sum(axis=1)
    expected = [0, 1 / 2, 0, 1 / 2] if keep_roles else [0, 1 / 3, 1 / 3, 1 / 3]
    assert np.bincount(partners) / 3000 == pytest.approx(expected, abs=0.03)


def test_a_player_behind_the_interface_plays_as_its_automaton(tmp_path):
    file = tmp_path / "copying.py"
    file.write_text(
        "from pdlab import Player\n"
        "class Copying(Player):\n"
        "    def begin(self, rules): self.last = 'C'\n"
        "    def observe_earlier(self, moves): self.last = moves[0]\n"
        "    def observe(self, intended, action, partner): self.last = partner\n"
        "    def choose(self): return self.last\n"
    )
    keys = {"moves": "sequential", "matching": "each_round", "bot_share": 0.5, "supergames": 2}
    points = [
        simulate(planned(MIX, 4, 0.2, bots=name, delta=0.6, **keys), 20, 1).points
        for name in ("TFT", f"python:{file}")
    ]
    assert (points[0] == points[1]).all()


def test_trembles_rounds_and_prizes_have_their_expected_values():
    keys = {"game": GOODS, "delta": 0.5, "certain_rounds": 3, "supergames": 2}
    treatment = planned("always:4=1", tremble=0.2, **keys)
    played, exact = simulate(treatment, 3000, 1), costs.rounds_without_limit(treatment)
    assert exact["mean"] == 8 and exact["p05"] == 6
    assert costs.describe(played.rounds) == pytest.approx(exact, rel=0.1)
    per_round = played.points.mean() / played.rounds.mean()
    assert per_round == pytest.approx(4 + 0.5 * (0.8 * 4 + 0.2 * 1.5), abs=0.01)
    with_beliefs = simulate(planned("always:4=1", tremble=0.2, belief_prize=10, **keys), 3000, 1)
    prize = with_beliefs.points.mean() / played.rounds.mean() - per_round
    assert prize == pytest.approx(10 * (1 - 0.64 * 0.36), abs=0.06)


def test_ordered_moves_add_up_and_rematching_waits_for_all():
    def seconds(subjects, **keys):
        keys |= {"termination": "fixed", "fixed_length": 10, "supergames": 1}
        return (60 * simulate(planned(MIX, subjects, **keys), 1000, 1).minutes.mean() - 10) / 10

    assert seconds(2, moves="sequential") == pytest.approx(12, rel=0.03)
    assert seconds(6, matching="each_round") > 1.1 * seconds(6)


def test_the_command_plans_a_game_by_its_name(quick, tmp_path):
    options = "--delta 0.5 --supergames 2 --subjects 9 --most-groups 4 --seed 1 --format json"
    shares = "--population always:4=0.5,always:0=0.5 --tremble 0"
    line = ["--game", GOODS, *options.split(), *shares.split(), "--out", tmp_path / "plan.html"]
    found = json.loads(CliRunner().invoke(_make_app(), ["plan", *map(str, line)]).stdout)
    assert found["measure"] == "efficiency" and found["theory"]["critical_delta"] == 0.5
    assert found["efficiency"]["mean"] == pytest.approx(0.5, abs=0.1)
    assert abs(found["power"][0]["difference"]) == pytest.approx(0.2, abs=0.1)
    assert "efficiency, all rounds" in (tmp_path / "plan.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("keys", "measure"),
    [
        ({"game": THREE}, "cooperation"),
        ({"game": BATTLE}, "efficiency"),
        ({"game": UNEQUAL}, "efficiency"),
        ({"game": "logit?players=3&prices=5"}, "efficiency"),
        ({"game": "2x2?row=1,0,0,1&column=0,1,1,0"}, "first_action"),
        ({"parts": "one: delta=0.6 | two: moves=sequential"}, "efficiency"),
    ],
)
def test_without_a_population_the_mix_is_named_as_a_guess(quick, keys, measure):
    result = plan(**SMALL | keys)
    assert result.measure == measure and "only pdlab's guess" in result.caveat
    assert "precision of strategy estimates is given only for" in " ".join(result.notes)
    assert "No figure accounts" not in str(result) and len(result.power)
    json.dumps(result.to_dict(), allow_nan=False)


def test_a_pilot_gives_each_role_its_mix(quick):
    ordered = game("dilemma?cooperate=12,40&defect=25,50", moves="sequential").stage.name
    shares = {"TFT": 0.7, "AllD": 0.3}
    pilot = simulate_subjects(shares, game=ordered, subjects=200, tremble=0.1, seed=1)
    result = plan(moves="sequential", pilot=pilot, strategies="TFT,AllD", **SMALL)
    population = result.treatments[0]["population"]
    assert population["shares"]["TFT"] == pytest.approx(0.7, abs=0.08)
    assert population["tremble"] == pytest.approx(0.1, abs=0.02)
    for keys in ({"game": GOODS}, {}):
        with pytest.raises(PdlabError, match="The pilot has no group that played"):
            plan(pilot=pilot, **SMALL | keys)


def test_roles_with_their_own_shares_keep_them():
    stage = game(THREE, moves="sequential").stage
    mix = game_populations.stated("AllC=0.2,AllD=0.8 | TFT=0.5,AllD=0.5 | TFT=1", stage, None)
    assert str(mix).startswith("role 1: AllD 80%, AllC 20%; role 2: AllD 50%, TFT 50%; role 3: TFT")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"game": GOODS, "population": "person:best"}, "people who learn are only for"),
        ({"matching": "each_round", "population": "person:best"}, "people who learn are only for"),
        ({"game": GOODS, "population": "df2011_d75_r40"}, "published mixes are only for"),
        ({"game": BATTLE, "population": "Grim=1"}, "Grim has no meaning"),
        ({"game": GOODS, "population": "TFT=1 | Grim=1"}, "its roles are alike"),
        ({"game": BATTLE, "measure": "cooperation"}, "has no cooperation"),
        ({"game": GOODS, "subjects": 10}, "a multiple of 3"),
    ],
)
def test_what_does_not_fit_the_game_is_refused(keys, message):
    with pytest.raises(PdlabError, match=message):
        plan(**SMALL | keys)


STUDY = """
[[hypothesis]]
name = "Three give more"
outcome = "{outcome}"
compare = ["treatment == 'three'", "treatment == 'two'"]
effect = 0.5

[[sfem]]
name = "Strategies"
strategies = "always:0,always:4"
"""


@pytest.mark.parametrize(("outcome", "difference"), [("efficiency", 1), ("action", 4)])
def test_a_study_of_two_games(quick, tmp_path, outcome, difference):
    (study := tmp_path / "study.toml").write_text(STUDY.format(outcome=outcome))
    games = f"two: game=public-goods?players=2&endowment=4&mpcr=0.75 | three: game={GOODS}"
    keys = {"treatments": games, "matching_group_size": 6, "certain_rounds": 2, "discounted": True}
    result = plan(study=study, population=["always:0=1", "always:4=1"], tremble=0, **SMALL | keys)
    (answer,) = answers(read_study(study), prepare(result.simulated_decisions()))
    assert answer.estimate == pytest.approx(difference) and result.hypotheses[0]["power"]
    assert [one["efficiency"]["mean"] for one in result.treatments] == [0, 1]
    result.save_preregistration(tmp_path / "text.txt")
    text = (tmp_path / "text.txt").read_text("utf-8")
    assert GOODS in text and "2 rounds for certain" in text and "prisoner" not in text
    write_decisions(result.simulated_decisions(), tmp_path / "draft.csv")
    assert set(read_decisions(tmp_path / "draft.csv")["action"]) == {"0", "4"}
