"""The store: a file of JSON lines for each conversation, and a line for each request.

A reply is found by the whole request within its own conversation's file, so games never share
one. A line holds only the messages added since the request that it comes `after`.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bots.llm.replies import Message, ModelReply, ModelRequest
from bots.llm.template_files import Templates
from pd_game.errors import PdlabError
from pd_game.files.output_files import write_file
from pd_game.files.validation import Model, check_version, read_json, validated

STORE_VERSION = 1
_MOST_BYTES = 50_000_000


class StoredRequest(BaseModel):
    """One line of a conversation's file: a request with its reply, or with the error it met."""

    version: int
    key: str
    after: str | None
    time: str
    server: str
    about: dict[str, str]
    settings: dict[str, Any]
    messages: list[Message]
    reply: ModelReply | None = None
    error: str | None = None


def fingerprint(content: object) -> str:
    """A hash of anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def requests_folder(store: str | Path) -> Path:
    return Path(store) / "requests"


def make_store(store: str | Path) -> None:
    try:
        requests_folder(store).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PdlabError(f"Can't make the store {store}: {error.strerror}.") from None


def conversation_files(store: str | Path) -> list[Path]:
    return sorted(requests_folder(store).glob("*.jsonl"))


def read_records(path: Path) -> Iterator[StoredRequest]:
    """The requests in a conversation's file.

    A last line without its line break was cut off by a kill, and doesn't count.
    """
    for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], 1):
        where = f"{path}, line {number}"
        if not line.strip():
            continue
        try:
            content = json.loads(line)
        except (ValueError, RecursionError):
            raise PdlabError(
                f"{where} is damaged. Restore the file, or delete it to have that conversation "
                "asked for again."
            ) from None
        check_version(content, STORE_VERSION, where)
        yield validated(StoredRequest, content, where)


class _StoredPrompts(BaseModel):
    version: int
    player: str
    prompt_version: str
    templates: dict[str, str]
    labels_by_seed: bool = False


def draws_labels(store: str, player: str) -> bool:
    """Whether the seed decides the first labels. Stores of earlier releases all began alike."""
    path = _prompts_file(store, player)
    return not path.exists() or read_stored(path, _StoredPrompts).labels_by_seed


def stored_templates(store: str, player: str) -> dict[str, str] | None:
    """The templates with which `player` began in this store."""
    path = _prompts_file(store, player)
    return read_stored(path, _StoredPrompts).templates if path.exists() else None


def keep_templates(store: str, player: str, templates: Templates) -> None:
    """Store the templates that a run uses, beside any that earlier runs of `player` used."""
    stored = stored_templates(store, player) or {}
    if templates.texts.keys() - stored.keys():
        texts = dict(sorted({**templates.texts, **stored}.items()))
        content = _StoredPrompts(
            version=STORE_VERSION,
            player=player,
            prompt_version=Templates(texts, templates.persona).version,
            templates=texts,
            labels_by_seed=draws_labels(store, player),
        )
        write_stored(_prompts_file(store, player), content)


def _prompts_file(store: str, player: str) -> Path:
    return requests_folder(store) / f"prompts-{fingerprint(player)[:16]}.json"


def read_stored(path: Path, model: type[Model]) -> Model:
    content = read_json(path, _MOST_BYTES)
    check_version(content, STORE_VERSION, path)
    return validated(model, content, str(path))


def write_stored(path: Path, content: BaseModel) -> None:
    """Write a JSON file that is whole or absent, whenever the process is killed."""
    write_file(path, content.model_dump_json(indent=2) + "\n")


class Log:
    """One conversation's file. `about` says whose it is."""

    def __init__(self, path: Path, about: Mapping[str, str]) -> None:
        self._path = path
        self._about = dict(about)
        self._records = {}
        for record in read_records(path) if path.exists() else ():
            self._records[record.key] = record
        self._last_key: str | None = None
        self._last_messages: list[Message] = []

    def find(self, request: ModelRequest) -> StoredRequest | None:
        record = self._records.get(fingerprint(request)) if self._records else None
        if record and record.reply:
            self._last_key, self._last_messages = record.key, request["messages"]
        return record

    def add(self, request: ModelRequest, server: str, outcome: ModelReply | str) -> None:
        """Append the request with its reply, or with the error it met."""
        messages, known = request["messages"], len(self._last_messages)
        follows = messages[:known] == self._last_messages
        record = StoredRequest(
            version=STORE_VERSION,
            key=fingerprint(request),
            after=self._last_key if follows else None,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
            server=server,
            about=self._about,
            settings={name: value for name, value in request.items() if name != "messages"},
            messages=messages[known:] if follows else messages,
            reply=outcome if isinstance(outcome, ModelReply) else None,
            error=outcome if isinstance(outcome, str) else None,
        )
        self._append(record.model_dump_json().encode() + b"\n")
        if record.reply:
            self._last_key, self._last_messages = record.key, messages

    def _append(self, line: bytes) -> None:
        with self._path.open("a+b") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    file.truncate(self._path.read_bytes().rfind(b"\n") + 1)
            file.write(line)
