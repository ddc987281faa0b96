"""The study file, which states a study's hypotheses, regressions and strategy estimates once.

`entries` has what the file can hold, and `file` reads it. `answers` tests the hypotheses, and
`tables` runs the regressions and strategy estimates. The plan, the preregistration, the report and
the package all start from these.
"""

from analysis.study.answers import METHOD
from analysis.study.entries import Hypothesis
from analysis.study.file import Study, read_study
from analysis.study.tables import check

__all__ = ["METHOD", "Hypothesis", "Study", "check", "read_study"]
