"""Whatever the design and whoever leaves, each sentence shown is true of what then happens."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bots.background import BackgroundBots
from pd_game import PdlabError
from pd_lab.config.texts import shipped
from pd_lab.content.wording import Wording
from pd_lab.steps.instructions import instructions
from tests.lab.room import Room, patient


def options(*choices):
    return st.sampled_from([{}, *choices])


HIDDEN = {"partner_info": "chance"}
FEATURES = [
    options(
        {"termination": "block", "block_length": 2}, {"termination": "fixed", "fixed_length": 2}
    ),
    options({"matching": "fixed"}, {"matching": "perfect_stranger"}),
    options(
        {"opponent": "TFT"},
        {"opponent": "TFT; AllD", "keep_bots": True},
        {"opponent": "human; TFT; human"},
        {"opponent": "human; TFT; TFT", "guess_partner": True, **HIDDEN},
        {"opponent": "TFT", "bot_chance": 0.5, "passive_subject": True, **HIDDEN},
        {"opponent": "Grim", "bot_chance": 0.5, "bot_info": "description"},
        {"bots": "TFT", "bot_share": 1 / 3, "matching_group_size": 6},
        {"bots": "TFT", "bot_share": 1 / 3, "matching_group_size": 6, "keep_bots": True, **HIDDEN},
    ),
    options({"noise": 0.2}, {"monitoring": "public", "signal_error": 0.2}),
    options({"payment": "random"}, {"belief_prize": 3}, {"round_seconds": 4}),
    options(
        {"delegates": "TFT", "delegation_told": True},
        {"delegates": "AllD", "delegation": "override", "adviser": "TFT"},
        {"plans": "menu", "plan_binding": True},
        {"plans": "memory_one"},
        {"chat": "menu", "chat_before": "round"},
    ),
    options({"parts": "a: practice=true | b:"}),
]


class Seen:
    """What happened to one subject in one part."""

    def __init__(self, room, subject, number):
        self.design = room.lab.arms[subject.treatment][number - 1].design
        self.places = [place for place in subject.places if place.meeting.run.part == number]
        self.own = [place for place in self.places if place.person]
        self.partners = [place.opposite.member for place in self.own]
        self.bots = [member for member in self.partners if member.is_bot]
        self.people = [member for member in self.partners if not member.is_bot]
        ids = {(place.member.id, place.meeting.supergame) for place in self.places}
        everything = [row for row in room.rows() if row["part_number"] == number]
        self.rows = [row for row in everything if (row["subject"], row["supergame"]) in ids]
        self.bot_rows = [row for row in everything if row["player_type"] != "human"]
        self.counted = [
            r for r in self.rows if r["decided_by"] != "stand_in" and not r["after_end"]
        ]
        self.chosen = [r for r in self.rows if (r["decided_by"], r["player_type"]) == OWN]
        self.paid = {row["supergame"] for row in self.rows if row["paid"]}


OWN = ("player", "human")


def points(row, seen):
    return row[{"CC": "R", "CD": "S", "DC": "T", "DD": "P"}[row["action"] + row[seen]]]


def distinct(members):
    return len(set(members)) == len(members)


CLAIMS = {
    "choice": lambda s: all(r["payoff"] == points(r, "partner_action") for r in s.rows),
    "monitoring_choice": lambda s: all(r["payoff"] == points(r, "signal") for r in s.rows),
    "feedback": lambda s: all("signal" not in row for row in s.rows),
    "noise": lambda s: all(r["intended_action"] and "signal" not in r for r in s.rows),
    "length_fixed": lambda s: all(place.meeting.length == 2 for place in s.places),
    "length_random": lambda s: all(row["delta"] == 0.5 for row in s.rows),
    "length_block": lambda s: all(len(p.rounds) % 2 == 0 for p in s.places if p.meeting.done),
    "count_limited": lambda s: len(s.places) <= 3,
    "partner_people": lambda s: not s.bots,
    "partner_bot": lambda s: not s.people,
    "partner_programs": lambda s: not s.people,
    "partner_list": lambda s: s.people and s.bots,
    "partner_drawn": lambda s: not (s.people and s.bots),
    "partner_cycle": lambda s: len(s.bots) == 2,
    "partner_group": lambda s: len(s.places[0].meeting.group.subjects) == 4,
    "partner_told": lambda s: not s.design.hides_partner,
    "partner_chance": lambda s: s.design.hides_partner and len(s.own) == len(s.places),
    "matching_random": lambda s: not s.design.opponents and s.design.matching == "random",
    "matching_random_people": lambda s: s.design.matching == "random",
    "matching_perfect_stranger": lambda s: distinct(s.partners),
    "matching_perfect_stranger_people": lambda s: distinct(s.people),
    "matching_fixed": lambda s: len(set(s.people)) <= 1 and not (s.people and s.bots),
    "matching_fixed_people": lambda s: len(set(s.people)) <= 1,
    "bots_new": lambda s: distinct(s.bots),
    "bots_unpaid": lambda s: not any(row["paid"] for row in s.bot_rows),
    "bots_paid": lambda s: all(row["passive_subject"] for row in s.bot_rows),
    "belief_all": lambda s: all(row["belief"] is not None for row in s.chosen),
    "deadline": lambda s: all(row["response_ms"] <= 4000 for row in s.chosen),
    "stand_in_people": lambda s: not any(r["paid"] for r in s.rows if r not in s.counted),
    "payment_all": lambda s: all(row["paid"] for row in s.counted),
    "payment_random": lambda s: len(s.paid) <= 1 and None not in [r["paid"] for r in s.rows],
    "part_practice": lambda s: not s.paid,
    "delegation_binding": lambda s: not any(row["delegate"] for row in s.chosen),
    "delegation_override": lambda s: all(row["decided_by"] != "delegate" for row in s.rows),
    "advice_intro": lambda s: all(row["advice"] or row["delegate"] for row in s.chosen),
    "advice_delegated": lambda s: not any(row["advice"] and row["delegate"] for row in s.rows),
    "plans_binding": lambda s: not any(row["plan"] for row in s.chosen),
    "plans_free": lambda s: all(row["decided_by"] != "plan" for row in s.rows),
}

# These state numbers that other tests check by their frequency, or nothing that play could belie.
UNCHECKED = (
    *("monitoring_", "rule_", "program", "chat_", "bot_info", "partner_kind", "belief_rule"),
    *("part_intro", "count_early", "payment_rate", "stand_in_told", "stand_in_bots", "about"),
    *(
        "partner_guess",
        "partner_delay",
        "partner_nothing",
        "partner_chance_passive",
        "bots_kept",
        "away_alone",
    ),
    *("step_deadline", "delegation_", "advice_others", "plans_", "payment_rounding"),
    *("payment_once", "partner_delay"),
)


def sentences(part):
    """The shipped keys of the texts that make up a part's instructions."""
    said, call = set(), Wording.__call__
    by_text = {text: key for key, text in shipped("en").items()}

    def noting(say, key, /, **values):
        said.add(by_text[say.texts[key]])
        return call(say, key, **values)

    Wording.__call__ = noting
    try:
        instructions(part.say, part.steps, ("C", "D"))
    finally:
        Wording.__call__ = call
    return {key for key in said if not key.endswith("_heading")}


