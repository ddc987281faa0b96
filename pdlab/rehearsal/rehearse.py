"""Rehearsing a session config from start to payment."""

import csv
import io
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bots.facts import is_priced
from pd_game.errors import PdlabError, check_range, warn
from pd_game.files.output_files import write_file
from pdlab.lab.folder import init, lab_folder
from pdlab.rehearsal.comparison import EXPORTS
from pdlab.rehearsal.crowd import Crowd
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.performance import Performance, Progress
from pdlab.rehearsal.result import Rehearsal
from pdlab.rehearsal.scratch import borrowed
from pdlab.rehearsal.script import Script, write_script
from pdlab.rehearsal.server import Server

MOST_KILLS = 100
MOST_THINKING_SECONDS = 600
_KILLS_WITH_FAULTS = 3


def rehearse(
    subjects: int | None = None,
    config: str = "pd_indefinite",
    *,
    supergames: int | None = None,
    folder: str | Path | None = None,
    seed: int | None = None,
    think: tuple[float, float] = (0, 0),
    faults: bool = False,
    kills: int | None = None,
    database: str | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
    arrive_within: float = 0,
    slow: float = 0,
    leave: float = 0,
) -> Rehearsal:
    """Let scripted subjects play a session config on a scratch server, and check the exports.

    Args:
        subjects: How many play. By default it is the config's `num_demo_participants`.
        config: The name of a session config.
        supergames: How many to play, in each part, in place of the config's number.
        folder: The lab folder. By default it is this one, or else pdlab's own configs are used.
        seed: Decides the lengths, the pairs and the scripted choices.
        think: The least and most seconds that a subject waits before each click.
        faults: Drop sockets, repeat and delay messages, and kill the server.
        kills: How often to kill the server. With `faults` the default is 3.
        database: The URL of an empty PostgreSQL database, to use in place of SQLite.
        out: A folder in which to keep the exports.
        progress: Called with the choices made so far and those expected.
        arrive_within: The seconds over which the subjects' arrivals are spread.
        slow: The share of subjects whose phones add up to 1.5 s to each click.
        leave: The share of subjects who leave, each at a step drawn at random.

    Returns:
        The `Rehearsal`, which prints as a summary and knows whether it `passed`.

    Example:
        >>> rehearse(config="pd_short", seed=1).passed
        True
    """
    if kills is None:
        kills = _KILLS_WITH_FAULTS if faults else 0
    check_range("The number of kills", kills, 0, MOST_KILLS)
    check_range("The longest time to think", think[1], 0, MOST_THINKING_SECONDS)
    check_range("The shortest time to think", think[0], 0, think[1])
    crowd = Crowd(arrive_within, slow, leave)
    files = _files(Path(out)) if out else {}
    given = {"supergames": supergames, "seed": None if seed is None else str(seed)}
    changes = {key: value for key, value in given.items() if value is not None}
    with ExitStack() as stack:
        if folder is None and not Path("settings.py").is_file():
            scratch = tempfile.TemporaryDirectory(prefix="pdlab-", ignore_cleanup_errors=True)
            folder = init(stack.enter_context(scratch))
        lab = lab_folder(folder or ".")
        script = write_script(
            lab, config, subjects, changes, think=think, faults=faults, crowd=crowd
        )
        _warn_of_costs(script)
        if out:
            Path(out).mkdir(parents=True, exist_ok=True)
        if database is not None:
            stack.enter_context(borrowed(database))
        server = stack.enter_context(Server(lab, database=database))
        performance = Performance(server, script)
        performance.play([("kills", server.restart)] * kills, progress)
        result = performance.result()
    if (done := result.faults.get("kills", 0)) < kills:
        warn(f"Play was over after {done} of the {kills} kills. More supergames leave more time.")
    known = "".join(f"{number},{name}\r\n" for number, name in result.strategies.items())
    texts = result.exports | {"strategies": f"subject,strategy\r\n{known}"}
    for name, path in files.items():
        write_file(path, _as_demo(texts[name]).encode("utf-8-sig"))
    return result


def _as_demo(export: str) -> str:
    """An export with its rows marked as a demo, so that analyses never add them to real data."""
    rows = read_rows(export)
    if not rows or "demo" not in rows[0]:
        return export
    marked = io.StringIO()
    writer = csv.DictWriter(marked, rows[0])
    writer.writeheader()
    writer.writerows(row | {"demo": "1"} for row in rows)
    return marked.getvalue()


def _files(out: Path) -> dict[str, Path]:
    files = {name: out / f"rehearsal-{name}.csv" for name in (*EXPORTS, "strategies")}
    for path in files.values():
        if path.exists():
            raise PdlabError(f"{path} exists already. Choose another folder with --out.")
    return files


def _warn_of_costs(script: Script) -> None:
    if any(map(is_priced, script.lab.bots)):
        warn("The language model is really asked, at its price. --supergames 1 keeps that low.")
