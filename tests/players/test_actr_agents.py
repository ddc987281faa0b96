import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots.actr.player import AGENTS
from bots.actr.trace import rows_from_notes
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.player import Rules
from pdlab.simulation.play import play
from tests.players.games import RULES, answers, seated
from tests.support import SAMPLES

MOVES = st.text("CD", min_size=1, max_size=30)


def told(player, outcomes):
    for own, theirs in outcomes.split():
        player.observe(own, own, theirs)
    return player


@pytest.mark.parametrize(
    ("agent", "recalled", "action", "prediction"),
    [
        ("self-payoff", "CC DD", "C", "C"),
        ("self-payoff", "CC DC", "D", "C"),
        ("self-payoff", "CD DD", "D", "D"),
        ("self-payoff", "CD DC", "D", "C"),
        ("opponent-perspective", "CC DD", "C", "C"),
        ("opponent-perspective", "CC CD", "D", "D"),
        ("opponent-perspective", "DC DD", "D", "D"),
        ("opponent-perspective", "DC CD", "D", "D"),
    ],
)
def test_the_choice_follows_from_the_two_outcomes_recalled(agent, recalled, action, prediction):
    start = ",".join(f"{outcome}:50" for outcome in recalled.split())
    player = seated(f"actr:{agent}?noise=0&start={start}")
    assert player.choose() == action
    rows = rows_from_notes(player.notes())
    assert {row["retrieved"] for row in rows} == set(recalled.split())
    assert {row["prediction"] for row in rows} == {prediction}


def test_the_modeler_plays_what_followed_the_last_outcome_before():
    assert told(seated("actr:modeler"), "CC CD CC").choose() == "D"
    assert told(seated("actr:modeler"), "DD DC DD").choose() == "C"


def test_the_modeler_guesses_when_nothing_matches():
    moves = [told(seated("actr:modeler", seed), "CC CD").choose() for seed in range(200)]
    assert 75 < moves.count("C") < 125


@pytest.mark.parametrize(("store_correct", "presentations"), [(False, 4), (True, 7)])
def test_the_modeler_stores_correct_predictions_only_if_asked(store_correct, presentations):
    player = told(seated(f"actr:modeler?decay=0&store_correct={store_correct}"), "CC CC")
    assert answers(player, "CCCC") == "CCCC"
    base_level = rows_from_notes(player.notes())[0]["base_level"]
    assert 2.718281828**base_level == pytest.approx(presentations, abs=1e-4)


@pytest.mark.parametrize(
    ("knows", "last", "action"),
    [
        ("CCC:1,DCD:1", "CC", "C"),  # A partner who punishes,
        ("CCC:1,DCC:1", "CC", "D"),  # one who doesn't,
        ("DDD:1,CDC:1", "DD", "C"),  # one who forgives,
        ("DDD:1,CDD:1", "DD", "D"),  # and one who doesn't.
    ],
)
def test_the_look_ahead_agent_weighs_the_answer_to_its_move(knows, last, action):
    assert told(seated(f"actr:look-ahead?start={knows}"), last).choose() == action


def test_the_look_ahead_agent_makes_no_peace_that_costs_more_than_it_brings():
    harsh = Rules(Game(sucker=-20))
    assert told(seated("actr:look-ahead?start=DDD:1,CDC:1", rules=harsh), "DD").choose() == "D"


@pytest.mark.parametrize(("partner", "late_move"), [("TFT", "C"), ("AllD", "D")])
def test_the_multi_perspective_agent_acts_on_the_candidate_that_fits(partner, late_move):
    name = f"actr:multi-perspective?candidates=AllC,{partner}&noise=0&presentations=1"
    table = play(name, partner, rounds=60, pairs=10, seed=1, notes=True)
    last = table[(table["round"] == 60) & (table["player_type"] == name)]
    assert {rows_from_notes(notes)[0]["retrieved"] for notes in last["notes"]} == {partner}
    assert set(last["action"]) == {late_move}


@pytest.mark.parametrize("agent", AGENTS)
@given(seed=st.integers(0, 2**63), supergames=st.lists(MOVES, min_size=1, max_size=3))
def test_a_rebuilt_agent_plays_on_as_the_first_would(agent, seed, supergames):
    first, rebuilt = (seated(f"actr:{agent}", seed) for _ in range(2))
    for moves in supergames:
        first.begin(RULES)
        rebuilt.begin(RULES)
        for count, move in enumerate(moves, 1):
            action = "D"
            if count % 5:  # Otherwise a stand-in moved.
                action = first.choose()
                rebuilt.recall(action, first.notes())
            first.observe(action, action, move)
            rebuilt.observe(action, action, move)
    assert answers(first, "CDDCCDCD") == answers(rebuilt, "CDDCCDCD")
    assert first.notes() == rebuilt.notes()


@pytest.mark.parametrize("agent", AGENTS)
def test_the_unit_of_payoffs_makes_no_difference(agent):
    scaled = Rules(Game(-20, 0.9, -76, 0, -50))
    moves = "CCDCDDCCCD" * 5
    name = f"actr:{agent}"
    assert answers(seated(name), moves) == answers(seated(name, rules=scaled), moves)


@pytest.mark.parametrize(("keep_players", "recalls"), [(True, True), (False, False)])
def test_memory_is_kept_or_cleared_between_supergames(keep_players, recalls):
    table = play(
        "actr:modeler",
        "AllD",
        rounds=2,
        supergames=9,
        keep_players=keep_players,
        notes=True,
        seed=1,
    )
    rows = [row for notes in table["notes"] if notes for row in rows_from_notes(notes)]
    assert any(row["retrieved"] for row in rows) == recalls


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("actr:modeller", "Did you mean actr:modeler"),
        ("actr", "Valid choices: actr:self-payoff"),
        ("actr:modeler?decy=1", "Did you mean decay"),
        ("actr:modeler?noise=-1", "noise is '-1'"),
        ("actr:modeler?decay=nan", "decay is 'nan'"),
        ("actr:self-payoff?presentations=0", "presentations is '0'"),
        ("actr:self-payoff?store_correct=1", "Unknown key"),
        ("actr:self-payoff?start=CCC:2", "Valid choices: CC, CD, DC, DD"),
        ("actr:self-payoff?start=CC", "such as CC:20"),
        ("actr:self-payoff?start=CC:1,cc:2", "twice"),
        ("actr:multi-perspective?candidates=TFT,SemiGrim", "pure strategy"),
    ],
)
def test_bad_names_are_refused(name, message):
    with pytest.raises(PdlabError, match=message):
        seated(name)


def test_stored_notes_can_be_read_and_newer_ones_are_refused():
    notes = (SAMPLES / "actr-notes-v1.json").read_text(encoding="utf-8")
    player = seated("actr:self-payoff")
    player.choose()
    assert rows_from_notes(notes) == rows_from_notes(player.notes())
    assert [row["cue"] for row in rows_from_notes(notes)] == ["D?", "C?"]
    with pytest.raises(PdlabError, match="newer pdlab"):
        rows_from_notes(json.dumps(json.loads(notes) | {"version": 2}))


@pytest.mark.parametrize(("stores", "action"), [(1, "D"), (2, "C")])
def test_an_outcome_can_be_stored_more_than_once(stores, action):
    """Without decay and noise the count decides: CC starts 3 behind CD, and comes twice."""
    player = seated(f"actr:self-payoff?noise=0&decay=0&start=CC:7,DD:50&stores={stores}")
    assert told(player, "CC CC").choose() == action
