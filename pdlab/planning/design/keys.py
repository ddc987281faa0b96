"""Which config keys a plan's figures follow. Any other key that is set is named in its notes.

A step lists its own in its `plan_effect`. So a key that is added to the lab is never ignored in
silence.
"""

from collections.abc import Mapping
from typing import Any

from pd_lab.config.keys import DEFAULTS
from pd_lab.config.part import Part

FOLLOWED = {
    *("delta", "reward", "sucker", "temptation", "punishment", "gain", "loss"),
    *("game", "moves", "roles", "certain_rounds", "discounted", "opponent_seats"),
    *("noise", "monitoring", "signal_error"),
    *("supergames", "time_limit_minutes", "termination", "block_length", "fixed_length"),
    *("seed", "lengths", "same_lengths", "matching_group_size", "matching", "grouping"),
    *("treatment", "treatments", "factors", "parts", "part_order", "practice"),
    *("opponent", "opponent_order", "bot_chance", "passive_subject", "bots", "bot_share"),
    *("keep_bots", "partner_info", "bot_delay_seconds"),
    *("round_seconds", "step_seconds", "watch_seconds", "steps"),
    *("payment", "participation_fee", "real_world_currency_per_point", "round_up_to", "currency"),
}
"""The simulation follows these."""

WORDING = {
    *("language", "texts_file", "cooperate_label", "defect_label", "completion_link"),
    "action_labels",
}
"""These change only what subjects read, and where they are sent at the end."""

_OUR_APP = "pd_indefinite"


def keys_left_out(part: Part) -> list[str]:
    """A note on the keys that a part sets and no figure follows, if there are any."""
    followed = FOLLOWED | WORDING | {key for step in part.steps for key in step.plan_effect.keys}
    left_out = [
        f"{key}={value!r:.60}"
        for key, value in part.design.model_dump(exclude={"context"}).items()
        if key not in followed and value != DEFAULTS.get(key)
    ]
    if not left_out:
        return []
    return [f"No figure accounts for {', '.join(left_out)}."]


def others_left_out(config: Mapping[str, Any]) -> list[str]:
    """Notes on a session config's other apps, and on the researcher's own keys."""
    notes = []
    if apps := [str(app) for app in config.get("app_sequence") or () if app != _OUR_APP]:
        notes.append(f"No figure accounts for the time and the payoffs of {', '.join(apps)}.")
    if own := [key for key in config if key.startswith("my_")]:
        notes.append(f"No figure accounts for your own keys: {', '.join(own)}.")
    return notes
