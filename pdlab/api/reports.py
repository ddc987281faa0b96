"""Statistics, figures and the report."""

from analysis.cooperation import Cooperation, cooperation
from analysis.figures.diagrams import strategy_diagram
from analysis.package import Package, package
from analysis.report import report

__all__ = ["Cooperation", "Package", "cooperation", "package", "report", "strategy_diagram"]
