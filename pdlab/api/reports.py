"""Statistics, figures and the report."""

from analysis.figures.diagrams import strategy_diagram
from analysis.report import report
from analysis.statistics.cooperation import Cooperation, cooperation

__all__ = ["Cooperation", "cooperation", "report", "strategy_diagram"]
