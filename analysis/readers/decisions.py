"""The steps from a file to the decision table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from analysis.readers import demos, designs, exports, pairs, rounds, stages, trials, values
from analysis.readers.actions import Codings, check_blanks, code_actions, say_coding
from analysis.readers.carrying import carry_on_first_rounds
from analysis.readers.combine import combine
from analysis.readers.files import from_frame, open_file
from analysis.readers.games import add_games
from analysis.readers.groups import gather_groups
from analysis.readers.lists import unfold_lists
from analysis.readers.names import MOVES, Given, parse_columns
from analysis.readers.otree import unfold_otree
from analysis.readers.partners import pair_partners
from analysis.readers.payoffs import check_coding
from analysis.readers.roles import assign_roles, given_for_each, require
from analysis.readers.sheet import Sheet
from analysis.readers.subjects import is_subjects_export, join_subjects
from analysis.readers.supergames import Supergames, check_one_supergame, number_supergames
from analysis.readers.wide import unfold_wide
from analysis.units import Mask, Roster, is_human
from pd_game.dilemma.game import ACTIONS
from pd_game.errors import PdlabError, check_range
from pd_game.files.output_files import expand_patterns
from pd_game.files.sheets import cells
from pd_game.rules.stage import StageGame
from pd_game.table import COLUMNS, HUMAN


@dataclass(frozen=True, eq=False)
class Checked:
    """A table from `read_decisions` that no user has touched since, and needs no second check."""

    table: pd.DataFrame


Tables: TypeAlias = str | Path | pd.DataFrame | Sequence[str | Path | pd.DataFrame]
Source: TypeAlias = Tables | Checked | Roster


@dataclass(frozen=True)
class _ReadingOptions:
    """What the user said about the files, as `read_decisions` explains it."""

    given: Given
    cooperate: str | None
    with_demos: bool
    supergame_length: int | None
    game: stages.StatedGame


def read_roster(source: Source) -> Roster:
    """The decision table with its subjects and units. Passed on, it is not read a second time."""
    return source if isinstance(source, Roster) else Roster(read_decisions(source))


def read_decisions(
    source: Source,
    *,
    columns: str | Mapping[str, str] | None = None,
    cooperate: str | None = None,
    subjects: Tables | None = None,
    with_demos: bool = False,
    supergame_length: int | None = None,
    game: str | StageGame | None = None,
    actions: str | Sequence[str] | None = None,
) -> pd.DataFrame:
    """Read and check files or DataFrames of play, and return them as one decision table.

    Args:
        source: A file, a pattern such as ``"*.csv"``, a DataFrame, or a list of these. Files may
            be CSV, Excel, Stata, R, Parquet, z-Tree's or oTree's. A lab's subjects.csv among
            them is joined as if it were given as `subjects`.
        columns: Which column holds what, as ``"subject=id,action=coop"`` or a mapping from our
            names to theirs. Usual names are recognised without it. Each entry applies to the
            files that have that column.
        cooperate: The label of cooperation, where it isn't C, "cooperate" or 1.
        subjects: Tables with a row per subject, whose columns are added to that subject's rows.
            oTree's own wide and per-app exports can be given too.
        with_demos: Keep demos and oTree's test bots, which are otherwise left out unless there
            is no other play.
        supergame_length: The rounds in each supergame, for a file in which rounds run on and no
            column numbers the supergames.
        game: The game, as `pdlab.game` names it, if it is not the dilemma. pdlab's own tables
            name theirs.
        actions: The file's labels, such as ``"r,p,s"``. With `game` they stand for its actions in
            their order. Alone they state a game whose points aren't known. A semicolon parts the
            lists of roles that have different actions.

    Returns:
        A row per player and round, sorted by subject, supergame and round. Ids and other text are
        categoricals, and blank columns are dropped. ``attrs["notes"]`` has sentences on what was
        taken for what, and what was left out.

    Raises:
        PdlabError: A file can't be read or its play doesn't add up. The message names the line.

    Example:
        >>> import pandas as pd
        >>> theirs = pd.DataFrame({"id": [1, 2], "match": 1, "round": 1, "pair": 1, "coop": [1, 0]})
        >>> list(read_decisions(theirs)["partner_action"])
        ['D', 'C']
    """
    if isinstance(source, Checked | Roster):
        return source.table
    if supergame_length is not None:
        check_range("supergame_length", supergame_length, 1, 10**9)
    if cooperate is not None and actions is not None:
        raise PdlabError("Give --cooperate or --actions, not both.")
    stated = stages.StatedGame.of(game, actions)
    options = _ReadingOptions(
        parse_columns(columns), cooperate, with_demos, supergame_length, stated
    )
    opened = list(_open_all(source, options.given))
    answers = [sheet for sheet, _ in opened if is_subjects_export(sheet)]
    opened = [(sheet, earlier) for sheet, earlier in opened if not is_subjects_export(sheet)]
    givens = given_for_each([sheet for sheet, _ in opened], options.given)
    play, stored_subjects = [], None
    for (sheet, earlier), given in zip(opened, givens, strict=True):
        sheet.game_files |= earlier.get("game_files", {})
        if "original_names" in earlier and not given:
            play.append(_check_again(sheet, earlier, replace(options, given=given)))
            stored_subjects = earlier.get("subjects", stored_subjects)
        else:
            play.append(_convert(sheet, replace(options, given=given)))
    if not play and answers:
        raise exports.not_the_decisions(answers[0], "the export of subjects")
    if not play:
        raise PdlabError("No file was given.")
    play = demos.without_demo_files(play)
    whole = play[0] if len(play) == 1 else combine(play)
    if subjects is not None:
        answers += [sheet for sheet, _ in _open_all(subjects, options.given)]
    if answers:
        everyone = join_subjects(whole, answers, options.given)
        stored_subjects = everyone.to_json(orient="table", index=False, double_precision=15)
    table = _finish(whole)
    if stored_subjects:  # As text, since pandas copies and compares `attrs` at every step.
        table.attrs["subjects"] = stored_subjects
    return table


def _open_all(tables: Tables, given: Given) -> Iterator[tuple[Sheet, Mapping[str, Any]]]:
    """Each table as a sheet, with its `attrs` if it is a DataFrame."""
    parts = [tables] if isinstance(tables, str | os.PathLike | pd.DataFrame) else list(tables)
    for number, part in enumerate(parts, 1):
        if isinstance(part, pd.DataFrame):
            name = f"DataFrame {number}" if len(parts) > 1 else "The DataFrame"
            yield from_frame(part, part.attrs.get("name", name)), part.attrs
        else:
            for path in expand_patterns([part]):
                for sheet in open_file(path, given):
                    yield sheet, {}


def _check_again(sheet: Sheet, earlier: Mapping[str, Any], options: _ReadingOptions) -> Sheet:
    """Check a table that was read before. It keeps its names, its notes and any demos."""
    sheet.read_before = True
    _convert(sheet, replace(options, with_demos=True))
    sheet.notes = list(earlier.get("notes", ()))
    sheet.original_names = dict(earlier["original_names"])
    return sheet


def _convert(sheet: Sheet, options: _ReadingOptions) -> Sheet:
    """Turn one file's table into a decision table, step by step."""
    of_pairs = _lay_out(sheet, options)
    stated = _take_game(sheet, options)
    values.read_keys(sheet)
    if not (sheet.is_ours or sheet.read_before):
        carry_on_first_rounds(sheet)
    if of_pairs:
        pairs.name_players(sheet)
    values.order_ids(sheet)
    all_ours = bool(sheet.games) and not stated
    named_moves = [name for name in MOVES if name in options.given or all_ours]
    codings = _code_actions(sheet, options.cooperate, stated, named_moves)
    _put_in_order(sheet, of_pairs, options.supergame_length)
    if not options.with_demos:
        demos.leave_out_test_bots(sheet)
    typed = designs.read_design_columns(sheet, options.given, named_moves)
    values.read_numbers(sheet, [*typed, *named_moves])
    if not sheet.games:
        codings = check_coding(sheet, codings, chosen=options.cooperate is not None)
    elif stated or sheet.game_files:
        stages.check_points(sheet)
    say_coding(sheet, codings)
    if not sheet.games:
        add_games(sheet)
    return sheet


