"""Decision tables and SFEM."""

from analysis.readers import read_decisions
from analysis.sfem import Fit, GroupFit, sfem, simulate_subjects
from analysis.tables import write_decisions

__all__ = ["Fit", "GroupFit", "read_decisions", "sfem", "simulate_subjects", "write_decisions"]
