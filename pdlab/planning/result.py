"""What `plan` returns."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pdlab.planning import presentation
from pdlab.planning.findings import Findings
from pdlab.planning.played import Played


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Findings):
    """What a design will cost and what it can show. It prints as tables.

    Example:
        >>> from pdlab import plan
        >>> result = plan(delta=0.5, supergames=2, population="AllD=1", most_groups=4, seed=1)
        >>> result.to_dict()["seed"]
        1
    """

    _played: dict[str, Played]

    def table(self) -> pd.DataFrame:
        """A row for each treatment or lab session and quantity, with its mean and quantiles."""
        return presentation.distributions(self)

    def to_dict(self) -> dict[str, Any]:
        """What `pdlab plan --format json` prints. The first treatment is also at the top."""
        return {
            **self.treatments[0],
            "treatments": self.treatments,
            "lab_sessions": self.lab_sessions,
            "power": self.power.to_dict("records"),
            "recovery": self.recovery.to_dict("records"),
            "confusions": self.confusions.to_dict("records"),
            "sequences": [asdict(one) | {"config": one.config} for one in self.sequences],
            "notes": [*self.notes, self.caveat] if self.caveat else self.notes,
            "assumed": self.assumed,
            "seed": self.seed,
        }

    def save(self, path: str | Path, files: str | Path | None = None) -> None:
        """Write the HTML page, and in the folder `files` its tables and figures one by one."""
        presentation.page(self, self._played).save(path, files)

    def __repr__(self) -> str:
        return presentation.text(self)

    def _repr_html_(self) -> str:
        return presentation.page(self, self._played)._repr_html_()
