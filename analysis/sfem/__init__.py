"""Strategy frequency estimation (Dal Bó and Fréchette 2011). docs/methods/sfem.md has the model.

`estimate.sfem` takes a decision table through these modules, which are best read in this order:

1. `model` turns the candidate strategies into arrays.
2. `samples` splits the table into groups, and `counts` counts each subject's errors under each
   strategy.
3. `likelihood` makes a `Problem` of the counts, and explains the words that the later modules use.
4. `maximum` finds the problem's best point, by the climb in `newton`.
5. `results` puts names to the numbers, and `fit` holds them for the user.

Most other modules serve one option of `sfem` or one method of `Fit`.
"""

from analysis.sfem.bayes.result import HierarchicalFit
from analysis.sfem.estimate import sfem
from analysis.sfem.fit import Fit
from analysis.sfem.results import GroupFit
from analysis.sfem.simulation import simulate_subjects

__all__ = ["Fit", "GroupFit", "HierarchicalFit", "sfem", "simulate_subjects"]
