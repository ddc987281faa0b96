"""What requests use and cost, and the budget."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bots.llm.options import Options
from bots.llm.replies import Request, Tokens, Unfinished, estimate_input


@dataclass(frozen=True)
class Usage:
    """`output_tokens` include `reasoning_tokens`. `estimated_calls` came without a count."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0
    estimated_calls: int = 0

    def plus(self, tokens: Tokens) -> "Usage":
        return Usage(
            self.calls + 1,
            self.input_tokens + tokens.input,
            self.output_tokens + tokens.output,
            self.reasoning_tokens + tokens.reasoning,
            self.estimated_calls + tokens.estimated,
        )


class Meter:
    """Counts the `new` requests of this run, and the `total` with those in the store."""

    def __init__(self, options: Options, stored: Usage) -> None:
        self.new = Usage()
        self.total = stored
        self._options = options
        self._longest_reply = stored.output_tokens // max(stored.calls, 1)
        self._reserved: list[float] = []
        self._spent = False
        self._changed = threading.Condition()

    def cost(self, usage: Usage) -> float | None:
        if self._options.input_price is None:
            return None
        return self._price(usage.input_tokens, usage.output_tokens)

    def add(self, tokens: Tokens) -> None:
        with self._changed:
            self.new, self.total = self.new.plus(tokens), self.total.plus(tokens)
            self._longest_reply = max(self._longest_reply, tokens.output)

    @contextmanager
    def reserve(self, request: Request) -> Iterator[None]:
        """Set the request's likely cost aside, so that requests at once can't pass the budget."""
        if self._options.budget is None:
            yield
            return
        with self._changed:
            amount = self._wait_for_room(request, self._options.budget)
            self._reserved.append(amount)
        try:
            yield
        finally:
            with self._changed:
                self._reserved.remove(amount)
                self._changed.notify_all()

    def _wait_for_room(self, request: Request, budget: float) -> float:
        while not self._spent:
            limit = self._options.max_tokens or 0
            reply = limit if limit >= max(1, self._longest_reply) else 2 * self._longest_reply
            amount = self._price(2 * estimate_input(request), reply)
            used = self._price(self.total.input_tokens, self.total.output_tokens)
            # Until replies have shown how long they get, only a few are asked for at once.
            known = len(self._reserved) < max(1, self.total.calls)
            if known and used + sum(self._reserved) + amount <= budget:
                return amount
            if self._reserved:
                self._changed.wait()
            else:
                self._spent = True  # For good, or the rest would go on the first moves of games.
        raise Unfinished(f"{Unfinished.MARK} the budget of {budget:g} is used up.")

    def _price(self, input_tokens: int, output_tokens: int) -> float:
        prices = self._options.input_price or 0, self._options.output_price or 0
        return (input_tokens * prices[0] + output_tokens * prices[1]) / 1e6
