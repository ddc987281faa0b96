"""How long a bot takes, so that its speed doesn't tell a subject that it is one.

No distribution of pauses fits every room of people. So a hidden bot takes as long as another
subject of the matching group, its pacer, takes in the same round. Two subjects who meet bots pace
each other's, and so wait just as if they had been paired.
"""

from collections.abc import Callable, Sequence

from pd_lab.design.design import Design
from pd_lab.log.model import CHOICE, Meeting, Place

LONGEST_PAUSE = 30.0
"""The most seconds that a hidden bot pauses where people have no deadline."""

_SHARE_OF_DEADLINE = 0.9  # At the deadline itself, a person would be marked as out of time.
_SAME_START = 1.0  # Two rounds count as begun together within this many seconds.
_RECENT = 30
_SECONDS_TO_READ = 2.0, 6.0
_CHARACTERS_A_SECOND = 4.0

Draw = Callable[[str], float]
"""Gives a uniform draw for a purpose."""


def assign_pacers(places: Sequence[Place]) -> None:
    """Give each hidden bot of a newly matched group a pacer, if there is anybody."""
    if not places or not places[0].meeting.design.hides_partner:
        return
    people = [place for place in places if place.person]
    for place in places:
        place.pacer = None
    stage = places[0].meeting.design.stage
    if stage.players > 2 or stage.sequential:
        _pace_from_other_meetings(places, people)
    else:
        _pace_each_other(people)


def _pace_from_other_meetings(places: Sequence[Place], people: list[Place]) -> None:
    """Each bot gets a pacer of its own outside its meeting, as far as there are any.

    Where players move in order the pacer has its role, or two bots could wait for each other's.
    """
    for meeting in places[0].meeting.group.meetings:
        taken: list[Place | None] = []
        for bot in (place for place in meeting.places if place.member.is_bot):
            free = [
                person
                for person in people
                if person.meeting is not meeting
                and person not in taken
                and (person.role == bot.role or not meeting.design.stage.sequential)
            ]
            bot.pacer = free[(meeting.supergame + bot.index) % len(free)] if free else None
            taken.append(bot.pacer)


def _pace_each_other(people: list[Place]) -> None:
    facing = [place for place in people if any(other.member.is_bot for other in place.others)]
    if not facing:
        return
    supergame = facing[0].meeting.supergame
    turn = supergame % len(facing)  # A new supergame brings another pacer.
    facing = facing[turn:] + facing[:turn]
    paced = [*zip(facing[::2], facing[1::2], strict=False)]
    paced += [(second, first) for first, second in paced]
    if len(facing) % 2 and (others := [place for place in people if place != facing[-1]]):
        paced.append((facing[-1], others[supergame % len(others)]))
    for place, pacer in paced:
        for bot in place.others:
            bot.pacer = pacer if bot.member.is_bot else None


def longest_choice(design: Design) -> float | None:
    """The most seconds that a hidden bot can take over a choice, if people have a deadline."""
    return _SHARE_OF_DEADLINE * design.round_seconds or None


def choice_pause(place: Place, draw: Draw) -> float:
    """The seconds from the opening of a round to the move of the bot in a place."""
    design = place.meeting.design
    if not design.hides_partner:
        return 2 * design.bot_delay_seconds * draw("delay")
    return borrowed_seconds(place, CHOICE, longest_choice(design) or LONGEST_PAUSE, draw)


def typing_pause(message: str, draw: Draw) -> float:
    """The seconds that a person would need to read a message and type this answer."""
    least, most = _SECONDS_TO_READ
    return least + (most - least) * draw("typing") + len(message) / _CHARACTERS_A_SECOND


def borrowed_seconds(place: Place, task: str, longest: float, draw: Draw) -> float:
    """The seconds that a hidden bot takes over a `task`: the choice, or a step of that name.

    That is its pacer's time in this round, and `longest` while they are still at it. If they are
    behind or away, it is one of their recent times. Without any, `bot_delay_seconds` decides, or
    else one of the times of a subject whom the bot meets.
    """
    meeting, pacer = place.meeting, place.pacer
    latest_start = meeting.since + _SAME_START
    if pacer and pacer.person:
        timing = pacer.person.timings.get(task, {}).get((meeting.supergame, meeting.round))
        if timing and timing.round_began <= latest_start:
            return min(timing.seconds, longest)
        is_level = pacer.meeting.round == meeting.round and pacer.meeting.since <= latest_start
        if is_level and pacer.person.playing and not timing:
            return longest
    delay = meeting.design.bot_delay_seconds
    met = next((other for other in place.others if other.person), None)
    times = _recent(pacer, task, meeting) or ([] if delay else _recent(met, task, meeting))
    if not (times or delay) and meeting.design.stage.sequential:  # Its speed is always in view.
        delay = sum(_SECONDS_TO_READ) / 2
    chance = draw("delay")
    return min(times[int(chance * len(times))] if times else 2 * delay * chance, longest)


def _recent(place: Place | None, task: str, meeting: Meeting) -> list[float]:
    """The latest times of the person in a place, as known when a meeting's open round began."""
    timings = place.person.timings.get(task, {}).values() if place and place.person else ()
    return [timing.seconds for timing in timings if timing.ended <= meeting.since][-_RECENT:]
