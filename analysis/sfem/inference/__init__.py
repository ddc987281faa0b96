"""Intervals and tests of strategy shares."""
