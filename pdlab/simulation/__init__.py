"""The one engine under every study in which computer players meet.

A game here is one independent repetition: a pair or a matching group plays all its supergames.
A study describes its games as `design.Treatment`s and calls `engine.simulate`. `workers` shares
them out, `games` plays each, and `result` turns them into tables.
"""
