"""Strategies as finite automata, and their files."""
