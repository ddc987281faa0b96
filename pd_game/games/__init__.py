"""Stage games beyond the 2×2 dilemma: their kinds, their names and their theory."""
