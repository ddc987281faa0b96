"""What the language models in a study use and cost, or would in a dry run."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from bots.llm.dry_run import assumed_reasoning
from bots.llm.model import LanguageModel
from bots.llm.player import ModelSource, prepare_for_study
from bots.llm.usage import CACHE_WRITE_FACTOR
from bots.names import PlayerName
from bots.registry import PlayerLike, prepare
from bots.source import PlayerSource
from pd_game.errors import PdlabError
from pd_game.player import Rules

_FURTHER_REASONING = 1000


def model_names(players: Sequence[PlayerLike]) -> dict[str, PlayerName]:
    """The names of the language models among the players, by their text."""
    names = {text: PlayerName.parse(text) for text in players if isinstance(text, str)}
    return {text: name for text, name in names.items() if name.kind == "llm"}


def prepare_players(
    players: Sequence[PlayerLike],
    rules: Sequence[Rules],
    seed: int | None,
    dry_run: bool = False,
    store: Path | None = None,
) -> tuple[PlayerSource, ...]:
    """Prepare a study's players, each for its `rules`.

    Language models whose names have no store get `store`. One that is named twice is prepared
    once, so that its budget covers all its seats and games.
    """
    names = model_names(players)
    if dry_run and not names:
        raise PdlabError("A dry run costs the requests of llm: players, and there is none.")
    if dry_run and any(isinstance(player, ModelSource) for player in players):
        raise PdlabError("A dry run needs each language model's name, not a prepared player.")
    default = {"store": str(store)} if store else {}
    models = {
        text: prepare_for_study(
            replace(name, options={**default, **name.options}), rules[0], dry_run, seed
        )
        for text, name in names.items()
    }

    def source(player: PlayerLike, own: Rules) -> PlayerSource:
        if isinstance(player, str) and (found := models.get(player)):
            return ModelSource.of(found.model, found.templates, own)
        return prepare(player, own)

    return tuple(source(player, own) for player, own in zip(players, rules, strict=True))


def usage_of(sources: Iterable[PlayerSource]) -> list[dict[str, Any]]:
    """For each model, this run's new requests, and the totals with those that were stored."""
    models = dict.fromkeys(source.model for source in sources if isinstance(source, ModelSource))
    return [_usage(model) for model in models]


def _usage(model: LanguageModel) -> dict[str, Any]:
    meter, options = model.meter, model.options
    usage = {
        "player": model.name,
        "dry_run": model.dry,
        **asdict(meter.new),
        "cost": meter.cost(meter.new),
        "total": {**asdict(meter.total), "cost": meter.cost(meter.total)},
    }
    if model.dry:
        price = options.output_price
        further = None if price is None else meter.new.calls * _FURTHER_REASONING * price / 1e6
        usage["assumed"] = {
            "reply_tokens": options.reply_tokens,
            "reasoning_tokens": assumed_reasoning(options),
        }
        if options.keeps_notes:
            usage["assumed"]["notes_characters"] = options.notes_characters
        usage["cost_of_1000_more_reasoning_tokens"] = further
    return usage


def describe_usage(usage: dict[str, Any]) -> str:
    """One entry of `usage_of`, in sentences."""
    verb = "would use about" if usage["dry_run"] else "used"
    sentences = [f"{usage['player']} {verb} {_amounts(usage)}."]
    if usage["total"]["calls"] > usage["calls"]:
        sentences.append(f"With the stored replies, that makes {_amounts(usage['total'])}.")
    if usage["dry_run"]:
        sentences.append(
            "This assumes reply_tokens={reply_tokens} and reasoning_tokens={reasoning_tokens} in "
            "each call, and that nothing is asked twice.".format(**usage["assumed"])
        )
        if "notes_characters" in usage["assumed"]:
            sentences.append("Each reply is also taken to have both notes at their full length.")
        further = usage["cost_of_1000_more_reasoning_tokens"]
        sentences.append(
            "For the cost, give input_price and output_price, per million tokens."
            if further is None
            else f"Each 1,000 more reasoning tokens a call would add {_money(further)}."
        )
    elif estimated := usage["total"]["estimated_calls"]:
        sentences.append(f"The server counted no tokens for {estimated:,} calls: we estimate them.")
    if written := usage["total"].get("cache_write_tokens"):
        sentences.append(
            f"{written:,} input tokens were written to the server's cache. They count at "
            f"cache_write_price, which by default is {CACHE_WRITE_FACTOR:g} times input_price."
        )
    return " ".join(sentences)


def _amounts(usage: dict[str, Any]) -> str:
    text = "{calls:,} calls, {input_tokens:,} input tokens and {output_tokens:,} output tokens"
    text += " ({reasoning_tokens:,} of them reasoning)" * bool(usage["reasoning_tokens"])
    text = text.format(**usage)
    return text if usage["cost"] is None else f"{text}, at a cost of {_money(usage['cost'])}"


def _money(amount: float) -> str:
    return f"{amount:.4f}" if 0 < amount < 1 else f"{amount:,.2f}"
