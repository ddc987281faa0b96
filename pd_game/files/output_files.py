"""Every file that pdlab writes for a user: where it may go, and writing it whole or not at all.

A command calls `check_file` or `check_folder` before it starts its work, so that a wrong path
costs nothing. Folders that are missing are made when the file is written.

No command replaces data that it can't make again. `check_file` lets it replace a page, a figure
or a result that pdlab computed, and nothing else.
"""

import hashlib
import json
import os
import re
import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from glob import glob
from pathlib import Path
from typing import BinaryIO

from pd_game.errors import PdlabError, warn
from pd_game.table import HUMAN

FIGURE_ENDINGS = (".png", ".pdf", ".svg")
PAGE_ENDINGS = (".html", ".htm")
_DOCUMENT_ENDINGS = (*FIGURE_ENDINGS, *PAGE_ENDINGS, ".tex", ".docx")

_COMPUTED = {
    "simulated choices": r"(?=.*,player_type,)(?!.*,demo\b).*,table_version\b",
    "a trace": r"treatment,subject,player_type,supergame,round,",
    "posteriors": r"group,(?:\w+,)*subject,(?!.*\bround\b).*\n.*,(?:[01]\.\d+|[\d.]+e-\d+)\s",
    "shares over time": r"group,first,last,",
    "subjects' parameters": r"model,(?:\w+,)*subject,choices,",
    "regressions as CSV": r"kind,term,statistic,",
    "regressions as text": r"(?:.*\n)+ *Observations +[\d,]+",
    "a fit or a policy": r'\{\s*"format": "pdlab-(?:people|q-policy)"',
}
"""How each kind of file begins that a command can compute again."""
_SIMULATED_PEOPLE = r"session,.*\n(?:simulated-\d+,.*\n)+[^\n]*\Z"
"""A plan's decision table, as far as it is read."""
_HEAD_BYTES = 2**18

RECEIPT = ".pdlab-files.json"
"""Lists the files that pdlab wrote in a folder, so that a later run can tell them from a user's."""
_RECEIPT_VERSION = 1


