"""Options of the commands that read decision tables."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pdlab.cli.output import say

if TYPE_CHECKING:
    import pandas as pd

    from analysis.readers import Checked
    from analysis.sample import SampleOptions

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE",
        help="Choices as CSV, TSV, Excel, Stata, R, Parquet, z-Tree or oTree files, or a "
        "folder from pdlab train.",
    ),
]
Columns = Annotated[
    str | None,
    typer.Option(
        "--columns",
        metavar="OURS=THEIRS,...",
        help="Which column holds what, such as subject=id,supergame=match,action=coop.",
    ),
]
Cooperate = Annotated[
    str | None,
    typer.Option("--cooperate", metavar="LABEL", help="The action that is cooperation, such as A."),
]
Game = Annotated[
    str | None,
    typer.Option(
        "--game",
        metavar="NAME",
        help="The data's game, if not the dilemma: see pdlab game.",
    ),
]
Actions = Annotated[
    str | None,
    typer.Option(
        "--actions",
        metavar="LABELS",
        help="The file's actions, such as r,p,s. With --game, in the order of its actions.",
    ),
]
Subjects = Annotated[
    list[Path] | None,
    typer.Option(
        "--subjects",
        metavar="FILE",
        help="A table with a row per subject, whose columns are added. A lab's subjects.csv can "
        "also stand among the files.",
    ),
]
SupergameLength = Annotated[
    int | None,
    typer.Option(
        "--supergame-length",
        metavar="N",
        min=1,
        help="The rounds in each supergame, where no column numbers the supergames.",
    ),
]
WithDemos = Annotated[
    bool, typer.Option("--with-demos", help="Keep the play of demos and of oTree's test bots.")
]
WindowOption = Annotated[
    str | None,
    typer.Option(
        "--window",
        metavar="WINDOW",
        help="Analyse only some supergames (last:5, first:5, first-half, second-half, "
        "after-round:110, supergames:5-10), some rounds of each (rounds:1-3, last-rounds:2), "
        "or both, with a comma between.",
    ),
]
ReportStudy = Annotated[
    Path | None,
    typer.Option(
        "--study", metavar="FILE", help="A study file, whose hypotheses and tables come first."
    ),
]
ReportStrategies = Annotated[
    str | None,
    typer.Option(
        "--strategies", metavar="SET|NAMES|FILE", help="The candidates, as for pdlab sfem."
    ),
]
ReportBootstrap = Annotated[
    int,
    typer.Option(
        "--bootstrap", metavar="N", min=0, help="Draws for the shares' intervals; 0 for none."
    ),
]
ReportMethod = Annotated[
    str,
    typer.Option(
        "--sfem-method", metavar="adjusted|classic", help="Those intervals, as for pdlab sfem."
    ),
]
ReportModels = Annotated[
    str,
    typer.Option(
        "--models", metavar="NAMES", help="Models of people to compare; see pdlab predict."
    ),
]


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


@dataclass(frozen=True)
class Data:
    """The files and options that every analysis takes. `takes_data` adds them to a command."""

    files: Files
    by: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMNS",
            help="Give results separately by these columns, or pool with 'none'.  [default: by "
            "treatment; regress pools]",
        ),
    ] = None
    name: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GROUP[=NAME]",
            help="Rename a group, as in D5R32=Low. Give it once for each group, in the order "
            "wanted.",
        ),
    ] = None
    window: WindowOption = None
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="The independent unit, such as subject.  [default: the matching group, or else "
            "the lab session]",
        ),
    ] = None
    with_bots: Annotated[bool, _flag("--with-bots", "Include the bots that people played.")] = False
    with_stand_ins: Annotated[
        bool, _flag("--with-stand-ins", "Include choices made against a stand-in.")
    ] = False
    with_practice: Annotated[
        bool, _flag("--with-practice", "Include the parts that were practice.")
    ] = False
    with_delegated: Annotated[
        bool, _flag("--with-delegated", "Include choices made by a delegate or a plan.")
    ] = False
    columns: Columns = None
    cooperate: Cooperate = None
    game: Game = None
    actions: Actions = None
    subjects: Subjects = None
    supergame_length: SupergameLength = None
    with_demos: WithDemos = False

    @property
    def inputs(self) -> list[Path]:
        """All files that are read, to check that no result would overwrite one."""
        return all_inputs(self.files, self.subjects)

    @property
    def source(self) -> str:
        """The files' names, without their folders."""
        return ", ".join(file.name for file in self.files)

    @property
    def options(self) -> "SampleOptions":
        """The keyword arguments for an analysis."""
        return {
            "by": "" if self.by and self.by.strip().lower() == "none" else self.by,
            "names": self.name,
            "window": self.window,
            "cluster": self.cluster,
            "with_bots": self.with_bots,
            "with_stand_ins": self.with_stand_ins,
            "with_practice": self.with_practice,
            "with_delegated": self.with_delegated,
        }

    def read(self) -> "Checked":
        """The files as one decision table."""
        return read_files(
            self.files,
            self.columns,
            self.cooperate,
            self.subjects,
            self.supergame_length,
            self.with_demos,
            self.game,
            self.actions,
        )


def takes_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the files and options of `Data`, which it gets as its first argument."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        data = Data(**{field.name: arguments.pop(field.name) for field in fields(Data)})
        command(data, **arguments)

    own = list(inspect.signature(command).parameters.values())[1:]
    files, *shared = inspect.signature(Data).parameters.values()
    parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (files, *own, *shared)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    return run


def read_files(
    files: list[Path],
    columns: str | None,
    cooperate: str | None,
    subjects: list[Path] | None = None,
    supergame_length: int | None = None,
    with_demos: bool = False,
    game: str | None = None,
    actions: str | None = None,
) -> "Checked":
    """The files as one decision table. Says what it took for what."""
    from analysis.readers import Checked, read_decisions

    decisions = read_decisions(
        [_probed(file) if file.is_dir() else file for file in files],
        columns=columns,
        cooperate=cooperate,
        subjects=subjects,
        supergame_length=supergame_length,
        with_demos=with_demos,
        game=game,
        actions=actions,
    )
    for note in decisions.attrs["notes"]:
        say(note)
    return Checked(decisions)


def _probed(folder: Path) -> "pd.DataFrame":
    """The probe of the Q-learners in a sweep's folder."""
    from pdlab.training.probing import probe

    table = probe(folder)
    table.attrs["name"] = folder.resolve().name
    return table


def all_inputs(*lists: list[Path] | None) -> list[Path]:
    """The files of several options together, to check that no result would overwrite one."""
    return [file for files in lists for file in files or ()]
