"""SFEM with k actions, n players and second movers, and strategy files for any game."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis.readers import read_decisions
from analysis.sfem import sfem, simulate_subjects
from pd_game.automata.named import automaton_named, automaton_of
from pd_game.dilemma.game import Game
from pd_game.dilemma.strategy_file import for_dilemma, read_entries, read_strategies
from pd_game.errors import PdlabError
from pd_game.games.names import read_game
from pd_game.rules.rounds import Observation
from pd_game.stated_automaton import StatedAutomaton
from pdlab import game, play
from tests.support import SAMPLES

BATTLE = "2x2?row=10,0,0,7&column=7,0,0,10"
PUNISH = "table?actions=C,D,P;C,D,P&points=1,1,-2,3,-5,1,3,-2,0,0,-3,-2,1,-5,-2,-3,-5,-5"
THREE = "dilemma?cooperate=0,0,800&defect=480,720,1440"
SEQUENTIAL = "dilemma?cooperate=12,40&defect=25,50&moves=sequential"
MIXES = {
    BATTLE: {"always:A": 0.2, "Alternate": 0.4, "Copy": 0.3, "Random": 0.1},
    PUNISH: {"always:D": 0.3, "Grim": 0.2, "TFT": 0.3, "Punish": 0.2},
    THREE: {"AllD": 0.2, "Grim": 0.3, "TFT": 0.2, "Proportional": 0.3},
    "bertrand": {"always:1": 0.2, "Grim": 0.2, "TFT": 0.3, "BestReply": 0.3},
    "public-goods": {"always:0": 0.2, "TFT": 0.3, "Average": 0.3, "Repeat": 0.2},
    SEQUENTIAL: {"AllD": 0.3, "Grim": 0.2, "TFT": 0.4, "AllC": 0.1},
}
FILE = SAMPLES / "strategies-v2.json"


def simulated(name, shares=None, **options):
    options = {"subjects": 72, "group_size": 12, "tremble": 0.08, "seed": 1} | options
    return simulate_subjects(shares or MIXES[name], game=name, **options)


def test_rock_paper_scissors_reaches_stratests_log_likelihood(shared):
    table = read_decisions(shared / "data" / "games" / "WXZ2014.csv", actions="r,p,s")
    (group,) = sfem(table, "Random,Repeat")
    assert group.log_likelihood == pytest.approx(-22358.43, abs=0.005)
    assert (round(group.shares["Repeat"], 3), round(group.tremble, 3)) == (0.416, 0.391)
    assert group.certified
    assert group.converged


@pytest.mark.parametrize("name", MIXES)
def test_the_default_candidates_recover_the_shares(name):
    table = simulated(name, supergames=30)
    truth = table.groupby("subject")["strategy"].first().value_counts(normalize=True)
    for group in sfem(table):
        assert group.certified
        assert group.tremble == pytest.approx(0.08, abs=0.015)
        for strategy, share in group.shares.items():
            assert share == pytest.approx(truth.get(strategy, 0), abs=0.06), strategy


@pytest.mark.parametrize("name", [PUNISH, "public-goods", "bertrand?players=3&moves=sequential"])
def test_the_likelihood_is_that_of_the_players_choice_by_choice(name):
    stage, names = read_game(name), ["Grim", "TFT", "Repeat", "Random"]
    table = simulated(name, dict.fromkeys(names, 0.25), subjects=12, supergames=3)
    shares = dict(zip(names, (0.1, 0.2, 0.3, 0.4), strict=True))
    fit = sfem(table, names, fixed=shares | {"tremble": 0.55})
    chances = {}
    for (subject, _), rows in table.groupby(["subject", "supergame"]):
        role = rows["role"].iloc[0] - 1
        for strategy in names:
            one, state = automaton_named(strategy, stage, role), 0
            for row in rows.to_dict("records"):
                others = tuple(row.get("others_actions", row.get("partner_action")).split(";"))
                plays = [one.choose(state, others[:role], draw) for draw in (0, 0.999)]
                chance = 0.45 if row["action"] in plays else 0.55 / (len(stage.actions[0]) - 1)
                own = chances.setdefault((subject, role * stage.has_roles), dict(shares))
                own[strategy] *= chance if plays[0] == plays[1] else 1 / len(stage.actions[0])
                state = one.step(state, Observation(row["action"], row["action"], others, 0))
    expected = sum(np.log(sum(own.values())) for own in chances.values())
    assert sum(group.log_likelihood for group in fit) == pytest.approx(expected)


def test_a_second_mover_who_copies_is_tit_for_tat_and_not_grim():
    table = play("Random", "TFT", game(SEQUENTIAL, 0.8), supergames=10, pairs=10, seed=1)
    for fit in (sfem(table), sfem(table, "df2011,Random", by=[])):
        _, second = sorted(fit, key=lambda group: group.by["role"])
        assert (second.shares["TFT"], second.shares["Grim"], second.tremble) == (1, 0, 0)
    assert any("left out: WSLS, T2" in note for note in fit.notes)


@pytest.mark.filterwarnings("ignore:Few independent", "ignore:The chains")
def test_intervals_and_tests_allow_a_tremble_above_a_half():
    table = simulated("bertrand", {"always:1": 0.5, "TFT": 0.5}, tremble=0.6)
    fit = sfem(table.assign(treatment=table["matching_group"] % 2), "always:1,TFT")
    group = fit.bootstrap(100, seed=1).groups[0]
    low, high = group.intervals["tremble"]
    assert 0.5 < low < 0.6 < high < 5 / 6
    assert 1 / (1 + 5 * np.exp(-1 / group.gamma)) == pytest.approx(group.sigma)
    assert fit.compare()["p"].min() > 0.01
    assert fit.over_time(14)["sigma"].between(0.35, 0.45).all()
    means = fit.hierarchical(300, seed=1).table().query("name == 'tremble'")["estimate"]
    assert list(means) == pytest.approx([0.6, 0.6], abs=0.04)


def test_the_test_of_fit_notices_a_missing_strategy():
    table = simulated(PUNISH, subjects=36)
    assert sfem(table).goodness_of_fit(19, seed=1)["p"].min() > 0.05
    assert sfem(table, "always:D,Grim").goodness_of_fit(19, seed=1)["p"].max() == 0.05


def test_the_dilemma_has_the_same_estimate_beside_another_game():
    dilemma = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, seed=1).assign(treatment="two")
    both = pd.concat([dilemma, simulated("bertrand").assign(treatment="prices")])
    assert sfem(both)["two"].shares == sfem(dilemma)["two"].shares
    fit = sfem(both, "AllD,always:1,TFT", fixed={"AllD": 0.5})
    assert list(fit["prices"].shares) == ["always:1", "TFT"]
    with pytest.raises(PdlabError, match="No two of these groups"):
        fit.compare()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda table: sfem(table, "Grim,Random"), "Grim has no meaning in 2x2"),
        (lambda table: sfem(table, "always:C"), 'action "C"'),
        (lambda table: sfem(table, history="prescribed"), "only for the dilemma"),
        (lambda table: sfem(table).payoffs(), "only for the two-player dilemma"),
    ],
)
def test_what_has_no_meaning_is_refused(call, message):
    with pytest.raises(PdlabError, match=message):
        call(simulated(BATTLE, subjects=12))


@pytest.mark.parametrize(
    ("name", "strategy", "first"),
    [(PUNISH, "Retaliator", 1), (SEQUENTIAL, "Contrary", 1), (THREE, "Lenient", 2)],
)
def test_a_files_automaton_is_a_player_and_a_candidate(name, strategy, first, tmp_path):
    entry = json.loads(FILE.read_text())["strategies"][strategy]
    (file := tmp_path / "mine.json").write_text(json.dumps({strategy: entry}))
    others = ["Random"] * (first - 1) + [f"strategy:{FILE}?name={strategy}"]
    table = play("Random", others, game(name, 0.8), supergames=10, pairs=5, seed=1)
    own = table[table["player_type"] == strategy]
    (group,) = sfem(own, ["Random", "TFT", "Grim", file])
    assert (group.shares[strategy], group.tremble) == (1, 0)


@pytest.mark.parametrize(
    ("reads", "value"),
    [
        ("partner", "D"),
        ("own", "C"),
        ("outcome", "C,D"),
        ("cooperators", 1),
        ("best_profile", "left"),
    ],
)
def test_an_automaton_reads_the_dilemma_as_it_reads_any_game(reads, value):
    states = [{"action": "C", "next": {value: 1, "else": 0}}, {"action": "D", "next": 0}]
    entry = StatedAutomaton(reads=reads, states=states)
    general = automaton_of("mine", entry, Game().stage, 0)
    own, other = np.divmod(np.arange(4), 2)
    following = general.next[0, general.summary.of(own, other[:, None])]
    assert for_dilemma("mine", entry).states[0].next == tuple(following)


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"action": "X"}, 'state 0: .*action "X"'),
        ({"action": {"C": 0.5}}, "sum to 0.5"),
        ({"action": "C", "next": {"C": 0}}, 'no next state for "D"'),
        ({"action": "C", "next": 1}, "leads to state 1"),
        ({"reply": {"else": "C"}}, "sees an earlier move"),
    ],
)
def test_a_wrong_automaton_is_refused_by_its_state(state, message):
    with pytest.raises(PdlabError, match=message):
        automaton_of("mine", StatedAutomaton(reads="partner", states=[state]), read_game(PUNISH), 0)


def test_both_versions_of_the_file_open():
    assert list(read_entries(FILE)) == ["Retaliator", "Contrary", "Lenient", "Never"]
    assert read_strategies(SAMPLES / "strategies-v1.json")
    with pytest.raises(PdlabError, match="Retaliator has no meaning in the dilemma"):
        read_strategies(FILE)
