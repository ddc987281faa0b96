"""Regressions by formula, with errors that hold with few clusters.

`models.regress` is the way in. It parses `formulas`, takes their `variables` from the decision
table, gathers the rows into `cells`, and has `inference` make the `terms`, fit them and test them.
docs/methods/regressions.md has the methods.
"""
