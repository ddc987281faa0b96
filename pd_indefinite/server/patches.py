"""The list of pdlab's changes to oTree. docs/architecture.md says why each is needed."""

from pd_indefinite.server import (
    arrival,
    config_forms,
    confirmations,
    database,
    escaping,
    faults,
    layout,
    logins,
    new_sessions,
    other_apps,
    payments,
    prodserver,
    quick_pages,
    resetting,
    rooms,
    seats,
)

_PATCHES = (
    database,
    resetting,
    faults,
    layout,
    logins,
    prodserver,
    quick_pages,
    new_sessions,
    config_forms,
    confirmations,
    payments,
    escaping,
    rooms,
    seats,
    arrival,
    other_apps,
)


def install() -> None:
    """Apply them all. This must happen before oTree makes its routes."""
    for patch in _PATCHES:
        patch.install()
