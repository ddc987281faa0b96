"""Where a subject's page opens its socket, and whose socket is about to open."""

from pd_indefinite.ledger import Ledger

_MOST_EXPECTED = 2000
_expected: dict[str, tuple[Ledger, int]] = {}


def socket_path(participant_code: str) -> str:
    return f"/pdlab/socket/{participant_code}"


def expect_socket(participant_code: str, ledger: Ledger, subject: int) -> None:
    """Note whose page was just served, so that its socket needs neither the lock nor a query."""
    if len(_expected) > _MOST_EXPECTED:
        _expected.clear()
    _expected[participant_code] = ledger, subject


def take_expected(participant_code: str) -> tuple[Ledger, int] | None:
    """The ledger and the subject's number that were noted for a socket, once."""
    return _expected.pop(participant_code, None)
