"""Where a lab folder keeps its database and its secrets.

Their names end in .env because `otree zip` leaves out such files and folders.
"""

import os
import secrets
from pathlib import Path

from pd_game.errors import PdlabError

SECRETS_FILE = "secrets.env"
DATABASE_FILE = "database.env/lab.sqlite3"


def data_folder(lab: Path) -> Path:
    return (lab / os.environ.get("PDLAB_DATA", "lab-data")).resolve()


def database_url(lab: Path) -> str:
    return os.environ.get("DATABASE_URL") or f"sqlite:///{data_folder(lab) / DATABASE_FILE}"


def kept_secrets(folder: Path) -> dict[str, str]:
    """The admin password and the key that signs cookies, made at the first start."""
    path = folder / SECRETS_FILE
    folder.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        draft = path.with_name(f"draft-{SECRETS_FILE}")
        draft.touch(0o600)
        draft.write_text(
            f"OTREE_ADMIN_PASSWORD={secrets.token_hex(8)}\nOTREE_SECRET_KEY={secrets.token_hex()}\n",
            "utf-8",
        )
        draft.replace(path)
    lines = (line.partition("=") for line in path.read_text("utf-8-sig").splitlines())
    kept = {key.strip(): value.strip() for key, _, value in lines}
    if not (kept.get("OTREE_ADMIN_PASSWORD") and kept.get("OTREE_SECRET_KEY")):
        raise PdlabError(f"{path} lacks the password or the key. Delete it to get new ones.")
    return kept
