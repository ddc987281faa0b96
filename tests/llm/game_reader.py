"""A mock model for any game. It knows only the prompts, so its right answers show them truthful."""

import json
import re

from tests.llm.mock_server import say

NUMBER = r"-?\d+(?:\.\d+)?(?:e-\d+)?"


def listed(text):
    return re.split(r", | and | or ", re.sub(r" \(player \d+\)", "", text))


class Told:
    """The rules in the latest instructions of a request."""

    def __init__(self, request):
        said = "\n".join(m["content"] for m in request["messages"] if m["role"] == "user")
        self.text = said.rpartition("You are taking part")[2]
        self.last = request["messages"][-1]["content"]

    def find(self, pattern):
        found = re.findall(pattern, self.text)
        return found[-1] if found else None

    @property
    def options(self):
        if most := self.find(r"Choose a whole number from 0 to (\d+)\."):
            return [str(number) for number in range(int(most) + 1)]
        return listed(self.find(r"Choose (.*?)\. (?:Reply|First)"))

    def points(self, own, others):
        """The reader's points, and the sum of the others'."""
        rows = r"- You (\S+), the others? (.*)\. Points: you (\S+), the others? (.*)\."
        for label, rest, mine, theirs in re.findall(rows, self.text):
            if (label, listed(rest)) == (own, others):
                return float(mine), sum(map(float, listed(theirs)))
        everyone = [own, *others]
        points = [self._by_rule(one, everyone) for one in everyone]
        return points[0], sum(points[1:])

    def _by_rule(self, own, everyone):
        if counted := self.find(r"how many of the others choose (\w+)"):
            number = everyone.count(counted) - (own == counted)
            return float(self.find(rf"You {own}, and {number} of the others \w+: you get (\S+)"))
        own, numbers = float(own), list(map(float, everyone))
        if found := self.find(rf"({NUMBER}) - your contribution \+ ({NUMBER})"):
            return float(found[0]) - own + float(found[1]) * sum(numbers)
        buyers, most = map(float, self.find(r"There are (\d+) buyers.* is above (\d+)"))
        return own * buyers / numbers.count(own) if own == min(numbers) <= most else 0

    def answers(self):
        asked = self.text.rpartition("answer these questions")[2]
        return [self._answer(text) for text in re.findall(r"^\d+\. (.*)", asked, re.MULTILINE)]

    def _answer(self, question):
        if found := re.search(r"you (\S+), (?:your signal of )?the others? (.*)\. How", question):
            return self.points(found[1], listed(found[2]))["in all" in question]
        stated = {
            "signals": r"wrong with a chance of (\S+)%",
            "percent": r"another round with a chance of (\S+)%",
            "at least": r"has at least (\d+)",
            "": r"is exactly (\d+)",
        }
        return float(self.find(next(rule for word, rule in stated.items() if word in question)))


def model(choose=lambda told: told.options[-1]):
    """A `failure` for the mock server that plays. Its plans name their round."""

    def reply(reading):
        told = Told(reading.request)
        if "test of the connection" in told.last:
            return None
        notes = {}
        if reading.is_control:
            keyword = "ANSWERS"
            values = {f"answer_{n}": answer for n, answer in enumerate(told.answers(), 1)}
        elif reading.is_message:
            keyword, values = "MESSAGE", {"message": "Hello"}
        else:
            keyword, values = "CHOICE", {"choice": choose(told)}
            if "write your notes anew" in told.last:
                number = told.find(r"Match \d+, round (\d+)")
                notes = {"plans": f"Plan {number}.", "insights": "None yet."}
        if "response_format" in reading.request:
            return say(json.dumps({"reasoning": "Well.", **notes, **values}))
        lines = [f"{name.upper()}: {text}" for name, text in notes.items()]
        return say(
            "\n".join(["Well.", *lines, f"{keyword}: {'; '.join(map(str, values.values()))}"])
        )

    return reply
