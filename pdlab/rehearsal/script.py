"""What is to be rehearsed: the lab session, and how its scripted subjects behave."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bots.facts import quick_facts
from pd_game.errors import PdlabError, PdlabWarning, warn
from pd_game.rules.lengths import rounds_played
from pd_game.seeds import uniform
from pd_lab.config.setup import Setup, read_setup
from pd_lab.design.design import Design
from pd_lab.design.seating import lengths_differ, people
from pd_lab.play.scripted import scripted_action, scripted_strategy
from pd_lab.play.state import Lab
from pdlab.lab.folder import session_config
from pdlab.rehearsal.crowd import Crowd
from pdlab.rehearsal.record import View

TREMBLE = 0.05
_LEFT_OVER_SECONDS = 10
_GONE_SECONDS = 4


@dataclass(frozen=True)
class Script:
    """What the scripted subjects of a rehearsal play, and how.

    `changes` are made to the session config. `lab` is the lab session before any play.
    """

    config: str
    changes: dict[str, Any]
    lab: Lab
    think: tuple[float, float] = (0, 0)
    faults: bool = False
    crowd: Crowd = field(default_factory=Crowd)

    def strategy(self, subject: int) -> str:
        """What a subject follows. Where the paid parts' games need several, + joins them."""
        parts = self.lab.arms[self.lab.subjects[subject].treatment]
        names = (scripted_strategy(p.design, subject) for p in parts if not p.design.practice)
        return "+".join(dict.fromkeys(names))

    def think_after(self, choices: int) -> tuple[float, float]:
        """The least and most seconds before a step, for a subject who has made so many choices."""
        return self.think

    def action(self, subject: int, design: Design, view: View) -> str:
        """A subject's choice. The same seed gives the same play, whatever the timing and faults."""
        where = subject, view["supergame"], len(view["history"])
        draw, tremble = (uniform(self.lab.seed, what, *where) for what in ("script", "tremble"))
        action = scripted_action(design, scripted_strategy(design, subject), view, draw)
        others = [
            other for other in design.stage.actions[view.get("role", 1) - 1] if other != action
        ]
        return others[int(tremble / TREMBLE * len(others))] if tremble < TREMBLE else action

    @property
    def decisions(self) -> int:
        """How many choices the subjects make, if each makes their own and no limit ends play."""
        return sum(
            len(group.seating.subjects) * rounds_played(length, design.rules.block_length)
            for group in self.lab.groups
            if len(group.seating.subjects) == people(group.designs)
            for part, design in enumerate(group.designs, 1)
            for length in group.lengths(part)
        )


def write_script(
    folder: Path,
    config: str,
    subjects: int | None,
    changes: Mapping[str, Any],
    *,
    think: tuple[float, float] = (0, 0),
    faults: bool = False,
    crowd: Crowd | None = None,
) -> Script:
    """The script for a session config, which is checked as the server will check it.

    Without time to think, waits are cut short.
    """
    keys = session_config(config, folder)
    if "pd_indefinite" not in keys.get("app_sequence", ()):
        raise PdlabError(
            f"The session config {keys['name']} doesn't have the app pd_indefinite. Give it "
            'app_sequence=["pd_indefinite"].'
        )
    if others := [app for app in keys["app_sequence"] if app != "pd_indefinite"]:
        warn(f"Rehearsals don't test your own apps. Try {', '.join(others)} in a browser.")
    subjects = keys["num_demo_participants"] if subjects is None else subjects
    changes = dict(changes) | ({} if think[1] else {"bot_delay_seconds": 0.0, "watch_seconds": 0.0})
    crowd = crowd or Crowd()
    with chdir(folder):  # The config's files are named from there.
        setup = read_setup(keys | _everywhere(changes, keys), subjects)
        if lengths_differ(setup.arms, setup.groups):
            warn("The treatments play different lengths. Set same_lengths=True to match them.")
        changes["seed"] = str(setup.seed)
        if (crowd.leaving or _leaves_some_over(setup)) and not think[1]:
            changes["longest_wait_minutes"] = _LEFT_OVER_SECONDS / 60
            changes["gone_seconds"] = _GONE_SECONDS
        changes = _everywhere(changes, keys)
        with warnings.catch_warnings(action="ignore", category=PdlabWarning):  # Given just now.
            setup = read_setup(keys | changes, subjects)
        lab = Lab([setup.created(quick_facts(setup), [], 0).stored()])
    return Script(keys["name"], changes, lab, think, faults, crowd)


def _everywhere(changes: dict[str, Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    """The changes, made also in each treatment and part that has a value of its own."""
    lists = {}
    for name in ("treatments", "parts"):
        given = keys.get(name) or ""
        listed = given if isinstance(given, str) else " | ".join(given)
        for key, value in changes.items():
            listed = re.sub(rf"\b{key}\s*=\s*[\d.]+", f"{key}={value}".replace("\\", ""), listed)
        lists[name] = listed
    return lists | changes


def _leaves_some_over(setup: Setup) -> bool:
    seated = Counter(group.treatment for group in setup.groups for _ in group.subjects)
    return any(count % people(setup.arms[index]) for index, count in seated.items())
