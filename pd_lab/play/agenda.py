"""What is due for a subject: which step, on which page, and by when."""

from collections.abc import Iterator
from typing import NamedTuple

from pd_lab.log.model import Place, Subject
from pd_lab.play.state import Lab
from pd_lab.step import Controller, Step, Turn


class Due(NamedTuple):
    """A step at one of its turns."""

    step: Step
    turn: Turn

    @property
    def attempt(self) -> int:
        """How often the subject has answered it already."""
        return len(self.step.entries(self.turn))

    @property
    def token(self) -> str:
        """Names this asking of the step, so that an answer that is sent twice counts once."""
        return ":".join(map(str, (*self.step.key(self.turn), self.attempt)))

    @property
    def marks(self) -> dict[str, str]:
        """Hidden fields that do the same for a posted form, unless a question has their name."""
        asked = {question.name for question in self.step.questions(self.turn)}
        marks = {"step": self.step.name, "attempt": str(self.attempt)}
        return {name: value for name, value in marks.items() if name not in asked}

    @property
    def is_open(self) -> bool:
        entries = self.step.entries(self.turn)
        return not (entries and entries[-1].done) and self.step.asks(self.turn)


def ends_here(lab: Lab, subject: Subject) -> bool:
    """Whether no part follows the one that a subject is in."""
    group = subject.group
    if group and group.is_final:
        return subject.part >= len(group.runs)
    return subject.part == len(lab.arms[subject.treatment])


def pages_due(lab: Lab, subject: Subject) -> Iterator[Due]:
    """The steps that a subject has yet to do before or after their part's play."""
    at = lab.part_of(subject).at
    if subject.stage in ("absent", "before"):
        steps = [*at["before_play"], *at["before_part"]] if subject.part == 1 else at["before_part"]
    elif subject.stage == "after":
        steps = at["after_part"] + (at["after_play"] if ends_here(lab, subject) else [])
    else:
        steps = []
    return (due for step in steps if (due := Due(step, Turn(subject))).is_open)


def due_in_play(lab: Lab, place: Place) -> Due | None:
    """The first step that the person in a place has yet to do in their supergame."""
    if not lab.part_in(place.meeting).has_steps_in_play:
        return None
    meeting, subject = place.meeting, place.person
    if subject is None or place.pending or subject.continued >= meeting.supergame:
        return None
    at, played = lab.part_in(meeting).at, meeting.played
    # Two moments lie between one choice and the next. Each comes with the number of its round.
    first = ("after_round", played) if played else ("before_supergame", 1)
    second = ("after_supergame", played) if meeting.done else ("before_round", played + 1)
    for moment, number in (first,) if meeting.awaits_rematch else (first, second):
        for step in at[moment]:
            if (due := Due(step, Turn(subject, place, number))).is_open:
                return due
    return None


def step_due(lab: Lab, subject: Subject) -> Due | None:
    """The step that is on a subject's screen. One done together waits for the others."""
    if subject.out:
        return None
    if subject.stage != "play":
        return next(pages_due(lab, subject), None)
    if subject.called is not None:
        return Due(lab.part_of(subject).at["in_lobby"][0], Turn(subject))
    if not subject.playing:
        return None
    place = subject.places[-1]
    due = due_in_play(lab, place)
    if due and due.step.together and not place.meeting.done:
        for other in place.others:
            theirs, turn = due_in_play(lab, other), Turn(other.person, other, due.turn.round)
            if theirs and theirs.step is not due.step and Due(due.step, turn).is_open:
                return None
    return due


def due_with_click(lab: Lab, place: Place, moment: str) -> list[Due]:
    """The steps that are answered `with_choice` or `with_result` in a place now."""
    turn = Turn(place.person, place, place.meeting.round)
    steps = lab.part_in(place.meeting).at[moment] if place.person else []
    return [Due(step, turn) for step in steps if step.asks(turn)]


def click_token(place: Place, moment: str) -> str:
    """Names this asking of the questions `with_choice` or `with_result`."""
    return f"{moment}:{place.meeting.supergame}:{place.meeting.round}"


