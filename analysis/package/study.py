"""A study file in a package: its copy, the columns that it needs, and the check of its numbers."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.columns import find_column
from analysis.readers.names import IDS
from analysis.sample import Sample
from analysis.study import Study, check
from pd_game.errors import PdlabError

FOLDER = "study"


def study_files(study: Study) -> dict[str, bytes]:
    """The study file and the strategy files that it names, by their names in the package."""
    contents = {f"{FOLDER}/{study.path.name}": study.text.encode()}
    for number, estimate in enumerate(study.sfem):
        for member in estimate.strategies or ():
            if (file := study.path.parent / member).is_file():
                if Path(member).anchor or ".." in Path(member).parts:
                    advice = (
                        f"Put {file.name} in the study file's folder, and name it without a path."
                    )
                    raise study.mistake(("sfem", number, "strategies"), advice)
                contents[f"{FOLDER}/{Path(member).as_posix()}"] = file.read_bytes()
    return contents


def study_columns(study: Study, table: pd.DataFrame) -> list[str]:
    """The table's columns that the study uses. Ids aren't among them, as they are numbered anew."""
    columns = []
    for entry in (*study.hypotheses, *study.regressions, *study.sfem):
        for name in entry.variables:
            with suppress(PdlabError):  # A ready-made variable is no column.
                columns.append(find_column(table, name))
    return [name for name in dict.fromkeys(columns) if name not in IDS]


def check_same_estimates(study: Study, original: np.ndarray, shared: Sample) -> None:
    """Refuse a package whose data would give the study other estimates than the `original` ones."""
    advice = (
        "Use pdlab's names of the columns in the study file. If it names single ids or players, "
        "share that column as it is with --keep."
    )
    try:
        estimates = check(study, shared)
    except PdlabError as error:
        raise PdlabError(f"With the data as they would be shared: {error} {advice}") from None
    if estimates.shape != original.shape or not np.allclose(estimates, original, atol=1e-4):
        raise PdlabError(f"The shared data would give the study other estimates. {advice}")
