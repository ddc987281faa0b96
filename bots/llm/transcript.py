"""Transcripts: from the notes that the lab keeps with each move, and from a store."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bots.llm.replies import Tokens
from bots.llm.store import (
    STORE_VERSION,
    StoredRequest,
    conversation_files,
    read_records,
)
from pd_game.errors import PdlabError
from pd_game.files.output_files import write_file
from pd_game.files.validation import check_version, validated


class Line(BaseModel):
    """One message of a conversation. Only a model's has `thinking` and `tokens`."""

    role: str
    text: str
    thinking: str = ""
    tokens: Tokens | None = None


class Notes(BaseModel):
    """What one move, or the writing of one message, added to the conversation.

    `received` has the partner's messages that are quoted in these `lines`, as they were written.
    `notebook` has the plans and insights of a model that keeps notes, as this move left them.
    Only earlier releases stored a `warning`.
    """

    version: int = STORE_VERSION
    settings: dict[str, Any]
    about: dict[str, str]
    lines: list[Line]
    failure: str = ""
    received: list[str] = []
    warning: str = ""
    notebook: dict[str, str] | None = None


def read_notes(notes: str) -> Notes:
    where = "A language model's stored move"
    try:
        content = json.loads(notes)
    except ValueError:
        raise PdlabError(f"{where} is damaged.") from None
    check_version(content, STORE_VERSION, where)
    return validated(Notes, content, where)


def rows_from_notes(notes: str) -> list[dict[str, str]]:
    """A row for each message of a move, all with the same keys.

    A partner's message, a warning and a failure are rows too, with those roles. Null
    characters are dropped, since a reader of CSV files may end the row at one.
    """
    if not notes:
        return []
    move = read_notes(notes)
    lines = [Line(role="partner", text=text) for text in move.received] + move.lines
    if move.warning:
        lines.append(Line(role="warning", text=move.warning))
    if move.failure:
        lines.append(Line(role="failure", text=move.failure))
    return [
        {
            "role": line.role,
            "text": line.text.replace("\0", ""),
            "thinking": line.thinking.replace("\0", ""),
            "model": str(move.settings.get("model", "")),
            "settings": json.dumps(move.settings),
            **move.about,
            **{
                f"{kind}_tokens": str(getattr(line.tokens, kind, ""))
                for kind in ("input", "output", "reasoning")
            },
        }
        for line in lines
    ]


def write_transcripts(store: str | Path) -> list[Path]:
    """Write each stored conversation of language models as a text file.

    Args:
        store: A study's folder, or the folder of a player's option ``store``.

    Returns:
        The files, which are in the store's folder ``transcripts``.
    """
    files = [path for path in conversation_files(store) if not path.name.startswith("check-")]
    if not files:
        raise PdlabError(f"{store} holds no stored conversations.")
    folder = Path(store) / "transcripts"
    folder.mkdir(exist_ok=True)
    written = []
    for file in files:
        if records := list(read_records(file)):
            written.append(folder / f"{file.stem}.txt")
            write_file(written[-1], "\n\n".join(_paragraphs(records)) + "\n")
    return written


def _paragraphs(records: list[StoredRequest]) -> Iterator[str]:
    last = None
    for record in records:
        follows = last is not None and record.after == last
        if last is None or record.about != records[0].about:
            facts = {**record.about, "server": record.server, "time": record.time}
            yield "\n".join(f"{name}: {value}" for name, value in facts.items())
        if last is not None and record.after is None and "memory" in record.about:
            yield "=== A new conversation, with the model's notes ==="
        elif last is not None and not follows:
            yield "=== The conversation is taken up again from an earlier point ==="
        for message in record.messages[1:] if follows else record.messages:
            yield _block(message["role"], message["content"])
        if reply := record.reply:
            if reply.thinking:
                yield _block("assistant, thinking", reply.thinking)
            role = f"assistant (unusable: {reply.fault})" if reply.fault else "assistant"
            yield _block(role, _spelled_out(reply.text or reply.refusal))
            last = record.key
        else:
            yield _block("error", str(record.error))


def _block(role: str, text: str) -> str:
    """A message under its role's heading, indented so that no reply can pass for a heading."""
    lines = ("".join(filter(str.isprintable, line.expandtabs())) for line in text.splitlines())
    return "\n".join([f"--- {role} ---", *(f"  {line}".rstrip() for line in lines)])


def _spelled_out(reply: str) -> str:
    try:
        return "\n".join(f"{name}: {value}" for name, value in json.loads(reply).items())
    except (ValueError, AttributeError, RecursionError):
        return reply
