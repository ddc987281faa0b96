"""A lab session without its server: the design, the flow of play, and what comes out of it."""
