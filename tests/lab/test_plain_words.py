"""A strategy that is told to subjects does just what the words say."""

from itertools import product
from string import Template

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots import Seat, prepare
from pd_game import PdlabError
from pd_game.dilemma.catalogue import STRATEGIES, strategy
from pd_game.dilemma.strategies import State, Strategy
from pd_lab.config.texts import shipped
from pd_lab.content.plain_words import in_words
from tests.lab.reader import chance_of_a
from tests.lab.words import part_of, told

SAY = part_of().say
LABELS = str.maketrans("CD", "AB")


def histories(most):
    return (h for n in range(most + 1) for h in product(("CC", "CD", "DC", "DD"), repeat=n))


def check(plan, rounds):
    text = in_words(SAY, plan.states)
    for history in histories(rounds):
        read = chance_of_a(text, [outcome.translate(LABELS) for outcome in history])
        assert read == round(100 * plan.after(history).cooperate), (text, history)
    return text


@pytest.mark.parametrize("name", [*STRATEGIES, "Threshold4"])
def test_the_catalogue_is_told_without_stages(name):
    assert "stage" not in check(strategy(name), 4)


@given(st.data(), st.integers(1, 4))
def test_any_automaton_is_told_truly(data, size):
    targets = st.tuples(*[st.integers(0, size - 1)] * 4)
    states = st.builds(State, st.sampled_from([0.0, 1.0, 1 / 3]), targets)
    check(Strategy("drawn", data.draw(st.tuples(*[states] * size))), 3)


@pytest.mark.slow
@pytest.mark.parametrize("run", range(1, 7))
def test_a_saved_q_policy_of_memory_one_can_be_disclosed(run):
    name = f"q:D9R40-k1-a0.15-nu20-seed1-run{run}-p1"
    part = part_of(opponent=name, bot_info="strategy")
    text = next(block for block in part.step("disclosure").instructions() if isinstance(block, str))
    player, openings = prepare(name, part.rules).create(Seat(1)), []
    for outcome in ("CC", "CD", "DC", "DD") * 100:
        player.begin(part.rules)
        openings.append(100 * (player.choose() == "C"))
        player.observe(outcome[0], *outcome)
        assert chance_of_a(text, [outcome.translate(LABELS)]) == 100 * (player.choose() == "C")
    assert sum(openings) / 400 == pytest.approx(chance_of_a(text, []), abs=8)
    with pytest.raises(PdlabError, match="no longer learns"):
        part_of(opponent=f"{name}?learn=true", bot_info="strategy")


@pytest.mark.parametrize(
    ("opponent", "said"),
    [
        ("q", "It knows nothing of earlier matches."),
        ("q?learn=true", "it may remember its earlier matches."),
        ("q; actr:modeler", "unless it follows a fixed rule or no longer learns."),
    ],
)
def test_only_a_kept_bot_that_learns_is_said_to_remember(opponent, said):
    assert said in told(opponent=opponent, keep_bots=True)


def test_german_texts_have_the_values_of_the_english_ones():
    values = [
        {key: set(Template(text).get_identifiers()) for key, text in shipped(language).items()}
        for language in ("en", "de")
    ]
    assert values[0] == values[1]
