"""A lab's server in a process of its own, on loopback and on scratch data."""

import os
import secrets
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

import psutil

from pd_game.errors import PdlabError
from pdlab.lab.data import DATABASE_FILE
from pdlab.lab.folder import init, lab_folder
from pdlab.lab.serving import server_command
from pdlab.rehearsal.experimenter import Experimenter

_HOST = "127.0.0.1"
_START_SECONDS = 120
_FAULT_SECONDS = 30
_NOT_INHERITED = ("DATABASE_URL", "OTREE_IN_MEMORY", "OTREE_EPHEMERAL", "SENTRY_DSN")


class Server:
    """Serves `lab` (by default a new lab folder) inside a `with` block.

    The data go to `database`, a PostgreSQL URL, or else to SQLite in the folder `data`. That is
    by default a temporary one, whatever the environment or the lab's settings.py may say.
    """

    def __init__(
        self, lab: Path | None = None, *, data: Path | None = None, database: str | None = None
    ) -> None:
        self._given = lab, data, database
        self.password, self.rest_key = secrets.token_hex(), secrets.token_hex()
        with socket.create_server((_HOST, 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://{_HOST}:{self.port}"

    def __enter__(self) -> Self:
        lab, data, database = self._given
        with ExitStack() as cleanup:
            folder = tempfile.TemporaryDirectory(prefix="pdlab-", ignore_cleanup_errors=True)
            scratch = Path(cleanup.enter_context(folder))
            self.lab = lab_folder(lab or init(scratch / "lab"))
            self.data = (data or scratch / "data").resolve()
            self._database = database or f"sqlite:///{self.data / DATABASE_FILE}"
            self._log = scratch / "server.log"
            self.start()
            cleanup.callback(self.kill)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start(self) -> None:
        """Start, or start again on the same port and data, and wait until it listens."""
        inherited = {key: value for key, value in os.environ.items() if key not in _NOT_INHERITED}
        own = {
            "PDLAB_DATA": str(self.data),
            "PDLAB_REHEARSAL_DATABASE": self._database,
            "OTREE_ADMIN_PASSWORD": self.password,
            "OTREE_SECRET_KEY": self.rest_key[::-1],
            "OTREE_REST_KEY": self.rest_key,
            "PYTHONIOENCODING": "utf-8",
        }
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                server_command(_HOST, self.port),
                cwd=self.lab,
                env=inherited | own,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            self._wait_until_listening()
        except BaseException:
            self.kill()
            raise

    def kill(self) -> None:
        """End it without warning, as a crash would."""
        if self.is_running:
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(self.process.pid).children(recursive=True):
                    child.kill()
            self.process.kill()
        self.process.wait()

    def restart(self) -> None:
        self.kill()
        self.start()

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    @property
    def log(self) -> str:
        return self._log.read_text("utf-8", errors="replace")

    def take_faults(self) -> list[str]:
        """The server's faults since this was last asked, such as a failed step or a pause."""
        if not self.is_running:
            return []
        try:
            return list(self.experimenter.rest("POST", "/api/pdlab/faults", _FAULT_SECONDS).json())
        except OSError:
            return [f"No answer within {_FAULT_SECONDS} s."]

    @cached_property
    def experimenter(self) -> Experimenter:
        return Experimenter(self.url, self.password, self.rest_key)

    def _wait_until_listening(self) -> None:
        until = time.perf_counter() + _START_SECONDS
        while self.is_running and time.perf_counter() < until:
            with suppress(OSError):
                self.experimenter.rest("GET", "/api/otree_version", timeout=5)
                return
            time.sleep(0.05)
        if self.is_running:
            raise PdlabError(f"The server didn't start within {_START_SECONDS} s.")
        last_line = self.log.strip().rpartition("\n")[2].removeprefix("Error: ")
        raise PdlabError(f"The server didn't start: {last_line}")
