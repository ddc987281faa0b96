"""oTree's own exports: of a game with an oTree round for each round, or of other tasks."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from analysis.columns import plain
from analysis.readers.names import Given, meaning, spelled
from analysis.readers.sheet import Sheet
from analysis.readers.wide import by_round
from pd_game.errors import PdlabError
from pd_game.files.sheets.sheet import listed

_WIDE = re.compile(r"(\w+)\.(\d+)\.((?:player|group|subsession)\.\w+)", re.IGNORECASE)

CODE, NUMBER, LABEL = "participant.code", "participant.id_in_session", "participant.label"
SESSION = "session.code"
_ROUND = "subsession.round_number"
_BOOKKEEPING = re.compile(
    r"^session\.|^participant\.(?:_|visited|time_started|mturk)"
    r"|\.(?:id_in_group|id_in_subsession|round_number)$"
)

Rounds = dict[int, dict[str, str]]
"""For each round of an app, from a field such as player.choice to its header."""


def unfold_otree(sheet: Sheet, given: Given) -> None:
    """Give a wide export the per-app export's row for each participant and round."""
    apps: dict[str, Rounds] = {}
    common = []
    for header in sheet.table:
        if match := _WIDE.fullmatch(header):
            apps.setdefault(match[1], {}).setdefault(int(match[2]), {})[match[3]] = header
        else:
            common.append(header)
    if apps:
        app = _game_app(apps, given, sheet.name)
        sheet.table = by_round(sheet.table, common, list(apps[app].values()))
        sheet.note(f"read as oTree's wide export, from the app {app}.")
    sheet.unfinished = any(plain(name) == "subsessionroundnumber" for name in sheet.table)


def fields_of(headers: Iterable[str]) -> list[str]:
    """The fields of a wide export's apps, as a per-app export calls them."""
    return [match[3] for header in headers if (match := _WIDE.fullmatch(header))]


def is_export(sheet: Sheet) -> bool:
    """Whether the sheet is one of oTree's own exports, wide or per app."""
    return {CODE, NUMBER} <= set(sheet.table)


def by_participant(sheet: Sheet) -> None:
    """Reduce an export to a row per participant, with their ids and what the apps stored.

    A field that differs between an app's rounds gets a column for each, such as player.choice_2.
    """
    table = sheet.table
    stored = [name for name in table if not _BOOKKEEPING.search(name)]
    ids = list(table.columns.intersection([CODE, NUMBER, LABEL, SESSION]))
    people = table[ids].drop_duplicates(CODE).set_index(CODE, drop=False)
    columns = dict(people.items())
    for name in [name for name in stored if name not in ids]:
        filled = table[table[name].notna()]
        once = filled.drop_duplicates([CODE, name]).set_index(CODE)[name]
        if once.index.is_unique or _ROUND not in table:
            # Each app has a payoff, and several apps' exports may be given together.
            is_payoff = name == "player.payoff"
            columns[f"{_app_of(sheet)}.payoff" if is_payoff else name] = once
        else:
            for number, rows in filled.groupby(_ROUND, observed=True):
                columns[f"{name}_{number}"] = rows.set_index(CODE)[name]
    lines = table.index[~table[CODE].duplicated()]
    aligned = {name: column.reindex(people.index).array for name, column in columns.items()}
    sheet.table = pd.DataFrame(aligned, index=lines)


def _app_of(sheet: Sheet) -> str:
    """The app of a per-app export, which oTree saves as APP_DATE.csv."""
    return re.sub(r"[_-]\d{4}-\d\d-\d\d.*", "", Path(sheet.name).stem)


def _game_app(apps: dict[str, Rounds], given: Given, source: str) -> str:
    """The app of a wide export that holds the actions."""
    action = given.get("action", "")

    def has_action(app: str) -> bool:
        fields = [field for fields in apps[app].values() for field in fields]
        if action:
            return spelled(dict.fromkeys(fields), action) is not None
        return any((known := meaning(field)) and known[0] == "action" for field in set(fields))

    found = [
        app
        for app in apps
        if action.count(".") > 1 and action.lower().startswith(f"{app.lower()}.")
    ]
    found = found or [app for app in apps if has_action(app)]
    if len(found) != 1:
        raise PdlabError(
            f"{source} is oTree's wide export, and pdlab can't tell which app and field hold the "
            f"action. Its apps: {listed(found or apps)}. Name it, as in "
            f"--columns action={next(iter(found or apps))}.player.FIELD."
        )
    return found[0]