def expand_patterns(names: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files that `names` stand for. Windows' shells leave it to the program to expand *.csv."""
    paths = []
    for path in map(Path, names):
        matches = [] if path.exists() else sorted(glob(str(path)))  # noqa: PTH207
        paths += [Path(match) for match in matches] or [path]
    return paths


def check_file(
    path: str | Path,
    endings: Sequence[str] = (),
    inputs: Iterable[str | Path] = (),
    resumes: bool = False,
) -> None:
    """Refuse a file that can't be written, has none of the `endings`, or holds data or an input.

    A run that `resumes` from a language model's stored replies may replace that model's choices.
    """
    _check_place(path, endings, inputs)
    path = Path(path)
    is_document = path.suffix.lower() in _DOCUMENT_ENDINGS
    if path.is_file() and not is_document and (held := _irreplaceable(path, resumes)):
        raise PdlabError(
            f"{path} holds {held}, so pdlab won't replace it. Choose another name, or delete "
            "that file yourself."
        )


def _irreplaceable(path: Path, resumes: bool) -> str:
    """What a file holds that can't be computed again, in words; nothing if it may be replaced."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        head = file.read(_HEAD_BYTES)
        if re.match(_SIMULATED_PEOPLE, head):
            return ""
        if head.strip() and not any(re.match(start, head) for start in _COMPUTED.values()):
            return "something other than a result that pdlab computed"
        lines = head + file.readline() if ",round," in head.partition("\n")[0] else ""
        while lines:
            if f",{HUMAN}," in lines:
                return "people's choices"
            if not resumes and (",llm:" in lines or ',"llm:' in lines):
                return "a language model's choices"
            lines = file.read(_HEAD_BYTES) + file.readline()
    return ""


def _check_place(
    path: str | Path, endings: Sequence[str] = (), inputs: Iterable[str | Path] = ()
) -> None:
    """Refuse a file that can't be written, has none of the `endings` or is one of the `inputs`."""
    path = Path(path)
    if path.is_dir() or (endings and path.suffix.lower() not in endings):
        wanted = f" that ends in {' or '.join(filter(None, endings))}" if endings else ""
        raise PdlabError(f'The result can\'t be saved as "{path}". Give a file{wanted}.')
    if not path.exists():
        check_folder(path.parent)
        return
    if any(source.exists() and path.samefile(source) for source in expand_patterns(inputs)):
        raise PdlabError(
            f"The output would overwrite {path}, one of the files to read. Choose another name."
        )
    try:
        path.open("ab").close()
    except OSError as error:
        raise _unwritable(path, error) from None


def check_folder(folder: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a folder that can't be made or written in, or that holds one of the `inputs`."""
    folder = Path(folder)
    for source in expand_patterns(inputs):
        if source.resolve().parent == folder.resolve():
            raise PdlabError(f"The output could overwrite {source}. Choose another place for it.")
    nearest = next(place for place in (folder, *folder.resolve().parents) if place.exists())
    if not nearest.is_dir():
        raise PdlabError(f"Can't write in {nearest}: it is a file, not a folder.")
    if not os.access(nearest, os.W_OK):
        raise PdlabError(f"Can't write in {nearest}: permission denied.")


def check_new_folder(folder: str | Path) -> None:
    """Refuse a folder that can't be made, or that has anything in it."""
    check_folder(folder)
    if Path(folder).is_dir() and any(Path(folder).iterdir()):
        raise PdlabError(f"{folder} isn't empty. Choose a new folder, or delete that one first.")


def check_page(
    path: str | Path, files: str | Path | None = None, inputs: Sequence[str | Path] = ()
) -> None:
    """Refuse an HTML page, or the folder `files` for its tables and figures, as above."""
    check_file(path, PAGE_ENDINGS, inputs)
    if files is not None:
        check_folder(Path(files, "tables"), inputs)
        check_folder(Path(files, "figures"), inputs)


@contextmanager
def drafting(path: str | Path, private: bool = False) -> Iterator[Path]:
    """Yield an empty file to fill, which takes the name `path` only once it is whole and on disk.

    With `private`, only its owner may read it. If the block fails, `path` stays as it was.
    """
    _check_place(path)
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # A device or a pipe can't be replaced.
        yield Path(path)
        return
    # Readers of Parquet folders pass over hidden files, and `otree zip` goes by the ending.
    draft = target.with_name(f".unfinished-{os.getpid()}-{threading.get_ident()}-{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600 if private else 0o666)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise _unwritable(Path(path), error) from None
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: str | Path, private: bool = False) -> Iterator[BinaryIO]:
    """Like `drafting`, with the draft open for writing bytes."""
    with drafting(path, private) as draft, draft.open("wb") as file:
        yield file


@contextmanager
def drafting_folder(folder: str | Path) -> Iterator[Path]:
    """Yield a folder to fill, whose files move to the new or empty `folder` if all goes well."""
    check_new_folder(folder)
    target = Path(folder).resolve()
    draft = target / f".unfinished-{os.getpid()}"
    draft.mkdir(parents=True)
    try:
        yield draft
        for entry in list(draft.iterdir()):
            entry.rename(target / entry.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_file(path: str | Path, content: str | bytes, private: bool = False) -> None:
    """Write a file whole or not at all. Text is saved as UTF-8, with its line ends as they are."""
    with replacing(path, private) as file:
        file.write(_as_bytes(content))


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write all of the files or, as on a full disk, none."""
    with ExitStack() as drafts:
        for path, content in contents.items():
            with drafts.enter_context(drafting(path)).open("wb") as file:
                file.write(_as_bytes(content))
                file.flush()
                os.fsync(file.fileno())  # A full disk may show only now.


def write_folder(
    folder: str | Path,
    kind: str,
    contents: Mapping[str, str | bytes],
    beside: Mapping[Path, str | bytes] | None = None,
) -> None:
    """Write files by their names within `folder`, and remove stale ones of that `kind`.

    They and the files `beside` them, which may lie anywhere, are written all or not at all.
    """
    digests = {name: hashlib.sha256(_as_bytes(one)).hexdigest() for name, one in contents.items()}
    files = {Path(folder, name): content for name, content in contents.items()}
    _renew(Path(folder), kind, digests, {**files, **(beside or {})})


def remove_stale(folder: str | Path, kind: str, written: Iterable[str]) -> None:
    """Delete what an earlier run of this `kind` wrote in `folder`, and this has not `written`."""
    _renew(Path(folder), kind, {name: _digest(Path(folder, name)) for name in written}, {})


def _renew(
    folder: Path, kind: str, current: dict[str, str], files: dict[Path, str | bytes]
) -> None:
    """Write `files` with a receipt of the `current` digests, and delete an earlier run's others.

    Only a file that the folder's receipt lists, and that is unchanged since, is ever deleted.
    Other files that could be taken for results of this run are named in a warning.
    """
    receipts = _read_receipts(folder)
    if current or kind in receipts:
        listed = receipts | {kind: current}
        receipt = {"format": "pdlab-files", "version": _RECEIPT_VERSION, "files": listed}
        files = files | {folder / RECEIPT: json.dumps(receipt, indent=1, sort_keys=True) + "\n"}
    write_files(files)
    kept = set()
    for name, digest in receipts.get(kind, {}).items():
        file = folder / name
        if name in current or not file.is_file():
            continue
        if file.resolve().is_relative_to(folder.resolve()) and _digest(file) == digest:
            file.unlink()
        else:
            kept.add(name)
    for name in current:
        if (place := Path(name).parent) != Path():
            neighbours = (folder / place).glob(f"*{Path(name).suffix}")
            kept |= {file.relative_to(folder).as_posix() for file in neighbours}
    if kept := kept - current.keys():
        warn(f"{folder} also holds files that this run didn't write: {', '.join(sorted(kept))}.")


def _read_receipts(folder: Path) -> dict[str, dict[str, str]]:
    """For each kind of output, its files' digests. Without a sound receipt, no file is ours."""
    try:
        receipt = json.loads((folder / RECEIPT).read_bytes())
        if receipt["version"] != _RECEIPT_VERSION:
            return {}
        return {kind: dict(files) for kind, files in receipt["files"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unwritable(path: Path, error: OSError) -> PdlabError:
    message = f"Can't write {path}: {error.strerror or error}."
    if isinstance(error, PermissionError) and path.exists():
        message += " If it is open in Excel or another program, close it."
    return PdlabError(message)
