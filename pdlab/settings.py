"""What a lab folder's settings.py builds on. oTree takes every name here as a setting.

The safeguards hold for every oTree command but the two that work on scratch data, `devserver`
and `test`: a login for all admin pages, no debug pages, and the lab's data in a database that
those two never open.
"""

import hashlib
import os
import secrets
import sys
from functools import partial
from pathlib import Path
from typing import Any

from pd_game.errors import PdlabError
from pd_lab.config.keys import DEFAULTS
from pd_lab.config.presets import presets
from pdlab.lab.data import (
    SECRETS,
    check_host,
    check_writable,
    data_folder,
    database_url,
    kept_secrets,
    note_served,
)

__all__ = [
    "ADMIN_PASSWORD",
    "ADMIN_USERNAME",
    "AUTH_LEVEL",
    "DEBUG",
    "DESIGN_DEFAULTS",
    "PDLAB_APP",
    "PDLAB_BACKUP",
    "PDLAB_DATA",
    "PDLAB_DATABASE",
    "PDLAB_NOTE_SERVED",
    "PDLAB_REAL_DATA",
    "PDLAB_SERVING",
    "POINTS_DECIMAL_PLACES",
    "PRESETS",
    "REAL_WORLD_CURRENCY_DECIMAL_PLACES",
    "SECRET_KEY",
    "USE_POINTS",
]

_command = sys.argv[1] if len(sys.argv) > 1 else ""
_scratch = _command in ("devserver_inner", "test", "bots")

# Whether this process is the web server, and not oTree's worker or another of its commands.
PDLAB_SERVING = _command.removeprefix("run") in ("prodserver", "prodserver1of2", "webandworkers")
PDLAB_REAL_DATA = PDLAB_SERVING and not os.environ.get("PDLAB_REHEARSAL_DATABASE")
PDLAB_APP = Path(__file__).resolve().parent.parent / "pd_indefinite"
PDLAB_DATA = data_folder(Path.cwd())
PDLAB_DATABASE = database_url(Path.cwd())


def _backup(address: str) -> Path:
    from pdlab.lab.backup import copy_database

    return copy_database(Path.cwd(), address)


# The app doesn't import pdlab, so it gets these two functions as settings.
PDLAB_BACKUP = _backup
PDLAB_NOTE_SERVED = partial(note_served, PDLAB_DATA)


def _secrets() -> dict[str, str]:
    """The admin's password and the key that signs cookies: from the environment, or else kept."""
    given = {key: os.environ[key] for key in SECRETS if os.environ.get(key)}
    if "DYNO" in os.environ:  # Heroku keeps no file, and a new key would void subjects' cookies.
        given.setdefault("OTREE_SECRET_KEY", hashlib.sha256(PDLAB_DATABASE.encode()).hexdigest())
    if len(given) == len(SECRETS):
        return given
    if PDLAB_SERVING or _command.endswith("2of2"):
        return kept_secrets(PDLAB_DATA) | given
    return {key: secrets.token_urlsafe() for key in SECRETS} | given


try:
    if PDLAB_SERVING:
        check_host(PDLAB_DATABASE)
        check_writable(Path.cwd(), os.environ.get("PDLAB_REHEARSAL_DATABASE") or PDLAB_DATABASE)
    _secret = _secrets()
except PdlabError as error:
    sys.exit(f"Error: {error}")

ADMIN_USERNAME = "admin"
ADMIN_PASSWORD = _secret["OTREE_ADMIN_PASSWORD"]
SECRET_KEY = _secret["OTREE_SECRET_KEY"]
AUTH_LEVEL = os.environ.get("OTREE_AUTH_LEVEL") if _scratch else "STUDY"
DEBUG = _scratch

USE_POINTS = True
POINTS_DECIMAL_PLACES = 4
# For oTree's own pages. A lab session stores the decimals of its currency.
REAL_WORLD_CURRENCY_DECIMAL_PLACES = 2

DESIGN_DEFAULTS: dict[str, Any] = {"num_demo_participants": 10, **DEFAULTS}
PRESETS = presets()
