"""A formula such as `cooperate ~ treatment * supergame | subject`, and its matrix of terms.

formulaic expands the terms and codes the categories. It would run a factor such as `log(round)` as
Python, so it never gets one: `expressions` works them out, and formulaic looks the results up.
"""

import re
from dataclasses import dataclass
from itertools import chain
from typing import Any

import formulaic
import pandas as pd
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor, Term

from analysis.regression.expressions import LONGEST, Expression
from pd_game.errors import PdlabError

INTERCEPT = "Intercept"

_EXAMPLE = "cooperate ~ treatment + supergame"
_MOST_TERMS = 500


@dataclass(frozen=True, eq=False)
class Formula:
    """A checked formula.

    Attributes:
        text: The formula as it was written.
        outcome: What stands before the ~.
        factors: What the terms are products of, by the text that names each in the results.
        fixed_effects: The groupings after a |, each as the factors that it crosses.
        terms: The terms, with every factor as a look-up in `factors`.
    """

    text: str
    outcome: Expression
    factors: dict[str, Expression]
    fixed_effects: dict[str, list[Expression]]
    terms: formulaic.SimpleFormula

    @classmethod
    def parse(cls, text: str) -> "Formula":
        """Read a formula, or refuse it with the reason."""
        _check_size(text)
        try:
            parsed = formulaic.Formula(text)
        except (FormulaicError, SyntaxError, ValueError, TypeError, RecursionError) as error:
            reason = str(error).strip().splitlines()[0].split(". ")[0].rstrip(".")
            raise PdlabError(
                f'Can\'t read the formula "{text}": {reason}. A formula looks like "{_EXAMPLE}".'
            ) from None
        left: Any = getattr(parsed, "lhs", None)
        right: Any = getattr(parsed, "rhs", None)
        terms, *effects = right if isinstance(right, tuple) else (right,)
        one_outcome = isinstance(left, formulaic.SimpleFormula) and len(left) == 1
        if not one_outcome or len(left[0].factors) != 1 or len(effects) > 1:
            raise PdlabError(
                f'The formula "{text}" needs one outcome, a ~ and the terms, as in "{_EXAMPLE}". '
                "Fixed effects may follow after one |, and arithmetic goes inside I(...)."
            )
        if not 0 < len(terms) <= _MOST_TERMS:
            raise PdlabError(f'The formula "{text}" must have from 1 to {_MOST_TERMS} terms.')
        factors = {
            factor.expr: _expression(factor) for term in terms for factor in _variables(term)
        }
        fixed_effects = {
            str(term): [_expression(factor) for factor in _variables(term)]
            for part in effects
            for term in part
            if _variables(term)
        }
        looked_up = [Term([_as_lookup(factor) for factor in term.factors]) for term in terms]
        outcome = _expression(left[0].factors[0])
        return cls(text, outcome, factors, fixed_effects, formulaic.SimpleFormula(looked_up))

    @property
    def names(self) -> list[str]:
        """The variables that the formula uses."""
        parts = [self.outcome, *self.factors.values(), *chain(*self.fixed_effects.values())]
        return [name for part in parts for name in part.names]

    def matrix(self, factors: pd.DataFrame) -> pd.DataFrame:
        """A column for each term, from a column for each factor. Categories need no rows."""
        matrix = self.terms.get_model_matrix(
            factors, context={}, na_action="ignore", output="numpy"
        )
        return pd.DataFrame(
            matrix.__wrapped__, columns=matrix.model_spec.column_names, dtype=float, copy=False
        )

    def most_columns(self, factors: pd.DataFrame) -> int:
        """A bound on the columns of `matrix`, found without making it."""
        total = 0
        for term in self.terms:
            width = 1
            for factor in _variables(term):
                if factors[factor.expr].dtype == "category":
                    width *= len(factors[factor.expr].cat.categories)
            total += width
        return total


def _check_size(text: str) -> None:
    if len(text) > LONGEST:
        raise PdlabError(f"A formula may have at most {LONGEST:,} characters.")
    outside = _without_functions(text)
    if "#" in outside:
        raise PdlabError(f'In "{text}", write Stata\'s x#y as x:y, and x##y as x * y.')
    if re.search(r"(\w|\(\s*\w+\s*\))\s*(\*\*|\^)", outside):
        raise PdlabError(f'In "{text}", write a power inside I(...), as in I(round**2).')
    if _most_terms(outside) > 20 * _MOST_TERMS:
        raise PdlabError(f'The formula "{text}" crosses too many variables.')


def _without_functions(text: str) -> str:
    """The formula with an x for each function and quoted name, whose insides make no terms."""
    text = re.sub(r"""\{[^{}]*\}|`[^`]*`|'[^']*'|"[^"]*\"""", "x", text)
    outside, depth = "", 0
    for sign in text:
        if depth or (sign == "(" and re.fullmatch(r"\w", outside[-1:])):
            depth += {"(": 1, ")": -1}.get(sign, 0)
        else:
            outside += sign
    return outside


def _most_terms(text: str) -> float:
    """A bound on the terms that a formula expands to. Each bracket becomes the count of its own."""

    def count(flat: str) -> float:
        total = 0.0
        for summand in re.split(r"[-+~|]", flat):
            product = 1.0
            for operand in re.split(r"[*:/]|%in%", summand):
                bracket = re.search(r"<([\d.]+)>", operand)
                product *= 1 + (float(bracket[1]) if bracket else 1)
                if power := re.search(r"\^\s*(\d*)", operand):
                    product **= min(int(power[1][:3] or 99), 9)
                product = min(product, 1e9)
            total += product - 1
        return total

    text, brackets = re.sub(r"[<>]", "", text).replace("**", "^"), 1
    while brackets:
        text, brackets = re.subn(r"[(\[]([^()\[\]]*)[)\]]", lambda m: f"<{count(m[1]):.0f}>", text)
    return count(text)


def _variables(term: Term) -> list[Factor]:
    """The term's factors, without the 1 of an intercept."""
    return [factor for factor in term.factors if factor.eval_method != Factor.EvalMethod.LITERAL]


def _expression(factor: Factor) -> Expression:
    if factor.eval_method == Factor.EvalMethod.LOOKUP:
        return Expression(f"`{factor.expr}`")
    return Expression(factor.expr)


def _as_lookup(factor: Factor) -> Factor:
    if factor.eval_method != Factor.EvalMethod.LITERAL:
        return Factor(factor.expr, eval_method="lookup")
    if factor.expr != "1":
        raise PdlabError(f"A formula can't hold {factor.expr} by itself; put it inside I(...).")
    return factor
