"""Reading a server's chat completion, in which nearly anything may be missing or null."""

from collections.abc import Callable

from pydantic import AliasChoices, BaseModel, Field, NonNegativeInt

from bots.llm.replies import CHARACTERS_PER_TOKEN, Reply, Request, Tokens, estimate_input


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    thinking: object = Field(
        default=None, validation_alias=AliasChoices("reasoning_content", "reasoning")
    )


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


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

    def reply(self, request: Request, clean: Callable[[str], str]) -> Reply:
        choice = self.choices[0] if self.choices else _Choice()
        message = choice.message or _Message()
        content = message.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        thinking = str(message.thinking or "")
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
