"""Tries a study file on simulated data, so that its mistakes show before anyone has played."""

import re
import warnings
from collections.abc import Iterator, Sequence

from analysis.regression.variables import Variables
from analysis.sample import Sample
from analysis.study import Study, tables
from analysis.study.entries import Entry
from pd_game.errors import PdlabError, PdlabWarning
from pd_lab.output.columns import DECISION_COLUMNS, OF_SUBJECTS
from pdlab.planning.design.treatments import PlannedPart

_KEYS_WITH_COLUMNS = {
    *("outcome", "where", "compare", "across", "formulas"),
    *("cluster", "by", "covariates", "randomise"),
}
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_VARIABLE = re.compile(r"\b(?!(?:and|or|not|in|True|False)\b)[A-Za-z_]\w*\b(?!\s*\()")


def not_simulated(
    entries: Sequence[Entry], sample: Sample, parts: Sequence[PlannedPart]
) -> dict[int, str]:
    """A remark for each entry that uses a column which only real subjects fill, by its place."""
    variables, remarks = Variables.of(sample), {}

    def is_missing(name: str) -> bool:
        try:
            variables.resolve(name)
        except PdlabError:
            return True
        return False

    for number, entry in enumerate(entries):
        missing = [name for name in _variables(entry) if is_missing(name)]
        if missing and all(any(_may_export(part, name) for part in parts) for name in missing):
            remarks[number] = f"the plan can't simulate {', '.join(dict.fromkeys(missing))}"
    return remarks


def check_tables(study: Study, sample: Sample, parts: Sequence[PlannedPart]) -> list[str]:
    """Refuse a regression or strategy estimate that fails. Returns notes on those not tried."""
    notes = []
    kinds = (study.regressions, tables.regression), (study.sfem, tables.strategy_estimate)
    for entries, run in kinds:
        skipped = not_simulated(entries, sample, parts)
        for number, entry in enumerate(entries):
            if number in skipped:
                notes.append(f"{entry.name} wasn't tried, as {skipped[number]}.")
                continue
            with warnings.catch_warnings(action="ignore", category=PdlabWarning):
                run(study, number, sample, draws=False)
    return notes


def _variables(entry: Entry) -> Iterator[str]:
    for value in entry.model_dump(include=_KEYS_WITH_COLUMNS).values():
        for text in [value] if isinstance(value, str) else value or ():
            yield from _VARIABLE.findall(_QUOTED.sub("", text))


def _may_export(part: PlannedPart, name: str) -> bool:
    """Whether real data of this part can have a column. Other apps can add any."""
    context = part.design.context
    known = {*DECISION_COLUMNS, *(column.name for column in OF_SUBJECTS)}
    known |= {column.name for step in part.lab.steps for column in step.codebook}
    own_steps = tuple(step.name for step in part.lab.steps if not step.built_in)
    is_question = f'"{name}"' in context.questions
    has_apps = context.apps_before or context.apps_after
    return name in known or name.startswith(own_steps) or is_question or has_apps
