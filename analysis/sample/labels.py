"""Short labels for groups, made of what differs between them."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from analysis.labels import numbered
from analysis.locations import without_places
from analysis.sample.designs import LENGTH
from analysis.units import Codes, combined_codes
from pd_game.table import HUMAN

PEOPLE = "people"

_SHORT = 24
"""A name of up to this many characters is never shortened."""
_FORMS = {
    **dict.fromkeys(("treatment", "part", "player_type", "game"), "{}"),
    "partner_type": "vs {}",
    "role": "role {}",
    "delta": "δ = {}",
    LENGTH: "{} rounds",
    "termination": "{} end",
    "monitoring": "{} signals",
    "matching": "{} matching",
    "partner_info": "told {}",
    "cooperate_label": "C = {}",
    "config_defect_label": "D = {}",
    "config_language": "{}",
    "config_round_seconds": "deadline {} s",
    "config_real_world_currency_per_point": "{} a point",
}
_GAME = r"D\d+(?:R-?[\d.]+|-(?:dilemma|public-goods|bertrand|logit)\d+|-2x2|-table)(?:-sequential)?"
_PIECE = (
    r"S-?[\d.]+T|(?:noise|public|private|block|length|certain|group|seats|chance|rate|deadline)\d"
    r"|rounds\d|vs-|\d+bots-|(?:fixed|perfect_stranger|round_robin|each_round|passive|kept|hidden"
    r"|discounted|roles_kept|payone|beliefs|de)\b|advice-|binding-|override-|chat_|told_|plans_|labels"
)
"""How the pieces of a lab's default treatment name begin, after its game."""


def group_labels(values: pd.DataFrame, asked: Sequence[str]) -> list[str]:
    """Each group's label, from a row for each with its values of the grouping columns.

    A label names the columns that were `asked` for, and the others where they tell groups apart.
    A treatment that has its own name keeps it.
    """
    kinds = values.filter(["player_type", "partner_type"])
    players = short_player_names(str(name) for column in kinds for name in kinds[column].dropna())
    texts = {str(name): [_text(value) for value in column] for name, column in values.items()}
    for name in kinds:
        shown = players | ({PEOPLE: HUMAN} if name in asked else {})
        texts[name] = [shown.get(text, text) for text in texts[name]]
    if "treatment" in values:
        short = treatment_labels(texts["treatment"], players, len(values) > 1 or "part" in asked)
        texts["treatment"] = [short[name] for name in texts["treatment"]]

    labels = [""] * len(values)
    splitting = _splitting(values)
    for name, column in values.items():
        splits = splitting[name]
        if name in ("delta", "R") and "treatment" not in values and "g" not in values:
            splits = splits | (column.notna() & (column.nunique() > 1))
        is_bare = list(asked) == [name] and not _is_numbers(column)
        form = "{}" if is_bare else _FORMS.get(str(name), "")
        for row, text in enumerate(texts[str(name)]):
            if text and (splits.iloc[row] or name in asked):
                if labels[row]:
                    labels[row] += " " if name == "partner_type" else ", "
                labels[row] += form.format(text) if form else f"{name} = {text}"
    return numbered([label or "all" for label in labels])


def game_labels(games: pd.DataFrame) -> pd.Series:
    """For each row of `find_games`, its δ or length and its R, and what else tells games apart."""
    games = games.rename(columns={"length": LENGTH})
    order = ["delta", LENGTH, "R"]
    games = games[[*order, *games.columns.difference(order, sort=False)]]
    distinct = games.drop_duplicates().reset_index(drop=True)
    labels = []
    for row, splitting in enumerate(_splitting(distinct).to_dict("records")):
        values = distinct.iloc[row].dropna()
        named = [str(name) for name in values.index if name in order or splitting[name]]
        parts = (_FORMS.get(name, f"{name} = {{}}").format(_text(values[name])) for name in named)
        labels.append(", ".join(parts) or "the game")
    found = games.merge(distinct.assign(label=numbered(labels)), how="left")
    return found["label"].set_axis(games.index)


def short_player_names(names: Iterable[str]) -> dict[str, str]:
    """Each player's name without folders and addresses and, if it is long, without the options
    that all players of its kind share.

    Example:
        >>> names = [f"llm:a-model?max_tokens=200&temperature={t}" for t in (0, 1)]
        >>> list(short_player_names([*names, "python:/home/me/mine.py"]).values())
        ['llm:a-model?temperature=0', 'llm:a-model?temperature=1', 'python:mine.py']
    """
    parsed = {name: without_places(name).partition("?") for name in dict.fromkeys(names)}
    short = []
    for stem, mark, options in parsed.values():
        if len(stem + mark + options) > _SHORT:
            alike = [set(other.split("&")) for own, _, other in parsed.values() if own == stem]
            shared = set.intersection(*alike)
            options = "&".join(one for one in options.split("&") if one not in shared)
        short.append(f"{stem}?{options}" if options else stem)
    return dict(zip(parsed, numbered(short), strict=True))


def _splitting(values: pd.DataFrame) -> pd.DataFrame:
    """Whether each value tells its row from another that agrees with it in the columns before."""
    found = dict.fromkeys(values, np.zeros(len(values), bool))
    before: Codes = np.zeros(len(values), np.int32)
    for place, (name, column) in enumerate(values.items()):
        if len(np.unique(before)) == len(values):
            break
        codes = combined_codes(values, values.columns[: place + 1])
        kinds = np.bincount(before[np.unique(codes, return_index=True)[1]])
        found[name], before = (kinds[before] > 1) & column.notna().to_numpy(), codes
    return pd.DataFrame(found, values.index)


def treatment_labels(
    names: Sequence[str], players: dict[str, str], is_split: bool
) -> dict[str, str]:
    """Each treatment's label. A lone default name that `is_split` by other columns gets none."""
    simulated = re.compile(rf"{_GAME} \S+ vs ")
    of_lab = re.compile(rf"{_GAME}(?:\+{_GAME})*-(?:{_PIECE})|{_GAME}\+{_GAME}")
    short = {name: name for name in names}
    defaults = [name for name in short if simulated.match(name) or of_lab.match(name)]
    if len(short) == 1 and defaults and is_split:
        return {names[0]: ""}
    for name in defaults:
        for player in sorted(players, key=len, reverse=True):  # One name may begin with another.
            short[name] = short[name].replace(player, players[player])
        if len(short[name]) > _SHORT:
            short[name] = re.sub(r" (\S+) vs \1(?= |$)", r" \1", without_places(short[name]))
    pieces = {
        name: list(dict.fromkeys(re.split(rf"-(?={_PIECE})|\+(?={_GAME})", short[name])))
        for name in defaults
        if of_lab.match(name)
    }
    if any(len(short[name]) > _SHORT for name in pieces):
        shared = set.intersection(*map(set, pieces.values()))
        for name, (game, *others) in pieces.items():
            short[name] = "-".join([game, *(piece for piece in others if piece not in shared)])
    # A shortened name that another treatment has too is given in full.
    taken = list(short.values())
    return {name: label if taken.count(label) == 1 else name for name, label in short.items()}


def _is_numbers(column: pd.Series) -> bool:
    """Whether a column holds numbers, which say nothing without the column's name."""
    return bool(pd.to_numeric(column.dropna().astype("str"), errors="coerce").notna().all())


def _text(value: object) -> str:
    if pd.isna(value):
        return "(blank)"
    return f"{value:.10g}" if isinstance(value, float) else str(value)
