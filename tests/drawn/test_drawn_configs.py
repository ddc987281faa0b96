"""Configs drawn across all keys, so that every two features meet.

Each is refused by name, by every command alike, or else is printed, played, planned and reported.
Planning and reporting are slow, so only one gets that far. For a long run, in which all do:

    PDLAB_DRAWS=1,2,3 pytest tests/drawn
"""

import os
import re
import warnings
from collections import defaultdict
from contextlib import chdir
from fractions import Fraction
from functools import cache
from math import ceil
from typing import get_args

import pytest

from bots.facts import quick_facts
from pd_game import PdlabError
from pd_lab.config.keys import DEFAULTS
from pd_lab.config.setup import smallest_setup
from pd_lab.design.design import Design
from pd_lab.steps import STEPS
from pdlab import instructions, plan, report
from tests.drawn.claims import check_sentences
from tests.drawn.drawing import draw
from tests.drawn.features import BASE, FEATURES, FILES, RATE, SET_OTHERWISE
from tests.drawn.games import draw_games, features_for
from tests.drawn.playing import Played, check_markup, open_lab, subjects_for
from tests.drawn.recount import check_design_sections
from tests.drawn.table import actions_of_others, design_of, in_company, is_paid_by_the_game

LONG = os.environ.get("PDLAB_DRAWS", "")
SEEDS = LONG.split(",") if LONG else ["0"]
SHARES = 8

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")]


@pytest.fixture(autouse=True)
def quick_plans(quick):
    """What is checked of a plan needs no precision."""


@pytest.fixture(autouse=True, scope="module")
def lab_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    for name, text in FILES.items():
        (folder / name).write_text(text, "utf-8")
    with chdir(folder):
        yield


def is_refused(config):
    try:
        quick_facts(smallest_setup(config))
    except PdlabError:
        return True
    return False


@cache
def drawn(seed):
    with warnings.catch_warnings(action="ignore"):
        return draw(seed, is_refused)


@cache
def drawn_games(seed):
    with warnings.catch_warnings(action="ignore"):
        return draw_games(seed, is_refused, 10 if LONG else 2)


def test_every_key_and_each_of_its_words_is_drawn():
    values, listed = defaultdict(list), [*FEATURES.values(), *features_for(3).values()]
    for keys in (BASE, *(keys for feature in listed for keys in feature)):
        for key, value in keys.items():
            values[key].append(value)
    assert DEFAULTS.keys() - SET_OTHERWISE - values.keys() == set()
    for model in (Design, *(step.Settings for step in STEPS)):
        for key, field in model.model_fields.items():
            words = {word for word in get_args(field.annotation) if isinstance(word, str)}
            assert [word for word in words if word not in (field.default, *values[key])] == [], key


def small_plan(config, subjects):
    mix = {} if config.get("game") or config.get("moves") else {"population": "TFT=0.5,AllD=0.5"}
    return plan(config, subjects=subjects, most_groups=4, seed=1, **mix)


_IN_WORDS = ("prisoner's dilemma", "stay together", "matching group of")
"""What refusals call the payoffs or the game, the matching, and the size of groups."""

REFUSED_TOO = [
    {"matching_group_size": 3},
    {"opponent": "TitForTwat"},
    {"opponent": "q?memory=0"},
    {"adviser": "llm:any?temprature=1"},
    {"lengths": "1,2"},
    {"opponent": "q", "bot_info": "description"},
]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_command_refuses_alike_and_names_the_key(seed):
    commands = (open_lab, lambda keys, count: instructions(keys, subjects=count), small_plan)
    assert len(drawn(seed).refused) > 10
    for config in (
        *drawn(seed).refused,
        *drawn_games(seed).refused,
        *(BASE | keys for keys in REFUSED_TOO),
    ):
        try:
            subjects = subjects_for(config)
        except PdlabError:
            subjects = 48
        messages = set()
        for command in commands:
            with pytest.raises(PdlabError) as refusal:
                command(config, subjects)
            messages.add(str(refusal.value))
        assert len(messages) == 1, config
        changed = {key: value for key, value in config.items() if BASE.get(key) != value}
        names = [
            *changed,
            *(word for v in changed.values() for word in re.findall(r"\w{3,}", str(v))),
        ]
        (message,) = messages
        assert any(name in message for name in [*names, *_IN_WORDS]), (
            config,
            message,
        )


def check_choices(played, rows):
    """The table has each click that counted, and agrees with itself and with the screens."""
    by_place = {(row["subject"], row["supergame"], row["round"]): row for row in rows}
    assert len(by_place) == len(rows) > 0
    company = in_company(rows)
    for place, row in by_place.items():
        others, design = company(row), design_of(played, row)
        assert [other["action"] for other in others] == actions_of_others(row)
        assert len(others) == design.stage.players - 1
        assert row.get("partner") == (others[0]["subject"] if len(others) == 1 else None)
        assert is_paid_by_the_game(design, row)
        if not design.game:
            payoffs = [design.reward, design.sucker, design.temptation, design.punishment]
            assert [row[cell] for cell in "RSTP"] == payoffs
        if row["player_type"] == "human":
            chosen = row["intended_action"] or row["action"]
            assert played.clicks.get(place) == (chosen if row["decided_by"] == "player" else None)
    assert played.clicks.keys() <= by_place.keys()
    for number, supergames in played.histories.items():
        for supergame, history in supergames.items():
            for count, shown in enumerate(history, 1):
                if row := by_place.get((str(number), supergame, count)):
                    assert shown["own"] == design_of(played, row).label(row["action"])
                    assert shown["points"] == row["payoff"]


