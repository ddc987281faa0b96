"""The same seed gives what it gave in the release, since exports name their seeds.

samples/seeded-outputs.json was written by the code of 994ef1b, from the functions below. It has a
digest of each column, so a later release may add columns, but can't change one.
"""

import hashlib
import json
from functools import partial

import pandas as pd
import pytest

import pdlab
from bots.background import BackgroundBots
from pdlab import Game
from tests.lab.room import Room, patient
from tests.support import SAMPLES

pytestmark = pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")

GAME = Game(reward=40, delta=0.75)
LAB_COLUMNS = (
    *("matching_group", "subject", "partner", "supergame", "round", "action", "partner_action"),
    *("intended_action", "signal", "partner_signal", "payoff", "paid", "after_end", "player_type"),
    *("policy", "opening", "first_label", "belief_points", "part", "decided_by"),
)


def lab(subjects, **config):
    bots = BackgroundBots()
    keys = {"delta": 0.75, "supergames": 3, "seed": 5} | config
    room = Room(subjects, players=patient(bots), check=bots.check, **keys)
    room.flow.hurry = True
    room.play(label=lambda number: "AB"[(number + room.see(number)["round"]) % 3 == 0])
    table = pd.DataFrame(room.rows()).reindex(columns=LAB_COLUMNS)
    return table.sort_values(["subject", "supergame", "round"]).dropna(axis=1, how="all")


def play(*players, **options):
    table = pdlab.play(*players, GAME, pairs=4, supergames=3, seed=5, jobs=1, **options)
    return table.drop(columns=["treatment", "session"])


def tournament():
    players = ["TFT", "WSLS", "actr:modeler"]
    options = {"population": 2, "repetitions": 3, "noise": 0.1, "seed": 5, "jobs": 1}
    return pdlab.tournament(players, GAME, **options).decisions().drop(columns="treatment")


def train():
    sweep = pdlab.train(Game(reward=48, delta=0.9), memory=[1, 2], runs=6, seed=5, jobs=1)
    return sweep.runs()


def plan(**keys):
    result = pdlab.plan(delta=0.75, supergames=4, most_groups=4, seed=5, **keys)
    (played,) = result._played.values()
    return pd.DataFrame(played.points).assign(rounds=played.parts[0].rounds).rename(columns=str)


def simulated_subjects():
    return pdlab.simulate_subjects({"AllD": 0.3, "TFT": 0.4, "Grim": 0.3}, noise=0.1, seed=5)


def simulated_people():
    table = pdlab.simulate_people(
        "best", pdlab.Rules(GAME, noise=0.1), supergames=4, groups=2, seed=5
    )
    return table[["subject", "partner", "supergame", "round", "action"]]


def sfem():
    (group,) = pdlab.sfem(simulated_subjects(), strategies="df2011").to_dict()["groups"]
    found = group["shares"] | {"log_likelihood": group["log_likelihood"]}
    return pd.DataFrame([found]).round(4)


OUTPUTS = {
    "lab": partial(lab, 8, matching_group_size=4, belief_prize=5, payment="random"),
    "lab with noise": partial(lab, 4, noise=0.2, termination="block", label_order="random"),
    "lab with signals": partial(lab, 4, monitoring="public", signal_error=0.2),
    "lab of strangers": partial(lab, 6, matching="perfect_stranger"),
    "lab in parts": partial(lab, 4, parts="a: delta=0.5 | b: opponent=WSLS"),
    "lab with bots": partial(lab, 4, matching_group_size=6, bots="TFT; q", bot_share=1 / 3),
    "lab with a chance of bots": partial(
        lab, 16, matching_group_size=4, opponent="actr:modeler", bot_chance=0.5
    ),
    "play": partial(play, "q", "actr:modeler"),
    "play with noise": partial(play, "TFT", "person:best", noise=0.1, keep_players=False),
    "play with signals": partial(
        play, "Grim", "WSLS", noise=0.1, monitoring="public", signal_error=0.2
    ),
    "tournament": tournament,
    "train": train,
    "plan": partial(plan, population="AllD=0.5,TFT=0.5", tremble=0.05, noise=0.1),
    "plan with signals": partial(
        plan, population="Grim=1", tremble=0.05, monitoring="private", signal_error=0.1
    ),
    "simulated subjects": simulated_subjects,
    "simulated people": simulated_people,
    "sfem": sfem,
}


def digests(table):
    def digest(column):
        if pd.api.types.is_numeric_dtype(column):
            column = column.astype(float).round(9)
        return hashlib.sha256(repr(column.tolist()).encode()).hexdigest()[:12]

    return {name: digest(table[name]) for name in table}


@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.slow
def test_a_seed_gives_what_it_gave_in_the_release(name):
    released = json.loads((SAMPLES / "seeded-outputs.json").read_text("utf-8"))[name]
    found = digests(OUTPUTS[name]())
    assert {column: found.get(column) for column in released} == released
