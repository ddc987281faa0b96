"""Which rows, groups and units an analysis gets with no options."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analysis.sample import prepare
from analysis.sample.games import with_theory
from analysis.sample.labels import group_labels
from analysis.units import Roster
from pd_game.dilemma.theory import GrimTheory
from pd_game.errors import PdlabError
from pd_game.player import Rules
from pdlab import (
    Game,
    cooperation,
    play,
    predict,
    read_decisions,
    regress,
    report,
    sfem,
    simulate_subjects,
)
from tests.report.tables import played, together

pytestmark = pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")

CASES = Path(__file__).parent


def test_rounds_after_a_blocks_end_count_only_for_strategies():
    (rate,) = cooperation(CASES / "block.csv").table().itertuples()
    assert (rate.choices, rate.cooperation) == (170, approx(17 / 170))
    assert regress(CASES / "block.csv", "cooperate ~ 1", cluster="subject")[0].observations == 170
    assert sfem(CASES / "block.csv").groups[0].choices == 360


def test_the_last_rounds_of_a_block_are_the_supergames_own():
    table = played("DD CC DD DD", after_end=[0, 0, 1, 1])
    assert cooperation(table, window="last-rounds:1").table()["cooperation"].item() == 1


def test_designs_are_groups_with_the_same_labels_everywhere():
    rates = cooperation(CASES / "horizon.csv").table()
    labels = [f"g = {g}, {n} rounds" for g in (0.5, 2) for n in (2, 5)]
    assert list(rates["group"]) == [fit.group for fit in sfem(CASES / "horizon.csv")] == labels
    assert list(rates["choices"]) == [8, 20, 8, 20]
    assert list(rates["cooperation"]) == approx([0, 16 / 20, 0, 8 / 20])


def test_simulations_of_two_lengths_stay_apart():
    games = [play("TFT", "AllD", rounds=rounds, seed=rounds) for rounds in (3, 30)]
    assert [group.choices for group in sfem(games)] == [6, 60]


def test_a_column_of_events_is_no_design():
    table = played("CC CD CC", "DD DD DD", noise=[0, 1, 0, 0, 0, 1], horizon=3, delta=0.75)
    (group,) = prepare(table).groups.itertuples()
    assert np.isnan(group.length)


def test_the_sample_needs_no_dilemma():
    name = "public-goods?moves=sequential"
    keys = {"game": name, "supergame": 1, "round": 1, "matching_group": 1}
    table = pd.DataFrame({"subject": [1, 2, 3], "role": [1, 1, 2], "action": [0, 5, 20], **keys})
    table = table.astype({"game": "category"})
    assert prepare(Roster(table)).groups["subjects"].to_dict() == {"role 1": 2, "role 2": 1}


@pytest.mark.parametrize(
    ("treatments", "labels"),
    [
        (["a-long-name-of-my-very-own-choosing", "D5R32"], None),
        (["D75R48-high-stakes-second-wave"], None),
        (["D5R40-group2", "D9R40-group2"], None),
        (
            [f"D75R40-group4-vs-llm:gpt-4-{tag}" for tag in ("chat_free_round", "hidden")],
            ["D75R40-chat_free_round", "D75R40-hidden"],
        ),
        (["D75R40-group4-plans_memory_one+D75R40-group4-plans_memory_one_binding"], ["D75R40"]),
        (["D9-public-goods4-certain3-group8-rate0.002GBP"], ["D9-public-goods4"]),
        (
            [f"D9-bertrand{n}-sequential-group6-roles_kept-deadline30" for n in (2, 3)],
            ["D9-bertrand2-sequential", "D9-bertrand3-sequential"],
        ),
    ],
)
def test_only_long_default_names_are_shortened(treatments, labels):
    found = group_labels(pd.DataFrame({"treatment": treatments}), ["treatment"])
    assert found == (labels or treatments)


def test_an_unknown_option_is_refused():
    with pytest.raises(TypeError, match="windw"):
        sfem(played("CC"), windw="last:1")


@pytest.mark.parametrize("seed", range(5))
def test_who_met_whom_gives_the_matching_groups(seed):
    table = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=40, supergames=12, seed=seed)
    ids = np.random.default_rng(seed).permutation(41)
    hidden = table.assign(subject=ids[table["subject"]], partner=ids[table["partner"]])
    hidden = hidden.rename(columns={"matching_group": "truth"})
    sample = prepare(hidden.drop(columns="session", errors="ignore"))
    pairs = pd.DataFrame({"truth": sample.table["truth"], "found": sample.units.codes})
    assert len(pairs.drop_duplicates()) == sample.units.count == table["matching_group"].nunique()
    assert sample.units.are_known


@pytest.mark.slow
def test_the_published_data_have_their_six_games_and_eighteen_lab_sessions(shared):
    sample = prepare(shared / "data/DBF2011.txt")
    assert list(sample.groups["units"]) == ["3 matching groups"] * 6
    assert sample.table.groupby(sample.units.codes)["date"].nunique().tolist() == [1] * 18


def test_no_p_is_given_until_the_units_are_known():
    table = together(
        played(*["CC CD", "CC DD"] * 4, treatment="A"),
        played(*["DD DD", "CD DD"] * 4, treatment="B"),
    )
    for options, has_p in (({}, False), ({"cluster": "subject"}, True)):
        assert cooperation(table, **options).tests()["p"].notna().all() == has_p
        terms = regress(table, "cooperate ~ treatment", **options)[0].terms
        assert terms["p"].notna().any() == has_p
    with pytest.raises(PdlabError, match="who met whom"):
        sfem(table).compare()


@pytest.mark.filterwarnings("ignore:Few independent units")
@pytest.mark.parametrize("cluster", [None, "subject"])
def test_no_error_or_interval_is_given_until_the_units_are_known(cluster):
    table = together(
        played(*["CC CD", "CC DD", "DD DC"] * 3, treatment="A", delta=0.5, R=32),
        played(*["DD DD", "CD DD", "CC CC"] * 3, treatment="B", delta=0.75, R=32),
    )
    tables = [
        *report(table, bootstrap=5, seed=1, cluster=cluster).tables.values(),
        regress(table, "cooperate ~ treatment", cluster=cluster)[0].terms,
        predict(table, "constant", hold_out="none", cluster=cluster).estimates(),
        sfem(table, cluster=cluster).bootstrap(5, seed=1).table().drop(columns="standard_error"),
    ]
    inferred = [found.filter(regex="standard_error|(^|_)(se|low|high)$|^p$") for found in tables]
    given = [found.notna().any(axis=None) for found in inferred]
    assert all([given[0], *given[-3:]]) if cluster else not any(given)


def test_regress_pools_people_with_programs_only_if_asked():
    people = played(*["CC CD", "CC DD"] * 4, session="lab", R=[32] * 8 + [48] * 8)
    data = [people, play("AllD", "AllD", rounds=2, pairs=3, seed=1)]

    def observations(formula, **options):
        return regress(data, formula, cluster="subject", **options)[0].observations

    assert observations("cooperate ~ R") == 16
    assert observations("cooperate ~ R + player_type") == observations("cooperate ~ R", by=[]) == 28


def test_the_theory_allows_for_noise():
    game = Game(delta=0.875)
    groups = prepare(play("TFT", "Grim", game, noise=0.125, seed=1)).groups
    expected = GrimTheory.of(Rules(game, 0.125)).delta_rd
    assert list(with_theory(groups)["delta_rd"]) == approx([expected] * 2)
    assert round(expected, 3) == 0.838


def test_a_partner_who_changes_is_refused_unless_that_is_the_design():
    with pytest.raises(PdlabError, match=r"another partner.*each_round"):
        sfem(CASES / "partner_changes.csv")
    table = pd.read_csv(CASES / "partner_changes.csv")
    assert len(read_decisions(table.assign(matching="each_round"))) == len(table)


def test_many_rounds_without_supergames_are_refused():
    table = played("CC " * 30, "DD " * 30).drop(columns="supergame")
    for unclear in (table, table.assign(delta=0.5)):
        with pytest.raises(PdlabError, match="no column of supergames"):
            read_decisions(unclear)
    assert len(read_decisions(table, supergame_length=30)) == 60
    assert len(read_decisions(table.assign(delta=0.95))) == 60


def test_a_part_named_practice_is_left_out():
    table = played("DD | CC", part=["Practice", "main"])
    assert cooperation(table).table()["cooperation"].tolist() == [1]
