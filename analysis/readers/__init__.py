"""Our own and other people's files, as one checked decision table."""

from analysis.columns import find_column, find_columns
from analysis.readers.decisions import Source, read_decisions

__all__ = ["Source", "find_column", "find_columns", "read_decisions"]
