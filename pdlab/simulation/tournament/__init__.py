"""Tournaments: a round robin, or a population that is rematched as in the lab."""
