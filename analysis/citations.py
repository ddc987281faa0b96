"""What a publication must say about the software behind it."""

import pandas as pd

OTREE = (
    'Chen, Daniel L., Martin Schonger, and Chris Wickens. 2016. "oTree - An open-source platform '
    'for laboratory, online, and field experiments." Journal of Behavioral and Experimental '
    "Finance 9: 88-97."
)
_AUTHORS = "Daniel L. Chen, Martin Schonger and Christopher Wickens"


def on_otree(decisions: pd.DataFrame) -> str:
    """Sentences that name and cite oTree, as its licence requires of experiments run with it."""
    from_our_lab = {"seed", "partner_info"} <= set(decisions)
    if from_our_lab or "participant.code" in decisions.attrs.get("original_names", {}):
        opening = f"The experiment was run with oTree, by {_AUTHORS}."
    else:
        opening = f"pdlab's lab sessions run on oTree, by {_AUTHORS}."
    duty = "Its licence requires any publication of an experiment run with it to say so and to cite"
    return f"{opening} {duty}: {OTREE}"
