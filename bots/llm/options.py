"""The options in ``llm:MODEL?key=value``. docs/reference/language-models.md explains each."""

import json
import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, Json, field_validator, model_validator

from bots.names import PlayerName

Output = Literal["schema", "line"]

_Amount = Annotated[float, Field(ge=0)]

# These say how a run is carried out, not who plays, so they are no part of the `player_type`.
_OF_THE_RUN = {
    *("key_env", "concurrency", "per_minute", "timeout", "patience", "store", "offline"),
    *("input_price", "output_price", "cache_write_price", "budget"),
    *("reply_tokens", "reasoning_tokens", "check_context"),
}
_OWN_FIELDS = {"model", "messages", "response_format", "stream", "n"}


class Options(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """The options in a model's name: its server, its settings, its prompts and its limits."""

    base_url: str = ""
    key_env: str = ""

    temperature: Annotated[_Amount | None, BeforeValidator(lambda text: text or None)] = 1
    max_tokens: int | None = Field(None, ge=1)
    reasoning_effort: str = ""
    send_seed: bool = False
    extra: Json[dict[str, Any]] | None = None

    prompts: str = ""
    persona: str = ""
    labels: str = "J,F"
    control_questions: bool = True
    output: Output | Literal["auto"] = "auto"
    reasoning_characters: int | None = Field(None, ge=1, le=100_000)
    attempts: int = Field(3, ge=1, le=20)
    memory: Literal["conversation", "notes"] = "conversation"
    history: int = Field(10, ge=1, le=1000)
    notes_characters: int = Field(1000, ge=1, le=100_000)

    concurrency: int = Field(16, ge=1, le=512)
    per_minute: float | None = Field(None, ge=0.1)
    timeout: float = Field(300, gt=0, le=86_400)
    patience: float = Field(3600, ge=0, le=604_800)

    check_context: bool = True

    store: str = ""
    offline: bool = False
    input_price: _Amount | None = None
    output_price: _Amount | None = None
    cache_write_price: _Amount | None = None
    budget: _Amount | None = None
    reply_tokens: int = Field(150, ge=1, le=100_000)
    reasoning_tokens: int | None = Field(None, ge=0, le=1_000_000)

    @field_validator("key_env")
    @classmethod
    def _names_a_variable(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}", name):
            raise ValueError("give the name of an environment variable, in capitals, not the key.")
        return name

    @field_validator("labels")
    @classmethod
    def _two_labels(cls, labels: str) -> str:
        found = re.fullmatch(r"(\w{1,20}) *, *(\w{1,20})", labels)
        if not found or found[1].casefold() == found[2].casefold():
            raise ValueError("give two different words or letters, such as J,F.")
        return f"{found[1]},{found[2]}"

    @field_validator("extra")
    @classmethod
    def _leaves_the_protocol_alone(cls, extra: dict[str, Any]) -> dict[str, Any]:
        if taken := _OWN_FIELDS & set(extra):
            raise ValueError(f"it can't set {', '.join(sorted(taken))}.")
        json.dumps(extra, allow_nan=False)
        return extra

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if (self.input_price is None) != (self.output_price is None):
            raise ValueError("Give both input_price and output_price, per million tokens.")
        if self.budget is not None and self.input_price is None:
            raise ValueError("A budget needs input_price and output_price, per million tokens.")
        if self.cache_write_price is not None and self.input_price is None:
            raise ValueError("cache_write_price needs input_price and output_price too.")
        if self.offline and not self.store:
            raise ValueError("offline needs store=FOLDER, the folder of the stored replies.")
        if not self.keeps_notes and {"history", "notes_characters"} & self.model_fields_set:
            raise ValueError("history and notes_characters need memory=notes.")
        return self

    @property
    def keeps_notes(self) -> bool:
        return self.memory == "notes"

    def settings(self, model: str) -> dict[str, Any]:
        """The fields of every request. Newer models reject fields they don't know, even null."""
        fields = {
            "model": model,
            "temperature": None if self.temperature is None else float(self.temperature),
            "max_completion_tokens": self.max_tokens,
            "reasoning_effort": self.reasoning_effort or None,
        }
        given = {name: value for name, value in fields.items() if value is not None}
        return given | (self.extra or {})


def player_type(name: PlayerName) -> str:
    """The name without the options of the run, so that a replay gives the same table."""
    kept = [f"{key}={text}" for key, text in sorted(name.options.items()) if key not in _OF_THE_RUN]
    return f"llm:{name.argument}" + ("?" + "&".join(kept) if kept else "")
