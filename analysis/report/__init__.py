"""The report on a decision table. docs/methods/statistics.md has its methods."""

from analysis.report.build import report

__all__ = ["report"]
