"""The names and the order that a user gives to groups."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from pd_game.errors import PdlabError, pick

Names: TypeAlias = Mapping[str, str] | Sequence[str] | str
"""Groups in the order wanted: a mapping to new names, or texts such as "A" and "A=Baseline"."""


def name_groups(labels: Sequence[str], names: Names | None) -> dict[str, str]:
    """Put groups in the user's order, under the user's names.

    Args:
        labels: The groups as pdlab names and orders them.
        names: The groups that the user lists. The others follow, with their names unchanged.

    Returns:
        Each label with its new name, in the new order.

    Example:
        >>> name_groups(["A", "B", "δ = 0.5"], ["δ = 0.5=Short", "B"])
        {'δ = 0.5': 'Short', 'B': 'B', 'A': 'A'}
    """
    if isinstance(names, Mapping):
        pairs = [(str(old), str(new)) for old, new in names.items()]
    else:
        texts = [names] if isinstance(names, str) else names or ()
        pairs = [_split(str(text), labels) for text in texts]
    named: dict[str, str] = {}
    for old, new in pairs:
        label = old if old in labels else pick("group", old, labels)
        if label in named:
            raise PdlabError(f'The group "{label}" is named twice.')
        named[label] = new.strip() or label
    named |= {label: label for label in labels if label not in named}
    given = list(named.values())
    for name in given:
        if given.count(name) > 1:
            raise PdlabError(f'Two groups would be called "{name}". Names don\'t pool groups.')
    return named


def _split(text: str, labels: Sequence[str]) -> tuple[str, str]:
    """The old and the new name in "OLD=NEW". Either may hold an equals sign or a comma itself."""
    known = {label.lower() for label in labels}
    cuts = [place for place, sign in enumerate(f"{text}=") if sign == "="]
    fitting = [cut for cut in cuts if text[:cut].strip().lower() in known]
    cut = max(fitting, default=cuts[0])
    old, new = text[:cut].strip(), text[cut + 1 :]
    listed = new.split(",")[1:] if fitting else old.split(",")[1:]
    if any(word.partition("=")[0].strip().lower() in known for word in listed):
        raise PdlabError(f'"{text}" names several groups. Give --name once for each.')
    return old, new
