"""Q-learning in any game with simultaneous moves, as in Calvano et al. (2020)."""
