"""In place of a server: replies of an assumed length, so that a run can be costed for nothing."""

import json

from bots.llm.limits import Deadline
from bots.llm.memory import NOTES
from bots.llm.options import Options
from bots.llm.replies import CHARACTERS_PER_TOKEN, ModelReply, ModelRequest, Tokens, estimate_input

DRY = "dry_run"
"""The `finish_reason` of a reply that only stands for one."""

_WHEN_REASONING = 1000


def assumed_reasoning(options: Options) -> int:
    """Hidden reasoning tokens in each call."""
    if options.reasoning_tokens is not None:
        return options.reasoning_tokens
    return _WHEN_REASONING if options.reasoning_effort not in ("", "none") else 0


class DrySender:
    """Answers each request at once, with a reply of the length that the options assume."""

    url = ""

    def __init__(self, options: Options) -> None:
        self._text = "{".ljust(options.reply_tokens * CHARACTERS_PER_TOKEN, ".")
        self._reasoning = assumed_reasoning(options)
        self._output = options.reply_tokens + self._reasoning
        if options.keeps_notes:
            self._output += len(NOTES) * options.notes_characters // CHARACTERS_PER_TOKEN

    def send(
        self, request: ModelRequest, deadline: Deadline, *, checking: bool = False
    ) -> ModelReply:
        schema = len(json.dumps(request.get("response_format", ""))) // CHARACTERS_PER_TOKEN
        tokens = Tokens(
            input=estimate_input(request) + schema,
            output=self._output,
            reasoning=self._reasoning,
            estimated=True,
        )
        return ModelReply(text=self._text, tokens=tokens, finish_reason=DRY)

    def greet(self) -> None:
        """There is no server to check."""

    def interrupt(self, reason: str) -> None:
        """Nothing waits."""
