"""A package's config and data keep each setting as the lab had it."""

import json

import pandas as pd
import pytest
import rdata

from analysis.package.build import _tables, _write_data
from analysis.package.formats import write_stata
from analysis.package.records import configs_as_played
from pd_game.table import REQUIRED
from pd_lab.config.keys import DEFAULTS
from pd_lab.config.setup import common_keys, read_setup
from pdlab import read_decisions, simulate_subjects

pytestmark = pytest.mark.slow  # Writing the data for Stata and R takes seconds.

KEYS = {
    "supergames": 2,
    "matching_group_size": 2,
    "cooperate_label": "1",
    "defect_label": "2,5",
    "currency": "007",
    "record_attention": True,
    "delta": 0.6,
}


def write_package_data(folder, seed, lengths, keys=KEYS, sep=","):
    """Write the data of a lab session with two matching groups and a place that nobody took."""
    play = simulate_subjects({"AllD": 1}, subjects=10, supergames=2, seed=1)[list(REQUIRED)]
    play = play[play["subject"].astype(int) <= 4].assign(session="1", seed=seed)
    play.assign(cooperate_label="1", first_label="2,5").to_csv(
        folder / "decisions.csv", index=False
    )
    settings = {
        f"config_{key}": int(value) if isinstance(value, bool) else value
        for key, value in (DEFAULTS | keys).items()
        if key not in ("seed", "lengths", "treatment", "treatments")
    }
    subjects = {
        "session": "1",
        "subject": range(1, 6),
        "status": ["finished"] * 4 + ["absent"],
        "treatment": "1",
        "matching_group": ["2", "2", "1", "1", ""],
        "quiz_attempts": ["1", "1", "2", "1", ""],
        "seed": seed,
        "lengths": [lengths[1]] * 2 + [lengths[0]] * 2 + [""],
    }
    pd.DataFrame(subjects | settings).to_csv(folder / "subjects.csv", index=False, sep=sep)
    _write_data(folder, _tables(read_decisions(folder / "*.csv")))
    return json.loads((folder / "config.json").read_text("utf-8"))["played"]


@pytest.mark.parametrize(
    ("seed", "end", "sep"),
    [(332777570539804, ";", ","), (2**53 + 1, "", ","), (10**30 + 1, "", ";")],
)
def test_the_settings_come_back_as_they_were(tmp_path, seed, end, sep):
    (entry,) = write_package_data(tmp_path, seed, [f"1,2{end}", f"3,4{end}"], sep=sep)
    given = KEYS | {"seed": seed, "lengths": f"1,2; 3,4{end}", "treatment": "1"}
    assert {key: repr(entry[key]) for key in given} == {key: repr(given[key]) for key in given}
    assert entry.pop("session") == "1" and entry["keep_bots"] is False
    assert read_setup(entry, 4) == read_setup(given, 4)

    data = tmp_path / "data"
    choice = pd.read_stata(data / "decisions.dta").iloc[0]
    assert (choice["cooperate_label"], choice["first_label"]) == ("1", "2,5")
    text = pd.read_csv(data / "subjects.csv", dtype=str)
    assert text["quiz_attempts"].dropna().tolist() == ["1", "1", "2", "1"]
    assert set(pd.read_csv(data / "decisions.csv", dtype=str)["seed"]) == {str(seed)}
    assert set(text["seed"]) == {str(seed)}
    assert str(seed) in (tmp_path / "codebook.csv").read_text("utf-8")
    for table in (
        text,
        pd.read_stata(data / "subjects.dta"),
        rdata.read_rds(data / "subjects.rds"),
    ):
        first = table.iloc[0]
        assert int(first["seed"]) == seed and int(first["config_record_attention"]) == 1
        assert first["lengths"] == f"3,4{end}"
        for key in ("cooperate_label", "defect_label", "currency"):
            assert first[f"config_{key}"] == KEYS[key]


@pytest.mark.parametrize("keys", [{"termination": "fixed"}, {"parts": "a: | b: termination=fixed"}])
def test_a_known_length_needs_no_lengths(tmp_path, keys):
    keys = KEYS | keys | {"fixed_length": 3}
    (entry,) = write_package_data(tmp_path, 5, ["3,3;", "3,3;"], keys)
    del entry["session"]
    assert read_setup(entry, 4) == read_setup(keys | {"seed": 5, "treatment": "1"}, 4)


@pytest.mark.parametrize(
    "keys",
    [
        {"parts": "a: delta=0.5 | b: delta=0.6"},
        {"parts": "a: gain=0.5 | b: gain=0.25"},
        {"parts": "a: delta=0.5 | b: reward=44", "gain": 0.5, "loss": 1},
        {"parts": "a: delta=0.5 | b: delta=0.6", "same_lengths": True},
    ],
)
def test_the_orders_of_parts_are_one_entry(keys):
    keys = KEYS | keys | {"part_order": "counterbalanced", "seed": 5}
    given = ["1,2,3,4", "4,3,2,1", "2,2,3,3", "3,3,2,2"][: 2 if "same_lengths" in keys else 4]
    played = read_setup(keys | {"lengths": "; ".join(given)}, 8)
    rows = [
        {f"config_{key}": value for key, value in common_keys(arm).items() if key != "lengths"}
        for arm in played.arms
    ]
    subjects = pd.DataFrame(rows * 2).assign(
        matching_group=[1, 2, 3, 4],
        part_order=["a > b", "b > a"] * 2,
        lengths=sorted(given * (4 // len(given)), key=given.index),
    )
    (entry,) = configs_as_played(pd.DataFrame(), subjects)
    assert read_setup(entry, 8) == played


def test_a_delegate_is_read_back_from_stata(tmp_path):
    play = simulate_subjects({"AllD": 1}, subjects=10, supergames=1, seed=1)[list(REQUIRED)]
    write_stata(read_decisions(play.assign(delegate="TFT")), tmp_path / "a.dta")
    assert set(read_decisions(tmp_path / "a.dta")["delegate"]) == {"TFT"}
