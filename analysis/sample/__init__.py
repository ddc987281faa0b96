"""The prepared sample, from which every analysis starts.

`prepare` reads a decision table and answers once which rows are scored (`selection`, `windows`),
which group each belongs to (`groups`, `designs`) and what that is called (`labels`, `naming`),
which game each group played (`games`), and which subjects are independent (`analysis.units`).
"""

from analysis.sample.options import SampleOptions
from analysis.sample.sample import Data, Sample, prepare

__all__ = ["Data", "Sample", "SampleOptions", "prepare"]
