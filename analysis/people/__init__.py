"""Fitting models of people to a decision table, and scoring them on choices left out of the fit.

The models themselves are in `pd_people`. `study.predict` is the way in here: `rounds` turns
the table into what a model is given, `folds` says what is held out, `fitting` fits a model by the
`search` for its maximum, `errors` gives the standard errors, and `results` holds the scores.
"""

from analysis.people.study import fit_people, predict

__all__ = ["fit_people", "predict"]
