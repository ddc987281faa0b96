"""The study's results as text and as a page."""

import pandas as pd

from analysis.document import Document
from analysis.tables import to_text
from pdlab.replication.agreement import add_published_figures
from pdlab.replication.language_models.design import StudyDesign
from pdlab.replication.language_models.results import StudyResults
from pdlab.simulation.costs import describe_usage

SHARES_CAPTION = (
    "Strategy shares and σ in percent, with the published values in brackets. Where the games "
    "can't tell strategies apart, a range is given."
)
_VISIBLE = 0.005


class LanguageModelStudy(StudyResults):
    """What `replicate_language_models` returns: results that print and make a report."""

    def report(self) -> Document:
        """The page that the study's folder has as report.html."""
        return _page(self, self._design)

    def __str__(self) -> str:
        if self.usage["dry_run"]:
            return describe_usage(self.usage)
        cells, shares = readable_cells(self.cells), side_by_side(self.strategies)
        return f"{to_text(cells)}\n\n{SHARES_CAPTION}\n\n{to_text(shares)}"


def _page(study: StudyResults, design: StudyDesign) -> Document:
    from analysis.figures.charts import cooperation_by_game, shares

    page = Document("A language model in the repeated prisoner's dilemma", design.player)
    page.paragraph(
        f"The model played itself in {design.games:,} independent games of {design.rounds:,} "
        f"rounds in each cell, with the seed {design.seed}. The published values are those of "
        "Kasberger, Martin, Normann and Werner (2023) for gpt-3.5-turbo-0301, with other prompts. "
        "That model is retired: they are context, not a target."
    )
    add_published_figures(page, study.published_figures)
    _left_out(page, study)

    page.heading("Cooperation")
    caption = "Cooperation in all rounds, with 95% intervals clustered by game."
    page.figure(
        "cooperation", cooperation_by_game(study.cells.rename(columns={"reward": "R"})), caption
    )
    page.table("cooperation", study.cells, caption, shown=readable_cells(study.cells))
    caption = "Cooperation by the label that means it and the label that is shown first."
    page.table("labels", study.labels, caption)

    page.heading("Strategies")
    page.table("strategies", study.strategies, SHARES_CAPTION, shown=side_by_side(study.strategies))
    drawn = _worth_showing(study.strategies).query("strategy != 'sigma'")
    page.figure("strategies", shares(drawn), "Strategy shares in each cell.")
    page.bullets(study.fit.notes)

    page.heading("Usage")
    page.paragraph(describe_usage(study.usage | study.usage["total"]))
    return page


def readable_cells(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.assign(**{name: cells[name].map("{:g}".format) for name in ("delta", "reward")})


def side_by_side(strategies: pd.DataFrame) -> pd.DataFrame:
    """A row for each strategy that matters somewhere, and a column for each cell."""

    def text(share: float, least: float, most: float, published: float) -> str:
        ours = f"{100 * share:.0f}" if pd.isna(most) else f"{100 * least:.0f}–{100 * most:.0f}"
        return ours if pd.isna(published) else f"{ours} [{100 * published:.0f}]"

    rows = _worth_showing(strategies)
    numbers = rows[["share", "least", "most", "published"]].itertuples(index=False)
    texts = rows.assign(text=[text(*row) for row in numbers])
    table = texts.pivot(index="strategy", columns="group", values="text")
    return table.loc[rows["strategy"].unique(), rows["group"].unique()].reset_index()


def _worth_showing(strategies: pd.DataFrame) -> pd.DataFrame:
    seen = (strategies[["share", "most"]] > _VISIBLE).any(axis=1) | strategies["published"].notna()
    return strategies[strategies["strategy"].isin(strategies.loc[seen, "strategy"])]


def _left_out(page: Document, study: StudyResults) -> None:
    if failed := study.cells["failed"].sum():
        page.note(
            f"Games that failed and are left out: {failed:,}. The results describe only games in "
            "which both players passed any control questions and gave usable replies. Those in "
            "which the server failed are taken up again when the study is run again."
        )
    if unfinished := study.cells["unfinished"].sum():
        page.note(
            f"Unfinished games, left out: {unfinished:,}. To resume the study, run it again, with "
            "a higher budget if that stopped it."
        )
    failures = pd.DataFrame(
        [(one.treatment, one.game, one.reason) for one in study.failures],
        columns=["treatment", "game", "reason"],
    )
    counts = failures.value_counts(["treatment", "reason"], sort=False).reset_index(name="games")
    caption = f"Games that ended early: {len(failures):,}. Their finished rounds count."
    page.table("failures", failures, caption, shown=counts, folded=True)
