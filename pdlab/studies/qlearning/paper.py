from pd_game.game import Game

GAMES = tuple(Game(reward, delta) for delta in (0.5, 0.75, 0.9, 0.95) for reward in (32, 40, 48))
MEMORIES = (1, 2, 3)
