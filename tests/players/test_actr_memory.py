import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots.actr.memory import Memory
from bots.actr.parameters import Parameters


def memory(start, draw=lambda: 0.5, **parameters):
    """A draw of one half is no noise."""
    return Memory(start, Parameters(**parameters), draw)


def test_activations_worked_by_hand():
    kept = memory({"a": 3, "b": 0}, age=4, feedback=0.75)
    assert kept.retrieve(["b"]) is None
    # Three presentations, four rounds old: ln(3/2).
    assert kept.retrieve(["a", "b"]) == ("a", pytest.approx(0.405465), pytest.approx(0.405465))
    kept.store("b")
    kept.next_round()
    # a: 3/√5 from the start and 1/√1 from its retrieval. b: 1/√0.25.
    assert kept.retrieve(["a"])[1] == pytest.approx(0.850852, abs=1e-6)
    assert kept.retrieve(["b"])[1] == pytest.approx(0.693147, abs=1e-6)
    kept.next_round()
    # a: 3/√6 + 1/√2 + 1. b: 1/√1.25 + 1.
    assert kept.retrieve(["a", "b"])[:2] == ("a", pytest.approx(1.075634, abs=1e-6))
    assert kept.retrieve(["b"])[1] == pytest.approx(0.638917, abs=1e-6)


def test_noise_is_logistic_with_the_given_scale():
    kept = memory({"a": 1}, lambda: 0.9, age=1, noise=0.25)
    assert kept.retrieve(["a"]) == ("a", 0, pytest.approx(0.25 * math.log(9)))


def test_only_the_winner_is_strengthened():
    kept = memory({"a": 2, "b": 1}, age=1, decay=0)
    kept.retrieve(["a", "b"])
    kept.next_round()
    assert [math.exp(kept.retrieve([chunk])[1]) for chunk in "ab"] == pytest.approx([3, 1])


def test_without_noise_a_tie_is_broken_at_random():
    draw = random.Random(1).random
    won = [memory({"a": 1, "b": 1}, draw, noise=0).retrieve("ab")[0] for _ in range(400)]
    assert 160 < won.count("a") < 240


@given(st.floats(0, 5), st.floats(0.001, 1000), st.floats(0, 0.999), st.integers(0, 600))
def test_the_sum_is_exact_however_long_the_past(decay, age, feedback, rounds):
    draws = random.Random(rounds)
    kept = memory({"a": 2, "b": 1}, draws.random, decay=decay, age=age, feedback=feedback)
    times = {"a": [-age, -age], "b": [-age]}
    for now in range(rounds):
        times[kept.retrieve("ab")[0]].append(now)
        kept.store(chunk := draws.choice("ab"))
        times[chunk].append(now + feedback)
        kept.next_round()
    for chunk, presented in times.items():
        expected = math.log(sum((rounds - time) ** -decay for time in presented))
        assert kept.retrieve([chunk])[1] == pytest.approx(expected, abs=1e-8)
