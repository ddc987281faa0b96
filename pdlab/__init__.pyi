from .studies.play import play as play
