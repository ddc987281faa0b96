import pytest

from pdlab.planning import study
from pdlab.planning.estimates import imagined, power, recovery


@pytest.fixture
def quick(monkeypatch):
    """Fewer simulated groups and experiments, where a test doesn't need the precision."""
    monkeypatch.setattr(study, "_GROUPS", (30, 30))
    monkeypatch.setattr(imagined, "_TRIAL_WORK", 1)
    monkeypatch.setattr(imagined, "_TOLERANCE", 0.1)
    monkeypatch.setattr(power, "EXPERIMENTS", 20)
    monkeypatch.setattr(recovery, "_EXPERIMENTS", (2, 2))
    monkeypatch.setattr(recovery, "_COMPARED_WORK", 1)
