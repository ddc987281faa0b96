"""Our own and other people's files, as one checked decision table."""

from analysis.readers.decisions import Checked, Source, read_decisions

__all__ = ["Checked", "Source", "read_decisions"]
