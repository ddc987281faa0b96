"""Numbers that stand for words, as in Stata's files and in those that R has made of them."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from analysis.readers.actions import ACTIONS, WORDS, asks
from analysis.readers.names import Given, meaning, side_of, spelled
from analysis.readers.values import NUMBERS
from pd_game.dilemma.game import COOPERATE
from pd_game.files.sheets.cells import numbers, trimmed

ValueLabels = dict[int, str]


def with_value_labels(
    frame: pd.DataFrame, labels: Mapping[str, ValueLabels], given: Given
) -> pd.DataFrame:
    """The table with each column's `labels` for its codes, except where the number counts.

    An action without labels takes those of another action, in which 1 may stand for defection,
    unless its own name says what 1 means.
    """
    roles = _roles(list(frame), given)
    actions = [name for name in frame if roles.get(name) in ACTIONS]
    telling = [name for name in actions if labels.get(name) and not _is_usual(name, labels[name])]
    lent = labels[telling[0]] if telling else {}
    for name in frame:
        own = labels.get(name, {})
        if name in actions:
            if not own and not any(asks(name)):
                own = lent
            own = _completed(own)
        if own and _labels_count(frame[name], own, roles.get(name)):
            frame[name] = _labelled(frame[name], own)
    return frame


def _roles(headers: list[str], given: Given) -> dict[str, str]:
    """What each column seems to hold, on either side of a pair."""
    named = {
        spelled(headers, theirs): role.rstrip("12") for role, theirs in given.items() if theirs
    }
    roles = {name: known[0] for name in headers if (known := meaning(name))}
    if "action" not in (*roles.values(), *given):
        stems = {name: side[0] for name in headers if (side := side_of(name))}
        roles |= {name: known[0] for name, stem in stems.items() if (known := meaning(stem))}
    guessed = {name: role for name, role in roles.items() if role not in named.values()}
    return guessed | {name: role for name, role in named.items() if name}


def _is_usual(header: str, labels: ValueLabels) -> bool:
    """Whether the labels only say that 1 is cooperation, in words that fit no other column."""
    return asks(header) == (True, False) and labels.get(1, "").lower() == "yes" and 0 in labels


def _completed(labels: ValueLabels) -> ValueLabels:
    """An action's labels with the second added, if only one of 0 and 1 has one, such as Defect."""
    if labels.keys() in ({0}, {1}):
        ((code, text),) = labels.items()
        if action := WORDS.get(text.strip().lower()):
            return labels | {1 - code: "Defect" if action == COOPERATE else "Cooperate"}
    return labels


def _labels_count(column: pd.Series, labels: ValueLabels, role: str | None) -> bool:
    """Whether a column should be replaced by its labels.

    Rounds, payoffs and the like keep their numbers, unless these are mere codes, as Stata's
    `encode` makes of "0.5" and "0.75".
    """
    if role not in ("supergame", "round", *NUMBERS):
        return True
    spell_numbers = numbers(trimmed(pd.Series(list(labels.values())))).notna().all()
    are_codes = role in NUMBERS and max(labels) <= len(labels)
    return bool(spell_numbers or are_codes) and set(column.dropna().unique()) <= set(labels)


def _labelled(column: pd.Series, labels: ValueLabels) -> pd.Series:
    """The column with labels for its codes.

    A code without a label stays as it is. Codes that share a label are told apart by number.
    """
    uses = Counter(labels.values())
    texts = {code: text if uses[text] == 1 else f"{text} ({code})" for code, text in labels.items()}
    return column.astype("category").map(lambda code: texts.get(code, code), na_action="ignore")
