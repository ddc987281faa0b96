"""The report's sections, in order.

A section is a module with a function `add(page, material)`, which adds its heading, tables and
figures to the page, or nothing if the data have nothing for it. To add one, list it below.
"""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Unpack

import psutil

from analysis.document import Document
from analysis.report import (
    attrition,
    beliefs,
    best_responses,
    bots,
    designs,
    differences,
    earnings,
    estimates,
    games,
    guesses,
    kinds,
    learning,
    methods,
    outcomes,
    people,
    play,
    predictions,
    regressions,
    rounds,
    stage_games,
    summary,
    sweeps,
)
from analysis.report.material import Material
from analysis.report.study import add as add_study
from analysis.sample import Data, SampleOptions, prepare
from analysis.sfem.estimate import Strategies
from analysis.statistics.choices import Choices
from analysis.study import Study, read_study
from pd_game.dilemma.catalogue import listed_members, strategy_set
from pd_game.errors import PdlabError
from pd_people.catalogue import Models, find_models

Section = Callable[[Document, Material], None]

SECTIONS: list[Section] = [
    add_study,
    kinds.add,
    bots.add,
    predictions.add,
    summary.add,
    play.add,
    rounds.add_second_movers,
    attrition.add,
    *designs.SECTIONS,
    beliefs.add,
    guesses.add,
    sweeps.add,
    people.add,
    learning.add,
    estimates.add,
    stage_games.add,
]
"""The sections that answer the study's question."""

DETAILS: list[Section] = [
    games.add,
    rounds.add,
    differences.add,
    regressions.add,
    earnings.add,
    outcomes.add,
    estimates.add_details,
    best_responses.add,
    methods.add,
]
"""The sections that follow, folded."""

_BYTES_PER_ROW = 130
"""The most that the sections need beside the table itself."""
_TITLE = "Cooperation in the repeated prisoner's dilemma"
_OF_OTHER_GAMES = "Play in repeated games"


def report(
    decisions: Data,
    strategies: Strategies | None = None,
    *,
    study: str | Path | Study | None = None,
    models: Models = (),
    bootstrap: int = 1000,
    sfem_method: str = "adjusted",
    seed: int | None = None,
    title: str | None = None,
    subtitle: str = "",
    progress: Callable[[float, float], None] | None = None,
    **options: Unpack[SampleOptions],
) -> Document:
    """A paper's standard tables and figures, with their methods, as one page.

    In other games than the dilemma they give actions and efficiency, by role where roles differ.

    Args:
        decisions: A decision table, or files that hold one.
        strategies: The candidates for strategy estimation, as for `sfem`.
        study: A study file. Its hypotheses and tables come first, and all else is exploratory.
        models: Models of people to fit and compare, as for `predict`.
        bootstrap: The number of draws for the intervals of strategies' shares; 0 for none.
        sfem_method: How those intervals are made: "adjusted" for few units, or "classic".
        seed: The seed of those draws.
        title: The page's title.
        subtitle: A line below it, such as the data's source.
        progress: Called now and then with the work done and the work in all.
        **options: Which rows, groups and units to use: see `SampleOptions`.

    Returns:
        The page. `save` writes it, and `tables` and `figures` hold its parts by name.

    Example:
        >>> from pdlab import report, simulate_subjects
        >>> page = report(simulate_subjects({"AllD": 1}, subjects=10, seed=1), bootstrap=0)
        >>> page.tables["cooperation"]["subjects"].tolist()
        [10]
    """
    finished = 0

    def advance(done: float, total: float) -> None:
        if progress:
            progress(finished + done / total, len(SECTIONS) + len(DETAILS))

    declared = None if study is None else read_study(study)
    of_people = find_models(models) if models else []
    sample = prepare(decisions, **options)
    _check_memory(len(sample.table))
    choices = Choices.of(sample)
    if strategies is not None:
        strategies = strategy_set(strategies) if choices.is_dilemma else listed_members(strategies)
    material = Material(
        choices=choices,
        strategies=strategies,
        bootstrap=bootstrap,
        seed=seed,
        progress=advance,
        sfem_method=sfem_method,
        models=of_people,
        study=declared,
    )
    usual = _TITLE if choices.is_dilemma else _OF_OTHER_GAMES
    page = Document(title or (declared and declared.title) or usual, subtitle)
    if "demo" in sample.table and sample.table["demo"].eq(1).fillna(False).all():
        page.note("These data come from a plan, a rehearsal or a demo, not from an experiment.")
    for add in (*SECTIONS, *DETAILS):
        with page.folded() if _is_folded(add, page, material) else nullcontext():
            add(page, material)
        finished += 1
        advance(0, 1)
    return page


def _is_folded(add: Section, page: Document, material: Material) -> bool:
    """Whether a section is a detail, given the answers that the page has so far."""
    if material.study:
        return add is not add_study
    if add is outcomes.add and not material.choices.is_dilemma:
        return bool(material.choices.roster.people.all())  # Only there are bots set beside people.
    compares_players = not {"kinds-of-player", "bots"}.isdisjoint(page.tables)
    return add in DETAILS or (compares_players and add in (learning.add, estimates.add))


def _check_memory(rows: int) -> None:
    """Refuse at once what would otherwise run out of memory after minutes of work."""
    needed, free = rows * _BYTES_PER_ROW, psutil.virtual_memory().available
    if needed > free:
        raise PdlabError(
            f"A report on {rows:,} rows needs about {needed / 1e9:.1f} GB more memory, and "
            f"{free / 1e9:.1f} GB are free. Close other programs, or report on some of the files."
        )
