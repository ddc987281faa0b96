"""Raises the limit on open files. Each connection is one, and macOS allows 256 unless asked."""

import sys

_WANTED = 10_000  # Ten for each subject of the largest lab session.


def allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _WANTED if hard == resource.RLIM_INFINITY else min(_WANTED, hard)
        if 0 <= soft < most:
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
