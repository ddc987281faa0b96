"""A package's README, with the sections that the AEA's data editor asks for.

What only the authors can say or certify is marked for them to complete.
"""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from analysis.citations import OTREE
from analysis.labels import counted
from analysis.package.software import versions
from analysis.units import is_human, subject_codes
from pd_game.dilemma.game import ACTIONS

TO_COMPLETE = "**Authors to complete:**"

_FILES = {
    "data/decisions.csv": "A row for each player and round; also as `.dta` and `.rds`.",
    "data/subjects.csv": (
        "A row for each place in a lab session, or each subject in the authors' own table. A place "
        "that nobody took has the `status` `absent`. Also as `.dta` and `.rds`."
    ),
    "codebook.csv": "What each column means, and its values.",
    "config.json": "The settings of each lab session and treatment, as they were played.",
    "instructions": "What subjects read.",
    "materials": "Further files of the authors'.",
    "study": "The study file: the hypotheses, regressions and strategy estimates of the paper.",
    "strategies": "The authors' own candidate strategies.",
    "models": "The authors' own fitted models of people.",
    "results": "The report, with its tables as CSV and LaTeX and its figures as PDF.",
    "rebuild.py": "Rebuilds the report from the data, and checks its numbers.",
    "package.json": "The report's options and seed, and the versions of Python and pdlab.",
    "software": "The pdlab that made the report, under the MIT licence.",
    "requirements.txt": "The versions of the libraries that made the report.",
}


@dataclass(frozen=True)
class Contents:
    """What a README reports: the files that are `present`, and how the report was made."""

    title: str
    present: Sequence[str]
    changes: Sequence[str]
    decisions: pd.DataFrame
    on_otree: str
    wheel: str
    seed: int
    seconds: float


def readme(package: Contents) -> str:
    """The README as Markdown."""
    used = versions()
    rows = (f"| `{name}` | {_FILES[name]} |" for name in _FILES if name in package.present)
    contents = "\n".join(rows)
    changed = "\n".join(f"- {change}" for change in package.changes) or "Nothing was changed."
    results = sorted(name for name in package.present if name.endswith((".tex", ".pdf")))
    exhibits = "\n".join(f"| `{name}` | |" for name in results if name.startswith("results/"))
    minutes = counted(math.ceil(package.seconds / 60), "minute")
    return f"""# {package.title}: replication package

## Overview

This package holds {_size(package.decisions)}, and one script that rebuilds the report from them.

| file | contents |
|---|---|
{contents}

## Data availability and provenance

All data that the report uses are in `data/`. {package.on_otree}

{TO_COMPLETE} who collected the data, where and when; how subjects were recruited; the ethics
approval and the preregistration. Cite the source of any data that aren't your own.

### Statement about rights

{TO_COMPLETE} tick what is true.

- [ ] We have legitimate access to these data, and permission to use them.
- [ ] We have permission, including the subjects' consent, to publish them.

### Licence

{TO_COMPLETE} the licence of the data, such as CC BY 4.0, and of your own code.

### How the data differ from the originals

{changed}

### Open the data

In Stata 14 or later: `use data/decisions.dta`. {_on_actions(package.decisions)}

In R: `decisions <- readRDS("data/decisions.rds")`. Text is factors, and each column's label is
its attribute `label`.

## Computational requirements

- Software: Python {used["python"]}, the libraries in `requirements.txt`, and
  pdlab {used["pdlab"]}, of which `software/` has a copy.
- Randomness: the seed is {package.seed}. It is set in `package.json`.
- Run time: under {minutes} on {used["system"]} with {counted(os.cpu_count() or 1, "core")}.
  The first run takes longer, as it compiles some code.

## Instructions to replicators

In a new Python environment, run in this folder:

```sh
pip install -r requirements.txt {package.wheel}
python rebuild.py
```

That writes `rebuilt/report.html`, and says whether each table has the numbers of `results/tables`.

## List of tables and figures

`rebuild.py` makes them all. {TO_COMPLETE} the number that each has in the paper.

| file | in the paper |
|---|---|
{exhibits}

## References

{OTREE}

The pdlab authors. pdlab: experiments on the indefinitely repeated prisoner's dilemma. Version
{used["pdlab"]}.
"""


def _on_actions(decisions: pd.DataFrame) -> str:
    if tuple(decisions["action"].cat.categories) == ACTIONS:
        return "Actions are 1 for Cooperate and 0 for Defect."
    files = " `data/` also has each game's table of points." * ("game_files" in decisions.attrs)
    return f"Prices and contributions are numbers, and other actions have labels.{files}"


def _size(decisions: pd.DataFrame) -> str:
    players, people = subject_codes(decisions), is_human(decisions)
    kinds = (("subject", people), ("computer player", ~people))
    who = [counted(len(pd.unique(players[rows])), noun) for noun, rows in kinds if rows.any()]
    return f"{counted(len(decisions), 'choice')} of {' and '.join(who)}"
