"""Stata files, whose numbers may have value labels."""

from collections import Counter
from pathlib import Path

import pandas as pd
from pandas.io.stata import StataReader

from analysis.readers.actions import ACTIONS, asks
from analysis.readers.names import Given, meaning, spelled
from analysis.readers.values import NUMBERS


def read_stata(path: Path, given: Given) -> pd.DataFrame:
    """The table with its value labels, except where the number is what counts."""
    with StataReader(path, convert_categoricals=False) as reader:
        frame, sets = reader.read(), reader.value_labels()
        # pandas has no public way to tell which set of labels is a column's.
        labels = {name: sets.get(key) for name, key in zip(frame, reader._lbllist, strict=True)}
    roles = {name: known[0] for name in frame if (known := meaning(name))}
    roles |= {spelled(frame, theirs): role for role, theirs in given.items() if theirs}
    of_action = next((labels[name] for name in frame if roles.get(name) == "action"), None)
    for name, own in labels.items():
        if not own and roles.get(name) in ACTIONS and not any(asks(name)):
            own = of_action  # Its codes are the action's, in which 1 may stand for defection.
        if own and roles.get(name) not in ("supergame", "round", *NUMBERS):
            frame[name] = _labelled(frame[name], own)
    return frame


def _labelled(column: pd.Series, labels: dict[int, str]) -> pd.Series:
    """A code without a label stays, and so does one that shares its label with another."""
    uses = Counter(labels.values())
    texts = {code: text if uses[text] == 1 else f"{text} ({code})" for code, text in labels.items()}
    return column.astype("category").map(lambda code: texts.get(code, code), na_action="ignore")
