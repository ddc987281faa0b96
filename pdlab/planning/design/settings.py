"""From a session config and changes to it to the lab sessions that are planned."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import chdir
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from bots.facts import quick_facts
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, check_range
from pd_game.rules.stage import RepeatedGame
from pd_lab.config.keys import DEFAULTS
from pd_lab.config.setup import Setup, read_arms, read_setup
from pd_lab.content.wording import BotFacts
from pd_lab.design.design import Design
from pd_lab.design.keys import MOST_SUBJECTS
from pd_lab.design.seating import Seating, people, seats_in_a_turn
from pdlab.lab.folder import config_folder, session_config
from pdlab.planning.design.keys import others_left_out

Config = str | Mapping[str, Any] | RepeatedGame | None

_USUAL_SUBJECTS = 20


@dataclass(frozen=True)
class PlannedSession:
    """One kind of lab session."""

    subjects: int
    config: dict[str, Any]
    setup: Setup
    changes: dict[str, Any]
    """The keys that the plan sets beyond the user's config."""
    lengths_are_set: bool
    bots: dict[str, BotFacts]

    @cached_property
    def treatments(self) -> dict[str, list[Design]]:
        """Each treatment's parts, in the first of their orders."""
        found: dict[str, list[Design]] = {}
        for arm in self.setup.arms:
            found.setdefault(arm[0].name, arm)
        return found

    @property
    def name(self) -> str:
        return " + ".join(self.treatments)

    @property
    def full_groups(self) -> list[Seating]:
        arms = self.setup.arms
        return [g for g in self.setup.groups if len(g.subjects) == people(arms[g.treatment])]

    @property
    def left_over(self) -> int:
        """The subjects who fill no matching group on arrival, and so get only the fee."""
        return self.subjects - sum(len(group.subjects) for group in self.full_groups)


def key_values(texts: Iterable[str], example: str) -> dict[str, str]:
    """Read texts such as ``"delta=0.5, reward=32"``."""
    found: dict[str, str] = {}
    for text in texts:
        whole = re.match(r"\s*(treatments|parts|factors)\s*=", text)  # Their values hold keys too.
        for item in [text] if whole else re.split(r"[,;](?=\s*[\w:.-]+\s*=)", text.strip(" ,;")):
            key, equals, value = (part.strip() for part in item.partition("="))
            if not (key and equals) or key in found:
                raise PdlabError(f'Can\'t read "{text[:80]}". Write {example}, each name once.')
            found[key] = value
    return found


def config_keys(texts: Iterable[str]) -> dict[str, str]:
    """Read keys of a session config. The lab checks their names, as a lab's own steps add some."""
    found = key_values(texts, "delta=0.5,reward=32")
    return {key.lower().replace("-", "_"): value for key, value in found.items()}


