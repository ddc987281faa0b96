"""pdlab replicate language-models, pdlab prompts and pdlab transcripts."""

from pathlib import Path
from typing import Annotated, Any

import typer

from pdlab.cli.options import Format, FormatOption, Seed, numbers
from pdlab.cli.output import emit, progress_bar, say

app = typer.Typer()
replicate = typer.Typer()

DryRun = Annotated[
    bool,
    typer.Option("--dry-run", help="Only count language models' calls, tokens and cost."),
]


def say_usage(usage: list[dict[str, Any]]) -> None:
    from pdlab.simulation.costs import describe_usage

    for entry in usage:
        say(describe_usage(entry))


def emit_dry_run(form: Format, usage: list[dict[str, Any]]) -> None:
    import pandas as pd

    from pdlab.simulation.costs import describe_usage

    table = pd.json_normalize(usage, sep="_")
    emit(form, table, {"usage": usage}, "\n".join(map(describe_usage, usage)))


@replicate.command("language-models")
def language_models(
    out: Annotated[Path, typer.Option(help="The study's folder. Name it again to resume.")],
    player: Annotated[
        str | None, typer.Argument(help="llm:MODEL, with any options. --offline needs none.")
    ] = None,
    delta: Annotated[
        str | None, typer.Option(help="A comma list.  [default: 0.5,0.75,0.9,0.95]")
    ] = None,
    reward: Annotated[str | None, typer.Option(help="A comma list.  [default: 32,40,48]")] = None,
    games: Annotated[int | None, typer.Option(help="Games a cell.  [default: 250]")] = None,
    rounds: Annotated[int | None, typer.Option(help="Rounds a game.  [default: 10]")] = None,
    dry_run: DryRun = False,
    offline: Annotated[
        bool, typer.Option("--offline", help="Replay the stored study, without any server.")
    ] = False,
    input_price: Annotated[float | None, typer.Option(help="Per million input tokens.")] = None,
    output_price: Annotated[float | None, typer.Option(help="Per million output tokens.")] = None,
    budget: Annotated[
        float | None, typer.Option(help="Stop at this cost, earlier runs of the study included.")
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(help="Requests at once.  [default: 16]")
    ] = None,
    per_minute: Annotated[float | None, typer.Option(help="Requests a minute, at most.")] = None,
    seed: Seed = None,
    form: FormatOption = Format.table,
) -> None:
    """Let a language model play itself in the design of Kasberger et al. (2023)."""
    from pdlab.replication.language_models.study import replicate_language_models

    flags = {
        "input_price": input_price,
        "output_price": output_price,
        "budget": budget,
        "concurrency": concurrency,
        "per_minute": per_minute,
    }
    with progress_bar("Counting" if dry_run else "Playing") as progress:
        study = replicate_language_models(
            player,
            out,
            deltas=None if delta is None else numbers("delta", delta),
            rewards=None if reward is None else numbers("reward", reward),
            games=games,
            rounds=rounds,
            options={name: value for name, value in flags.items() if value is not None},
            dry_run=dry_run,
            offline=offline,
            seed=seed,
            progress=progress,
        )
    if dry_run:
        emit_dry_run(form, [study.usage])
        return
    say_usage([study.usage])
    say(f"Wrote report.html, decisions.csv and transcripts in {out}. The seed was {study.seed}.")
    emit(form, study.cells, study.to_dict(), str(study))


@app.command()
def prompts(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Copy language models' prompt templates into a folder, to edit them."""
    from bots.llm.template_files import write_prompts

    count = len(write_prompts(folder))
    say(f'Wrote {count} templates. Use them with "llm:MODEL?prompts={folder}".')


@app.command()
def transcripts(
    store: Annotated[Path, typer.Argument(help="A study's folder, or a player's store.")],
) -> None:
    """Write language models' stored conversations as text files."""
    from bots.llm.transcript import write_transcripts

    written = write_transcripts(store)
    say(f"Wrote {len(written):,} transcripts to {store / 'transcripts'}.")
