"""A plan with the short labels that reports give to long default treatment names."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import pandas as pd

from analysis.sample.labels import short_player_names, treatment_labels
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.pages.findings import Findings


def labels_of(treatments: list[PlannedTreatment]) -> dict[str, str]:
    """Each treatment's label, by its name."""
    bots = short_player_names(bot for t in treatments for part in t.parts for bot in part.bot_types)
    return treatment_labels([one.name for one in treatments], bots, is_split=False)


def labelled(plan: Findings, labels: Mapping[str, str]) -> Findings:
    """The findings as they are shown. A note gives the names, and config keys stay as they are."""
    pattern = re.compile("|".join(map(re.escape, sorted(labels, key=len, reverse=True))))

    def shown(value: Any) -> Any:
        if isinstance(value, str):
            return pattern.sub(lambda name: labels[name[0]], value)
        if isinstance(value, list):
            return [shown(one) for one in value]
        if isinstance(value, dict):
            return {key: shown(one) for key, one in value.items()}
        if isinstance(value, pd.DataFrame):
            return value.assign(
                **{c: value[c].map(shown) for c in ("treatment", "versus") if c in value}
            )
        return value

    found = {field.name: shown(getattr(plan, field.name)) for field in fields(Findings)}
    found["sequences"] = [replace(one, name=shown(one.name)) for one in plan.sequences]
    found["notes"] += [
        f"{label} is called {name} in the data." for name, label in labels.items() if label != name
    ]
    return Findings(**found)
