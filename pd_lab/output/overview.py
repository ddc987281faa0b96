"""What the experimenter is shown: in the monitor, and in the lists of subjects and payments."""

from dataclasses import dataclass

from pd_game.dilemma.game import Dilemma
from pd_game.rules.stage import StageGame
from pd_lab.config.part import Part
from pd_lab.content.layout import quantity
from pd_lab.log.model import Group, Run, Subject
from pd_lab.output.view import phase_of
from pd_lab.play import agenda
from pd_lab.play.flow import Flow
from pd_lab.play.state import Lab

_LONGEST_GAME = 120

STATUS_WORDS = {
    "absent": "not arrived",
    "declined": "declined consent",
    "failed_quiz": "failed the quiz",
    "no_group": "found no group",
    "missed_call": "missed the call to a group",
    "too_late": "came after the last round",
    "never_chose": "never made a choice",
    "removed": "removed",
    "left": "chose to stop",
    "away": "away, with a stand-in",
    "play": "playing",
    "elsewhere": "in another app",
    "consent": "reading the consent form",
    "instructions": "reading the instructions",
    "quiz": "doing the quiz",
    "questionnaire": "at the questionnaire",
}

_PHASE_WORDS = {
    "choose": "choosing",
    "ended": "reading the result",
    "waiting": "waiting for the group",
    "held": "waiting for the partner or a bot",
    "watching": "watching a program play",
}


@dataclass(frozen=True)
class SubjectStatus:
    """What a subject is doing. `awaited` is for how many seconds their next click has been due."""

    subject: Subject
    doing: str
    connected: bool
    awaited: float | None

    @property
    def is_missed(self) -> bool:
        """Whether they have arrived and aren't done, but have no connection."""
        arrived = self.subject.stage != "absent"
        expected = not self.subject.is_through and self.doing != STATUS_WORDS["elsewhere"]
        return arrived and expected and not self.connected


@dataclass(frozen=True)
class GroupStatus:
    """How far a matching group is.

    `rounds` are its slowest and fastest players'. `cooperation` is of subjects' own choices.
    """

    group: Group
    state: str
    rounds: tuple[int, int] | None
    seconds_left: float | None
    cooperation: str


def status(lab: Lab, subject: Subject) -> str:
    """A subject's `status` in the exports: why they are out, or how far they got.

    Whoever played to the end has finished, with or without the optional questions after it.
    """
    if subject.out or subject.away:
        return subject.out or "away"
    if subject.stage == "done" or agenda.has_only_optional_left(lab, subject):
        return subject.why_no_part or "finished"
    return "absent" if subject.stage == "absent" else agenda.page_of(lab, subject)


def left_at(lab: Lab, subject: Subject) -> str:
    """Where a subject who hasn't reached their payment has stopped: a step, the lobby or play."""
    if subject.stage in ("absent", "done"):
        return ""
    if subject.stage == "play":
        return "play" if subject.group and subject.part <= len(subject.group.runs) else "lobby"
    due = next(agenda.pages_due(lab, subject), None)
    return due.step.name if due else ""


def subject_status(flow: Flow, subject: Subject, now: float) -> SubjectStatus:
    doing, since = _doing(flow.lab, subject)
    connected = flow.presence.connected_since(subject.number, now) is not None
    return SubjectStatus(subject, doing, connected, None if since is None else now - since)


def _doing(lab: Lab, subject: Subject) -> tuple[str, float | None]:
    """What a subject is doing, and since when others have had to wait for that."""
    code, due = status(lab, subject), agenda.step_due(lab, subject)
    if agenda.has_only_optional_left(lab, subject):  # They may still be answering.
        code = agenda.page_of(lab, subject)
    if code != "play":
        words = STATUS_WORDS.get(code, code.replace("_", " "))
        if due and code not in (due.step.name, "absent", "elsewhere"):
            words = f"at the step {due.step.name}"
        waiting = subject.group.in_lobby if subject.group and due else []
        return words, min((other.since for other in waiting), default=None)
    if not subject.playing:
        return "ready", None
    place, phase = subject.places[-1], phase_of(lab, subject)
    since = max(place.opened, subject.since)
    if due:
        return f"at the step {due.step.name}", since
    if phase == "chosen":
        awaited = [other.member for other in place.others if not other.pending]
        return "waiting for a bot" if all(one.is_bot for one in awaited) else "has chosen", None
    if phase == "held" and place.meeting.awaits_rematch:
        return _PHASE_WORDS["waiting"], None
    if phase == "held" and not all(other.pending for other in place.earlier):
        return "waiting for an earlier mover", None
    return _PHASE_WORDS[phase], since if phase in ("choose", "ended") else None


