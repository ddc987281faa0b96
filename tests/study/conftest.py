from pathlib import Path

import pandas as pd
import pytest

from analysis.sfem import simulate_subjects


@pytest.fixture(scope="session")
def sample_file():
    return Path(__file__).parents[1] / "samples/study-v1.toml"


@pytest.fixture(scope="session")
def decisions():
    """Two rivals at two δ, with four matching groups each. Telling makes more subjects defect."""
    cells = [(rival, delta) for rival in ("told", "hidden") for delta in (0.75, 0.9)]
    parts = []
    for seed, (rival, delta) in enumerate(cells):
        defectors = 0.8 if rival == "told" else 0.2
        shares = {"AllD": defectors, "TFT": 1 - defectors}
        part = simulate_subjects(shares, subjects=40, supergames=5, delta=delta, seed=seed)
        parts.append(part.assign(treatment=f"{rival}-{delta}", rival=rival, delta=delta))
    return pd.concat(parts, ignore_index=True)
