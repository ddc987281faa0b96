"""The candidates for one role of any stage game: those that the user names, or a usual set."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from analysis.stages import ActionsOnly
from pd_game.automata.automaton import Automaton
from pd_game.automata.named import RULES_OF_THUMB, automaton_named, automaton_of, is_of_c_and_d
from pd_game.dilemma.catalogue import SETS, Members, listed_members, names_a_file, strategy_set
from pd_game.dilemma.strategies import Strategy
from pd_game.dilemma.strategy_file import read_entries
from pd_game.errors import PdlabError
from pd_game.games.formulas import PublicGoods
from pd_game.games.theory import cooperative_action, theory_of
from pd_game.rules.stage import StageGame

FEW_ACTIONS = 6
"""With at most so many actions, always playing each of them is a usual candidate."""


def usual_automata(stage: StageGame, role: int) -> tuple[Automaton, ...]:
    """The default candidates: those of the usual names that have a meaning, and that differ."""
    found: list[Automaton] = []
    for name in _usual_names(stage, role):
        with suppress(PdlabError):
            one = automaton_named(name, stage, role)
            if not any(_are_same(one, other) for other in found):
                found.append(one)
    return tuple(found)


def _usual_names(stage: StageGame, role: int) -> list[str]:
    actions = stage.actions[role]
    has_points = not isinstance(stage, ActionsOnly)
    cooperative = cooperative_action(stage) if has_points else None
    if is_of_c_and_d(stage) and (cooperative or not has_points):
        more = ["WSLS", "T2"] if stage.players == 2 else ["Proportional"]
        return ["AllD", "AllC", "Grim", "TFT", *more, "Random"]
    constant: Iterable[str] = actions
    if len(actions) > FEW_ACTIONS:
        marks = {actions[0], actions[len(actions) // 2], actions[-1]}
        if cooperative and (worst := theory_of(stage).worst):
            marks |= {cooperative, worst[role]}
        constant = [name for name in actions if name in marks]
    if cooperative:
        reacting = ["Grim", "TFT", "Punish" if len(actions) < FEW_ACTIONS else "BestReply"]
    else:
        reacting = ["Copy", "BestReply", "Alternate"]
    if isinstance(stage, PublicGoods):
        reacting = ["Grim", "TFT", "Average"]
    return [*(f"always:{name}" for name in constant), *reacting, "Repeat", "Random"]


def _are_same(one: Automaton, other: Automaton) -> bool:
    tables = ((one.chances, other.chances), (one.next, other.next))
    return one.reads == other.reads and all(np.array_equal(*both) for both in tables)


def named_automata(
    members: Members, stage: StageGame, role: int
) -> tuple[tuple[Automaton, ...], dict[str, PdlabError]]:
    """The automata that `members` give for a role, and by name why the others give none."""
    found: dict[str, Automaton] = {}
    refused: dict[str, PdlabError] = {}
    for member in listed_members(members):
        for name, make in _makers(member):
            try:
                one = make(stage, role)
            except PdlabError as error:
                refused[name] = error
                continue
            if not _are_same(found.setdefault(one.name.lower(), one), one):
                raise PdlabError(f'Two different strategies are called "{one.name}". Rename one.')
    return tuple(found.values()), refused


def named_strategies(members: Members) -> tuple[tuple[Strategy, ...], dict[str, PdlabError]]:
    """The same for the dilemma, in data that also hold other games."""
    found: list[Strategy] = []
    refused: dict[str, PdlabError] = {}
    for member in listed_members(members):
        try:
            found += strategy_set([member])
        except PdlabError as error:
            refused |= {name: error for name, _ in _makers(member)}
    return strategy_set(found) if found else (), refused


def names_other_games(members: Members) -> bool:
    """Whether some member is a strategy that only other games may have, so that it takes data."""
    for member in map(str, listed_members(members)):
        name = member.strip().lower()
        if name.startswith("always:") or name in map(str.lower, [*RULES_OF_THUMB, "Proportional"]):
            return True
        if names_a_file(member) and not all(
            isinstance(entry, Strategy) for entry in read_entries(member).values()
        ):
            return True
    return False


def _makers(
    member: str | Path | Strategy,
) -> Iterator[tuple[str, Callable[[StageGame, int], Automaton]]]:
    """The name of each strategy in a set, a file or a single name, and what makes its automaton."""
    text = str(member).strip()
    if isinstance(member, Strategy):
        yield member.name, partial(automaton_of, member.name, member)
    elif text.lower() in SETS or text.lower().startswith("thresholds"):
        yield from ((one.name, partial(automaton_named, one.name)) for one in strategy_set(text))
    elif isinstance(member, Path) or (Path(text).suffix and not text.lower().startswith("always")):
        for name, entry in read_entries(text).items():
            yield name, partial(automaton_of, name, entry)
    else:
        yield text, partial(automaton_named, text)
