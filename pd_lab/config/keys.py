"""All keys of a session config, with their defaults: the design's own and those of the steps."""

from collections.abc import Iterable
from typing import Any

from pd_lab.design.design import Design
from pd_lab.design.keys import Settings
from pd_lab.step import Step
from pd_lab.steps import STEPS


def defaults_of(steps: Iterable[type[Step]]) -> dict[str, Any]:
    """The default of each key, where these are the steps."""
    models: list[type[Settings]] = [Design, *(step.Settings for step in steps)]
    return {
        key: field.default
        for model in models
        for key, field in model.model_fields.items()
        if key != "context"
    }


DEFAULTS = defaults_of(STEPS)

COLUMNS_OF_STEPS = [
    column.name for step in STEPS if step.name != "questionnaire" for column in step.codebook
]
"""What a lab's own questions can't be called. They may replace those of the questionnaire."""
