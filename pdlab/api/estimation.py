"""Decision tables and SFEM."""

from analysis.readers import read_decisions
from analysis.sample import SampleOptions
from analysis.sfem import Fit, GroupFit, HierarchicalFit, sfem, simulate_subjects
from analysis.tables import write_decisions

__all__ = [
    "Fit",
    "GroupFit",
    "HierarchicalFit",
    "SampleOptions",
    "read_decisions",
    "sfem",
    "simulate_subjects",
    "write_decisions",
]
