"""Q-learning players: training pairs of them, and playing what they learned."""
