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
    if not lab.part_in(place.pair).has_steps_in_play:
        return None
    pair, subject = place.pair, place.person
    if subject is None or place.pending or subject.continued >= pair.supergame:
        return None
    at, played = lab.part_in(pair).at, len(pair.rounds)
    # Two moments lie between one choice and the next. Each comes with the number of its round.
    first = ("after_round", played) if played else ("before_supergame", 1)
    second = ("after_supergame", played) if pair.done else ("before_round", played + 1)
    for moment, number in (first, second):
        for step in at[moment]:
            if (due := Due(step, Turn(subject, place, number))).is_open:
                return due
    return None


def step_due(lab: Lab, subject: Subject) -> Due | None:
    """The step that is on a subject's screen. One done together waits for the partner."""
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
    if due and due.step.together and not place.pair.done:
        others = due_in_play(lab, place.opposite)
        if others and others.step is not due.step and Due(due.step, due.turn.partner).is_open:
            return None
    return due


def riders(lab: Lab, place: Place, moment: str) -> list[Due]:
    """The steps that are answered `with_choice` or `with_result` in a place now."""
    turn = Turn(place.person, place, place.pair.round)
    steps = lab.part_in(place.pair).at[moment] if place.person else []
    return [Due(step, turn) for step in steps if step.asks(turn)]


def click_token(place: Place, moment: str) -> str:
    """Names this asking of the questions `with_choice` or `with_result`."""
    return f"{moment}:{place.pair.supergame}:{place.pair.round}"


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
    starts = [resumed, subject.since, place.pair.since if place else 0.0]
    if place and due.step.together:  # It begins when both have finished their other steps.
        starts += [at for name, at in place.pair.cleared.items() if name != due.step.name]
    return max(starts) + seconds


def wants_message(lab: Lab, place: Place) -> bool:
    """Whether the bot in a place should write to its partner now."""
    if not place.member.is_bot or place.pending or place.pair.done:
        return False
    turn = Turn(None, place, place.pair.round)
    return any(step.wants_message(turn) for step in lab.part_in(place.pair).steps)


def steps_to_mimic(lab: Lab, place: Place) -> list[Step]:
    """The steps before the open round over which the hidden bot in a place has yet to take time."""
    pair = place.pair
    if not (place.member.is_bot and pair.design.hides_partner) or pair.bot_ready or pair.done:
        return []
    at, turn = lab.part_in(pair).at, Turn(place.opposite.person, place.opposite, pair.round)
    steps = at["after_round" if pair.rounds else "before_supergame"] + at["before_round"]
    return [step for step in steps if step.together and step.asks(turn)]


def round_is_open(lab: Lab, place: Place) -> bool:
    """Whether choices can be made: no step or message is due that the round waits for."""
    part = lab.part_in(place.pair)
    if place.pair.done:
        return False
    if not part.waits_for_partner:
        return due_in_play(lab, place) is None
    if any(place.pair.pending) or not part.has_steps_in_play:
        return True
    sides = (place, place.opposite)
    return not any(
        due_in_play(lab, side) or wants_message(lab, side) or steps_to_mimic(lab, side)
        for side in sides
    )


def controller_of(lab: Lab, place: Place) -> Controller | None:
    """The player that proposes or makes the moves of the person in a place, if there is one."""
    for step in lab.part_in(place.pair).controlling if place.person else ():
        if controller := step.controller(Turn(place.person, place, place.pair.round)):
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
    proposal = place.pair.proposals.get((place.pair.round, place.side))
    return proposal is not None and not (controller.decided_by and proposal.action)


def choosing_since(place: Place) -> float:
    """Since when the person in a place has been able to choose in the open round."""
    proposal = place.pair.proposals.get((place.pair.round, place.side))
    back = place.person.since if place.person else 0.0
    return max(place.pair.opened, back, proposal.at if proposal else 0.0)


def choice_deadline(place: Place, resumed: float) -> float | None:
    """When a subject's time for their choice is up."""
    seconds = place.pair.design.round_seconds
    return max(choosing_since(place), resumed) + seconds if seconds else None
