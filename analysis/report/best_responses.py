"""The section on what each strategy earns against the estimated population."""

import warnings

from analysis.document import Document
from analysis.report.estimates import turned
from analysis.report.layout import MOST_COLUMNS, add_table
from analysis.report.material import Material
from analysis.sfem.printing import ON_PAYOFFS, payoff_summary
from pd_game.errors import PdlabError, PdlabWarning


def add(page: Document, material: Material) -> None:
    fit = material.fit
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PdlabWarning)
        try:
            payoffs = fit.payoffs()
        except PdlabError:  # No group's game is known, and a standard dilemma.
            return
    page.heading("Best responses")
    page.paragraph(
        "What each strategy would earn against the group's partners. The figures "
        "take the shares as given, so small differences between them mean little."
    )
    for warning in caught:
        page.note(str(warning.message))
    shown = payoff_summary(payoffs)
    shown = turned(shown) if shown.shape[1] - 1 > MOST_COLUMNS else shown
    add_table(page, "strategy-payoffs", payoffs, ON_PAYOFFS, shown.rename(columns={"payoff": ""}))
    remarks = list(filter(page.once, payoffs.attrs["notes"]))
    if any(group.unidentified for group in fit):
        remarks.append("Where shares aren't identified, the payoffs are for the ones printed.")
    page.bullets(remarks)
    material.methods.append(
        "Expected payoffs are computed exactly, from the Markov chain of two strategies' states, "
        "with any implementation noise and errors in signals. They are the expected points of a "
        "supergame divided by its expected length."
    )
