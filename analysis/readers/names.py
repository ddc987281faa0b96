"""Which of a file's columns holds what."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from analysis.columns import plain
from pd_game.errors import PdlabError, unknown
from pd_game.files.sheets.sheet import listed, quoted
from pd_game.table import CORE, OF_OTHER_FILES, OF_OTHER_GAMES, STAGES, names
from pd_lab.output.column_index import read_index

Given = Mapping[str, str]
"""What the user said: from our name to theirs, which is empty for "there is none"."""

# The columns of special designs. designs.py reads them.
OF_DESIGNS = {column.name: column for column in (*STAGES, *read_index())}
DESIGN_COLUMNS = tuple(OF_DESIGNS)
MOVES = names(OF_DESIGNS.values(), "action")
MESSAGES = names(OF_DESIGNS.values(), "text")

GENERAL = (*CORE, *OF_OTHER_GAMES, *OF_OTHER_FILES)
"""The columns that mean the same in any design."""
ROLES = (*names(CORE), *DESIGN_COLUMNS, "group", *names(OF_OTHER_FILES))
IDS = names(GENERAL, "id")
SIDED = ("subject", "action", "intended_action", "payoff", "player_type", "belief")


def _joined(starts: str, ends: str) -> str:
    """Each of `starts` followed by each of `ends`: "match,sg" and ",id" give four names."""
    return " ".join(start + end for start in starts.split(",") for end in ends.split(","))


_NUMBERED = ",id,no,nr,num,number"
_OTHER = "partner,partners,other,others,opponent,opponents,opp,o"
_CHOICE = "action,choice,decision,move,answer,coop,cooperate,cooperated,cooperates,cooperation"

# Other names for our columns, the likelier first. Two columns of one rank are never chosen between.
_OTHER_NAMES = {
    "session": ["sessioncode", _joined("session,sess,labsession", _NUMBERED)],
    "treatment": [_joined("treatment,treat,condition", _NUMBERED + ",name")],
    "matching_group": [_joined("matchinggroup,matchgroup,silo", _NUMBERED)],
    "subject": [
        "participantcode",
        _joined("subject,subj,participant", _NUMBERED),
        _joined("player", _NUMBERED),
        "id",
        _joined("agent", _NUMBERED + ",name"),
    ],
    "partner": [_joined("partner,opponent", _NUMBERED) + " otherid oid othersubject"],
    "group": ["groupidinsubsession", _joined("pair", _NUMBERED), _joined("group", _NUMBERED)],
    "supergame": [
        _joined("supergame,match,sg", _NUMBERED),
        _joined("game,interaction,sequence,cycle", _NUMBERED),
    ],
    "round": [
        _joined("roundin,periodin", "match,supergame,game")
        + " "
        + _joined("match,supergame,sg", "round,period"),
        _joined("round", _NUMBERED),
        _joined("period", _NUMBERED),
        "subsessionroundnumber",
    ],
    "action": [_joined(",my,own", _CHOICE), "defect defected defection"],
    "partner_action": [
        _joined(_OTHER, _CHOICE) + " " + _joined(_CHOICE, "partner,other,opponent,opp"),
        _joined(_OTHER, "defect,defected"),
    ],
    "intended_action": [_joined("intended", "," + _CHOICE)],
    "payoff": ["profit points"],
    "delta": ["δ continuationprobability"],
    "g": ["gain"],
    "l": ["loss"],
    "partner_type": ["opponenttype"],
    "practice": ["ispractice"],
    "delegate": ["vdelegate"],  # Its name in a package's Stata and R files, as Stata reserves it.
}
_RANKS = {
    name: (role, rank)
    for role, ranks in _OTHER_NAMES.items()
    for rank, spellings in enumerate(ranks, 1)
    for name in spellings.split()
} | {plain(role): (role, 0) for role in ROLES if role != "group"}
_OTREE_MODELS = ("player", "group", "subsession", "participant", "session.config")
_PAYOFF_TABLE = ("R", "S", "T", "P")
_SINGLE_LETTERS = (*_PAYOFF_TABLE, "g", "l")


def parse_columns(columns: str | Given | None) -> dict[str, str]:
    """The option "ours=theirs,..." or a mapping, with our names checked."""
    if isinstance(columns, str):
        entries = [entry.partition("=") for entry in columns.split(",") if entry.strip()]
    else:
        entries = [(ours, "=", str(theirs)) for ours, theirs in (columns or {}).items()]
    valid = [*ROLES, "role", "others_actions", *(role + side for role in SIDED for side in "12")]
    by_spelling = {plain(name): name for name in valid}
    given: dict[str, str] = {}
    for ours, equals, theirs in entries:
        if not equals:
            raise PdlabError(
                f"--columns has {quoted(ours)}; expected ours=theirs, as in subject=id."
            )
        if (role := by_spelling.get(plain(ours))) is None:
            problem = unknown("column", ours, valid)
            hint = f"Did you mean {theirs}={ours}?" if plain(theirs) in by_spelling else problem
            raise PdlabError(f"--columns takes ours=theirs. {hint}")
        if role in given:
            raise PdlabError(f"--columns names {role} twice.")
        given[role] = theirs.strip()
    return given


@lru_cache(maxsize=4096)
def meaning(header: str) -> tuple[str, float] | None:
    """Which of our columns a header may be, and a rank that is lower the likelier that is."""
    if header in _PAYOFF_TABLE:
        return header, -1
    if plain(header) in _RANKS:
        return _RANKS[plain(header)]
    model, _, field = header.lower().rpartition(".")
    if model not in _OTREE_MODELS or plain(field) not in _RANKS:
        return None
    role, rank = _RANKS[plain(field)]
    # participant.payoff is a total, and another app's player.message keeps the name it has.
    if header.lower() == "participant.payoff" or role in DESIGN_COLUMNS:
        return None
    return role, rank + (1 + _OTREE_MODELS.index(model)) / 10


def may_be_id(header: str, given: Given) -> bool:
    """Whether a column may hold codes, which must stay text even if they look like numbers."""
    known = meaning(header) or meaning((side_of(header) or [""])[0])
    is_named = any(plain(header) in plain(theirs) for theirs in given.values())
    return is_named or (known is not None and known[0] in IDS)


@lru_cache(maxsize=4096)
def side_of(header: str) -> tuple[str, str] | None:
    """("choice", "1") for choice1, choice_a or p1_choice."""
    name = header.lower()
    if match := re.fullmatch(r"(?:player|agent|p)[ _]?([12])[ _.]*([^\W\d_].*)", name):
        return match[2], match[1]
    if match := re.fullmatch(r"(.+?)(?:[ _.]+(?:p|player)?([12ab])|(?<!\d)([12]))", name):
        return match[1], "1" if (match[2] or match[3]) in "1a" else "2"
    if name.endswith(("a", "b")) and meaning(name[:-1]):
        return name[:-1], "1" if name[-1] == "a" else "2"
    return None


def likeness(cells: Iterable[str], given: Given) -> int:
    """How many of our columns a row of cells names. The header is the row that names most."""
    theirs = {plain(name) for entry in given.values() for name in entry.split("+")} - {""}
    found = set()
    for cell in {cell.strip()[:100] for cell in cells}:
        stem, side = side_of(cell) or (cell, "")
        if plain(cell) in theirs:
            found.add(cell)
        elif (known := meaning(cell) or meaning(stem)) and known[0] not in _SINGLE_LETTERS:
            found.add(known[0] + side)
    return len(found)


def spelled(headers: Iterable[str], name: str) -> str | None:
    """The header that `name` is, in any letter case and with or without oTree's prefixes."""
    headers = list(headers)
    if name in headers:
        return name
    for wanted in (name, ".".join(name.split(".")[-2:]), f"player.{name}"):
        if same := [header for header in headers if plain(header) == plain(wanted)]:
            return same[0]
    return next((h for h in headers if plain(h.rpartition(".")[2]) == plain(name)), None)


