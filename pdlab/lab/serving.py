"""Serving a lab folder."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from pdlab.lab.folder import lab_folder, read_settings

_OTREE = "from otree.main import execute_from_command_line; execute_from_command_line()"


def server_command(host: str, port: int) -> list[str]:
    """`otree prodserver` with this Python, whatever is on the PATH. Run it in the lab folder."""
    return [sys.executable, "-c", _OTREE, "prodserver", f"{host}:{port}"]


def serve(folder: str | Path = ".", host: str = "127.0.0.1", port: int = 8000) -> None:
    """Serve a lab folder until Ctrl-C. This process becomes the server, so the call never returns.

    Args:
        folder: The lab folder.
        host: The address to listen on. "0.0.0.0" lets other computers in.
        port: The port to listen on.
    """
    os.chdir(lab_folder(folder))
    read_settings(".")  # oTree would report a mistake in it with a traceback.
    command = server_command(host, port)
    if sys.platform == "win32":  # There, exec would hand the console back at once.
        server = subprocess.Popen(command)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's, to close its data.
        sys.exit(server.wait())
    os.execv(command[0], command)
