"""`otree resetdb`, which refuses while a server runs, and otherwise makes a backup first."""

import os
import sys
from typing import Any

from otree import database, settings
from otree.models import Session

from pd_game.errors import PdlabError
from pd_indefinite.server.database import claim, describe, has_other_server
from pd_indefinite.server.patching import replace


def install() -> None:
    from otree.cli.resetdb import Command  # It takes the engine as it is imported.

    otree_reset = Command.handle

    def reset(command: Command, *, interactive: bool, **_: Any) -> None:
        if not claim(seconds=0) or has_other_server():
            sys.exit("Error: a server is using this lab's data, so nothing was deleted.")
        with database.session_scope():
            count = database.db.query(Session.id).count()
        if count and "DYNO" in os.environ:
            sys.exit(
                "Error: the database has data, and Heroku would wipe a backup on its disk. Use "
                "`heroku pg:backups:capture`, and then `heroku pg:reset`."
            )
        print(f"Lab sessions in {describe()}: {count}.")
        if interactive and not command._confirm():
            sys.exit("Canceled.")
        if count:
            try:
                print(f"The data are kept in {settings.PDLAB_BACKUP(str(database.engine.url))}.")
            except PdlabError as error:
                sys.exit(f"Error: nothing was deleted. {error}")
        otree_reset(command, interactive=False)

    replace(Command, "handle", reset, "73aa64e4")
