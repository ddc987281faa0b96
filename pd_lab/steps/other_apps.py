"""The lab's own oTree apps, which run after consent and before the payment.

While one of these steps is due, the subject is on those apps' pages; see
pd_indefinite/server/other_apps.py.
"""

from pd_lab.design.design import Design
from pd_lab.step import Step


class _Elsewhere(Step):
    skippable = False

    @property
    def page(self) -> str:
        return "elsewhere"

    def seconds(self) -> float:
        return 0


class AppsBefore(_Elsewhere):
    name = "apps_before"
    moment = "before_play"

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return design.context.apps_before


class AppsAfter(_Elsewhere):
    name = "apps_after"
    moment = "after_play"

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return design.context.apps_after
