"""The options with which every built-in model is compiled."""

from pd_game.compiling import compiled

kernel = compiled(nogil=True, error_model="numpy")
