"""What a lab folder's settings.py builds on. oTree takes every name here as a setting.

The safeguards hold for every oTree command but the two that work on scratch data, `devserver`
and `test`: a login for all admin pages, no debug pages, and the lab's data in a database that
those two never open.
"""

import os
import secrets
import sys
from pathlib import Path
from typing import Any

from pd_game.lab.design import DEFAULTS
from pd_game.lab.presets import presets
from pdlab.lab.data import data_folder, database_url, kept_secrets

__all__ = [
    "ADMIN_PASSWORD",
    "ADMIN_USERNAME",
    "AUTH_LEVEL",
    "DEBUG",
    "DESIGN_DEFAULTS",
    "PDLAB_APP",
    "PDLAB_DATA",
    "PDLAB_DATABASE",
    "POINTS_DECIMAL_PLACES",
    "PRESETS",
    "SECRET_KEY",
    "USE_POINTS",
]

_command = sys.argv[1] if len(sys.argv) > 1 else ""
_scratch = _command in ("devserver_inner", "test", "bots")
_serving = "prodserver" in _command or _command == "webandworkers"

PDLAB_APP = Path(__file__).resolve().parent.parent / "pd_indefinite"
PDLAB_DATA = data_folder(Path.cwd())
PDLAB_DATABASE = database_url(Path.cwd())

_given = {key: os.environ.get(key, "") for key in ("OTREE_ADMIN_PASSWORD", "OTREE_SECRET_KEY")}
_kept = kept_secrets(PDLAB_DATA) if _serving and not all(_given.values()) else {}

ADMIN_USERNAME = "admin"
ADMIN_PASSWORD, SECRET_KEY = (
    value or _kept.get(key) or secrets.token_urlsafe() for key, value in _given.items()
)
AUTH_LEVEL = os.environ.get("OTREE_AUTH_LEVEL") if _scratch else "STUDY"
DEBUG = _scratch

USE_POINTS = True
POINTS_DECIMAL_PLACES = 4

DESIGN_DEFAULTS: dict[str, Any] = {"num_demo_participants": 10, **DEFAULTS}
PRESETS = presets()
