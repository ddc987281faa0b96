"""Reading a server's chat completion, in which nearly anything may be missing or null."""

import json
import re
from collections.abc import Callable

from pydantic import BaseModel, NonNegativeInt

from bots.llm.replies import (
    CHARACTERS_PER_TOKEN,
    REJECTED,
    ModelReply,
    ModelRequest,
    Tokens,
    estimate_input,
)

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
        """The answer and the reasoning before it.

        A server that doesn't know the model's way of thinking leaves the reasoning in the content.
        Some chat templates, such as DeepSeek-R1's, put the opening tag in the prompt.
        """
        content = self.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        thinking = str(self.reasoning_content or self.reasoning or "")
        if inline := _THINKING.match(text):
            return text[inline.end() :], thinking or inline[1].strip()
        before, closing_tag, after = text.partition("</think>")
        if closing_tag and not _is_json(text):  # In JSON, the tag is only quoted.
            return after.lstrip(), thinking or before.strip()
        return text, thinking


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: object = None


class _Details(BaseModel):
    reasoning_tokens: NonNegativeInt | None = None


class _PromptDetails(BaseModel):
    cache_write_tokens: NonNegativeInt | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    completion_tokens_details: _Details | None = None
    prompt_tokens_details: _PromptDetails | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None

    @property
    def cache_write(self) -> int:
        """The input tokens that were written to the server's cache.

        OpenAI and OpenRouter report them under one name, and gateways to Anthropic under another.
        """
        details = self.prompt_tokens_details or _PromptDetails()
        return details.cache_write_tokens or self.cache_creation_input_tokens or 0


class Completion(BaseModel):
    """The body of a server's response to a chat completion request."""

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

    def reply(self, request: ModelRequest, clean: Callable[[str], str]) -> ModelReply:
        """The reply of a completion that has choices. `clean` takes keys out of its texts."""
        assert self.choices
        choice = self.choices[0]
        message = choice.message or _Message()
        text, thinking = message.text_and_thinking()
        if "response_format" in request and not text.strip() and _is_json(thinking):
            text, thinking = thinking, ""  # LM Studio files a structured reply as reasoning.
        return ModelReply(
            text=clean(text),
            tokens=self._tokens(request, len(text) + len(thinking)),
            finish_reason=clean(choice.finish_reason or ""),
            refusal=clean(message.refusal or ""),
            thinking=clean(thinking),
            model=clean(self.model or ""),
        )

    def _tokens(self, request: ModelRequest, characters: int) -> Tokens:
        usage = self.usage
        if not usage or not usage.prompt_tokens:
            return _estimated(request, characters)
        # Some servers count reasoning in the total, but not among the completion tokens.
        completion = usage.completion_tokens or 0
        output = max(completion, (usage.total_tokens or 0) - usage.prompt_tokens)
        reasoning = (usage.completion_tokens_details or _Details()).reasoning_tokens
        return Tokens(
            input=usage.prompt_tokens,
            output=output,
            reasoning=reasoning or output - completion,
            cache_write=usage.cache_write,
        )


def rejected_reply(request: ModelRequest, text: str) -> ModelReply:
    """The reply that a server sent back inside an error, because it didn't fit the schema."""
    return ModelReply(text=text, tokens=_estimated(request, len(text)), finish_reason=REJECTED)


def exhausted_reply(request: ModelRequest) -> ModelReply:
    """The reply of a model that used up its tokens, where the server calls that an error."""
    limit = request.get("max_completion_tokens") or request.get("max_tokens") or 0
    tokens = Tokens(input=estimate_input(request), output=limit, estimated=True)
    return ModelReply(text="", tokens=tokens, finish_reason="length")


def _estimated(request: ModelRequest, characters: int) -> Tokens:
    output = characters // CHARACTERS_PER_TOKEN
    return Tokens(input=estimate_input(request), output=output, estimated=True)


def _is_json(text: str) -> bool:
    try:
        json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
