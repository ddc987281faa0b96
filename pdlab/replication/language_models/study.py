"""A language model plays itself, in independent games of a fixed length in each (δ, R) cell."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from analysis.tables import write_decisions
from bots.llm.endpoint import refuse_keys
from bots.llm.options import player_type
from bots.llm.player import ModelSource, prepare_for_study
from bots.llm.transcript import write_transcripts
from bots.names import PlayerName
from pd_game.errors import PdlabError
from pd_game.files.output_files import check_file, check_page
from pd_game.player import Rules
from pdlab.replication.language_models.design import StudyDesign, settle_design, stored_design
from pdlab.replication.language_models.report import LanguageModelStudy
from pdlab.simulation.costs import describe_usage, usage_of
from pdlab.simulation.design import Treatment
from pdlab.simulation.engine import Progress, simulate
from pdlab.simulation.result import Simulation


def replicate_language_models(
    player: str | None,
    out: str | Path,
    *,
    deltas: Sequence[float] | None = None,
    rewards: Sequence[float] | None = None,
    games: int | None = None,
    rounds: int | None = None,
    options: Mapping[str, object] | None = None,
    dry_run: bool = False,
    offline: bool = False,
    seed: int | None = None,
    progress: Progress | None = None,
) -> LanguageModelStudy:
    """Run, resume or replay the study in the folder `out`, and write its report there.

    What isn't given is as in the folder's earlier run, or else as in Kasberger et al. (2023): 12
    cells of 250 games of 10 rounds.

    Args:
        player: ``llm:MODEL``, with any options. An offline replay needs none.
        out: The study's folder.
        deltas: The values of δ. Each is played with each reward.
        rewards: The values of R.
        games: The independent games in each cell.
        rounds: The rounds of a game.
        options: Further options of the player, such as ``{"budget": 20}``.
        dry_run: Ask no model and write nothing, but give the `usage` to expect.
        offline: Take all replies from the folder.
        seed: Makes the study repeatable. A resumed study keeps its own.
        progress: Called with the games that are over and their number.

    Returns:
        Cooperation and strategies in each cell, beside the published ones, and the usage.

    Example:
        >>> study = replicate_language_models("llm:any", "study", games=1, rounds=2, dry_run=True)
        >>> study.usage["calls"]
        73
    """
    folder = Path(out)
    check_page(folder / "report.html", folder)
    stored = stored_design(folder)
    check_file(folder / "decisions.csv", resumes=bool(stored))
    if offline and not stored:
        raise PdlabError(f"{folder} holds no study to replay.")
    if player is None and not (offline and stored):
        raise PdlabError("Name the player, such as llm:MODEL. Only an offline replay needs none.")
    added = {**(options or {}), "store": folder, **({"offline": True} if offline else {})}
    name = _with_options(player or (stored.player if stored else ""), added)
    wishes = {"deltas": deltas, "rewards": rewards, "games": games, "rounds": rounds, "seed": seed}
    design = settle_design(stored, {"player": player_type(name), **wishes}, folder)
    source = prepare_for_study(name, Rules(design.cells[0]), dry_run, design.seed)
    if dry_run:
        _play(design, source, progress)
        return LanguageModelStudy(design, usage_of([source])[0], pd.DataFrame(), ())
    with _alone_in(folder):
        if source.model.writes:
            design.save(folder)
        return _run(design, source, folder, progress)


def _with_options(player: str, added: Mapping[str, object]) -> PlayerName:
    name = PlayerName.parse(player)
    twice = set(name.options) & set(added)
    options = {**name.options, **{key: str(value) for key, value in added.items()}}
    own = (f"{key}={value}" for key, value in options.items() if key != "store")
    name = replace(name, text="&".join([name.text.partition("?")[0] + "?", *own]), options=options)
    refuse_keys(name)
    if name.kind != "llm":
        raise PdlabError("This study is for language models. Write the player as llm:MODEL.")
    if twice:
        raise PdlabError(f"Leave {', '.join(sorted(twice))} out of the name: the study sets it.")
    return name


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    try:
        with FileLock(folder / "study.lock", timeout=0):
            yield
    except Timeout:
        raise PdlabError(f"The study in {folder} is running already.") from None


def _play(design: StudyDesign, source: ModelSource, progress: Progress | None) -> Simulation:
    treatments = []
    for game in design.cells:
        member = ModelSource.of(source.model, source.templates, rules := Rules(game))
        treatments.append(
            Treatment(game.label, (member, member), rules, design.games, rounds=design.rounds)
        )
    return simulate(treatments, seed=design.seed, progress=progress)


def _run(
    design: StudyDesign, source: ModelSource, folder: Path, progress: Progress | None
) -> LanguageModelStudy:
    try:
        simulation = _play(design, source, progress)
    except PdlabError as error:
        with suppress(PdlabError):
            write_transcripts(folder)
        raise PdlabError(
            f"{error}\n{describe_usage(usage_of([source])[0])} Every reply is stored in {folder}: "
            "run the study again to resume it."
        ) from None
    decisions = simulation.decisions()
    write_decisions(decisions, folder / "decisions.csv")
    write_transcripts(folder)
    study = LanguageModelStudy(design, usage_of([source])[0], decisions, simulation.failures)
    study.report().save(folder / "report.html", folder)
    return study
