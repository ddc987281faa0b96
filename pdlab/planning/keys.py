"""Which config keys a plan's figures follow. Any other key that is set is named in its notes.

So a key that is added to the lab is never ignored in silence: it is reported as left out until it
is listed here.
"""

from collections.abc import Mapping
from typing import Any

from pd_lab.config.keys import DEFAULTS
from pd_lab.design.design import Design

FOLLOWED = {
    *("delta", "reward", "sucker", "temptation", "punishment", "gain", "loss"),
    *("noise", "monitoring", "signal_error"),
    *("supergames", "time_limit_minutes", "termination", "block_length", "fixed_length"),
    *("seed", "lengths", "same_lengths", "matching_group_size", "matching", "grouping"),
    *("treatment", "treatments", "parts", "part_order", "practice"),
    *("opponent", "opponent_order", "bot_chance", "passive_subject", "bots", "bot_share"),
    *("keep_bots", "partner_info", "bot_delay_seconds", "guess_partner"),
    *("delegates", "delegation", "adviser", "plans", "plan_binding"),
    *("chat", "chat_before", "chat_seconds", "belief_prize", "belief_rounds"),
    *("round_seconds", "step_seconds", "watch_seconds"),
    *("payment", "participation_fee", "real_world_currency_per_point", "round_up_to", "currency"),
}
"""The simulation follows these."""

WORDING = {
    *("language", "texts_file", "cooperate_label", "defect_label", "completion_link", "prolific"),
    *("completion_code", "no_group_code", "failed_quiz_code", "declined_code", "left_code"),
}
"""These change only what subjects read, and where they are sent at the end."""

_OUR_APP = "pd_indefinite"


def keys_left_out(name: str, design: Design) -> list[str]:
    """A note on the keys that the treatment `name` sets and no figure follows, if there are any."""
    left_out = [
        f"{key}={value!r:.60}"
        for key, value in design.model_dump(exclude={"context"}).items()
        if key not in FOLLOWED | WORDING and value != DEFAULTS.get(key)
    ]
    if not left_out:
        return []
    return [f"{name}: no figure accounts for {', '.join(left_out)}."]


def others_left_out(config: Mapping[str, Any]) -> list[str]:
    """Notes on a session config's other apps, and on the researcher's own keys."""
    notes = []
    if apps := [str(app) for app in config.get("app_sequence") or () if app != _OUR_APP]:
        notes.append(f"No figure accounts for the time and the payoffs of {', '.join(apps)}.")
    if own := [key for key in config if key.startswith("my_")]:
        notes.append(f"No figure accounts for your own keys: {', '.join(own)}.")
    return notes
