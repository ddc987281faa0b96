"""--help groups the commands, and puts a command's everyday options first."""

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
