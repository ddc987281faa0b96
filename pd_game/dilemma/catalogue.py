"""The strategies of the literature, their sets and their families.

The 25 pure ones are those of Kasberger et al. (2023): the 20 of Fudenberg, Rand and Dreber (2012),
the four kinds of WShLSh, and 3WSLS.
"""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType

from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError, check_range, pick, unknown


def _pure(name: str, states: str, description: str) -> Strategy:
    """A pure strategy from its short form, in which `states` has a word for each state.

    A word is the state's action, then the next state after CC, CD, DC and DD. So Grim's
    "C0111 D1111" plays C in state 0, stays there after CC, and otherwise moves to state 1 for good.
    """
    parsed = (
        State(float(action == "C"), (int(cc), int(cd), int(dc), int(dd)))
        for action, cc, cd, dc, dd in map(tuple, states.split())
    )
    return Strategy(name, tuple(parsed), description)


def _memory_one(name: str, chances: tuple[str, ...], description: str) -> Strategy:
    """A strategy with chances of C to estimate: for round 1, and after CC, CD, DC and DD.

    `chances` has their five names. Two with the same name get one estimate.
    """
    return Strategy(name, tuple(State(chance, (1, 2, 3, 4)) for chance in chances), description)


_PURE = (
    _pure("AllC", "C0000", "Always C."),
    _pure("AllD", "D0000", "Always D."),
    _pure(
        "TFT", "C0101 D0101", "Tit for tat: C first, and from then on what the partner just did."
    ),
    _pure(
        "DTFT",
        "D1010 C1010",
        "Suspicious tit for tat: D first, and from then on what the partner just did.",
    ),
    _pure(
        "TF2T",
        "C0101 C0202 D0202",
        "Tit for two tats: C unless the partner has just played D twice running.",
    ),
    _pure(
        "TF3T",
        "C0101 C0202 C0303 D0303",
        "Tit for three tats: C unless the partner has just played D three times running.",
    ),
    _pure(
        "2TFT",
        "C0101 D2121 D0101",
        "Two tits for tat: answers each D of the partner with two rounds of D.",
    ),
    _pure(
        "2TF2T",
        "C0101 C0202 D3232 D0101",
        "Two tits for two tats: answers two Ds running with two rounds of D.",
    ),
    _pure(
        "T2",
        "C0111 D2222 D0000",
        "Meets anyone's D with two rounds of D, whatever they bring, and returns to C.",
    ),
    _pure("Grim", "C0111 D1111", "Grim trigger: C until anyone plays D, and D ever after."),
    _pure(
        "Grim2", "C0111 C0222 D2222", "Lenient Grim: D ever after once two rounds running held a D."
    ),
    _pure(
        "Grim3",
        "C0111 C0222 C0333 D3333",
        "Lenient Grim: D ever after once three rounds running held a D.",
    ),
    _pure("WSLS", "C0110 D0110", "Win-stay, lose-shift: C first and after CC or DD, otherwise D."),
    _pure(
        "2WSLS", "C0110 D2112 D0110", "WSLS that needs two matching rounds running to return to C."
    ),
    _pure("CtoD", "C1111 D1111", "False cooperator: one C, then always D."),
    _pure("DTF2T", "D1212 C1212 C1313 D1313", "TF2T with D as its first move."),
    _pure("DTF3T", "D1212 C1212 C1313 C1414 D1414", "TF3T with D as its first move."),
    _pure(
        "DGrim2",
        "D1222 C1222 C1333 D3333",
        "Grim2 with D as its first move, which counts against the pair.",
    ),
    _pure(
        "DGrim3",
        "D1222 C1222 C1333 C1444 D4444",
        "Grim3 with D as its first move, which counts against the pair.",
    ),
    _pure("DCAlt", "D1111 C0000", "Alternates D, C, D, C without regard to the partner."),
    _pure("WShLSh", "C1110 D1110", "Win-shift, lose-shift: C first and after DD, otherwise D."),
    _pure("DWShLSh", "D0001 C0001", "WShLSh with D as its first move."),
    _pure(
        "2WShLSh",
        "C1112 D1112 D1113 C1113",
        "C first and after two rounds of DD running, otherwise D.",
    ),
    _pure(
        "3WShLSh",
        "C1112 D1112 D1113 D1114 C1114",
        "C first and after three rounds of DD running, otherwise D.",
    ),
    _pure(
        "3WSLS",
        "C0110 D2112 D3113 D0110",
        "WSLS that needs three matching rounds running to return to C.",
    ),
)

_MIXED = (
    _memory_one(
        "SemiGrim",
        ("start", "CC", "CD/DC", "CD/DC", "DD"),
        "Memory one, with the same estimated chance of C after CD and after DC.",
    ),
    _memory_one(
        "MemoryOne",
        ("start", "CC", "CD", "DC", "DD"),
        "An estimated chance of C in round 1 and after each outcome.",
    ),
    Strategy("Random", (State(0.5, (0, 0, 0, 0)),), "Plays each action with the same chance."),
    Strategy(
        "Repeat",
        tuple(State(chance, (1, 1, 2, 2)) for chance in (0.5, 1.0, 0.0)),
        "Begins at random, and then repeats its own last action.",
    ),
)

STRATEGIES: Mapping[str, Strategy] = MappingProxyType({s.name: s for s in _PURE})
"""The 25 pure strategies by name."""

