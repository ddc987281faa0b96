"""From a file's labels for the two actions to C and D."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.columns import plain
from analysis.readers.sheet import Sheet
from pd_game.errors import PdlabError
from pd_game.files.sheets.cells import labels as as_labels
from pd_game.files.sheets.cells import relabel, used
from pd_game.files.sheets.sheet import listed, quoted

ACTIONS = ("action", "partner_action", "intended_action")
ACTION_TYPE = pd.CategoricalDtype(["C", "D"])

Codings = dict[str, dict[str, str]]
"""For each column of actions, from the file's labels to C and D."""

WORDS = dict.fromkeys(
    ("c", "coop", "cooperate", "cooperated", "cooperates", "cooperation", "co-operate"), "C"
) | dict.fromkeys(("d", "defect", "defected", "defects", "defection"), "D")
_TRUTHS = dict.fromkeys(("1", "true", "wahr"), True) | dict.fromkeys(
    ("0", "false", "falsch"), False
)
_ANSWERS = _TRUTHS | {"yes": True, "no": False}


def code_actions(sheet: Sheet, cooperate: str | None, further: Sequence[str] = ()) -> Codings:
    """Recode the action columns, and the `further` ones that are coded alike, as C and D.

    `cooperate` is the label of cooperation, if the user gave it. Returns how it coded them.
    """
    names = [name for name in (*ACTIONS, *further) if name in sheet.table]
    for name in names:
        sheet.table[name] = as_labels(sheet.table[name])
    columns = {name: relabel(sheet.table[name], _spelling) for name in names}
    counts = pd.concat([column.value_counts() for column in columns.values()])
    counts = counts.groupby(counts.index.astype("str")).sum().sort_values(ascending=False)
    seen = list(counts.index)
    if cooperate is None and "cooperate_label" in sheet.table and _is_counterbalanced(sheet, seen):
        _code_by_row(sheet, columns)
        return {}
    codings = {}
    for name, column in columns.items():
        coding = _chosen(sheet, cooperate, seen) or _usual(sheet.header(name), seen)
        if not set(used(column)) <= set(coding):
            raise _unknown_action(sheet, name, column.notna() & ~column.isin(coding), coding, seen)
        codings[name] = {
            label: coding[spelling]
            for label, spelling in zip(*_as_written(sheet.table[name]), strict=True)
        }
    _check_defect_column(sheet, columns, chosen=cooperate is not None)
    for name, coding in codings.items():
        recoded = relabel(sheet.table[name], lambda labels: labels.map(coding))  # noqa: B023
        sheet.table[name] = recoded.cat.set_categories(ACTION_TYPE.categories)
    return codings


def _spelling(labels: pd.Series) -> pd.Series:
    """Labels in the form in which they are compared: small letters, and 1 for 1.0."""
    return labels.str.lower().str.replace(r"^(-?\d+)\.0*$", r"\1", regex=True)


