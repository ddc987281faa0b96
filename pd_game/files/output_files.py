"""Every file that pdlab writes for a user: where it may go, and writing it whole or not at all.

A command calls `check_file` or `check_folder` before it starts its work, so that a wrong path
costs nothing. Folders that are missing are made when the file is written.
"""

import hashlib
import json
import os
import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from glob import glob
from pathlib import Path
from typing import BinaryIO

from pd_game.errors import PdlabError, warn

FIGURE_ENDINGS = (".png", ".pdf", ".svg")
PAGE_ENDINGS = (".html", ".htm")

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
    check_file(path)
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
        file.write(content.encode() if isinstance(content, str) else content)


def write_folder(folder: str | Path, kind: str, contents: Mapping[str, str | bytes]) -> None:
    """Write files by their names within `folder`, and then `remove_stale` ones of that `kind`."""
    for name in contents:
        check_file(Path(folder, name))
    for name, content in contents.items():
        write_file(Path(folder, name), content)
    remove_stale(folder, kind, contents)


def remove_stale(folder: str | Path, kind: str, written: Iterable[str]) -> None:
    """Delete what an earlier run of this `kind` wrote in `folder`, and this run has not `written`.

    Only a file that the folder's receipt lists, and that is unchanged since, is ever deleted.
    Other files that could be taken for results of this run are named in a warning.
    """
    folder = Path(folder)
    receipts = _read_receipts(folder)
    current = {name: _digest(folder / name) for name in written}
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
    if current or kind in receipts:
        files = receipts | {kind: current}
        receipt = {"format": "pdlab-files", "version": _RECEIPT_VERSION, "files": files}
        write_file(folder / RECEIPT, json.dumps(receipt, indent=1, sort_keys=True) + "\n")


def _read_receipts(folder: Path) -> dict[str, dict[str, str]]:
    """For each kind of output, its files' digests. Without a sound receipt, no file is ours."""
    try:
        receipt = json.loads((folder / RECEIPT).read_bytes())
        if receipt["version"] != _RECEIPT_VERSION:
            return {}
        return {kind: dict(files) for kind, files in receipt["files"].items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unwritable(path: Path, error: OSError) -> PdlabError:
    message = f"Can't write {path}: {error.strerror or error}."
    if isinstance(error, PermissionError) and path.exists():
        message += " If it is open in Excel or another program, close it."
    return PdlabError(message)
