"""Nothing that a subject sees, or has to wait for, tells a hidden bot from a person."""

import random
from statistics import mean

import pytest

import settings
from pd_game import PdlabError
from pd_lab.play.bot_requests import BotReply
from tests.lab.room import Room, ScriptedBots

TICK = 0.25
HIDDEN = {"opponent": "TFT", "bot_chance": 0.5, "partner_info": "chance"}
MODEL = {**HIDDEN, "opponent": "llm:any?base_url=http://127.0.0.1:9"}
STATISTICS = {
    "first": lambda waits: waits[0],
    "mean": mean,
    "longest": max,
    "share": lambda waits: mean(wait > 0 for wait in waits),
}


def shipped(name, **changes):
    config = next(config for config in settings.SESSION_CONFIGS if config["name"] == name)
    config = {"matching_group_size": 10} | config
    return config | {"treatments": "", "partner_info": "chance", "guess_partner": False} | changes


def waits_in(room, seconds_of):
    """Play on the clock. Gives each person's waits for a result, by their place."""
    due, chose, waits = {}, {}, {}
    while any(subject.playing for subject in room.lab.subjects.values()):
        for number, subject in room.lab.subjects.items():
            if not subject.playing:
                continue
            place = subject.places[-1]
            key = place, len(place.rounds)
            if place.meeting.done and subject.continued < place.meeting.supergame:
                room.press(number, "continue")
            elif place.person and not place.meeting.done and not place.pending:
                if key not in due:
                    due[key] = place.meeting.since + seconds_of(number)
                if room.now >= due[key]:
                    chose[key] = room.now
                    room.choose(number)
        room.tick(TICK)
    for (place, index), at in chose.items():
        shown = max(each.rounds[index].choice.at for each in place.meeting.places)
        waits.setdefault(place, []).append(shown - at)
    return waits


def best_threshold(with_bots, with_people):
    """How often the best threshold is right, where both kinds of partner are equally likely."""
    gaps = (
        mean(x <= cut for x in with_bots) - mean(x <= cut for x in with_people)
        for cut in {*with_bots, *with_people}
    )
    return 0.5 + max(map(abs, gaps)) / 2


def accuracies(config, subjects, seeds, steady):
    """The best threshold on each statistic of a supergame's waits, for `steady` subjects or all."""
    samples = {True: [], False: []}
    for seed in seeds:
        room, chance = Room(subjects, **config | {"seed": seed}), random.Random(seed)
        four_seconds = {group.subjects[0].number for group in room.lab.groups} if steady else ()
        waits = waits_in(room, lambda n: 4 if n in four_seconds else chance.uniform(1, 8))  # noqa: B023
        for place, own in waits.items():
            if not steady or place.person.number in four_seconds:
                samples[place.opposite.member.is_bot].append(own)
    return {
        name: best_threshold(*([of(own) for own in samples[kind]] for kind in samples))
        for name, of in STATISTICS.items()
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "subjects", "steady", "seeds"),
    [("pd_disclosure", 8, False, 5), ("pd_disclosure", 8, True, 10), ("pd_mixed", 6, False, 5)],
)
def test_no_threshold_on_waits_tells_a_bot_from_a_person(name, subjects, steady, seeds):
    config = shipped(name, termination="fixed", fixed_length=4, supergames=15)
    assert max(accuracies(config, subjects, range(seeds), steady).values()) <= 0.6


def facing_bots(room):
    places = [subject.places[-1] for subject in room.lab.subjects.values()]
    return [place.person.number for place in places if place.opposite.member.is_bot]


def hidden_room(**keys):
    room = Room(4, matching_group_size=2, termination="fixed", fixed_length=3, **keys)
    return room, *facing_bots(room)


def test_two_subjects_who_meet_bots_wait_as_if_they_were_paired():
    room, first, second = hidden_room(**HIDDEN)
    room.wait(2)
    room.choose(first)
    room.wait(9)
    assert room.see(first)["phase"] == "chosen"
    room.choose(second)
    assert room.see(first)["round"] == room.see(second)["round"] == 2


def test_a_subject_who_has_gone_holds_up_another_s_bot_only_once():
    room, first, _ = hidden_room(**HIDDEN)
    room.choose(first)
    room.wait(30)
    assert room.see(first)["round"] == 2
    assert room.choose(first)["round"] == 3


@pytest.mark.parametrize("reply", [None, BotReply(failure="no answer")])
def test_a_model_s_failure_looks_like_any_move(reply):
    bots = ScriptedBots(lambda request: reply)
    room, first, second = hidden_room(**MODEL, players=bots, round_seconds=20)
    room.choose(first)
    room.choose(second)
    room.wait(18)
    shown = room.see(first)
    assert shown["history"] == [{"own": "A", "other": "A", "points": 40, "other_points": 40}]
    assert not shown["partner"]["stand_in"]
    bot_rows = [row for row in room.rows() if row["player_type"] != "human"]
    assert {row["decided_by"] for row in bot_rows} == {"stand_in"}


def talkers():
    return ScriptedBots(lambda request: BotReply("C", "I will choose A.", request.heard))


def test_a_hidden_model_types_its_messages_and_leaves_the_chat_when_a_person_does():
    room, first, second = hidden_room(**MODEL, players=talkers(), chat="free")
    room.wait(5)
    assert "I will choose" not in room.text(first, "panel")
    room.wait(5)
    assert "I will choose" in room.text(first, "panel")
    room.fill_in(first, message="", action="done")
    room.wait(20)
    room.restart()
    assert room.see(first)["phase"] == "held"
    room.fill_in(second, message="", action="done")
    assert room.see(first)["phase"] == "choose"


def test_a_hidden_model_picks_from_the_menu_when_a_person_does():
    room, first, second = hidden_room(**MODEL, players=talkers(), chat="menu")
    room.fill_in(first, message="0")
    room.wait(7)
    assert (room.see(first)["phase"], room.text(first, "aside")) == ("held", "")
    room.fill_in(second, message="0")
    assert room.see(first)["phase"] == "choose"
    assert "I will choose A." in room.text(first, "aside")


def test_a_silent_bot_cannot_hide_in_a_chat():
    with pytest.raises(PdlabError, match="gives itself away"):
        Room(4, chat="free", **HIDDEN)


def test_nobody_sees_the_other_s_pick_from_the_menu_before_their_own():
    room = Room(2, chat="menu", chat_menu="Trust me; Beware")
    before = room.screen(2)
    room.fill_in(1, message="1")
    assert room.screen(2) == before
    room.fill_in(2, message="2")
    assert "Other: Trust me" in room.text(2, "aside")


def test_nor_does_a_model():
    requests = []
    bots = ScriptedBots(requests.append)
    room = Room(1, opponent=MODEL["opponent"], players=bots, chat="menu")
    room.fill_in(1, message="1")
    assert (requests[-1].heard, [call[0] for call in requests[-1].history()]) == (0, ["begin"])
