"""The sentences below a regression table, which name its method."""

import re
from collections.abc import Sequence

from analysis.regression.fitting import LINEAR
from analysis.regression.results import CR1, FittedModel, Method
from analysis.regression.wild import MOST_FOR_WEBB

_FEW_FOR_CR1 = 30
_LEFT_OUT = re.compile(r"Left out: ([\d,]+) \w+ (.*)\.")


def method_notes(models: Sequence[FittedModel], method: Method) -> list[str]:
    """What was fitted to what, and where each p comes from."""
    outcomes = " and ".join(dict.fromkeys(model.outcome for model in models))
    unit = " or ".join(dict.fromkeys(model.unit for model in models))
    observation = {None: "a choice", "subject": "a subject's mean", "unit": "a cluster's mean"}
    name = "OLS" if method.model == LINEAR else method.model.capitalize()
    notes = [f"{name} regression of {outcomes}; an observation is {observation[method.means_by]}."]

    if method.errors != CR1:
        how = "CR2, with p from Student's t on Satterthwaite's degrees of freedom."
    elif method.model == LINEAR:
        how = "Stata's CR1, with p from Student's t on one degree of freedom fewer than clusters."
    else:
        how = "Stata's CR1, with p from the normal distribution."
    if method.errors == CR1 and min(model.clusters for model in models) < _FEW_FOR_CR1:
        how += " With so few clusters, these p-values are too small."
    if any(model.terms["standard_error"].notna().any() for model in models):
        notes.append(f"Errors are clustered by {unit}: {how}")

    if any(model.terms["p_wild"].notna().any() for model in models):
        kinds = {
            "Webb's" if model.clusters <= MOST_FOR_WEBB else "Rademacher's" for model in models
        }
        weights = f"{' or '.join(sorted(kinds))} weights"
        if len(kinds) > 1:
            weights += f" (Webb's with up to {MOST_FOR_WEBB} clusters)"
        linearised = "" if method.model == LINEAR else " of the linearised model"
        notes.append(
            f"Wild p: {method.wild:,} draws of the wild cluster bootstrap{linearised}, with the "
            f"null imposed, {weights} and the seed {method.seed}."
        )
    if method.randomise:
        notes.append(
            f"Randomisation p: the least-squares t when {method.randomise} is reassigned to the "
            f"clusters, in all permutations or, if there are more than {method.deals:,}, in that "
            f"many random ones with the seed {method.seed}."
        )
    if method.errors != CR1 and any(model.joint_tests is not None for model in models):
        notes.append("Joint tests are F tests by Pustejovsky and Tipton's approximation (HTZ).")
    return notes


def model_notes(models: Sequence[FittedModel]) -> list[str]:
    """Each model's own notes, once, after the numbers of the models that they apply to.

    Notes that differ only in the number of observations left out become one.
    """
    counts: dict[str, dict[str, str]] = {}
    for number, model in enumerate(models, 1):
        for note in model.notes:
            left_out = _LEFT_OUT.fullmatch(note)
            counts.setdefault(left_out[2] if left_out else note, {})[f"({number})"] = note
    found = []
    for reason, notes in counts.items():
        if len(set(notes.values())) > 1:
            each = (_LEFT_OUT.sub(rf"\1 in {model}", note) for model, note in notes.items())
            found.append(f"Left out are observations {reason}: {', '.join(each)}.")
        else:
            which = "" if len(notes) == len(models) else f"{', '.join(notes)} "
            found.append(which + next(iter(notes.values())))
    return found
