"""How long scripted subjects waited, beside the limits that they were told."""

from collections.abc import Iterator, Sequence

from pd_lab.play.state import Lab
from pdlab.rehearsal.record import Diary

_GRACE_SECONDS = 5
_WAITS = {"lobby": "for a group", "chosen": "for a partner", "waiting": "between supergames"}


def longest_waits(records: Sequence[Diary]) -> dict[str, float]:
    """The longest wait of each kind, in seconds."""
    longest = dict.fromkeys(_WAITS.values(), 0.0)
    for record in records:
        for (phase, _), seconds in record.waits.items():
            if kind := _WAITS.get(phase):
                longest[kind] = max(longest[kind], round(seconds, 1))
    return longest


def overlong_waits(lab: Lab, records: Sequence[Diary]) -> Iterator[str]:
    """Each wait for the first group or for a partner's choice that went past its limit.

    Waiting for other pairs to finish has none, since their supergame is played to its end.
    """
    for record in records:
        parts = lab.arms[lab.subjects[record.subject].treatment]
        for (phase, part), seconds in record.waits.items():
            design = parts[part - 1].design
            limit = 60 * design.longest_wait_minutes
            if phase == "chosen":
                limit = min(limit, design.round_seconds or limit)
                if parts[part - 1].players:
                    limit += design.bot_deadline_seconds + 2 * design.bot_delay_seconds
                limit *= design.stage.players - 1 if design.stage.sequential else 1
            has_limit = phase == "chosen" or (phase == "lobby" and part == 1)
            if has_limit and seconds > limit + _GRACE_SECONDS:
                yield f"A subject waited longer than the limit of {limit:.0f} s {_WAITS[phase]}."
