"""The 2×2 prisoner's dilemma: its payoffs, its theory and the strategies of its literature."""
