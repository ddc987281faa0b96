"""--help groups the commands, and puts a command's everyday options first."""

import re

import typer
from typer.testing import CliRunner

from pdlab.cli import _make_app
from pdlab.cli.help import EVERYDAY, STAGES


def help_of(*words):
    return CliRunner().invoke(_make_app(), [*words, "--help"]).output


def test_each_command_has_a_stage_and_its_whole_description():
    text, commands = help_of(), typer.main.get_command(_make_app()).commands
    assert sorted(" ".join(STAGES.values()).split()) == sorted(commands)
    for command in commands.values():
        assert command.help.splitlines()[0] in " ".join(text.split())
    assert text.index("Plan a study:") < text.index("rehearse") < text.index("sfem")


def test_everyday_options_exist_and_come_first():
    commands = typer.main.get_command(_make_app()).commands
    for name, command in (commands | commands["replicate"].commands).items():
        options = {parameter.opts[0] for parameter in command.params}
        assert set(EVERYDAY[name].split()) < options if name in EVERYDAY else len(options) <= 12
    first, _, rest = help_of("sfem").partition("More options:")
    assert "--window" in first and "--trembles" in rest
    for command in ("plan", "report", "package"):
        assert "--study" in help_of(command).partition("More options:")[0]


def test_help_names_no_python_type_and_describes_every_option():
    commands = typer.main.get_command(_make_app()).commands
    for words, command in [
        *(([name], command) for name, command in commands.items()),
        *((["replicate", name], one) for name, one in commands["replicate"].commands.items()),
    ]:
        assert not re.search(r"<\w|[{}]", help_of(*words)), words
        assert all(not p.help.startswith("[") for p in command.params), words
    assert "Usage: root report FILE... [OPTIONS]" in help_of("report")
