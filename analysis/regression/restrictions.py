"""Linear combinations of a model's terms and joint restrictions on them, as users write them.

A term goes by its name or its label, and formulaic reads the arithmetic between the terms.
"""

import re
from dataclasses import dataclass

import numpy as np
from formulaic.errors import FormulaicError
from formulaic.utils.constraints import LinearConstraints

from analysis.regression.expressions import LONGEST
from analysis.regression.labels import Pieces, label, replace_names
from analysis.statistics.sandwich import Matrix


@dataclass(frozen=True, eq=False)
class Restrictions:
    """Claims that `weights` (claims, terms) times the coefficients equal `values`."""

    weights: Matrix
    values: Matrix


def read_restrictions(text: str, terms: Pieces) -> Restrictions | None:
    """The restrictions in a text such as "a + b" or "a = b, c = 0"; None if it isn't of `terms`.

    Between commas, a variable or an interaction by itself stands for each of its terms.
    """
    if len(text) > LONGEST:
        return None
    meanings: dict[str, list[str]] = {}
    for number, pieces in enumerate(terms.values()):
        for name in {":".join(p.factor for p in pieces), ":".join(p.variable for p in pieces)}:
            meanings.setdefault(name, []).append(f"b{number}")
    for number, (term, pieces) in enumerate(terms.items()):
        meanings |= {name: [f"b{number}"] for name in (term, label(term, pieces, {}))}

    # Each term becomes a symbol such as _b3_. Several together, as _b3____b4_, are no known name.
    symbols = {name: "__".join(f"_{one}_" for one in some) for name, some in meanings.items()}
    coded = replace_names(text, symbols)
    claims = [
        claim.replace("____", "_,_") if re.fullmatch(r"\s*\w+\s*(=\s*0\s*)?", claim) else claim
        for claim in coded.split(",")
    ]
    names = [f"_b{number}_" for number in range(len(terms))]
    try:
        with np.errstate(all="ignore"):
            found = LinearConstraints.from_spec(",".join(claims), variable_names=names)
    except (FormulaicError, LookupError, ValueError, TypeError, RuntimeError, ArithmeticError):
        return None
    weights = np.asarray(found.constraint_matrix, float)
    if not weights.size or not weights.any(axis=1).all() or not np.isfinite(weights).all():
        return None
    return Restrictions(weights, np.asarray(found.constraint_values, float))