def check_screen(room, subject):
    shown = room.see(subject.number)
    if "history" not in shown:
        return
    place = subject.places[shown["supergame"] - 1]
    other, notice = place.opposite.member, shown["partner"]["notice"]
    earlier = [p.opposite.member for p in subject.places if p.meeting.run is place.meeting.run][:-1]
    if place.meeting is subject.places[-1].meeting:
        assert (notice == "first_partner") == (not earlier)
        assert notice != "new_partner" or other != earlier[-1]
        assert notice != "same_partner" or other == earlier[-1]
        assert notice != "rematched" or place.meeting.design.matching == "random"
    who = shown["partner"]["who"]
    assert ("another participant" not in who or not other.is_bot) and (
        "paired with a computer" not in who or other.is_bot
    )
    if subject.playing and "has not handed" in room.text(subject.number, "aside"):
        assert not place.opposite.proposals


@settings(max_examples=40)
@given(st.tuples(*FEATURES), st.integers(0, 999), st.integers(0, 40), st.integers(0, 30))
@pytest.mark.slow
def test_every_sentence_is_true(features, seed, leaves, stays_away):
    keys = {key: value for feature in features for key, value in feature.items()}
    keys |= {"delta": 0.5, "supergames": 3, "seed": seed, "gone_seconds": 2, "watch_seconds": 0}
    bots = BackgroundBots()
    try:
        room = Room(4, players=patient(bots), check=bots.check, **keys)
    except PdlabError:
        assume(False)
    subjects = list(room.lab.subjects.values())
    for tick in range(2000):
        is_away = leaves <= tick < leaves + stays_away
        room.connected = {1, 2, 3} if is_away else {1, 2, 3, 4}
        for subject in (each for each in subjects if each.number in room.connected):
            check_screen(room, subject)
            if room.due(subject.number):
                room.fill_in(subject.number)
            else:
                room.choose(subject.number, "AB"[(tick + subject.number) % 3 == 0], belief=50)
                room.press(subject.number, "continue", guess=True)
                room.press(subject.number, "back")
        room.wait(1)
        if all(subject.is_through for subject in subjects):
            break
    assert all(subject.stage == "done" for subject in subjects)

    for subject in subjects:
        paid = 0
        for number, part in enumerate(room.lab.arms[subject.treatment], 1):
            seen = Seen(room, subject, number)
            paid += sum(row["payoff"] for row in seen.rows if row["paid"])
            for key in sentences(part):
                assert CLAIMS[key](seen) if key in CLAIMS else key.startswith(UNCHECKED), key
        assert room.earned(subject.number).points == paid
    before = room.rows()
    room.restart()
    assert room.rows() == before
