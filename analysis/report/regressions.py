"""The section that regresses cooperation on the game and on the theory's measures."""

from collections.abc import Mapping

from analysis.document import Document
from analysis.regression.results import FittedModel
from analysis.regression.theory import LABELS, game_regressions, side_by_side, stacked
from analysis.report.layout import MEASURES, add_table
from analysis.report.material import Material

_MOST_OPEN = 3
_METHOD = (
    "The regressions are those of Kasberger, Martin, Normann and Werner (2023), by least "
    "squares with one observation for each subject in a group, and standard errors "
    "clustered by independent unit with the CR2 correction for few clusters. "
    "With g = (T − R)/(R − P) and l = (P − S)/(R − P), δ_SPNE = g/(1 + g) and "
    "δ_RD = (g + l)/(1 + g + l). sizeBAD is (1 − δ)l/(1 − (1 − δ)(1 + g − l)), or 1 where "
    "Grim is no equilibrium."
)


def add(page: Document, material: Material) -> None:
    choices = material.dilemma
    if choices.groups.empty:
        return
    found = {first_rounds: game_regressions(choices, first_rounds) for first_rounds in MEASURES}
    kinds = list(found[False])
    if not kinds:
        return
    page.heading("Regressions")
    text = (
        "Each model explains a subject's rate of cooperation, in percent, by the game: by δ and R, "
        "or by one of the theory's measures where the payoffs are known."
    )
    page.paragraph(text)
    for number, players in enumerate(kinds, 1):
        name = f"regressions-{number}" if len(kinds) > 1 else "regressions"
        for first_rounds, (rounds, suffix) in MEASURES.items():
            if models := found[first_rounds].get(players):
                add_table(
                    page,
                    name + suffix,
                    stacked(models).assign(players=players),
                    _caption(models, rounds, players),
                    side_by_side(models),
                    folded=first_rounds or number > _MOST_OPEN,
                )
    material.methods.append(_METHOD)


def _caption(models: Mapping[str, FittedModel], rounds: str, players: str) -> str:
    caption = (
        f"OLS regressions of cooperation in {rounds}, for {players}. In parentheses, CR2 "
        "standard errors."
    )
    if dropped := [LABELS.get(term, term) for fit in models.values() for term in fit.dropped]:
        caption += f" Left out, as these games can't identify them: {'; '.join(dropped)}."
    if stacked(models)["standard_error"].isna().any():
        caption += " A term that rests on a single cluster has no standard error."
    return caption
