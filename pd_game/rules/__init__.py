"""The rules of any repeated game: stage games, rounds, lengths and matching."""
