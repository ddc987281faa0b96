"""A study on Prolific: each way of ending has its own completion code.

The ids from the link and the bonus lists are no part of a lab session's events. They are kept by
pd_indefinite/prolific.py.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pd_game.errors import PdlabError
from pd_lab.content.blocks import Block
from pd_lab.design import keys
from pd_lab.design.design import Design
from pd_lab.design.scope import Scope
from pd_lab.log.model import Subject
from pd_lab.plan_effect import PlanEffect, Platform
from pd_lab.step import Farewell, Step

_COMPLETION_LINK = "https://app.prolific.com/submissions/complete?cc="

# The key of the code for each reason to be out. Any other reason has `left_code`.
_KEYS = {
    "": "completion_code",
    "no_group": "no_group_code",
    "too_late": "no_group_code",
    "failed_quiz": "failed_quiz_code",
    "declined": "declined_code",
    "left": "left_code",
}

_EXAMPLE_CODES = ("FINISHED", "NOGROUP", "FAILEDQUIZ", "DECLINED", "LEFT")


def keys_with_example_codes(config: Mapping[str, Any]) -> list[str]:
    """The keys of a session config that still have a shipped code, which anyone could guess."""
    keys = dict.fromkeys(_KEYS.values())
    return [key for key in keys if str(config.get(key, "")).strip().upper() in _EXAMPLE_CODES]


class Prolific(Step):
    name = "prolific"
    moment = "never"
    used_if = "prolific is true"

    class Settings(keys.Settings):
        prolific: Annotated[bool, Scope.LAB_SESSION] = False
        """Reads Prolific's ids, gives completion codes and lists bonuses. It needs all five codes,
        and `GBP` or `USD`."""
        completion_code: Annotated[str, Scope.ALL_PARTS] = ""
        """For those who finish. It must differ from the other four."""
        no_group_code: Annotated[str, Scope.ALL_PARTS] = ""
        """For those who found no group in time, or were ready after theirs had finished."""
        failed_quiz_code: Annotated[str, Scope.ALL_PARTS] = ""
        """For those who used all `quiz_attempts`."""
        declined_code: Annotated[str, Scope.ALL_PARTS] = ""
        """For those who didn't consent."""
        left_code: Annotated[str, Scope.ALL_PARTS] = ""
        """For those who stopped, missed the call to a group, never chose, or were removed."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).prolific)

    @property
    def plan_effect(self) -> PlanEffect:
        platform = Platform("Prolific", least_hourly_pay=6 if self.design.currency == "GBP" else 8)
        return PlanEffect(tuple(self.Settings.model_fields), platform=platform)

    def check(self) -> None:
        for key in _KEYS.values():
            if not re.fullmatch(r"[A-Za-z0-9_-]{1,40}", getattr(self.settings, key)):
                raise PdlabError(
                    f"{key} must be one of your study's completion codes on Prolific, such as "
                    "C1A2B3C4, without the link."
                )
        codes = [getattr(self.settings, key) for key in _KEYS.values()]
        if codes.count(self.settings.completion_code) > 1:
            raise PdlabError("completion_code must differ from the codes of those who drop out.")
        if self.design.completion_link:
            raise PdlabError("With prolific, give the completion codes and no completion_link.")
        if self.design.currency not in ("GBP", "USD"):
            raise PdlabError('Prolific pays in its study\'s currency: set currency "GBP" or "USD".')

    def consent(self) -> Iterable[Block]:
        yield self.say("prolific_notice")

    def out_reason(self, subject: Subject) -> str:
        """Whoever took part in no round doesn't get the code of those who played."""
        return subject.why_no_part

    def farewell(self, subject: Subject) -> Farewell:
        code = getattr(self.settings, _KEYS.get(subject.out, "left_code"))
        remarks = [self.say("prolific_payment"), self.say("prolific_code", code=code)]
        return Farewell(remarks, _COMPLETION_LINK + code)
