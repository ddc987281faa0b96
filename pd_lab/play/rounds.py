"""The open round of one meeting: the moves that fall due, and the round's outcome."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from pd_game.rules.matching import rematch
from pd_game.rules.rounds import resolve_round
from pd_game.seeds import uniform
from pd_game.table import BY_DEADLINE, BY_PLAYER, BY_STAND_IN, SEPARATOR
from pd_lab.design.seating import part_seed
from pd_lab.log.events import BotReady, Chosen, Proposed, Rematched, Resolved, Said, Status
from pd_lab.log.model import Meeting, Place
from pd_lab.play import agenda, pace
from pd_lab.play.answers import pass_over
from pd_lab.play.bot_requests import BotReply, Bots, Request, controller_request, partner_request
from pd_lab.play.state import Lab
from pd_lab.step import Controller


def store_choice(
    lab: Lab, place: Place, action: str | None, by: str, now: float, **facts: Any
) -> None:
    """Store a choice, and settle the round if it was the last. No action means the stand-in's."""
    meeting = place.meeting
    if action is None:
        stand_in = meeting.design.stand_ins[place.role if meeting.design.stage.has_roles else 0]
        state = stand_in.after(played.seen for played in place.rounds)
        action = stand_in.choose(state, place.earlier_moves, _draw(lab, place, "stand-in"))
    lab.record(Chosen(now, meeting.group.number, place.index, action, by, **facts))
    if all(each.pending for each in meeting.places):
        _settle(lab, meeting, now)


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

    def advance(self, meeting: Meeting) -> None:
        """Do all that is due in a meeting. One in which nobody is playing stands still."""
        if self._awaits_only_clicks(meeting):
            return
        is_moving = True
        while is_moving and meeting.is_attended:
            is_moving = any(map(self._act, meeting.places))

    def _awaits_only_clicks(self, meeting: Meeting) -> bool:
        """The usual case, which is quick to see: people play, and nothing can fall due."""
        part = self.lab.part_in(meeting)
        if part.has_steps_in_play or part.controlling:
            return False
        seconds = meeting.design.round_seconds
        has_time = not seconds or self.now < meeting.since + seconds
        return has_time and all(place.person and place.person.playing for place in meeting.places)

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
        if any(map(self._is_choosing, place.others)):
            return False  # The stand-in moves last, in case the subject comes back.
        store_choice(self.lab, place, None, BY_STAND_IN, self.now)
        return True

    def _is_choosing(self, place: Place) -> bool:
        """Whether a bot or a subject who is there has yet to move, and needn't wait for others."""
        is_there = place.person is None or place.person.playing
        return is_there and not place.pending and all(each.pending for each in place.earlier)

    def _end_step(self, place: Place, due: agenda.Due) -> bool:
        assert place.person is not None
        if place.person.playing:
            shown = agenda.step_due(self.lab, place.person)
            deadline = agenda.step_deadline(due, self.resumed) if shown else None
            if deadline is None or self.now < deadline:
                return False
            pass_over(self.lab, due, BY_DEADLINE, self.now)
        elif place.meeting.done:
            return False
        else:
            pass_over(self.lab, due, BY_STAND_IN, self.now)
        return True

    def _write(self, place: Place) -> bool:
        meeting = place.meeting
        request = partner_request(self.lab, place, "write")
        # The bot's time counts from the round's latest message, or else from the round's start.
        since = max([meeting.since, *(said.at for said in place.messages.get(meeting.round, []))])
        reply = self._ask(request, meeting, since)
        if reply is None or self._is_typing(place, reply.message, since):
            return False
        heard = request.heard if reply.failure else reply.heard
        where = meeting.group.number, place.index
        self.lab.record(Said(self.now, *where, reply.message, heard, reply.notes, reply.failure))
        return True

    def _is_typing(self, place: Place, message: str, since: float) -> bool:
        """Whether a hidden bot holds back its message, as a person would still be writing it."""
        meeting, part = place.meeting, self.lab.part_in(place.meeting)
        if self.hurry or not meeting.design.hides_partner or part.rules.chat is None:
            return False
        if part.rules.chat.menu:
            return self._is_mimicking(place)
        written = len(place.messages.get(meeting.round, []))
        pause = pace.typing_pause(message, lambda what: _draw(self.lab, place, f"{what}{written}"))
        return self.now < min(since + pause, meeting.since + part.seconds_together)

    def _is_mimicking(self, place: Place) -> bool:
        """Whether a person in a hidden bot's place would still be in a step with their partner."""
        draw = partial(_draw, self.lab, place)
        longest = self.lab.part_in(place.meeting).seconds_together
        return not self.hurry and any(
            self.now < place.meeting.since + pace.borrowed_seconds(place, step.name, longest, draw)
            for step in agenda.steps_to_mimic(self.lab, place)
        )

    def _end_mimicry(self, place: Place) -> bool:
        if self._is_mimicking(place):
            return False
        self.lab.record(BotReady(self.now, place.meeting.group.number, place.index))
        return True

    def _move_bot(self, place: Place) -> bool:
        meeting = place.meeting
        reply = self._ask(partner_request(self.lab, place, "choose"), meeting, place.opened)
        pause = pace.choice_pause(place, partial(_draw, self.lab, place))
        if reply is None or self._is_within(place, pause):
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
        meeting, subject = place.meeting, place.person
        assert subject is not None
        if controller := agenda.controller_of(self.lab, place):
            proposal = place.proposals.get(meeting.round)
            if proposal is None:
                return self._propose(place, controller)
            if controller.decided_by and proposal.action:
                if self._is_within(place, controller.pause):
                    return False
                store_choice(self.lab, place, proposal.action, controller.decided_by, self.now)
                return True
        deadline = agenda.choice_deadline(place, self.resumed)
        if deadline is None or self.now < deadline:
            return False
        store_choice(self.lab, place, None, BY_DEADLINE, self.now)
        if subject.missed >= meeting.design.missed_deadlines:
            self.lab.record(Status(self.now, subject.number, away=True))
        return True

    def _propose(self, place: Place, controller: Controller) -> bool:
        meeting, player = place.meeting, controller.player
        if isinstance(player, str):
            reply = self._ask(controller_request(self.lab, place, player), meeting, place.opened)
        else:
            reply, player = BotReply(player.after(place.outcomes()).action), player.name
        if reply:
            where = meeting.group.number, place.index
            self.lab.record(
                Proposed(self.now, *where, player, reply.action, reply.notes, reply.failure)
            )
        return reply is not None

    def _ask(self, request: Request, meeting: Meeting, since: float) -> BotReply | None:
        """A bot's reply, or a failure once its time is up. A subject's return restarts it."""
        reply = self.bots.answer(request)
        back = max((subject.since for subject in meeting.subjects), default=0.0)
        if reply is None and self.now >= max(since, back, self.resumed) + request.seconds:
            self.bots.give_up(request)
            return BotReply(failure=f"no answer within {request.seconds:g} s")
        return reply

    def _is_within(self, place: Place, pause: float) -> bool:
        return bool(pause) and not self.hurry and self.now < place.opened + pause


