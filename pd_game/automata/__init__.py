"""Strategies for any stage game, as automata that read a summary of each round."""
