"""Serving a lab folder."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from pdlab.lab.folder import lab_folder

_OTREE = "from otree.main import execute_from_command_line; execute_from_command_line()"


def server_command(host: str, port: int) -> list[str]:
    """`otree prodserver` with this Python, whatever is on the PATH. Run it in the lab folder."""
    return [sys.executable, "-c", _OTREE, "prodserver", f"{host}:{port}"]


def serve(folder: str | Path = ".", host: str = "127.0.0.1", port: int = 8000) -> None:
    """Become the lab's server, so that ending this process ends the server. Never returns."""
    os.chdir(lab_folder(folder))
    command = server_command(host, port)
    if sys.platform == "win32":  # There, exec would hand the console back at once.
        server = subprocess.Popen(command)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's, to close its data.
        sys.exit(server.wait())
    os.execv(command[0], command)
