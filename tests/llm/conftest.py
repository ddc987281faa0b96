import pytest

from tests.llm.mock_server import MockServer


@pytest.fixture(autouse=True)
def own_folder(monkeypatch, tmp_path_factory):
    """Replies are stored in the current folder, where no other test may find them."""
    monkeypatch.chdir(tmp_path_factory.mktemp("work"))


@pytest.fixture
def server(monkeypatch):
    """A mock at OPENAI_BASE_URL, and no long pauses between tries."""
    monkeypatch.setattr("bots.llm.server.FIRST_WAIT", 0.001)
    with MockServer() as mock:
        monkeypatch.setenv("OPENAI_BASE_URL", mock.url)
        yield mock


@pytest.fixture
def sleeps(monkeypatch):
    """The seconds of each pause, which is skipped."""
    asked = []
    monkeypatch.setattr("bots.llm.server._Stop.sleep", lambda _, seconds: asked.append(seconds))
    return asked
