"""Options of the commands that read decision tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pdlab.cli.output import say

if TYPE_CHECKING:
    from analysis.readers import Checked

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="Choices as CSV, TSV, Excel, Stata, R, Parquet, z-Tree or oTree files.",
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
        help="Score only some supergames (last:5, first:5, first-half, second-half, "
        "after-round:110, supergames:5-10), some rounds of each (rounds:1-3, last-rounds:2), "
        "or both, with a comma between.",
    ),
]
Cluster = Annotated[
    str | None,
    typer.Option(
        "--cluster",
        metavar="COLUMN",
        help="The independent unit, such as subject.  [default: the highest]",
    ),
]
GroupNames = Annotated[
    list[str] | None,
    typer.Option(
        "--name",
        metavar="GROUP[=NAME]",
        help="Rename a group, as in D5R32=Low. Give it once for each group, in the order wanted.",
    ),
]
ReportStrategies = Annotated[
    str,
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
WithBots = Annotated[
    bool, typer.Option("--with-bots", help="Also score the bots that people played.")
]
WithStandIns = Annotated[
    bool, typer.Option("--with-stand-ins", help="Also score choices made against a stand-in.")
]
WithPractice = Annotated[
    bool, typer.Option("--with-practice", help="Also score the parts that were practice.")
]
WithDelegated = Annotated[
    bool,
    typer.Option("--with-delegated", help="Also score choices made by a delegate or a plan."),
]


def read_files(
    files: list[Path],
    columns: str | None,
    cooperate: str | None,
    subjects: list[Path] | None = None,
    supergame_length: int | None = None,
    with_demos: bool = False,
) -> "Checked":
    """The files as one decision table. Says what it took for what."""
    from analysis.readers import Checked, read_decisions

    decisions = read_decisions(
        files,
        columns=columns,
        cooperate=cooperate,
        subjects=subjects,
        supergame_length=supergame_length,
        with_demos=with_demos,
    )
    for note in decisions.attrs["notes"]:
        say(note)
    return Checked(decisions)


def all_inputs(*lists: list[Path] | None) -> list[Path]:
    """The files of several options together, to check that no result would overwrite one."""
    return [file for files in lists for file in files or ()]


def groups_from(by: str | None) -> str | None:
    """The option --by, with "none" as no columns."""
    return "" if by is not None and by.strip().lower() == "none" else by
