"""Statistics, figures and the report."""

from analysis.cooperation import Cooperation, cooperation
from analysis.figures.diagrams import strategy_diagram
from analysis.package import Package, package
from analysis.report import report
from analysis.study import Study, read_study

__all__ = [
    "Cooperation",
    "Package",
    "Study",
    "cooperation",
    "package",
    "read_study",
    "report",
    "strategy_diagram",
]
