"""What a model has before it in a turn: the whole conversation, or its notes and the last rounds.

A turn that fails is never settled, and so leaves the memory as it was.
"""

from collections import deque

from bots.llm.prompts import Prompts, quoted
from bots.llm.replies import Message
from bots.llm.transcript import Line, Notes

NOTES = ("plans", "insights")


class Conversation:
    """All `earlier` messages.

    What the model has yet to be told opens the next turn, so that user and assistant alternate.
    """

    def __init__(self) -> None:
        self.earlier: list[Message] = []
        self._news: list[str] = []

    def follow(self, prompts: Prompts) -> None:
        """The first rules, or new ones, apply from now on."""
        self._news += prompts.instructions()

    def tell(self, paragraph: str) -> None:
        self._news.append(paragraph)

    def end_round(self) -> None:
        """All of a round has been told."""

    def opening(self, match: int, round_number: int) -> list[str]:
        """The paragraphs that a turn begins with."""
        return list(self._news)

    def settle(self, turn: Notes, message: str = "") -> None:
        """Take in a finished turn, in which the model may have sent a `message`."""
        self.earlier += as_messages(turn.lines)
        self._news = []


class Notebook(Conversation):
    """Two notes that the model rewrites with each choice, as in Fish, Gonczarowski and Shorrer.

    Each turn is a new conversation, with the instructions, the notes and the last so many `rounds`.
    """

    def __init__(self, prompts: Prompts, rounds: int) -> None:
        super().__init__()
        self._prompts = prompts
        self._rounds: deque[list[str]] = deque(maxlen=rounds)
        self._notes = dict.fromkeys(NOTES, "")

    def follow(self, prompts: Prompts) -> None:
        self._prompts = prompts
        if self._rounds:
            self.tell(prompts.fill("notes_new_rules"))

    def end_round(self) -> None:
        self._rounds.append(self._news)
        self._news = []

    def opening(self, match: int, round_number: int) -> list[str]:
        fill = self._prompts.fill
        notes = {name: quoted(text) for name, text in self._notes.items()}
        paragraphs = self._prompts.instructions()
        paragraphs.append(fill("notes", match=match, round=round_number, **notes))
        if past := [line for told in self._rounds for line in told if line]:
            paragraphs += [fill("notes_history", number=self._rounds.maxlen), "\n".join(past)]
        return [*paragraphs, *self._news]

    def settle(self, turn: Notes, message: str = "") -> None:
        self._notes = turn.notebook or self._notes
        if message:
            self.tell(self._prompts.fill("notes_own_message", message=quoted(message)))


def as_messages(lines: list[Line]) -> list[Message]:
    return [{"role": line.role, "content": line.text} for line in lines]
