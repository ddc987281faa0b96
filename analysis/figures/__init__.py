"""Figures for a paper, in one style. Each function returns a matplotlib figure."""
