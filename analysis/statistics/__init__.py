"""Means with clustered errors, rank tests and regressions."""
