import pytest

from pdlab.planning import power, recovery, study


@pytest.fixture
def quick(monkeypatch):
    """Fewer simulated groups and experiments, where a test doesn't need the precision."""
    monkeypatch.setattr(study, "_GROUPS", (30, 30))
    monkeypatch.setattr(power, "EXPERIMENTS", 20)
    monkeypatch.setattr(recovery, "_EXPERIMENTS", (2, 2))
    monkeypatch.setattr(recovery, "_COMPARED_WORK", 1)
