"""A drawn config, played on the test clock by subjects who know only their screens."""

import json
import random
import re
from collections import defaultdict
from html import unescape

from bots.background import BackgroundBots
from bots.facts import quick_facts
from pd_lab.config.keys import DEFAULTS
from pd_lab.config.setup import smallest_setup
from pd_lab.play.bot_requests import BotReply
from tests.drawn.features import CODES, MODEL, OWN_RATE, RATE
from tests.lab.room import Room, ScriptedBots, patient

_MOST_SECONDS = 3000


def subjects_for(config):
    """Enough for each treatment, and for two matching groups. Four meet a single bot each."""
    groups = smallest_setup(config).groups
    subjects = sum(len(group.subjects) for group in groups)
    return subjects * (2 if len(groups) <= (2 if "bot_chance" in config else 1) else 1)


def open_lab(config, subjects):
    """A lab session with real bots. The language model is scripted, and fails now and then."""
    bots = BackgroundBots()
    real = patient(bots)

    def answer(request):
        if request.player != MODEL:
            return real.answer(request)
        if sum(request.position) % 5 == 0:
            return BotReply(failure="no answer")
        menu = request.rules.chat.menu if request.rules.chat else ()
        return BotReply(request.rules.actions[-1], menu[0] if menu else "Hello", request.heard)

    check = quick_facts if config.get("opponent") == MODEL else bots.check
    return Room(subjects, ready=False, players=ScriptedBots(answer), check=check, **config)


def check_markup(html):
    """No value is left unfilled, no heading or table is empty, and a user's text stays text."""
    html = re.sub(
        r"<(style|script|template|svg)\b.*?</\1>|data-\w+=\"[^\"]*\"", "", html, flags=re.S
    )
    text = unescape(re.sub("<[^>]+>", " ", html))
    faults = re.findall(r"(?:\$\{?[a-z]| nan\b| NaN\b|<NA>| inf\b).{0,60}", text)
    faults += re.findall(r"<(?:h\d|caption|summary|button|li|tbody)\b[^>]*>\s*</\w+>", html)
    faults += re.findall(r"<h(\d)[^>]*>([^<]*)</h\1>\s*(?:<h\1|</section|</main|</body)", html)
    faults += re.findall(r"<X>|<b>Beware", html)
    assert not faults, faults


class Played:
    """Plays a lab session to its end. Some are slow, subject 1 may be gone for a while, and the
    server restarts.

    `clicks` has each choice that was taken, and `waited` whether its result had to be awaited.
    `screens` has all that each subject was shown of play, `histories` what they last saw of each
    supergame, and `openings` their screen at their first choice.
    """

    longest_pause = 10

    def __init__(self, config):
        self.config, self.chance = config, random.Random(config["seed"])
        self.numbers = range(1, subjects_for(config) + 1)
        self.room = open_lab(config, len(self.numbers))
        self.clicks, self.histories, self.openings = {}, defaultdict(dict), {}
        self.waited, self.screens = {}, defaultdict(list)
        self._checked, self._idle_until = set(), {}
        self._play()

    def earned(self, number, fee=None):
        keys = DEFAULTS | self.config
        return self.room.earned(
            number, keys[RATE], keys["participation_fee"] if fee is None else fee
        )

    def rate_of(self, number):
        is_rich = self.room.parts_of(number)[0].design.name == "rich"
        return OWN_RATE if is_rich else (DEFAULTS | self.config)[RATE]

    def was_late(self, number):
        return number in self._idle_until

    def _play(self):
        room, chance = self.room, self.chance
        leaves, restart = chance.randrange(8, 30), chance.randrange(3, 20)
        gone = range(leaves, leaves + chance.choice([0, 12]))
        playing = list(self.numbers)
        for number in playing:
            room.open(number)
        for second in range(_MOST_SECONDS):
            room.connected = {n for n in self.numbers if n != 1 or second not in gone}
            playing = [n for n in playing if n not in room.connected or self._act(n)]
            if not playing:
                return
            if second == restart:
                room.restart()
            room.wait(1)
        raise AssertionError(f"Subjects {playing} are stuck at {room.see(playing[0])}")

    def _act(self, number):
        """Do what the screen asks, and say whether the subject has more to do."""
        room = self.room
        if room.now < self._idle_until.get(number, 0):
            return True
        shown, pieces = room.screen(number)
        self._check_secrets(shown, pieces)
        beside = {name: pieces[name].html for name in ("aside", "panel") if name in pieces}
        self.screens[number].append(shown | beside | {"at": room.now})
        if "history" in shown:
            self.histories[number][shown["supergame"]] = shown["history"]
        where = {key: shown.get(key) for key in ("supergame", "round")}
        phase = shown.get("phase")
        if "history" in shown and shown["seconds"] and number == 3 and self.chance.random() < 0.2:
            self._idle_until[number] = room.now + self.longest_pause - 1
        elif "form" in shown:
            room.tell(number, room.scripted(number, shown))
        elif phase == "choose":
            self.openings.setdefault(number, shown)
            self._choose(number, where | room.scripted(number, shown))
        elif phase == "ended":
            room.tell(number, {"type": "continue", **where, **room.scripted(number, shown)})
        elif phase == "away":
            room.send(number, {"type": "back"})
        return shown["page"] != "payment"

    def _choose(self, number, message):
        """Until the round is over, a choice changes the screens only of those who move later."""
        room, place = self.room, self.room.lab.subjects[number].places[-1]
        design = place.meeting.design
        action = self.chance.choice(design.stage.actions[place.role])
        later = [one.subject.number for one in place.others if one.subject and place in one.earlier]
        others = [other for other in self.numbers if other != number and abs(other - number) < 6]
        before = {one: self._sees(one) for one in others if number == 2 and one not in later}
        after = room.send(number, {"type": "choose", "choice": design.label(action), **message})
        where = str(number), message["supergame"], message["round"]
        self.clicks[where], self.waited[where] = action, after.get("phase") == "chosen"
        if after.get("phase") == "chosen" and not self.config.get("partner_info"):
            for other, screen in before.items():
                assert self._sees(other) == screen

    def _sees(self, number):
        """A screen, but for its note that only bots have yet to choose."""
        shown, pieces = self.room.screen(number)
        return shown | {"awaits_bot": None}, pieces

    def _check_secrets(self, shown, pieces):
        fresh = [piece.html for piece in pieces.values() if piece.html not in self._checked]
        self._checked.update(fresh)
        sent = json.dumps(shown) + "".join(fresh)
        for secret in (self.config["seed"], '"right"', "bot-", "127.0.0.1", *CODES.values()):
            assert secret not in sent
        if self.config.get("monitoring"):
            assert '"other_points"' not in json.dumps(shown)
        for html in fresh:
            check_markup(html)
