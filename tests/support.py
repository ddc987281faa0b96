"""What tests in every folder use."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import cache
from itertools import cycle
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "tests" / "samples"


def need(present, why):
    """Skip for something a user's machine may lack. CI lacks nothing, so there it fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


@cache
def _warm_commands():
    """Calls to two warm processes in turn, so that two runs in a row hash strings differently."""
    script = str(ROOT / "tests" / "warm.py")
    cleanup = ExitStack()
    atexit.register(cleanup.close)
    folder = cleanup.enter_context(tempfile.TemporaryDirectory())
    commands = []
    for path in (f"{folder}/one", f"{folder}/two"):
        with socket.create_server(path, family=socket.AF_UNIX) as listener:
            number = listener.fileno()
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            serve = [sys.executable, "-P", script, "serve", str(number)]
            cleanup.enter_context(subprocess.Popen(serve, pass_fds=[number], **pipes))
        commands.append([sys.executable, "-IS", script, "call", path])
    return cycle(commands)


def pdlab_command(warm=True):
    """The words that start pdlab: on Linux the quick way of tests/warm.py, unless not `warm`."""
    if warm and sys.platform == "linux":
        return next(_warm_commands())
    return [sys.executable, "-m", "pdlab"]


def pdlab(*arguments, ok=True, **options):
    """Run the command line as a user would, and check its exit status."""
    done = subprocess.run(
        # Libraries read the environment as they are imported.
        [*pdlab_command(warm="env" not in options), *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        **options,
    )
    assert (done.returncode == 0) == ok, done.stderr
    assert "Traceback" not in done.stderr
    notes = [line for line in done.stderr.splitlines() if line.endswith(".")]
    assert len(set(notes)) == len(notes), f"A note is printed twice:\n{done.stderr}"
    return done


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def example_of(page, language, index=0):
    """A block of code from one of the manual's how-to pages."""
    text = (ROOT / "docs" / "how-to" / page).read_text("utf-8")
    return text.split(f"```{language}\n")[index + 1].split("```")[0]