def named(headers: list[str], role: str, theirs: str, source: str) -> list[str]:
    """The header that the user named, or the several of "r+delta"."""
    found = []
    for name in [theirs] if theirs in headers else theirs.split("+"):
        if (header := spelled(headers, name.strip())) is None:
            raise PdlabError(
                f"{source} has no column {quoted(name)} with values in it, which --columns names "
                f"as {role}. Its columns: {listed(headers)}."
            )
        found.append(header)
    return found


def recognised(headers: list[str], roles: Iterable[str], source: str) -> dict[str, str]:
    """For each of `roles` that there seems to be, its header."""
    candidates: dict[str, list[tuple[float, str]]] = {role: [] for role in roles}
    for header in headers:
        if (known := meaning(header)) and known[0] in candidates:
            candidates[known[0]].append((known[1], header))
    found = {}
    for role, ranked in candidates.items():
        best = [header for rank, header in ranked if rank == min(ranked)[0]]
        if len(best) > 1:
            raise PdlabError(
                f"{source}: more than one column could be the {role}: {listed(best)}. "
                f"Say which, as in --columns {role}={best[0]}."
            )
        if best:
            found[role] = best[0]
    if not {"g", "l"} <= found.keys():  # Either one alone is something else.
        found = {role: header for role, header in found.items() if role not in ("g", "l")}
    # Alone, a small t is more often the time than the temptation.
    if not all(role in found for role in _PAYOFF_TABLE):
        ambiguous = _PAYOFF_TABLE[1:] if "delta" in found else _PAYOFF_TABLE
        found = {role: h for role, h in found.items() if role not in ambiguous or h == role}
    return found
