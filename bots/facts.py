"""What the lab needs to know of a player name. The kinds of player are known only to `bots`."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from bots.names import PlayerName
from bots.registry import prepare
from bots.source import PlayerSource
from pd_lab.config.part import Part
from pd_lab.content.wording import BotFacts

_SLOW_TO_PREPARE = ("q", "llm", "axelrod", "person")


def facts_of(player: str, source: PlayerSource, *, summary: bool = True) -> BotFacts:
    """The facts of the name `player`, given the `source` that `prepare` made of it.

    The sentence on how cooperative it is can take seconds, and `summary=False` leaves it out.
    """
    states = source.strategy.states if source.strategy else ()
    kind = "strategy" if source.strategy else PlayerName.parse(player).kind
    return BotFacts(
        player_type=source.name,
        program=_program(kind, learns=source.learning is not None),
        file=digest(player),
        summary=source.summary if summary else "",
        talks=source.talks,
        waits=source.waits,
        states=[[state.cooperate, list(state.next)] for state in states],
    )


def quick_facts(parts: Iterable[Part]) -> dict[str, BotFacts]:
    """Enough facts to word the instructions, with nothing trained and no server asked."""
    facts = {}
    for part in parts:
        for player in part.players:
            name = PlayerName.parse(player)
            if name.kind in _SLOW_TO_PREPARE:
                learns = name.options.get("learn", "").lower() in ("true", "1", "yes", "on")
                is_model = name.kind == "llm"
                program = _program(name.kind, learns)
                facts[player] = BotFacts(player, program, talks=is_model, waits=is_model)
            else:
                facts[player] = facts_of(player, prepare(player, part.rules), summary=False)
    return facts


def digest(player: str) -> str:
    """The hash of the files that a player name points to; empty if there are none.

    A lab session stores it, and after a restart refuses a player whose file has changed.
    """
    files = [file for file in _files(PlayerName.parse(player)) if file.is_file()]
    return "+".join(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)


def transcript_rows(player: str, notes: str) -> list[dict[str, str]]:
    """The notes that a player stored with a move or a message, as rows of the transcripts."""
    if PlayerName.parse(player).kind == "llm":
        from bots.llm.transcript import rows_from_notes

        return rows_from_notes(notes)
    return [{"role": "notes", "text": notes}]


def is_priced(player: str) -> bool:
    """Whether asking a player may cost money."""
    return PlayerName.parse(player).kind == "llm"


def _files(name: PlayerName) -> list[Path]:
    """The files that a name may stand for. A saved fit of a user's model also has its code."""
    if name.kind in ("q", "strategy", "python"):
        return [name.path]
    if name.kind != "person":
        return []
    from pd_people.catalogue import code_file, is_code  # It loads numpy, which is slow.

    files = [code_file(name.argument) if is_code(name.argument) else name.path]
    if "code" in name.options:
        files.append(Path(name.options["code"]).expanduser())
    return files


def _program(kind: str, learns: bool) -> str:
    """The key of the text that describes a kind of player to subjects.

    If there is no such text, they are told only that it is a computer program.
    """
    return f"program_{kind}_learning" if learns else f"program_{kind}"
