"""The one engine under every study in which computer players meet."""
