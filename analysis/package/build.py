"""Putting a replication package together."""

import json
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.citations import on_otree
from analysis.columns import find_columns
from analysis.locations import Placeholders
from analysis.package import demographics, privacy, records, software
from analysis.package.codebook import codebook, meaning_of
from analysis.package.copies import Files, copies_of, with_copied_files
from analysis.package.designs import factor_meanings, with_game_files
from analysis.package.formats import write_csv, write_r, write_stata
from analysis.package.readme import Contents, readme
from analysis.package.study import FOLDER, check_same_estimates, study_columns, study_files
from analysis.readers import Checked, Source, read_decisions, subjects_table
from analysis.readers.names import IDS, MESSAGES
from analysis.report import report
from analysis.sample import Sample, SampleOptions, prepare
from analysis.study import Study, check, read_study
from analysis.tables import for_excel, to_csv
from pd_game.dilemma.catalogue import in_folder
from pd_game.errors import PdlabError, warn
from pd_game.files.output_files import check_new_folder, drafting_folder, write_file
from pd_game.files.sheets import cells
from pd_game.seeds import fresh_seed
from pd_game.table import REQUIRED
from pd_people.catalogue import find_models

PACKAGE_VERSION = 1


@dataclass(frozen=True)
class Package:
    """A replication package that has been written.

    Attributes:
        folder: Where it is.
        removed: The columns that were left out, each with the reason.
        changes: Sentences on all that was removed or numbered anew, as in its README.
        undescribed: Your own columns that were kept. The codebook has no meaning for them yet.
        seed: The seed of the report's bootstrap.
    """

    folder: Path
    removed: dict[str, str]
    changes: tuple[str, ...]
    undescribed: tuple[str, ...]
    seed: int

    def __str__(self) -> str:
        lines = [f"Wrote the replication package to {self.folder}.", *self.changes]
        if privacy.NOT_KNOWN in self.removed.values():
            lines.append("Add those of your own columns that identify nobody with --keep COLUMNS.")
        if self.undescribed:
            lines.append(f"Describe these columns in codebook.csv: {', '.join(self.undescribed)}.")
        lines.append("Complete the marked parts of README.md, such as the rights and the licence.")
        return "\n".join(lines)


def package(
    decisions: Source,
    out: str | Path,
    *,
    instructions: Files = (),
    include: Files = (),
    keep: str | Sequence[str] = (),
    drop: str | Sequence[str] = (),
    study: str | Path | Study | None = None,
    strategies: str | None = None,
    seed: int | None = None,
    progress: Callable[[float, float], None] | None = None,
    **options: Any,
) -> Package:
    """Write a replication package: data to share, a codebook, and a report that can be rebuilt.

    Only columns that are known to be safe are shared, so name your own in `keep`. Ids are numbered
    anew, rare ages are banded, and folders and servers in names are replaced.

    Args:
        decisions: A decision table, or files that hold one. A lab's subjects.csv among them adds
            the subjects' answers and the session config.
        out: A new or empty folder.
        instructions: The instructions as subjects read them, such as a lab's instructions.html.
        include: Further files to copy as they are, such as a questionnaire or your own scripts.
        keep: Columns to share as they are, although they would be removed or changed.
        drop: Further columns to remove.
        study: A study file. The package holds it with the columns that it uses, and rebuilds its
            tables and figures.
        strategies: The report's candidates: sets, names and files, with commas between.
        seed: The seed of the report's bootstrap. Without it one is drawn, and stored.
        progress: Called now and then with the work done and the work in all.
        **options: Further arguments of `report`, such as `by`, `window` and `bootstrap`.

    Returns:
        Where the package is, and what was removed from the data.

    Example:
        >>> import tempfile
        >>> from pdlab import package, simulate_subjects
        >>> data = simulate_subjects({"AllD": 1}, subjects=10, seed=1).assign(email="a@example.org")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     package(data, folder, instructions=__file__, bootstrap=0).removed["email"]
        'not known to be safe'
    """
    check_new_folder(out)
    options = options | {"seed": fresh_seed() if seed is None else seed, "strategies": strategies}
    options, copies = with_copied_files(options)
    copies |= copies_of("instructions", instructions) | copies_of("materials", include)
    declared = None if study is None else read_study(study)
    table = read_decisions(decisions)
    tables = _tables(table)
    copies |= with_game_files(tables)
    if options.get("by"):  # The package has our names for the columns, not the original ones.
        options["by"] = find_columns(table, options["by"])
    if options.get("cluster"):
        (options["cluster"],) = find_columns(table, [options["cluster"]])
    used, estimates = [], None
    if declared:
        copies |= study_files(declared)
        options["study"] = f"{FOLDER}/{declared.path.name}"
        used, estimates = study_columns(declared, table), check(declared, _sample(table, options))
    removed, changes = _protect(tables, _named(tables, keep), _named(tables, drop), used, options)
    if not instructions:
        warn("The package has no instructions. Give the lab's instructions.html, or your own file.")

    with drafting_folder(out) as folder:
        for name, content in copies.items():
            write_file(folder / name, content)
        _write_data(folder, tables)
        started = time.monotonic()
        title = _write_report(folder, "subjects" in tables, options, estimates, progress)
        seconds = time.monotonic() - started
        wheel = _write_software(folder)
        present = [path.relative_to(folder).as_posix() for path in folder.rglob("*")]
        contents = Contents(
            title, present, changes, table, on_otree(table), wheel, options["seed"], seconds
        )
        write_file(folder / "README.md", readme(contents))
    columns = dict.fromkeys(name for one in tables.values() for name in one)
    factors = factor_meanings(tables)
    undescribed = tuple(name for name in columns if not meaning_of(name, factors))
    return Package(Path(out), removed, tuple(changes), undescribed, options["seed"])


