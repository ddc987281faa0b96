"""Records the time that a subject spends away from the study's tab, and what they paste into it.

The consent form says so, and nothing is recorded before consent. static/study/online.js sends the
reports, so they are only as true as the subject's browser.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

from pd_game.table import Column
from pd_lab.content.blocks import Block
from pd_lab.design import keys
from pd_lab.design.design import Design
from pd_lab.design.scope import Scope
from pd_lab.log.events import Values
from pd_lab.log.model import Subject
from pd_lab.step import Step, Turn

MOST_REPORTS = 1000
MOST_PASTED = 500
_MOST_SECONDS = 86_400


class Attention(Step):
    name = "attention"
    moment = "never"
    codebook = (
        Column(
            "seconds_away",
            "number",
            "Seconds away from the study's tab, in absences that ended in this round.",
        ),
        Column(
            "total_seconds_away", "number", "Seconds away from the tab, in all.", per_subject=True
        ),
        Column("times_away", "whole", "Number of absences from the study's tab.", per_subject=True),
        Column("times_pasted", "whole", "Number of times that text was pasted.", per_subject=True),
    )

    class Settings(keys.Settings):
        record_attention: Annotated[bool, Scope.ALL_PARTS] = False
        """Records time away from the tab, and pasted text. The consent form says so."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).record_attention)

    def consent(self) -> Iterable[Block]:
        yield self.say("attention_notice")

    def for_script(self, subject: Subject) -> Mapping[str, Any]:
        return {"mostPasted": MOST_PASTED} if _has_consented(subject) else {}

    def observe(self, subject: Subject, report: Mapping[str, Any]) -> Values:
        if not _has_consented(subject) or len(list(self._reports(subject))) >= MOST_REPORTS:
            return {}
        seconds, text = report.get("seconds_away"), report.get("pasted")
        if isinstance(seconds, int | float) and 0 < seconds <= _MOST_SECONDS:
            return {"seconds_away": round(float(seconds), 1)}
        if isinstance(text, str) and text.strip():
            return {"pasted": "".join(c if c.isprintable() else " " for c in text[:MOST_PASTED])}
        return {}

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        if turn.subject is None:
            return {}
        key = self.name, turn.at.meeting.run.part, turn.at.meeting.supergame, turn.round
        reports = [entry.values for entry in turn.subject.answers.get(key, ())]
        return {"seconds_away": _seconds_away(reports)}

    def subject_columns(self, subject: Subject) -> Mapping[str, Any]:
        reports = list(self._reports(subject))
        return {
            "total_seconds_away": _seconds_away(reports),
            "times_away": sum("seconds_away" in report for report in reports),
            "times_pasted": sum("pasted" in report for report in reports),
        }

    def _reports(self, subject: Subject) -> Iterator[Values]:
        for (step, *_), entries in subject.answers.items():
            if step == self.name:
                yield from (entry.values for entry in entries)


def _has_consented(subject: Subject) -> bool:
    answers = subject.answers.get(("consent", 0, 0, 0))
    return bool(answers and answers[-1].done)


def _seconds_away(reports: list[Values]) -> float:
    return round(sum(report.get("seconds_away", 0.0) for report in reports), 1)
