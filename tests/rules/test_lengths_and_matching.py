from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pd_game import PdlabError
from pd_game.rules.lengths import draw_lengths, format_lengths, implausibility, parse_lengths
from pd_game.rules.matching import match, rematch

seeds = st.integers(0, 10**15)


@pytest.mark.parametrize("delta", [0.5, 0.9, 0.95])
def test_lengths_are_geometric_into_the_tail(delta):
    lengths = np.array(draw_lengths(delta, 1, 1, 40_000))
    for rounds in (1, 2, round(3 / (1 - delta)), round(5 / (1 - delta))):
        assert stats.binomtest((lengths > rounds).sum(), len(lengths), delta**rounds).pvalue > 1e-4


def test_groups_are_independent():
    first, second = (draw_lengths(0.9, 7, group, 5000) for group in (1, 2))
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.05


def test_a_recorded_seed_keeps_its_lengths():
    assert draw_lengths(0.9, 2024, 1, 6) == [17, 40, 12, 12, 1, 7]


@given(st.lists(st.lists(st.integers(1, 999), min_size=1, max_size=9), min_size=1, max_size=4))
def test_lists_of_lengths_read_back(lists):
    assert parse_lengths(format_lengths(lists)) == lists
    assert parse_lengths(str(lists)) == lists


@pytest.mark.parametrize("text", ["3,0", "3,-1", "2.5", "3,x"])
def test_a_length_is_a_whole_number(text):
    with pytest.raises(PdlabError, match="no length"):
        parse_lengths(text)


def test_implausible_lengths():
    assert "average 1.5" in implausibility([1, 2] * 8, 0.9)
    assert "average 30" in implausibility([29, 31] * 8, 0.9)
    assert "all the same" in implausibility([10] * 15, 0.9)
    doubted = sum(bool(implausibility(draw_lengths(0.9, s, 1, 15), 0.9)) for s in range(2000))
    assert doubted / 2000 < 0.02


@given(st.sampled_from(["random", "perfect_stranger", "fixed"]), st.integers(1, 12), seeds)
def test_everyone_has_one_partner(matching, half, seed):
    size = 2 * half
    schedule = [match(matching, size, seed, 1, number) for number in range(1, size)]
    for drawn in schedule:
        assert sorted(member for pair in drawn for member in pair) == list(range(size))
    different = {frozenset(pair) for drawn in schedule for pair in drawn}
    if matching == "perfect_stranger":
        assert len(different) == half * (size - 1)
    if matching == "fixed":
        assert len(different) == half


def test_random_partners_are_equally_likely():
    met = Counter(sum(p) for n in range(1, 4501) for p in match("random", 10, 3, 1, n) if 0 in p)
    assert stats.chisquare([met[partner] for partner in range(1, 10)]).pvalue > 1e-3


def test_impossible_matchings_are_refused():
    with pytest.raises(PdlabError, match="at most 9 supergames"):
        match("perfect_stranger", 10, 1, 1, 10)
    with pytest.raises(PdlabError, match="pairs"):
        match("random", 5, 1, 1, 1)


@given(
    st.sampled_from(["random", "fixed", "each_round"]),
    st.integers(2, 5),
    st.integers(1, 4),
    st.booleans(),
    st.integers(0, 999),
)
def test_everyone_has_one_place_and_kept_roles_stay(matching, players, groups, keep, seed):
    size = players * groups
    met = [match(matching, size, seed, 1, number, players, keep) for number in (1, 2, 3)]
    met.append(rematch(met[-1], keep, seed, 1, 3, 2))
    for one in met:
        assert {len(members) for members in one} == {players}
        assert sorted(member for members in one for member in members) == list(range(size))
    roles = {tuple(map(frozenset, zip(*one, strict=True))) for one in met}
    assert len(roles) == 1 or not keep


def test_perfect_strangers_who_keep_their_roles_meet_each_of_the_other_role_once():
    met = [pair for n in range(1, 5) for pair in match("perfect_stranger", 8, 1, 1, n, 2, True)]
    assert len(set(met)) == 16
    assert len({first for first, _ in met}) == 4
