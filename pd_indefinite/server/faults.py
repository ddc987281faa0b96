"""The server's own list of its faults, such as a failed step, a pause or a crashed request.

A rehearsal collects it over oTree's REST API. That takes neither the lock nor the database.
"""

import logging
import traceback
from collections import deque

from otree.views.cbv import BaseRESTView
from starlette.responses import JSONResponse, Response

from pd_indefinite.server.patching import add_route

_faults: deque[str] = deque(maxlen=1000)


class _Keeper(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _keep(record)


def _keep(record: logging.LogRecord) -> bool:
    """Keep pdlab's own errors, and any exception. As a filter, it lets every record through."""
    if error := record.exc_info and record.exc_info[1]:
        cause = traceback.format_exception_only(error)[-1].partition("\n")[0]
        _faults.append(f"{record.getMessage().strip()} ({cause})")
    elif record.name == "pdlab" and record.levelno >= logging.ERROR:
        _faults.append(record.getMessage())
    return True


class TakeFaults(BaseRESTView):
    def post(self) -> Response:
        """The faults since the last such request."""
        return JSONResponse([_faults.popleft() for _ in range(len(_faults))])


def install() -> None:
    add_route("/api/pdlab/faults", TakeFaults, lock=False)
    logging.getLogger().addHandler(_Keeper())
    logging.getLogger("uvicorn.error").addFilter(_keep)  # Its records don't reach the root.