def lab_sessions_of(
    config: Config,
    folder: str | Path | None,
    keys: Mapping[str, Any],
    versus: Mapping[str, Any] | None,
    subjects: int | None,
    seed: int,
    groups: int | None = None,
) -> tuple[list[PlannedSession], list[str]]:
    """The lab session and, with `versus`, a second kind; and what was assumed for them."""
    if folder is not None and not isinstance(config, str):
        raise PdlabError("A lab folder is read only for a session config. Give the config's name.")
    if subjects is not None and groups is not None:
        raise PdlabError("Give either the subjects or the matching groups of a lab session.")
    if isinstance(config, Game):
        keys = {**asdict(config), **keys}
        config = None
    elif isinstance(config, RepeatedGame):
        keys = {"game": config.stage.name, "delta": config.delta, **keys}
        config = None
    base = session_config(config, folder) if isinstance(config, str) else dict(config or {})
    base.setdefault("name", "of the plan")
    files = config_folder(folder) if isinstance(config, str) else Path.cwd()
    changes = dict(keys)
    notes = others_left_out(base | changes | dict(versus or {}))
    if groups is not None:
        check_range("groups", groups, 1, MOST_SUBJECTS)
        subjects = _subjects_for(groups, read_arms(base | changes, _USUAL_SUBJECTS, files))
    elif subjects is None:
        subjects = _usual_subjects(read_arms(base | changes, _USUAL_SUBJECTS, files))
        notes.append(f"No number of subjects was given, so a lab session has {subjects}.")
    check_range("The number of subjects", subjects, 1, MOST_SUBJECTS)
    if sizes := _fitting_size(base | changes, subjects, files):
        usual, changes["matching_group_size"] = sizes
        notes.append(
            f"{subjects} subjects don't fill matching groups of {usual}, so these have {sizes[1]}."
        )
    make = partial(_lab_session, base, subjects=subjects, seed=seed, folder=files)
    sessions = [make(changes)]
    if versus:
        if len(sessions[0].treatments) > 1 or "treatments" in versus:
            raise PdlabError("Give the second treatment either in treatments or with versus.")
        second = make(changes | dict(versus))
        if second.name == sessions[0].name:
            second = make(second.changes | {"treatment": f"{second.name}-versus"})
        sessions.append(second)
    notes += [
        f"{one.name}: {one.left_over} of the subjects fill no matching group, and get only the fee."
        for one in sessions
        if one.left_over
    ]
    return sessions, notes


def _lab_session(
    base: Mapping[str, Any], changes: dict[str, Any], subjects: int, seed: int, folder: Path
) -> PlannedSession:
    config = {**base, **changes}
    arms = read_arms(config, subjects, folder)
    first = arms[0][0]
    setup = read_setup(config | {"seed": first.seed or seed}, subjects, folder)
    with chdir(folder):  # A player's file is named from there.
        bots = quick_facts(replace(setup, folder=Path()))
    changes = {key: _typed(key, value) for key, value in changes.items()}
    return PlannedSession(subjects, config, setup, changes, bool(first.seed or first.lengths), bots)


def is_dilemma_in_pairs(design: Design) -> bool:
    """Whether it is the dilemma with simultaneous moves, between partners who stay together."""
    return isinstance(design.rules.game, Game) and design.has_one_partner


def _typed(key: str, value: Any) -> Any:
    """A checked value in its key's own type, by which oTree decides how it can be edited."""
    kind = type(DEFAULTS.get(key, ""))
    return value if kind is str or value is None else TypeAdapter(kind).validate_python(value)


def _usual_subjects(arms: list[list[Design]]) -> int:
    """Whole matching groups for each treatment, and at least 20 subjects."""
    return seats_in_a_turn(arms) * math.ceil(_USUAL_SUBJECTS / seats_in_a_turn(arms))


def _subjects_for(groups: int, arms: list[list[Design]]) -> int:
    """The fewest subjects that give each treatment `groups` matching groups, in whole turns."""
    orders = min(Counter(arm[0].name for arm in arms).values())
    all_alone = all(people(arm) == 1 for arm in arms)
    return math.ceil(groups / orders) * (len(arms) if all_alone else seats_in_a_turn(arms))


def _fitting_size(config: Mapping[str, Any], subjects: int, folder: Path) -> tuple[int, int] | None:
    """The matching groups' usual size and the nearest that fits, unless one is set or it fits."""
    deciding = ("opponent", "bots", "treatments", "factors", "parts", "lengths")
    if "matching_group_size" in config or any(config.get(key) for key in deciding):
        return None
    players = read_arms(config, subjects, folder)[0][0].stage.players if config.get("game") else 2
    if subjects % players:
        how = "pairs, so give an even number"
        if players > 2:
            how = f"groups of {players}, so give a multiple of {players}"
        raise PdlabError(f"Subjects play in {how}, not {subjects}.")
    usual = players * math.ceil(DEFAULTS["matching_group_size"] / players)
    if subjects % usual == 0:
        return None
    sizes = [size for size in range(2 * players, subjects + 1, players) if subjects % size == 0]
    return usual, min(sizes or [players], key=lambda size: abs(size - usual))
