"""The monitor's tables of matching groups and subjects, which its page asks for every 2 s."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from html import escape
from typing import Any

from otree.templating import render
from starlette.responses import Response

from pd_lab.log.model import Subject
from pd_lab.output import overview
from pd_lab.play.controls import applies, knows_draw, startable
from pd_lab.play.flow import Flow


def monitor_tables(flow: Flow, labels: Mapping[int, str], fault: str, now: float) -> Response:
    """The tables. `labels` are the subjects' seats, and `fault` is why the database refuses."""
    subjects = {
        number: overview.subject_status(flow, subject, now)
        for number, subject in flow.lab.subjects.items()
    }

    def name(number: int) -> str:
        return escape(f"{number} ({labels[number]})" if labels[number] else str(number))

    can_start = startable(flow, now)
    groups = [group for group in flow.lab.groups if group.subjects or group in can_start]
    if fault:  # Then nobody is to blame for the wait.
        subjects = {n: replace(status, awaited=None) for n, status in subjects.items()}
    return render(
        "pd_indefinite/monitor.html",
        {
            "groups": [
                _group_row(overview.group_status(group, now), subjects, name)
                | {"can_start": group in can_start}
                for group in groups
            ],
            "subjects": "".join(_subject_row(status, name) for status in subjects.values()),
            "fault": escape(fault),
            "step_faults": list(map(escape, flow.lab.faults)),
            "failure_count": len(flow.lab.bot_failures),
            "failures": list(map(escape, overview.bot_failures(flow.lab))),
        },
    )


def _group_row(
    status: overview.GroupStatus,
    subjects: dict[int, overview.SubjectStatus],
    name: Callable[[int], str],
) -> dict[str, Any]:
    group = status.group
    members = [subjects[subject.number] for subject in group.subjects]
    awaited = sorted((m for m in members if m.awaited is not None), key=lambda m: -(m.awaited or 0))
    waits = [f"{name(m.subject.number)}: {_clock(m.awaited)}" for m in awaited]
    if len(waits) > 3:
        waits[3:] = [f"and {len(waits) - 3} more"]
    supergame = ""
    if group.runs:
        run = group.runs[-1]
        part = f"{run.design.context.part}: " if run.design.parts else ""
        supergame = escape(f"{part}{run.supergames} of {run.design.supergames}")
    return {
        "number": group.number,
        "part": len(group.runs),
        "treatment": escape(group.design.name),
        "state": status.state,
        "supergame": supergame,
        "round": " to ".join(map(str, dict.fromkeys(status.rounds or ()))),
        "awaited": "<br>".join(waits),
        "disconnected": "<br>".join(name(m.subject.number) for m in members if m.is_missed),
        "time_left": _clock(status.seconds_left),
        "cooperation": escape(status.cooperation),
        "can_add_time": applies("time", group),
        "can_end_part": applies("end_part", group),
        "can_end": applies("last", group),
    }


def _subject_row(status: overview.SubjectStatus, name: Callable[[int], str]) -> str:
    """A subject's row as HTML. For 1,000 of them oTree's templates would hold up play."""
    subject, who = status.subject, name(status.subject.number)
    connection = "connected" if status.connected else ""
    cells = (
        who,
        str(subject.group.number) if subject.group else "",
        escape(status.doing),
        _clock(status.awaited),
        "disconnected" if status.is_missed else connection,
        _subject_button(subject, who),
    )
    return f"<tr><td>{'</td><td>'.join(cells)}</td></tr>\n"


def _subject_button(subject: Subject, who: str) -> str:
    if not subject.is_through:
        outcome = "They go to their payment."
        if subject.group and subject.stage != "after":
            outcome += " A stand-in takes their place."
        return (
            '<button class="btn btn-sm btn-outline-danger" data-action="remove" '
            f'data-target="{subject.number}" data-confirm="Remove subject {who}? {outcome}">'
            "Remove</button>"
        )
    if subject.out and not knows_draw(subject):
        return (
            '<button class="btn btn-sm btn-outline-primary" data-action="restore" '
            f'data-target="{subject.number}">Let back in</button>'
        )
    return ""


def _clock(seconds: float | None) -> str:
    return "" if seconds is None else f"{int(seconds) // 60}:{int(seconds) % 60:02d}"
