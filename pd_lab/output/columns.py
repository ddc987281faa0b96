"""Every column that pdlab knows: the decision table's, the subjects' and those of its steps."""

from dataclasses import replace

from pd_game.table import (
    CORE,
    OF_CERTAIN_ROUNDS,
    OF_FAILED_GAMES,
    OF_MODELS,
    OF_OTHER_FILES,
    OF_OTHER_GAMES,
    OF_THE_LAB,
    ROUND_DETAILS,
    SIDE,
    STAGES,
    Column,
    names,
)
from pd_lab.steps import STEPS

OF_STEPS = tuple(column for step in STEPS for column in step.codebook if not column.per_subject)
"""The columns that a decision table has only if its design has the step."""

OF_SUBJECTS = (
    *(
        replace(column, per_subject=True)
        for column in (
            Column("seat_label", "id", "The seat, or the id on a platform.", private=True),
            Column("participant_code", "id", "oTree's code of the participant.", private=True),
            Column("status", "name", "How far the subject got. Unused seats are marked absent."),
            Column("left_at", "name", "The step at which the subject left."),
            Column("part_order", "name", "The order in which the subject played the parts."),
            Column("lengths", "name", "The lengths drawn for the matching group's supergames."),
        )
    ),
    *(column for step in STEPS for column in step.codebook if column.per_subject),
)
"""The columns of the table of subjects, beside its ids and the session config."""

ALL = {
    column.name: column
    for column in (
        *CORE,
        *OF_OTHER_GAMES,
        *OF_MODELS,
        *OF_OTHER_FILES,
        SIDE,
        *OF_THE_LAB,
        *OF_CERTAIN_ROUNDS,
        *STAGES,
        *OF_STEPS,
        *OF_SUBJECTS,
        *OF_FAILED_GAMES,
    )
}

DECISION_COLUMNS = tuple(
    name for name in names((*CORE, *OF_THE_LAB, *STAGES)) if name not in ROUND_DETAILS
)
"""The columns of each decision table that the lab exports. Others follow where they are used."""