def group_status(group: Group, now: float) -> GroupStatus:
    run = group.runs[-1] if group.runs else None
    if run is None:
        state = "not started"
    elif not run.is_last:
        state = "playing" if group.playing else "nobody is playing"
    elif group.playing:
        state = "last supergame" if group.is_final else "last supergame of the part"
    else:
        state = "finished" if group.is_final else "between parts"
    rounds = [meeting.round for meeting in group.meetings]
    limit = run.limit if run and not run.is_last else None
    return GroupStatus(
        group,
        state,
        (min(rounds), max(rounds)) if rounds else None,
        None if limit is None else max(limit - now, 0),
        _cooperation(run) if run and run.own_choices else "",
    )


def _cooperation(run: Run) -> str:
    """Subjects' own choices: their mean, the share that cooperate, or else the commonest."""
    choices, total = run.own_choices, run.own_choices.total()
    if what := quantity(run.design.stage):
        return f"mean {what} {sum(float(one) * n for one, n in choices.items()) / total:.3g}"
    if best := run.design.cooperative_action:
        return f"{choices[best] / total:.0%}"
    return ", ".join(f"{action} {count / total:.0%}" for action, count in choices.most_common(3))


def describe_design(part: Part) -> dict[str, str]:
    """The design in force, as the monitor's table shows it."""
    design = part.design
    length = {
        "random": f"δ = {design.delta:g}",
        "block": f"δ = {design.delta:g}, in blocks of {design.block_length}",
        "fixed": f"{design.fixed_length} rounds",
    }
    certain = f"{design.certain_rounds} certain rounds{', discounted' * design.discounted}, then "
    stage, partners = design.stage, []
    if design.opponents:
        chance = f", with chance {design.bot_chance:g}" if design.bot_chance < 1 else ""
        seats = f" in {design.bot_seats} of {stage.players} seats" if stage.players > 2 else ""
        partners.append("; ".join(design.opponents) + seats + chance)
    if design.meets_people:
        matching = design.pairing.replace("_", " ")
        partners.append(f"groups of {design.matching_group_size}, {matching}")
    if design.group_bots:
        partners.append(f"with {'; '.join(design.group_bots)}")
    paid = "one supergame" if design.payment == "random" else "all supergames"
    features = [f"noise {design.noise:g}"] if design.noise else []
    features += ["sequential moves"] if stage.sequential else []
    features += ["roles kept"] if design.keeps_roles else []
    features += ["partner hidden"] if design.hides_partner else []
    return {
        "treatment": design.name,
        "part": f"{design.context.part_number}: {design.context.part}" if design.parts else "",
        "length": (certain if design.certain_rounds > 1 else "") + length[design.termination],
        "payoffs": _describe_game(stage),
        "supergames": str(design.supergames),
        "partners": ", ".join(partners),
        "features": ", ".join(features + [step.tag for step in part.steps if step.tag]),
        "paid": "nothing (practice)" if design.practice else paid,
    }


def _describe_game(stage: StageGame) -> str:
    if isinstance(stage, Dilemma):
        return f"R, S, T, P = {', '.join(f'{points:g}' for points in stage.payoffs)}"
    return stage.name if len(stage.name) <= _LONGEST_GAME else f"{stage.name[:_LONGEST_GAME]}…"


def bot_failures(lab: Lab, most: int = 20) -> list[str]:
    """A line for each of the last times that a bot gave no answer, the latest first."""
    lines = []
    for place, number, purpose, player, reason in reversed(lab.bot_failures[-most:]):
        who = lab.bots[player].player_type
        if place.person:
            who += f" for subject {place.member.id}"
        else:
            met = (other.member.id for other in place.others_in(number) if other.person)
            who += f" against subject {', '.join(met) or 'none'}"
        what = "" if purpose == "choice" else f"no {purpose}: "
        lines.append(f"{who}, supergame {place.meeting.supergame}, round {number}: {what}{reason}")
    return lines