def _take_game(sheet: Sheet, options: _ReadingOptions) -> stages.StatedGame:
    """Give each row its game and role. Returns what holds of the user's word on the game."""
    stated = options.game
    if stated and (sheet.games or sheet.is_ours):
        if not sheet.game_files:
            sheet.note("names its own game, so --game and --actions are not used.")
        stated = stages.StatedGame()
    if stated or sheet.games:
        stages.name_columns(sheet, options.given)
    if stated:
        stages.add_stated_game(sheet, stated)
    if sheet.games:
        stages.read_roles(sheet)
    return stated


def _code_actions(
    sheet: Sheet, cooperate: str | None, stated: stages.StatedGame, moves: list[str]
) -> Codings:
    """Give the actions our names. A game of C and D may be coded in the dilemma's usual ways."""
    of_c_and_d = all(set(one.actions) == {ACTIONS} for one in sheet.games.values())
    has_lists = bool(sheet.games) and "others_actions" in sheet.table
    if of_c_and_d and not (stated.labels or has_lists):
        return code_actions(sheet, cooperate, moves)
    if cooperate is not None and stated:
        raise PdlabError("With this game, list the file's labels with --actions, not --cooperate.")
    stages.code_actions(sheet, stated, [*moves, *([] if stated else ["prediction"])])
    return {}


