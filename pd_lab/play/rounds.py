"""The open round of one pair: the moves that fall due, and the round's outcome."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from pd_game.dilemma.catalogue import strategy
from pd_game.dilemma.game import Action
from pd_game.rules.rounds import resolve_round
from pd_game.seeds import uniform
from pd_game.table import BY_DEADLINE, BY_PLAYER, BY_STAND_IN
from pd_lab.log.events import BotReady, Chosen, Proposed, Resolved, Said, Status
from pd_lab.log.model import Pair, Place
from pd_lab.play import agenda, pace
from pd_lab.play.answers import pass_over
from pd_lab.play.bot_requests import BotReply, Bots, Request, controller_request, partner_request
from pd_lab.play.state import Lab
from pd_lab.step import Controller


def store_choice(
    lab: Lab, place: Place, action: Action | None, by: str, now: float, **facts: Any
) -> None:
    """Store a choice, and settle the round if it was the second. No action means the stand-in's."""
    pair, side = place
    if action is None:
        action = "C" if strategy(pair.design.stand_in).after(place.outcomes()).cooperate else "D"
    lab.record(Chosen(now, pair.group.number, pair.index, side, action, by, **facts))
    if all(pair.pending):
        _settle(lab, pair, now)


@dataclass(frozen=True)
class Mover:
    """Makes the moves that fall due by `now` without a subject's click.

    No waiting counts from before the server `resumed`. `hurry` leaves out the pauses that are
    only there for people's eyes.
    """

    lab: Lab
    bots: Bots
    resumed: float
    now: float
    hurry: bool = False

    def advance(self, pair: Pair) -> None:
        """Do all that is due in a pair. One in which nobody is playing stands still."""
        if self._awaits_only_clicks(pair):
            return
        while any(subject.playing for subject in pair.subjects):
            if not (self._act(Place(pair, 0)) or self._act(Place(pair, 1))):
                return

    def _awaits_only_clicks(self, pair: Pair) -> bool:
        """The usual case, which is quick to see: two people play, and nothing can fall due."""
        part, (first, second) = self.lab.part_in(pair), pair.members
        if first.is_bot or second.is_bot or part.has_steps_in_play or part.controlling:
            return False
        seconds = pair.design.round_seconds
        has_time = not seconds or self.now < pair.since + seconds
        return has_time and all(subject.playing for subject in pair.subjects)

    def _act(self, place: Place) -> bool:
        """Do one thing that is due in a place, and say whether there was any."""
        if place.pending:
            return False
        if place.person and (due := agenda.due_in_play(self.lab, place)):
            return self._end_step(place, due)
        if agenda.wants_message(self.lab, place):
            return self._write(place)
        if agenda.steps_to_mimic(self.lab, place):
            return self._end_mimicry(place)
        if not agenda.round_is_open(self.lab, place):
            return False
        if place.person is None:
            return self._move_bot(place)
        if place.person.playing:
            return self._move_for_person(place)
        if place.opposite.pending:  # The stand-in moves last, in case the subject comes back.
            store_choice(self.lab, place, None, BY_STAND_IN, self.now)
            return True
        return False

    def _end_step(self, place: Place, due: agenda.Due) -> bool:
        assert place.person is not None
        if place.person.playing:
            shown = agenda.step_due(self.lab, place.person)
            deadline = agenda.step_deadline(due, self.resumed) if shown else None
            if deadline is None or self.now < deadline:
                return False
            pass_over(self.lab, due, BY_DEADLINE, self.now)
        elif place.pair.done:
            return False
        else:
            pass_over(self.lab, due, BY_STAND_IN, self.now)
        return True

    def _write(self, place: Place) -> bool:
        pair, side = place
        request = partner_request(self.lab, place, "write")
        # The bot's time counts from the round's latest message, or else from the round's start.
        since = max([pair.since, *(said.at for said in pair.messages.get(pair.round, []))])
        reply = self._ask(request, pair, since)
        if reply is None or self._is_typing(place, reply.message, since):
            return False
        heard = request.heard if reply.failure else reply.heard
        where = pair.group.number, pair.index, side
        self.lab.record(Said(self.now, *where, reply.message, heard, reply.notes, reply.failure))
        return True

    def _is_typing(self, place: Place, message: str, since: float) -> bool:
        """Whether a hidden bot holds back its message, as a person would still be writing it."""
        pair, part = place.pair, self.lab.part_in(place.pair)
        if self.hurry or not pair.design.hides_partner or part.rules.chat is None:
            return False
        if part.rules.chat.menu:
            return self._is_mimicking(place)
        written = len(pair.messages.get(pair.round, []))
        pause = pace.typing_pause(message, lambda what: _draw(self.lab, place, f"{what}{written}"))
        return self.now < min(since + pause, pair.since + part.seconds_together)

    def _is_mimicking(self, place: Place) -> bool:
        """Whether a person in a hidden bot's place would still be in a step with their partner."""
        draw = partial(_draw, self.lab, place)
        longest = self.lab.part_in(place.pair).seconds_together
        return not self.hurry and any(
            self.now < place.pair.since + pace.borrowed_seconds(place, step.name, longest, draw)
            for step in agenda.steps_to_mimic(self.lab, place)
        )

    def _end_mimicry(self, place: Place) -> bool:
        if self._is_mimicking(place):
            return False
        self.lab.record(BotReady(self.now, place.pair.group.number, place.pair.index, place.side))
        return True

    def _move_bot(self, place: Place) -> bool:
        pair = place.pair
        reply = self._ask(partner_request(self.lab, place, "choose"), pair, pair.opened)
        pause = pace.choice_pause(place, partial(_draw, self.lab, place))
        if reply is None or self._is_within(pair, pause):
            return False
        store_choice(
            self.lab,
            place,
            reply.action,
            BY_PLAYER if reply.action else BY_STAND_IN,
            self.now,
            ms=reply.ms,
            notes=reply.notes,
            details=reply.details,
            failure=reply.failure,
        )
        return True

    def _move_for_person(self, place: Place) -> bool:
        (pair, side), subject = place, place.person
        assert subject is not None
        if controller := agenda.controller_of(self.lab, place):
            proposal = pair.proposals.get((pair.round, side))
            if proposal is None:
                return self._propose(place, controller)
            if controller.decided_by and proposal.action:
                if self._is_within(pair, controller.pause):
                    return False
                store_choice(self.lab, place, proposal.action, controller.decided_by, self.now)
                return True
        deadline = agenda.choice_deadline(place, self.resumed)
        if deadline is None or self.now < deadline:
            return False
        store_choice(self.lab, place, None, BY_DEADLINE, self.now)
        if subject.missed >= pair.design.missed_deadlines:
            self.lab.record(Status(self.now, subject.number, away=True))
        return True

    def _propose(self, place: Place, controller: Controller) -> bool:
        (pair, side), player = place, controller.player
        if isinstance(player, str):
            reply = self._ask(controller_request(self.lab, place, player), pair, pair.opened)
        else:
            reply, player = BotReply(player.after(place.outcomes()).action), player.name
        if reply:
            where = pair.group.number, pair.index, side
            self.lab.record(
                Proposed(self.now, *where, player, reply.action, reply.notes, reply.failure)
            )
        return reply is not None

    def _ask(self, request: Request, pair: Pair, since: float) -> BotReply | None:
        """A bot's reply, or a failure once its time is up. A subject's return restarts it."""
        reply = self.bots.answer(request)
        back = max(subject.since for subject in pair.subjects)
        if reply is None and self.now >= max(since, back, self.resumed) + request.seconds:
            self.bots.give_up(request)
            return BotReply(failure=f"no answer within {request.seconds:g} s")
        return reply

    def _is_within(self, pair: Pair, pause: float) -> bool:
        return bool(pause) and not self.hurry and self.now < pair.opened + pause


def _draw(lab: Lab, place: Place, purpose: str) -> float:
    return uniform(lab.seed, purpose, place.member.id, place.pair.supergame, len(place.pair.rounds))


def _settle(lab: Lab, pair: Pair, now: float) -> None:
    first, second = pair.pending
    assert first and second
    rules = pair.design.rules
    played = resolve_round(
        rules.stage,
        rules.errors,
        (first.action, second.action),
        lambda purpose, side: _draw(lab, Place(pair, side), purpose),
    )
    step_points = [
        {
            step.name: step.round_points(
                choice.answers[step.name],
                played.actions[1 - choice.side],
                _draw(lab, Place(pair, choice.side), step.name),
            )
            for step in lab.part_in(pair).at["with_choice"]
            if step.name in choice.answers
        }
        for choice in (first, second)
    ]
    signals = list(played.signals[::-1]) if rules.signal_error else []
    actions, points = list(played.actions), list(played.points)
    lab.record(Resolved(now, pair.group.number, pair.index, actions, points, signals, step_points))
