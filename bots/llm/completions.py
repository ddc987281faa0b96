"""Reading a server's chat completion, in which nearly anything may be missing or null."""

import re
from collections.abc import Callable

from pydantic import BaseModel, NonNegativeInt

from bots.llm.replies import CHARACTERS_PER_TOKEN, Reply, Request, Tokens, estimate_input

_THINKING = re.compile(r"\s*<think>(.*?)(?:</think>\s*|\Z)", re.DOTALL)
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: object = None
    reasoning: object = None

    def text_and_thinking(self) -> tuple[str, str]:
        """A server that doesn't know the model's way of thinking leaves that in the content."""
        content = self.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        thinking = str(self.reasoning_content or self.reasoning or "")
        if inline := _THINKING.match(text):
            return text[inline.end() :], thinking or inline[1].strip()
        return text, thinking


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: object = None


class _Details(BaseModel):
    reasoning_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    completion_tokens_details: _Details | None = None


class Completion(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    model: str | None = None
    error: object = None

    @property
    def failure(self) -> object:
        """The error that came with status 200, if any. It is the server's, not the model's."""
        if not self.choices:
            return self.error
        choice = self.choices[0]
        if choice.finish_reason in _BROKEN_OFF:
            return choice.error or self.error or f"finish_reason: {choice.finish_reason}"
        return choice.error

    def reply(self, request: Request, clean: Callable[[str], str]) -> Reply:
        choice = self.choices[0] if self.choices else _Choice()
        message = choice.message or _Message()
        text, thinking = message.text_and_thinking()
        return Reply(
            text=clean(text),
            tokens=self._tokens(request, len(text) + len(thinking)),
            finish_reason=clean(choice.finish_reason or ""),
            refusal=clean(message.refusal or ""),
            thinking=clean(thinking),
            model=clean(self.model or ""),
        )

    def _tokens(self, request: Request, characters: int) -> Tokens:
        usage = self.usage
        if not usage or not usage.prompt_tokens:
            output = characters // CHARACTERS_PER_TOKEN
            return Tokens(input=estimate_input(request), output=output, estimated=True)
        # Some servers count reasoning in the total, but not among the completion tokens.
        completion = usage.completion_tokens or 0
        output = max(completion, (usage.total_tokens or 0) - usage.prompt_tokens)
        reasoning = (usage.completion_tokens_details or _Details()).reasoning_tokens
        return Tokens(
            input=usage.prompt_tokens, output=output, reasoning=reasoning or output - completion
        )