def _as_written(column: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The labels that occur in a column, and their spellings for comparison."""
    written = used(column)
    return written, _spelling(written)


def asks(header: str) -> tuple[bool, bool]:
    """Whether a column's name speaks of cooperating, and whether of defecting."""
    field = plain(header.rpartition(".")[2])
    return "coop" in field, "defect" in field


def _usual(header: str, seen: list[str]) -> dict[str, str]:
    """The coding that holds if the user gave none, from a label to C or D.

    Words such as "defect" mean what they say. 1 is cooperation, unless the header says "defect".
    """
    cooperates, defects = asks(header)
    if defects == cooperates and seen == ["1"]:  # The other label may as well be 2 as 0.
        return WORDS
    truths = _ANSWERS if defects != cooperates else _TRUTHS
    inverted = defects and not cooperates
    return WORDS | {label: "C" if truth != inverted else "D" for label, truth in truths.items()}


def _check_defect_column(sheet: Sheet, columns: dict[str, pd.Series], chosen: bool) -> None:
    """Refuse a file in which 1 is defection in one action column and unclear in another."""
    headers = {
        asks(header := sheet.header(name)): header
        for name, column in columns.items()
        if used(column).isin(_ANSWERS).any()
    }
    defect = headers.get((False, True))
    other = headers.get((True, False) if chosen else (False, False))
    if defect and other:
        remedy = (
            "Leave out --cooperate, which would hold for both."
            if chosen
            else f'If it is, give --cooperate 0; if not, put "coop" in the name of {other}.'
        )
        raise PdlabError(f"{sheet.name}: 1 is defection in {defect}. Is it in {other}? {remedy}")


def _chosen(sheet: Sheet, cooperate: str | None, seen: list[str]) -> dict[str, str]:
    """The coding from the user's label of cooperation: the commonest other label is D."""
    if cooperate is None:
        return {}
    label = _spelling(pd.Series([str(cooperate).strip()]))[0]
    if label in seen:
        return {label: "C"} | dict.fromkeys([other for other in seen if other != label][:1], "D")
    if set(seen) <= set(WORDS):  # One of several files, or read before.
        return {}
    raise PdlabError(
        f"{sheet.name}: --cooperate is {quoted(cooperate)}, but the actions are "
        f"{listed(sorted(used(sheet.table['action'])), 6)}."
    )


def _unknown_action(
    sheet: Sheet, name: str, rows: pd.Series, coding: dict[str, str], seen: list[str]
) -> PdlabError:
    """The error for the first of `rows`, whose action the coding doesn't cover."""
    row = sheet.first(rows)
    found = f"the {name.replace('_', ' ')} is {sheet.cell(row, name)}"
    other = ""
    if len(seen) > 2:
        other = " If this is another game than the dilemma, give --game or --actions."
    if len(coding) <= 2:
        return sheet.fault(row, f"{found}; expected {' or '.join(map(str.upper, coding))}.{other}")
    if {coding.get(label) for label in seen} >= {"C", "D"} and seen[0] in coding:
        return sheet.fault(row, f"{found}; expected C or D (also 1 or 0).{other}")
    return sheet.fault(
        row,
        f"{found}; expected C or D (also 1 or 0). pdlab doesn't guess which of "
        f"{listed(sorted(used(sheet.table[name])), 6)} is cooperation: name it with --cooperate."
        + other,
    )


def _is_counterbalanced(sheet: Sheet, seen: list[str]) -> bool:
    """Whether actions are the two labels that subjects saw. pdlab's own exports hold C and D."""
    shown = set(_as_written(sheet.table["cooperate_label"])[1])
    return (
        not set(seen) <= {"c", "d"}
        and len(shown | set(seen)) == 2
        and not sheet.table["cooperate_label"].hasnans
    )


def _code_by_row(sheet: Sheet, columns: dict[str, pd.Series]) -> None:
    """Code each row by its own `cooperate_label`, where labels were counterbalanced."""
    if "partner_action" in columns and sheet.table["cooperate_label"].nunique() > 1:
        sheet.note("took the partner's action to be in the subject's own labels.")
    label = relabel(sheet.table["cooperate_label"], _spelling).astype("str")
    for name, column in columns.items():
        codes = np.where(column.isna(), -1, column.astype("str") != label)
        sheet.table[name] = pd.Categorical.from_codes(codes, dtype=ACTION_TYPE)
    sheet.note("took the label in cooperate_label for cooperation and the other for defection.")


def say_coding(sheet: Sheet, codings: Codings) -> None:
    """Note which labels were taken for which action, unless they were C and D already."""
    sentences: dict[str, list[str]] = {}
    for name, coding in codings.items():
        if any(label.upper() != action for label, action in coding.items()):
            parts = [
                f"{listed(sorted(labels))} for {word}"
                for action, word in (("C", "cooperation"), ("D", "defection"))
                if (labels := [label for label in coding if coding[label] == action])
            ]
            sentences.setdefault(" and ".join(parts), []).append(name)
    for sentence, names in sentences.items():
        sheet.note(f"took {sentence} in {' and '.join(names)}.")


def check_blanks(sheet: Sheet, last: np.ndarray, in_pairs: np.ndarray) -> None:
    """Refuse blank actions. Only the rows that are `in_pairs` have a partner's.

    Under noise, published data often lack the carried-out actions of a supergame's `last` round.
    Those may be blank if the intended action is there.
    """
    table = sheet.table
    excused = last & table["intended_action"].notna() if "intended_action" in table else False
    expected = "" if sheet.games else "; expected C or D (also 1 or 0)"
    for name, rows in (("action", True), ("partner_action", in_pairs)):
        if name in table and (blank := table[name].isna() & rows & ~np.asarray(excused)).any():
            raise sheet.fault(
                sheet.first(blank), f"the {name.replace('_', ' ')} is blank{expected}."
            )
