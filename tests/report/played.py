"""Real exports of any session config, played by subjects who choose by chance."""

import random

from pd_lab.play.bot_requests import BotReply
from tests.lab.room import Room, ScriptedBots

_OF_OTREE = ("name", "display_name", "app_sequence", "num_demo_participants")


def shipped(name):
    """The keys of a config in settings.py, without its treatments."""
    import settings

    config = next(config for config in settings.SESSION_CONFIGS if config["name"] == name)
    return {key: value for key, value in config.items() if key not in (*_OF_OTREE, "treatments")}


def export(path, subjects, bots_play="C", **config):
    """Play a lab session, and save its decision table. Each subject has a favourite action."""
    chance = random.Random(1)
    bots = ScriptedBots(lambda request: BotReply(bots_play))
    room = Room(subjects, players=bots, folder=path.parent, **config)

    def label(number):
        design = room.lab.part_of(room.lab.subjects[number]).design
        actions = design.stage.actions[0]
        place = number % len(actions) if chance.random() < 0.6 else chance.randrange(len(actions))
        return design.label(actions[place])

    for _ in range(50):
        room.play(label=label)
        size = room.lab.size
        room.tick(10)
        if size == room.lab.size:
            break
    return room.export(path)
