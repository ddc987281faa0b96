"""The sample size of a study, and the power that it gives each hypothesis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from analysis.sample import prepare
from analysis.study import Study
from analysis.study.answers import cells
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.estimates import power
from pdlab.planning.estimates.hypotheses import Experiments, power_of_hypotheses
from pdlab.planning.estimates.study_check import check_tables, not_simulated
from pdlab.planning.play.played import Played
from pdlab.planning.play.simulated_table import decision_table

MOST_LAB_SESSIONS = 200
_GROUPS_TO_TRY_TABLES = 8


@dataclass(frozen=True)
class SampleSize:
    """How large a study must be, and is planned to be.

    Attributes:
        needed: The fewest matching groups per treatment that give the wanted power, if any do.
        planned: Those of the planned lab sessions.
        lab_sessions: How many lab sessions of each kind are planned.
        groups: Each treatment's matching groups in them. Treatments of single subjects have more.
        subjects: All subjects in those groups.
    """

    needed: int | None
    planned: int
    lab_sessions: int
    groups: dict[str, int]
    subjects: int


def size_study(
    study: Study,
    treatments: Sequence[PlannedTreatment],
    played: Mapping[str, Played],
    lab_sessions: int | None,
    most_groups: int,
    seed: int,
) -> tuple[SampleSize, list[dict[str, Any]], list[str]]:
    """The sample size, each hypothesis's power curve, and notes.

    Without `lab_sessions`, there are as many as the wanted power takes.
    """
    table = decision_table(treatments, played)
    parts = [part for treatment in treatments for part in treatment.parts]
    sample = prepare(table)
    skipped = not_simulated(study.hypotheses, sample, parts)
    for number, hypothesis in enumerate(study.hypotheses):
        if hypothesis.effect is None and number not in skipped:
            cells(study, number, sample)  # Its mistakes are still named.
            skipped[number] = "it needs an effect, the smallest one of interest"
    numbers = [number for number in range(len(study.hypotheses)) if number not in skipped]
    experiments = Experiments(study, numbers, sample, treatments, seed)
    few = table["treatment"].map(experiments.groups(_GROUPS_TO_TRY_TABLES))
    notes = check_tables(study, prepare(table[table["matching_group"] <= few]), parts)

    needed = experiments.fewest()
    if lab_sessions is None:
        lab_sessions = min(ceil((needed or 1) / experiments.per_lab_session), MOST_LAB_SESSIONS)
    planned = lab_sessions * experiments.per_lab_session
    on_curve = (count for count, _ in power.group_counts(most_groups, (1, 1)))
    sizes = sorted({*on_curve, planned, needed or planned})
    groups = experiments.groups(planned)
    subjects = sum(groups[one.name] * one.people for one in treatments)
    size = SampleSize(needed, planned, lab_sessions, groups, subjects)
    return size, power_of_hypotheses(study, experiments, sizes, skipped), notes