def _draw(lab: Lab, place: Place, purpose: str) -> float:
    return uniform(lab.seed, purpose, place.member.id, place.meeting.supergame, len(place.rounds))


def _settle(lab: Lab, meeting: Meeting, now: float) -> None:
    """Resolve a round in which all have chosen."""
    rules, places = meeting.design.rules, meeting.places
    choices = [place.pending for place in places if place.pending]
    played = resolve_round(
        rules.stage,
        rules.errors,
        tuple(choice.action for choice in choices),
        lambda purpose, role: _draw(lab, places[role], purpose),
    )
    step_points = [
        {
            step.name: step.round_points(
                choice.answers[step.name],
                SEPARATOR.join(played.actions[other.role] for other in place.others),
                _draw(lab, place, step.name),
            )
            for step in lab.part_in(meeting).at["with_choice"]
            if step.name in choice.answers
        }
        for place, choice in zip(places, choices, strict=True)
    ]
    lab.record(
        Resolved(
            now,
            meeting.group.number,
            meeting.index,
            list(played.actions),
            [points * rules.weight(meeting.round) for points in played.points],
            list(played.signals) if rules.signal_error else [],
            step_points if any(step_points) else [],
        )
    )
    if meeting.awaits_rematch and all(each.awaits_rematch for each in meeting.group.meetings):
        _rematch(lab, meeting, now)


def _rematch(lab: Lab, last: Meeting, now: float) -> None:
    """Match a group anew, once the `last` of its meetings has played the round."""
    group, design = last.group, last.design
    met = [tuple(place.index for place in meeting.places) for meeting in group.meetings]
    seed = part_seed(lab.seed, design)
    drawn = rematch(met, design.stage.has_roles, seed, group.number, last.match, last.round)
    lab.record(Rematched(now, group.number, [list(places) for places in drawn]))