def _lay_out(sheet: Sheet, options: _ReadingOptions) -> bool:
    """Make it a row per player and round, under our names. True if it had a row per pair."""
    exports.refuse_other_exports(sheet)
    if sheet.table.empty:
        raise PdlabError(f"{sheet.name} has no rows of choices. Has anybody played a round yet?")
    exports.check_version(sheet)
    unfold_otree(sheet, options.given)
    headers = list(sheet.table)
    unfold_wide(sheet, options.given)
    values.clear_missing(sheet)
    of_pairs = pairs.unfold_pairs(sheet, options.given)
    stages.read_own_games(sheet, options.game)
    assign_roles(sheet, options.given)
    if not (sheet.is_ours or sheet.read_before or sheet.unfinished):
        trials.keep_choices(sheet)
        if not of_pairs:
            trials.name_subject(sheet)
    unfold_lists(sheet, of_pairs)
    if not (sheet.is_ours or sheet.read_before or of_pairs):
        trials.mark_timeouts(sheet)
    if "action" not in sheet.table and "intended_action" in sheet.table and "action" in headers:
        sheet.table["action"] = np.nan  # Under noise, supergames of one round.
    require(sheet, ["round", "action"] if of_pairs else ["subject", "round", "action"], headers)
    if sheet.unfinished:
        sheet.leave_out(sheet.table["action"].isna(), "without an action, as rounds not played")
    if not options.with_demos:
        demos.leave_out_demo_sessions(sheet)
    return of_pairs


def _put_in_order(sheet: Sheet, of_pairs: bool, supergame_length: int | None) -> None:
    """Sort and check the rounds, and give each row its partner's action."""
    supergames = number_supergames(sheet, supergame_length)
    one_supergame = supergames is Supergames.ONLY_ONE
    starts = rounds.sort_rows(sheet, rounds.NAME_SUPERGAME if one_supergame else "")
    unfinished = np.zeros(len(starts), bool)
    try:
        rounds.check_gaps(sheet, starts)
        players = stages.players_by_row(sheet)
        if of_pairs and (players > 2).any():
            raise PdlabError(
                f"{sheet.name} has a row for each pair, but the game has more players."
            )
        check_blanks(sheet, np.roll(starts, -1), players == 2)
        if (players > 2).any():
            unfinished = gather_groups(sheet, players)
            _pair_some(sheet, starts, players == 2)
        elif not of_pairs and supergames is not Supergames.PER_SUBJECT:
            unfinished = pair_partners(sheet, starts, one_supergame)
        rounds.count_from_one(sheet, starts)
    except PdlabError:
        rounds.refuse_stray_row(sheet)
        raise
    sheet.leave_out(unfinished, "of a last round in which the partner hadn't chosen")
    if sheet.table.empty:
        raise PdlabError(f"{sheet.name} has no round in which both partners have chosen.")
    if one_supergame:
        check_one_supergame(sheet, knows_partners=of_pairs or "partner" in sheet.table)


def _pair_some(sheet: Sheet, starts: Mask, in_pairs: Mask) -> None:
    """Check the rows of two players, in a table that also has larger groups."""
    if in_pairs.any():
        require(sheet, ["partner_action"], list(sheet.table))
        pair_partners(replace(sheet, table=sheet.table[in_pairs]), starts[in_pairs], False)


def _finish(sheet: Sheet) -> pd.DataFrame:
    """The table with blanks filled where they have a meaning, and our columns first."""
    table = sheet.table
    table.index = pd.RangeIndex(len(table))
    if "intended_action" in table:
        table["intended_action"] = table["intended_action"].fillna(table["action"])
    for name, text, rows in (
        ("treatment", "(blank)", True),
        ("player_type", HUMAN, True),
        ("partner_type", HUMAN, is_human(table)),
    ):
        if name in table and table[name].hasnans:
            table[name] = cells.filled(table[name], text, rows)
    ours = [name for name in COLUMNS if name in table]
    table = table[ours + [name for name in table if name not in ours]]
    table.attrs = {"notes": sheet.notes, "original_names": sheet.original_names}
    if sheet.game_files:
        table.attrs["game_files"] = sheet.game_files
    return table
