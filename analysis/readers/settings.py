"""The columns in which a lab's downloads repeat the session config."""

from collections.abc import Iterable

_BUTTON_LABELS = {"cooperate_label", "first_label"}


def setting_type(column: str) -> type | None:
    """The type of the config key that a column such as config_delta holds, if pdlab knows it."""
    from pd_lab.config.keys import DEFAULTS  # Slow to import, and few tables have such columns.

    key = column.removeprefix("config_")
    return type(DEFAULTS[key]) if key in DEFAULTS else None


def text_settings(headers: Iterable[object]) -> set[str]:
    """The columns of a config that are text even where they look like numbers.

    The lengths "1,2" are no decimal, and the label "1" is no count.
    """
    config = [name for name in map(str, headers) if name.startswith("config_")]
    texts = {name for name in config if setting_type(name) is str}
    return _BUTTON_LABELS | texts | ({"lengths"} if config else set())
