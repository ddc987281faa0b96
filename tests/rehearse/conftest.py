import pytest

from pdlab.rehearsal.server import Server
from tests.postgres import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def server():
    """A server on SQLite that no test kills."""
    with Server() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """What `Server` takes as its database."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").database()
    return None
