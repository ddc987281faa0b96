"""Noticing a server that silently drops the start of a long conversation, as Ollama does."""

from bots.llm.replies import ModelRequest, Tokens, estimate_input

_FEWEST_OF_THE_ESTIMATE = 0.4
"""No tokeniser makes so few tokens of a text, as a share of our estimate."""


class ContextWatch:
    """Compares the server's count of each prompt with the length of one conversation.

    A server that always gives the count of the short request that `checked` it doesn't really
    count. If it gave none for that request, the conversation's first count takes its place.
    """

    def __init__(self, checked: Tokens) -> None:
        self._first_count = None if checked.estimated else checked.input
        self.restart()

    def restart(self) -> None:
        """A new conversation begins, whose length says nothing of the last one's."""
        self._last_form: object = None
        self._last_estimate = 0
        self._last_count = 0

    def seems_cut(self, request: ModelRequest, tokens: Tokens) -> bool:
        """Whether the count is far too low, or has stopped growing while the conversation grew."""
        if tokens.estimated:
            return False
        self._first_count = self._first_count or tokens.input
        if tokens.input == self._first_count:
            return False
        estimate = estimate_input(request)
        form = request.get("response_format")  # Some servers count the schema too.
        grew = form == self._last_form and estimate > self._last_estimate
        stalled = grew and tokens.input <= self._last_count
        self._last_form, self._last_estimate, self._last_count = form, estimate, tokens.input
        return stalled or tokens.input < _FEWEST_OF_THE_ESTIMATE * estimate
