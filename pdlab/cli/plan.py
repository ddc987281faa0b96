"""pdlab plan."""

from pathlib import Path
from typing import Annotated, Any

import typer

from pd_game.errors import PdlabError
from pd_game.files.output_files import check_file, check_page
from pdlab.cli import reading
from pdlab.cli.options import Format, FormatOption, GameName, Payoffs, Reward, Seed, game_from
from pdlab.cli.output import emit, progress_bar, say

app = typer.Typer()


def _keys(flag: str, purpose: str) -> Any:
    return typer.Option(flag, metavar="KEY=VALUE,...", help=purpose)


@app.command()
def plan(
    delta: Annotated[
        float | None,
        typer.Option(help="The continuation probability δ.  [default: 0.9]"),
    ] = None,
    reward: Reward = None,
    payoffs: Payoffs = None,
    game: GameName = None,
    moves: Annotated[
        str | None, typer.Option(help="sequential: the roles move in turn, and see earlier moves.")
    ] = None,
    supergames: Annotated[
        int | None, typer.Option(help="The most that a subject plays.  [default: 15]")
    ] = None,
    subjects: Annotated[
        int | None, typer.Option(help="The subjects in one lab session.  [default: about 20]")
    ] = None,
    groups: Annotated[
        int | None,
        typer.Option(help="In place of --subjects: each treatment's matching groups in one."),
    ] = None,
    lab_sessions: Annotated[
        int | None,
        typer.Option(help="How many such lab sessions.  [default: 1, or as many as a study needs]"),
    ] = None,
    study: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A study file: plan its config, for its hypotheses."),
    ] = None,
    config: Annotated[
        str | None, typer.Option(metavar="NAME", help="The session config to start from.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option("--dir", help="The lab folder that has the config.")
    ] = None,
    changes: Annotated[
        list[str] | None, _keys("--set", "Other config keys, such as time_limit_minutes=60.")
    ] = None,
    versus: Annotated[
        list[str] | None, _keys("--versus", "The keys that differ in a second treatment.")
    ] = None,
    effect: Annotated[
        float | None,
        typer.Option(
            help="A difference in first rounds' measure to find the power for.  "
            "[default: 0.2 with one treatment]"
        ),
    ] = None,
    measure: Annotated[
        str | None,
        typer.Option(
            help="What the power is for: cooperation, efficiency or first_action.  "
            "[default: cooperation; efficiency with roles, prices or contributions]"
        ),
    ] = None,
    population: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SHARES|NAME|person:MODEL",
            help="Shares such as TFT=0.6,AllD=0.4, a published mix such as df2011_d75_r40, a group "
            "of the pilot, or people who learn, such as person:best. Once, or once for each "
            "treatment or part.  "
            "[default: person:best, pdlab's own model; in other games a guessed mix]",
        ),
    ] = None,
    pilot: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Choices to estimate the population from. Repeatable."),
    ] = None,
    columns: reading.Columns = None,
    cooperate: reading.Cooperate = None,
    actions: reading.Actions = None,
    pilot_subjects: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="A table with a row per subject of the pilot, to add its columns."
        ),
    ] = None,
    supergame_length: reading.SupergameLength = None,
    with_demos: reading.WithDemos = False,
    window: reading.WindowOption = None,
    tremble: Annotated[
        float | None,
        typer.Option(help="A subject's chance of an error.  [default: the population's, or 0.05]"),
    ] = None,
    correlation: Annotated[
        float | None,
        typer.Option(
            help="Variation between matching groups: the intraclass correlation of strategies.  "
            "[default: 0 with --population, else 0.16]"
        ),
    ] = None,
    strategies: Annotated[
        str | None,
        typer.Option(
            metavar="SET|NAMES|FILE",
            help="SFEM's candidates.  [default: df2011 and the population's]",
        ),
    ] = None,
    choice_seconds: Annotated[float, typer.Option(help="The mean time for a choice.")] = 6.0,
    assume: Annotated[
        list[str] | None,
        _keys(
            "--assume",
            "Guesses about people: delegate, follow, carry_over, answer_seconds, show_up, qualify, "
            "finish, other_minutes, wait_minutes and platform_fee.",
        ),
    ] = None,
    most_groups: Annotated[
        int, typer.Option(help="Where the power curve ends, in matching groups per treatment.")
    ] = 30,
    seed: Seed = None,
    out: Annotated[Path | None, typer.Option(help="An HTML page with tables and plots.")] = None,
    preregistration: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the study's preregistration: .html, .txt or .md."),
    ] = None,
    simulated: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write a simulated decision table as CSV, for drafts."),
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """Simulate a design, to see what it will cost and what it can show."""
    from pdlab.planning.design.settings import config_keys, key_values

    given: dict[str, Any] = {"delta": delta, "reward": reward, "supergames": supergames}
    given |= {"game": game, "moves": moves}
    if payoffs is not None:
        names = ("reward", "sucker", "temptation", "punishment")
        given |= zip(names, game_from(0, reward, payoffs).payoffs, strict=True)
    given = {key: value for key, value in given.items() if value is not None}
    keys = config_keys(changes or ())
    if twice := sorted(given.keys() & keys.keys()):
        raise PdlabError(f"{twice[0]} is given twice: by its option and with --set.")
    how_to_read = columns, cooperate, pilot_subjects, supergame_length, with_demos
    if (any(how_to_read) or actions) and not pilot:
        raise PdlabError(
            "--columns, --cooperate, --actions, --pilot-subjects, --supergame-length and "
            "--with-demos describe the file of a --pilot."
        )
    if "seed" in keys:
        raise PdlabError("Give the seed with --seed.")
    if out:
        check_page(out, inputs=reading.all_inputs(pilot, pilot_subjects))
    from analysis.study import read_study
    from analysis.tables import write_decisions
    from pdlab.planning.result import PREREGISTRATION_ENDINGS
    from pdlab.planning.study import plan

    if preregistration and not study:
        raise PdlabError("--preregistration is written from a study file. Give --study too.")
    for path, endings in ((preregistration, PREREGISTRATION_ENDINGS), (simulated, (".csv",))):
        if path:
            check_file(path, endings)
    if out and out == preregistration:
        raise PdlabError("Give --out and --preregistration different files.")
    stated = read_study(study) if study else None
    if stated and stated.registered and preregistration and preregistration.exists():
        raise PdlabError(
            f"{study} is registered, so {preregistration} may be the one that you submitted, and "
            "isn't replaced. For an amendment, give --preregistration another name."
        )

    decisions = reading.read_files(pilot, *how_to_read, game, actions) if pilot else None
    with progress_bar("Simulating") as progress:
        result = plan(
            config,
            study=stated,
            subjects=subjects,
            groups=groups,
            lab_sessions=lab_sessions,
            versus=config_keys(versus or ()),
            effect=effect,
            measure=measure,
            population=population,
            pilot=decisions,
            window=window,
            tremble=tremble,
            correlation=correlation,
            strategies=strategies,
            choice_seconds=choice_seconds,
            assume=key_values(assume or (), "show_up=0.8,finish=0.95"),
            most_groups=most_groups,
            folder=folder,
            seed=seed,
            progress=progress,
            **given | keys,
        )
    emit(form, result.table(), result.to_dict(), str(result))
    if out:
        result.save(out)
        say(f"Wrote {out}.")
    if simulated:
        write_decisions(result.simulated_decisions(), simulated)
        say(f"Wrote {simulated}.")
    if preregistration and stated:
        result.save_preregistration(preregistration)
        say(
            f"Wrote {preregistration}. Once you have submitted it, add this line at the top of "
            f'{study}: registered = "{stated.fingerprint}"'
        )
