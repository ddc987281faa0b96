"""Keeps the payments of lab sessions whose log doesn't hold what a lab's own steps paid.

Such a log has no hash of the steps' files either. If a file is newer than the lab session's last
event, or gone, the amount that each subject was shown is taken from oTree's table of players.
"""

import math
from decimal import Decimal
from pathlib import Path

from pd_indefinite.models import Player
from pd_indefinite.results import earnings_of, terms_of
from pd_lab.log.events import Paid, Stored
from pd_lab.play.state import Lab


def keep_old_payments(lab: Lab, log: list[Stored], subsession_id: int) -> None:
    """Record what the steps paid each finished subject. It is stored with the next change."""
    files, ended = log[0].get("own_steps", {}), log[-1]["at"]
    if not files or "step_files" in log[0]:
        return
    is_edited = any(not file.is_file() or file.stat().st_mtime > ended for file in map(Path, files))
    for player in Player.objects_filter(subsession_id=subsession_id):
        subject = lab.subjects[player.id_in_group]
        part = lab.arms[subject.treatment][0]
        own = [step for step in (*part.paying, *part.steps) if not step.built_in]
        if not own or not subject.is_through or subject.money.keys() & {step.name for step in own}:
            continue
        earned = earnings_of(player, lab, terms_of(player.session))
        if not earned.final:
            continue
        amounts = {step.name: earned.step_money.get(step.name, Decimal(0)) for step in own}
        shown = player.field_maybe_none("payment")
        if is_edited and shown is not None and math.isfinite(shown):
            amounts[own[0].name] += Decimal(str(shown)) - earned.amount
        for step, amount in amounts.items():
            lab.record(Paid(ended, subject.number, step, str(amount)))
    lab.changed.clear()
