import gc
import inspect
import os
import re
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support import ROOT, need

settings.register_profile(
    "pdlab",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("pdlab")

# No test may reach a developer's own account or database.
os.environ["OPENAI_BASE_URL"] = "http://127.0.0.1:9/v1"
os.environ["OPENAI_API_KEY"] = "test-key"
os.environ.pop("DATABASE_URL", None)

# A shell's background job ignores Ctrl-C, and so would the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Collections of garbage are rarer than by default, as in the pdlab command.
gc.set_threshold(50_000)

_STARTS_SOMETHING = re.compile(r"\bpdlab\(|\bsubprocess\.|\bMockServer\b")


def pytest_itemcollected(item):
    """Mark as slow each test that starts a program or a server, or reads the published data.

    `make quick` leaves those out, and those that are marked in their files.
    """
    if "shared" in item.fixturenames or _STARTS_SOMETHING.search(inspect.getsource(item.function)):
        item.add_marker("slow")


# The order in which `make test` hands out files. The long ones go first, so that no process is left
# with one at the end. Those that start servers follow, when CI's other checks have left the cores.
_FIRST = (
    *("test_manual.py", "test_docstrings.py", "plan", "qlearning", "players", "browser", "app"),
    *("rehearse", "llm", "report", "files", "test_published_paper.py", "studies", "people"),
)


def pytest_collection_modifyitems(items):
    """Run the files and folders of `_FIRST` in that order, and then all others."""
    places = {name: place for place, name in enumerate(_FIRST)}
    items.sort(key=lambda item: places.get(_top_name(item.path), len(places)))


def pytest_collection_finish():
    """Keep the garbage collector from searching the imported libraries again and again."""
    gc.freeze()


def _top_name(file):
    """The name of the file's folder or, if it lies directly in tests/, its own."""
    return file.name if file.parent.name == "tests" else file.parent.name


@pytest.fixture(scope="session")
def shared():
    """The folder of other researchers' data and published figures, beside the checkout."""
    folder = ROOT.parent / "shared"
    need(folder.is_dir(), "../shared, with the published data, is absent")
    return folder
