"""The layout of --help: commands by the stage of a study, and everyday options first."""

import inspect
import re
from collections.abc import Iterable
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

STAGES = {
    "Plan a study": "game plan forecast",
    "Run it in the lab": "init texts instructions rehearse serve backup",
    "Analyse and share the data": "report sfem regress predict package",
    "Let computer players play": "players play tournament prompts transcripts",
    "Train Q-learners": "train policies policy deviation probe",
    "Rerun published studies": "replicate",
}

EVERYDAY = {
    "plan": "--study --config --delta --reward --supergames --subjects --effect --seed --out",
    "forecast": "--delta --reward --supergames --subjects --groups --model --seed",
    "rehearse": "--config --subjects --supergames --dir --out",
    "report": "--out --study --export --by --window --columns --cooperate --seed",
    "sfem": "--strategies --bootstrap --by --window --columns --cooperate --seed --format",
    "regress": "--formula --model --where --cluster --out --columns --cooperate",
    "predict": "--models --hold-out --save --out --columns --cooperate --seed",
    "package": "--out --study --keep --drop --include --seed",
    "play": "--out --game --delta --reward --rounds --supergames --pairs --seed",
    "tournament": "--out --game --delta --reward --rounds --repetitions --population --seed",
    "train": "--game --delta --reward --memory --alpha --runs --out --seed",
    "algorithmic-cooperation": "--out --full --runs --seed",
    "language-models": "--out --games --rounds --dry-run --budget",
}
"""The options that most runs need, for each command that has many."""

_PLACEHOLDERS = {"int": "N", "int range": "N", "float": "NUMBER", "str": "TEXT", "path": "PATH"}
"""What stands for an option's value, in place of its Python type."""


class Group(TyperGroup):
    """Lists commands by stage, each with its whole first paragraph."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rest = dict(self.commands)
        for title, names in STAGES.items():
            found = {name: rest.pop(name) for name in names.split() if name in rest}
            _section(formatter, title, _descriptions(found))
        _section(formatter, "Commands", _descriptions(rest))


class Command(TyperCommand):
    """Lists a command's everyday options apart from the rest."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(_argument(one) for one in self.params if _is_argument(one)), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        everyday = EVERYDAY.get(self.name or "", "").split()
        sections: dict[str, list[Any]] = {"Arguments": [], "Options": [], "More options": []}
        for parameter in self.get_params(ctx):
            if not (row := parameter.get_help_record(ctx)):
                continue
            if _is_argument(parameter):
                sections["Arguments"].append((_argument(parameter), row[1]))
            else:
                is_everyday = not everyday or parameter.opts[0] in everyday
                name = re.sub("<(.+)>", lambda kind: _PLACEHOLDERS.get(kind[1], kind[1]), row[0])
                sections["Options" if is_everyday else "More options"].append((name, row[1]))
        for title, rows in sections.items():
            _section(formatter, title, rows)


def add_commands(parent: typer.Typer, commands: typer.Typer) -> None:
    """Add a module's commands to `parent`, with this layout of their help."""
    for command in commands.registered_commands:
        command.cls = Command
    parent.add_typer(commands)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _argument(parameter: Any) -> str:
    """An argument as a usage line has it: DIR, PLAYERS... or [KIND]."""
    name = (parameter.metavar or parameter.name.upper()) + ("" if parameter.nargs == 1 else "...")
    return name if parameter.required else f"[{name}]"


def _descriptions(commands: dict[str, Any]) -> list[tuple[str, str]]:
    return [
        (name, inspect.cleandoc(command.help or "").partition("\n\n")[0].replace("\n", " "))
        for name, command in commands.items()
        if not command.hidden
    ]


def _section(formatter: Any, title: str, rows: Iterable[tuple[str, str]]) -> None:
    if rows := list(rows):
        with formatter.section(title):
            formatter.write_dl(rows)
