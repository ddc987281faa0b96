"""What goes to a server and what comes back."""

from typing import Any

from pydantic import BaseModel

from pd_game.errors import PdlabError
from pd_game.player import PlayerFailure

CHARACTERS_PER_TOKEN = 4
_TOKENS_AROUND_A_MESSAGE = 4

Message = dict[str, str]
"""``role`` and ``content``."""

Request = dict[str, Any]
"""The body of a chat completion request."""


class Tokens(BaseModel, frozen=True):
    """`output` includes `reasoning`. They are `estimated` where the server counted none."""

    input: int
    output: int
    reasoning: int = 0
    estimated: bool = False


class Reply(BaseModel, frozen=True):
    """`thinking` is reasoning that the server gives apart from the text; it is never sent back."""

    text: str
    tokens: Tokens
    finish_reason: str = ""
    refusal: str = ""
    thinking: str = ""
    model: str = ""

    @property
    def fault(self) -> str:
        """Why this can't be an answer, whatever its form."""
        if self.finish_reason == "length":
            return "it was cut short (raise max_tokens, or the server's context)"
        if self.finish_reason == "content_filter":
            return "a content filter stopped it"
        if self.refusal:
            return "the model refused"
        return "" if self.text.strip() else "it was empty"


class RunStopped(PdlabError):
    """No further request can succeed: a wrong key, an empty account, an unknown model."""


class Unfinished(PlayerFailure):
    """The game could go on, but the budget is spent or, offline, the stored replies end."""

    MARK = "Unfinished:"
    """How its reason starts."""


def estimate_input(request: Request) -> int:
    characters = sum(len(message["content"]) for message in request["messages"])
    return characters // CHARACTERS_PER_TOKEN + _TOKENS_AROUND_A_MESSAGE * len(request["messages"])
