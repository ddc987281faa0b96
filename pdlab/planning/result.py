"""What `plan` returns."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.document import Document
from analysis.study import Study
from pd_game.errors import PdlabError
from pd_game.files.output_files import PAGE_ENDINGS, check_file, write_file
from pd_game.seeds import derive_seed
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.pages import presentation
from pdlab.planning.pages.findings import Findings
from pdlab.planning.pages.labels import labelled, labels_of
from pdlab.planning.pages.plain_text import PlainText
from pdlab.planning.pages.preregistration import add_preregistration
from pdlab.planning.play.played import Played
from pdlab.planning.play.simulated_table import decision_table
from pdlab.planning.play.simulation import simulate

PREREGISTRATION_ENDINGS = (*PAGE_ENDINGS, ".txt", ".md")


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Findings):
    """What a design will cost and what it can show. It prints as tables."""

    _played: dict[str, Played]
    _treatments: list[PlannedTreatment]
    _study: Study | None

    def table(self) -> pd.DataFrame:
        """A row for each treatment or lab session and quantity, with its mean and quantiles."""
        return presentation.distributions(self)

    def to_dict(self) -> dict[str, Any]:
        """What `pdlab plan --format json` prints. The first treatment is also at the top."""
        return {
            **self.treatments[0],
            "measure": self.measure,
            "treatments": self.treatments,
            "lab_sessions": self.lab_sessions,
            "power": self.power.to_dict("records"),
            "hypotheses": self.hypotheses,
            "sample_size": self.sample_size and asdict(self.sample_size),
            "recovery": self.recovery.to_dict("records"),
            "confusions": self.confusions.to_dict("records"),
            "sequences": [asdict(one) | {"config": one.config} for one in self.sequences],
            "notes": [*self.notes, self.caveat] if self.caveat else self.notes,
            "assumed": self.assumed,
            "seed": self.seed,
        }

    def save(self, path: str | Path, files: str | Path | None = None) -> None:
        """Write the HTML page, and in the folder `files` its tables and figures one by one."""
        self._page().save(path, files)

    def simulated_decisions(self) -> pd.DataFrame:
        """A decision table of the planned lab sessions, to draft the paper's tables with.

        It has the simulated subjects' own differences, and not the effects that a study states.
        """
        count, played = self.lab_sessions[0]["count"], {}
        for one in self._treatments:
            one.check_size(count)
            seed = derive_seed(self.seed, "decision table", one.name)
            played[one.name] = simulate(one, count * one.groups, seed, record=True)
        return decision_table(self._treatments, played)

    def save_preregistration(self, path: str | Path) -> None:
        """Write the study's preregistration.

        Args:
            path: An HTML page to print, or a .txt or .md file to paste from.
        """
        if self._study is None:
            raise PdlabError(
                "A preregistration is written from a study file. Give one to the plan."
            )
        check_file(path, PREREGISTRATION_ENDINGS)
        title, out = self._study.title or "Study", PlainText(width=None)
        if Path(path).suffix.lower() in PAGE_ENDINGS:
            page = Document(title, "Preregistration")
            add_preregistration(page, self._study, self, self._treatments)
            page.save(path)
            return
        out.heading(f"Preregistration: {title}")
        add_preregistration(out, self._study, self, self._treatments)
        write_file(path, f"{out}\n")

    def __repr__(self) -> str:
        return presentation.text(labelled(self, labels_of(self._treatments)))

    def _repr_html_(self) -> str:
        return self._page()._repr_html_()

    def _page(self) -> Document:
        labels = labels_of(self._treatments)
        played = {labels[name]: one for name, one in self._played.items()}
        return presentation.page(labelled(self, labels), played)
