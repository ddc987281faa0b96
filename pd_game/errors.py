"""What pdlab says when the input is wrong or questionable."""

import difflib
import warnings
from collections.abc import Iterable

_MOST_LISTED = 60


class PdlabError(ValueError):
    """Bad input. The message names the cause and is fit to show without a traceback."""


class PdlabWarning(UserWarning):
    """The input works, but may not be what was meant.

    Example:
        >>> import warnings
        >>> from pdlab import Game, PdlabWarning
        >>> with warnings.catch_warnings(action="ignore", category=PdlabWarning):
        ...     game = Game(reward=30)  # Taking turns would pay more than cooperating.
    """


def warn(message: str) -> None:
    warnings.warn(message, PdlabWarning, stacklevel=3)


def unknown(what: str, given: str, valid: Iterable[str]) -> PdlabError:
    """The error for a name that isn't among the valid ones, with the nearest of them."""
    names = {name.lower(): name for name in valid}
    nearest = [names[name] for name in difflib.get_close_matches(given[:100].lower(), names)]
    message = f'Unknown {what} "{given[:100]}".'
    if nearest:
        message += f" Did you mean {' or '.join(nearest)}?"
    if 0 < len(names) <= _MOST_LISTED:
        between = "; " if any(", " in name for name in names) else ", "
        message += f" Valid choices: {between.join(names.values())}."
    return PdlabError(message)


def pick(what: str, given: str, valid: Iterable[str]) -> str:
    """The valid name that `given` spells, in any letter case."""
    names = list(valid)
    for name in names:
        if name.lower() == given.strip().lower():
            return name
    raise unknown(what, given, names)


def check_range(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        raise PdlabError(f"{name} is {value}; it must be from {least:,} to {most:,}.")


def missing_extra(feature: str, extra: str) -> PdlabError:
    return PdlabError(
        f'{feature} needs an optional extra. In your clone of pdlab, run: pip install ".[{extra}]"'
    )
