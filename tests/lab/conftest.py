import warnings

import pytest


@pytest.fixture(autouse=True)
def _short_lengths_are_meant():
    warnings.filterwarnings("ignore", "List . of lengths is implausible")