def check_earlier_moves(played, rows):
    """Of an open round, a screen has the choices of those who move earlier, and no others."""
    company = in_company(rows)
    by_place = {(row["subject"], row["supergame"], row["round"]): row for row in rows}
    for number, screens in played.screens.items():
        for shown in screens:
            row = by_place.get((str(number), shown.get("supergame"), shown.get("round")))
            if row and len(shown["history"]) < row["round"]:
                design, moves = design_of(played, row), shown.get("moves", [])
                earlier = company(row)[: row["role"] - 1] if design.stage.sequential else []
                labels = [design.label(other["action"]) for other in earlier]
                assert moves == (labels if shown["phase"] == "choose" else labels[: len(moves)])


def check_payments(played, rows):
    """Each payment follows from the config and from the rows that are marked as paid."""
    keys = DEFAULTS | played.config
    assert None not in {row["paid"] for row in rows}
    assert not any(row["paid"] for row in rows if row["practice"] or row["after_end"])
    for number in played.numbers:
        own = [row for row in rows if str(number) in (row["subject"], _watcher(row))]
        paid = [row for row in own if row["paid"]]
        if keys["payment"] == "random":
            assert len({row["supergame"] for row in paid}) == len({row["part"] for row in paid})
        points = sum(_exact(row["payoff"]) + _exact(row.get("belief_points") or 0) for row in paid)
        rate, earned = played.rate_of(number), played.earned(number)
        waiting = _exact(sum(earned.step_money.values()))
        assert 0 <= waiting <= keys["waiting_pay"] * keys["longest_wait_minutes"]
        took_part = any(row["decided_by"] not in ("stand_in", "deadline") for row in own)
        due = max(points + took_part * _exact(keys["endowment"]), 0) * _exact(rate)
        due += _exact(keys["participation_fee"]) + waiting
        if step := _exact(keys["round_up_to"]):
            due = ceil(due / step) * step
        assert earned.final
        assert abs(_exact(earned.amount) - due) <= Fraction(1, 200)
        check_markup(played.room.payment_page(number, keys[RATE], keys["participation_fee"]))


def _watcher(row):
    return str(row.get("passive_subject")) if row["player_type"] != "human" else None


def _exact(number):
    return Fraction(str(number))


def check_openings(played, rows):
    """A first screen depends neither on the supergame's length nor on a hidden partner."""
    arms = {
        row["subject"]: (row["treatment"], row["part"]) for row in rows if row["supergame"] == 1
    }
    screens = defaultdict(list)
    for number, shown in played.openings.items():
        if (shown["supergame"], shown["round"]) == (1, 1) and not shown["partner"]["stand_in"]:
            told = "" if played.config.get("partner_info") else shown["partner"]["who"]
            seat = shown.get("role"), *shown.get("moves", ())
            screens[arms[str(number)], told, seat].append(shown | {"seconds": None})
    for first, *others in screens.values():
        assert all(other == first for other in others)


def check_report(played, path):
    # Where plans make every choice, there is nothing to report unless those are asked for.
    people = [row for row in played.room.rows() if row["player_type"] == "human"]
    only_plans = all(row["decided_by"] != "player" or row["after_end"] for row in people)
    page = report(played.room.export(path), bootstrap=0, with_delegated=only_plans)
    check_markup(page.html())
    assert [name for name, table in page.tables.items() if table.empty] == []
    check_design_sections(page, played.room.rows())


def check_plan(played):
    result = small_plan(played.config, len(played.numbers))
    check_markup(result._repr_html_())
    planned = {treatment["treatment"] for treatment in result.treatments}
    assert planned == {row["treatment"] for row in played.room.rows()}


def check_config(config, path, thorough):
    check_markup(instructions(config, subjects=subjects_for(config)))
    played = Played(config)
    rows = played.room.rows()
    check_choices(played, rows)
    check_earlier_moves(played, rows)
    check_payments(played, rows)
    check_openings(played, rows)
    check_sentences(played, rows)
    played.room.restart()
    assert played.room.rows() == rows
    if thorough:
        check_plan(played)
        check_report(played, path)


@pytest.mark.parametrize("share", range(SHARES))
@pytest.mark.parametrize("seed", SEEDS)
def test_every_other_config_is_printed_played_planned_and_reported(seed, share, tmp_path):
    check_configs(drawn(seed).accepted[share::SHARES], tmp_path, first_is_thorough=share == 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_so_is_a_random_game(seed, tmp_path):
    check_configs(drawn_games(seed).accepted, tmp_path, first_is_thorough=False)


def check_configs(configs, folder, first_is_thorough):
    failures = []
    for index, config in enumerate(configs):
        try:
            check_config(config, folder / f"{index}.csv", LONG or (first_is_thorough and not index))
        except Exception as error:
            error.add_note(f"The config: {config}")
            failures.append(error)
    if failures:
        raise ExceptionGroup("Drawn configs failed", failures)