ALIASES = {"PTFT": "WSLS", "GT": "Grim", "STFT": "DTFT", "T2FT": "2TFT", "FC": "CtoD"}

_NAMED = {
    **STRATEGIES,
    **{s.name: s for s in _MIXED},
    **{alias: STRATEGIES[name] for alias, name in ALIASES.items()},
}

SETS = {
    "df2011": ("AllD", "AllC", "Grim", "TFT", "WSLS", "T2"),
    "frd2012": (
        *("AllC", "TFT", "TF2T", "TF3T", "2TFT", "2TF2T"),
        *("Grim", "Grim2", "Grim3", "AllD", "DTFT"),
    ),
    "all": tuple(STRATEGIES),
}

FAMILIES: Mapping[str, tuple[str, ...]] = MappingProxyType(
    {
        "TFT*": ("TFT", "TF2T", "TF3T", "2TFT", "2TF2T"),
        "Grim*": ("Grim", "Grim2", "Grim3"),
        "WSLS*": ("WSLS", "2WSLS", "3WSLS"),
        "WShLSh*": ("WShLSh", "DWShLSh", "2WShLSh", "3WShLSh"),
        "AllD*": ("AllD", "DTFT", "DTF2T", "DTF3T"),
        "cooperative": tuple(name for name in STRATEGIES if name not in ("AllD", "DTFT")),
        "lenient": ("TF2T", "TF3T", "2TF2T", "Grim2", "Grim3"),
        "forgiving": ("TFT", "TF2T", "TF3T", "2TFT", "2TF2T"),
    }
)
"""The members of each family (starred) and category."""


MOST_THRESHOLD = 100


def threshold(first_defection: int) -> Strategy:
    """Grim until a given round, and D from that round on (Embrey, Fréchette and Yuksel 2018)."""
    check_range("The round of a threshold strategy", first_defection, 1, MOST_THRESHOLD)
    end = first_defection - 1
    waiting = [State(1.0, (played + 1, end, end, end)) for played in range(end)]
    return Strategy(
        f"Threshold{first_defection}",
        (*waiting, State(0.0, (end, end, end, end))),
        f"C until anyone plays D, but D from round {first_defection} on in any case.",
    )


def strategy(name: str) -> Strategy:
    """The built-in strategy with this name or alias.

    Args:
        name: Such as "TFT", "SemiGrim" or "Threshold7", in any letter case.

    Returns:
        Its automaton.

    Example:
        >>> strategy("ptft").name
        'WSLS'
    """
    if match := re.fullmatch(r"threshold-?(\d{1,9})", name.strip().lower()):
        return threshold(int(match[1]))
    return _NAMED[pick("strategy", name.replace("-", ""), _NAMED)]


def names_a_file(text: str) -> bool:
    """Whether a text is the path of a file. A long list of names would be too long to look up."""
    return len(text) < 250 and Path(text).is_file()


def in_folder(members: str, folder: Path) -> list[str | Path]:
    """The entries of a text with commas between, with the path of each that is in `folder`."""
    entries = [entry.strip() for entry in members.split(",") if entry.strip()]
    return [folder / entry if (folder / entry).is_file() else entry for entry in entries]


Members = str | Path | Iterable[str | Path | Strategy]
"""Sets, names, files and strategies: a list of them, or a text with commas between."""


def listed_members(members: Members) -> list[str | Path | Strategy]:
    """The members one by one."""
    if not isinstance(members, str | Path):
        return list(members)
    if isinstance(members, Path) or names_a_file(members):  # A path may hold a comma.
        return [members]
    return [name for name in members.split(",") if name.strip()]


def strategy_set(members: Members) -> tuple[Strategy, ...]:
    """Several strategies, each once, from sets, names and files.

    Args:
        members: A list, or a text with commas between. The sets are "df2011", "frd2012", "all"
            and, for a game of N rounds, "thresholds:N": AllD, Threshold2 to ThresholdN, and Grim.

    Returns:
        The strategies, in the order given.

    Example:
        >>> [one.name for one in strategy_set("thresholds:3,TFT")]
        ['AllD', 'Threshold2', 'Threshold3', 'Grim', 'TFT']
    """
    found: dict[str, Strategy] = {}
    for member in listed_members(members):
        for one in _expand(member):
            if found.setdefault(one.name.lower(), one).states != one.states:
                raise PdlabError(f'Two different strategies are called "{one.name}". Rename one.')
    if not found:
        raise PdlabError(f"No strategies given. Name some, a file, or a set: {', '.join(SETS)}.")
    return tuple(found.values())


def _expand(member: str | Path | Strategy) -> Iterable[Strategy]:
    if isinstance(member, Strategy):
        return [member]
    text = str(member).strip()
    if text.lower() in SETS:
        return [STRATEGIES[name] for name in SETS[text.lower()]]
    if match := re.fullmatch(r"thresholds[:= ]*(\d{1,9})", text.lower()):
        rounds = int(match[1])
        check_range("The number of rounds in thresholds:N", rounds, 1, MOST_THRESHOLD)
        return [STRATEGIES["AllD"], *map(threshold, range(2, rounds + 1)), STRATEGIES["Grim"]]
    try:
        return [strategy(text)]
    except PdlabError:
        if not (Path(text).suffix or isinstance(member, Path)):
            raise unknown("strategy or set", text, [*SETS, "thresholds:N", *_NAMED]) from None
    from pd_game.dilemma.strategy_file import read_strategies

    return read_strategies(text)
