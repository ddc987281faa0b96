"""`otree prodserver` for a lab: on loopback unless told otherwise, with a banner for the admin."""

import gc
import io
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from typing import Any

import uvicorn
from otree import common, database, settings
from otree.cli.prodserver1of2 import Command
from uvicorn.protocols.websockets.websockets_impl import WebSocketProtocol
from websockets.exceptions import ConnectionClosed

from pd_game.errors import PdlabError
from pd_game.files.open_files import allow_many_connections
from pd_indefinite.server import requests, seats
from pd_indefinite.server.database import describe
from pd_indefinite.server.patching import replace

_ON_HEROKU = "DYNO" in os.environ
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_STOP_SECONDS = 5
_OTREE = "from otree.main import execute_from_command_line as run; run()"


class _UncompressedSocket(WebSocketProtocol):
    """A websocket without compression, which costs more time than a small screen takes to send."""

    def connection_made(self, transport: Any) -> None:
        self.available_extensions = None
        super().connection_made(transport)


class _Server(uvicorn.Server):
    """A server that ends soon after Ctrl-C or SIGTERM, even if it is waiting for something."""

    def install_signal_handlers(self) -> None:
        # Python runs a handler only between calls, but tells this socket of a signal at once.
        signals, self._wakeup = socket.socketpair()
        self._wakeup.setblocking(False)
        signal.set_wakeup_fd(self._wakeup.fileno())
        for number in _STOP_SIGNALS:
            signal.signal(number, self.handle_exit)
        threading.Thread(target=_end_if_stuck, args=[signals], daemon=True).start()


def _end_if_stuck(signals: socket.socket) -> None:
    """End the process a while after a stop was asked for. All that was confirmed is stored."""
    while number := signals.recv(1):
        if number[0] in _STOP_SIGNALS:
            time.sleep(_STOP_SECONDS)
            os._exit(1)


def _serve(command: Command, *, addrport: str | None = None, **_: Any) -> None:
    try:
        seats.check_labels()
    except PdlabError as error:
        sys.exit(f"Error: {error}")
    # oTree's timeout worker locks SQLite. Only other apps' pages have a use for it.
    common.USE_TIMEOUT_WORKER = _on_postgresql() and len(settings.OTREE_APPS) > 1
    app = requests.application()
    host, listener = _listen(addrport)
    port = listener.getsockname()[1]
    if common.USE_TIMEOUT_WORKER:
        subprocess.Popen([sys.executable, "-c", _OTREE, "timeoutsubprocess", str(port)])
    logging.getLogger("websockets.server").addFilter(_is_a_fault)
    allow_many_connections()
    gc.freeze()
    sys.setswitchinterval(0.001)  # A bot's thread then delays a reply by less.
    _announce(host, port)
    config = uvicorn.Config(
        app,
        log_level="warning",
        log_config=None,
        workers=1,
        ws=_UncompressedSocket,
        # Heroku's router has no fixed address, and reuses a connection for up to 90 s.
        forwarded_allow_ips="*" if _ON_HEROKU else None,
        timeout_keep_alive=95 if _ON_HEROKU else 5,
    )
    _Server(config).run([listener])
    database.db.close()
    database.engine.dispose()  # SQLite then gathers all data in its one file.


def _listen(given: str | None) -> tuple[str, socket.socket]:
    """Open the port of `given`, which is "HOST:PORT", "PORT" or nothing."""
    host, _, port = (given or os.environ.get("PORT") or "8000").rpartition(":")
    default = os.environ.get("PDLAB_HOST") or ("0.0.0.0" if _ON_HEROKU else "127.0.0.1")
    host = host.strip("[]") or default
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, int(port)), family=family, backlog=2048)
    except (OSError, ValueError, OverflowError) as error:
        sys.exit(
            f"Error: can't listen on {host}, port {port}: {error}. "
            "If a server is running already, stop it or choose another port."
        )
    # asyncio sends small answers without delay only on a socket that names its protocol.
    return host, socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, listener.detach())


def _announce(host: str, port: int) -> None:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    site = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
    if os.environ.get("OTREE_ADMIN_PASSWORD"):
        password = "as in OTREE_ADMIN_PASSWORD"
    elif sys.stdout.isatty():
        password = settings.ADMIN_PASSWORD
    else:  # Never into a log.
        password = f"see {settings.PDLAB_DATA / 'secrets.env'}"
    lines = [
        f"Experimenter: {site}/sessions",
        f"Login:        {settings.ADMIN_USERNAME}",
        f"Password:     {password}",
        *(f"Subjects:     {site}/room/{room['name']}" for room in getattr(settings, "ROOMS", [])),
        f"Data:         {describe()}",
    ]
    earlier = settings.PDLAB_NOTE_SERVED(describe() if _on_postgresql() else "")
    if earlier and not _on_postgresql():
        lines.append(f"Warning: last time the data were in {earlier}. Check DATABASE_URL.")
    if host in ("127.0.0.1", "localhost", "::1"):
        lines.append("Only this computer can connect. For a lab: pdlab serve --host 0.0.0.0")
    lines.append("Stop with Ctrl-C. Play goes on where it was at the next start.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Redirected on Windows, a path could be an error.
    print("\n".join(lines), flush=True)


def _on_postgresql() -> bool:
    return bool(database.engine.name != "sqlite")


def _is_a_fault(record: logging.LogRecord) -> bool:
    """Whether a socket's error is worth logging. A browser that just vanishes is not."""
    return not (record.exc_info and isinstance(record.exc_info[1], OSError | ConnectionClosed))


def install() -> None:
    replace(Command, "handle", _serve, "8a2bc4fd")