def _tables(decisions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The tables to share, as copies that may be changed."""
    tables = {"decisions": decisions.copy(deep=False)}
    if (subjects := subjects_table(decisions)) is not None:
        tables["subjects"] = subjects
    return tables


def _sample(table: pd.DataFrame, options: dict[str, Any]) -> Sample:
    """The sample that a report with these `options` starts from."""
    own = {name: options[name] for name in SampleOptions.__optional_keys__ & options.keys()}
    return prepare(Checked(table), **own)


def _named(tables: dict[str, pd.DataFrame], names: str | Iterable[str]) -> list[str]:
    """The columns that the user means, in either table."""
    both = pd.DataFrame(columns=list(dict.fromkeys(n for table in tables.values() for n in table)))
    both.attrs = {"original_names": tables["decisions"].attrs.get("original_names", {})}
    return find_columns(both, names)


def _protect(
    tables: dict[str, pd.DataFrame],
    kept: list[str],
    dropped: list[str],
    used: list[str],
    options: dict[str, Any],
) -> tuple[dict[str, str], list[str]]:
    """Make the tables and the report's options fit to publish. The study needs the columns `used`.

    Returns the reason for each removed column, and sentences on all that changed.
    """
    by, cluster = options.get("by") or [], options.get("cluster")
    needed = [*by, *filter(None, [cluster]), *used]
    decisions = tables["decisions"]
    unsafe = [
        name
        for name in used
        if name in demographics.DEMOGRAPHICS or privacy.why_to_remove(decisions, name)
    ]
    removed = _remove_columns(tables, kept=[*kept, *needed], dropped=dropped, needed=needed)
    changes = [
        f"Removed ({reason}): {', '.join(name for name in removed if removed[name] == reason)}."
        for reason in dict.fromkeys(removed.values())
    ]
    if unsafe:
        changes.append(f"Shared as they are, as the study uses them: {', '.join(unsafe)}.")
    if renumbered := privacy.renumber(tables, [*kept, *set(by) - set(IDS)], cluster):
        changes.append(f"Ids were renumbered, in the same order: {', '.join(renumbered)}.")
    tables |= {title: privacy.without_free_chat(one, kept) for title, one in tables.items()}
    if any(one.filter(MESSAGES).eq(privacy.REMOVED).any(axis=None) for one in tables.values()):
        changes.append(f"Messages in free text are replaced by {privacy.REMOVED}.")
    changes += demographics.coarsen(tables, [*kept, *needed])
    hide = Placeholders()
    if hidden := privacy.hide_locations(tables, kept, hide):
        changes.append(f"Folders, servers and addresses have placeholders in: {', '.join(hidden)}.")
        if isinstance(names := options.get("names"), Mapping):
            options["names"] = {hide(old): hide(new) for old, new in names.items()}
        elif names:
            options["names"] = hide(names) if isinstance(names, str) else list(map(hide, names))
    return removed, changes


def _remove_columns(
    tables: dict[str, pd.DataFrame], kept: list[str], dropped: list[str], needed: list[str]
) -> dict[str, str]:
    """Delete the columns that aren't shared, and return the reason for each."""
    of_games = ["game", "role", "others_actions"] * privacy.names_games(tables["decisions"])
    if wanted := [name for name in dropped if name in (*REQUIRED, *IDS, *of_games, *needed)]:
        raise PdlabError(f"The report needs {' and '.join(wanted)}, so it can't be dropped.")
    removed = dict.fromkeys(dropped, "by the authors' choice")
    for table in tables.values():
        for name in table.columns.difference([*kept, *removed], sort=False):
            if reason := privacy.why_to_remove(table, name):
                removed[name] = reason
    for title, table in tables.items():
        unwanted = [name for name in table if name in removed]
        if title == "decisions" and "subjects" in tables:  # The config needn't be on every row.
            unwanted += [name for name in table if name.startswith("config_") and name not in kept]
        tables[title] = table.drop(columns=unwanted)
    return removed


def _write_data(folder: Path, tables: dict[str, pd.DataFrame]) -> None:
    factors = factor_meanings(tables)
    for title, table in tables.items():
        table.attrs = {}
        for name in table:
            if not cells.is_number(table[name]):
                table[name] = cells.labels(table[name])
        write_csv(table, folder / "data" / f"{title}.csv")
        write_stata(table, folder / "data" / f"{title}.dta", factors)
        write_r(table, folder / "data" / f"{title}.rds", factors)
    write_file(folder / "codebook.csv", for_excel(to_csv(codebook(tables, factors))))
    played = records.configs_as_played(tables["decisions"], tables.get("subjects"))
    write_file(folder / "config.json", _json({"version": PACKAGE_VERSION, "played": played}))


def _write_report(
    folder: Path,
    has_subjects: bool,
    options: dict[str, Any],
    estimates: np.ndarray | None,
    progress: Callable[[float, float], None] | None,
) -> str:
    """Make the report from the files just written, as the script will, and return its title.

    `estimates` are those of the study, if there is one, from the original data.
    """
    reading = {"source": "data/decisions.csv"}
    if has_subjects:
        reading["subjects"] = "data/subjects.csv"
    paths: dict[str, Any] = {argument: folder / name for argument, name in reading.items()}
    table = read_decisions(**paths, with_demos=True)
    table.attrs["notes"] = [note.replace(f"{folder}{os.sep}", "") for note in table.attrs["notes"]]
    found: dict[str, Any] = {}
    if isinstance(options["strategies"], str):
        found["strategies"] = in_folder(options["strategies"], folder)
    if options.get("models"):  # A model's name holds its file's path, which must be the script's.
        found["models"] = find_models(options["models"], folder)
    if estimates is not None:
        found["study"] = read_study(folder / options["study"])
        check_same_estimates(found["study"], estimates, _sample(table, options))
    page = report(Checked(table), **options | found, progress=progress)
    page.save(folder / "results" / "report.html", folder / "results")
    manifest = {
        "format": "pdlab-package",
        "version": PACKAGE_VERSION,
        "made_with": software.versions(),
        "read_decisions": reading | {"with_demos": True},
        "report": options,
        "tables": list(page.tables),
    }
    write_file(folder / "package.json", _json(manifest))
    return page.title


def _write_software(folder: Path) -> str:
    """Write what rebuilds the report, and return where the copy of pdlab is."""
    write_file(folder / "requirements.txt", software.requirements())
    script = package_files("analysis.package").joinpath("rebuild.py.txt").read_text("utf-8")
    write_file(folder / "rebuild.py", script)
    name, content = software.wheel()
    write_file(folder / "software" / name, content)
    return f"software/{name}"


def _json(content: Any) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"
