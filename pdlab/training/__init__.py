"""Sweeps of Q-learners, and the study of Kasberger et al. (2023)."""