def has_only_last_result_left(lab: Lab, subject: Subject) -> bool:
    """Whether a subject sees the result of the study's last supergame, with nothing to answer."""
    if not (subject.playing and subject.group):
        return False
    place, run = subject.places[-1], subject.group.runs[-1]
    is_last = run.is_last or run.supergames >= run.design.supergames
    is_asked = due_in_play(lab, place) or due_with_click(lab, place, "with_result")
    return is_last and place.meeting.done and ends_here(lab, subject) and not is_asked


def has_only_optional_left(lab: Lab, subject: Subject) -> bool:
    """Whether a subject has played to the end, and may leave all remaining questions blank."""
    if subject.stage != "after" or subject.out or not ends_here(lab, subject):
        return False
    return all(
        step.skippable and all(question.optional for question in step.questions(turn))
        for step, turn in pages_due(lab, subject)
    )


def page_of(lab: Lab, subject: Subject) -> str:
    """The name of the oTree page that a subject belongs on."""
    if subject.is_through:
        return "payment"
    due = None if subject.stage == "play" else step_due(lab, subject)
    return due.step.page if due else "play"


def step_deadline(due: Due, resumed: float) -> float | None:
    """When the time for a step is up. No time counts from before the server `resumed`."""
    seconds, subject, place = due.step.seconds(), due.turn.subject, due.turn.place
    if not (seconds and subject):
        return None
    starts = [resumed, subject.since, place.meeting.since if place else 0.0]
    if place and due.step.together:  # It begins when both have finished their other steps.
        starts += [at for name, at in place.meeting.cleared.items() if name != due.step.name]
    return max(starts) + seconds


def wants_message(lab: Lab, place: Place) -> bool:
    """Whether the bot in a place should write to its partner now."""
    if not place.member.is_bot or place.pending or place.meeting.done:
        return False
    if place.meeting.awaits_rematch:
        return False
    turn = Turn(None, place, place.meeting.round)
    return any(step.wants_message(turn) for step in lab.part_in(place.meeting).steps)


def steps_to_mimic(lab: Lab, place: Place) -> list[Step]:
    """The steps before the open round over which the hidden bot in a place has yet to take time."""
    meeting = place.meeting
    if (
        not (place.member.is_bot and meeting.design.hides_partner)
        or meeting.bot_ready is not None
        or meeting.done
    ):
        return []
    at = lab.part_in(meeting).at
    steps = at["after_round" if meeting.played else "before_supergame"] + at["before_round"]
    turns = [Turn(other.person, other, meeting.round) for other in place.others if other.person]
    return [step for step in steps if step.together and any(map(step.asks, turns))]


def round_is_open(lab: Lab, place: Place) -> bool:
    """Whether a choice can be made: no rematching, earlier move, step or message is awaited."""
    meeting, part = place.meeting, lab.part_in(place.meeting)
    if meeting.done or meeting.awaits_rematch or not all(each.pending for each in place.earlier):
        return False
    if not part.waits_for_partner:
        return due_in_play(lab, place) is None
    if not part.has_steps_in_play or any(each.pending for each in meeting.places):
        return True
    return not any(
        due_in_play(lab, each) or wants_message(lab, each) or steps_to_mimic(lab, each)
        for each in meeting.places
    )


def controller_of(lab: Lab, place: Place) -> Controller | None:
    """The player that proposes or makes the moves of the person in a place, if there is one."""
    for step in lab.part_in(place.meeting).controlling if place.person else ():
        if controller := step.controller(Turn(place.person, place, place.meeting.round)):
            return controller
    return None


def has_to_choose(lab: Lab, place: Place) -> bool:
    """Whether the person in a place is asked for their own choice now.

    With a controller, they wait for its proposal. If its moves bind, they are asked only in a round
    for which it has failed to give one.
    """
    if not place.person or place.pending or not round_is_open(lab, place):
        return False
    controller = controller_of(lab, place)
    if controller is None:
        return True
    proposal = place.proposals.get(place.meeting.round)
    return proposal is not None and not (controller.decided_by and proposal.action)


def choosing_since(place: Place) -> float:
    """Since when the person in a place has been able to choose in the open round."""
    proposal = place.proposals.get(place.meeting.round)
    back = place.person.since if place.person else 0.0
    return max(place.opened, back, proposal.at if proposal else 0.0)


def choice_deadline(place: Place, resumed: float) -> float | None:
    """When a subject's time for their choice is up."""
    seconds = place.meeting.design.round_seconds
    return max(choosing_since(place), resumed) + seconds if seconds else None
