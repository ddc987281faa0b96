"""A subject who takes the English words for a strategy literally. They know no automaton.

A history is a list such as ``["AA", "AB"]``, with the strategy's own option first.
"""

import re


def _run(history, count, holds):
    return len(history) >= count and all(map(holds, history[-count:]))


def _punishes(history):
    left = 0
    for outcome in history:
        left = left - 1 if left else 2 * ("B" in outcome)
    return "B" if left else "A"


def _lenient(history, opening, count):
    return "AB"[_run(history, int(count), lambda o: o[1] == "B")] if history else opening


def _late_trigger(history, opening, count):
    starts = (history[: end + 1] for end in range(len(history)))
    fired = any(_run(start, int(count), lambda o: "B" in o) for start in starts)
    return "AB"[fired] if history else opening


_OTHERWISE = " Otherwise, and in the first round, it chooses A."
_TRIGGER = "It chooses A until either side has played B in some round, and B from then on."
_RULES = {
    "It chooses (.) in every round.": lambda h, x: x,
    "It chooses (.) in the first round, and afterwards the option that its partner played in the "
    "round before.": lambda h, x: h[-1][1] if h else x,
    _TRIGGER: lambda h: "AB"["B" in "".join(h)],
    _TRIGGER + r" From round (\d+) on it chooses B in any case.": lambda h, n: "AB"[
        "B" in "".join(h) or len(h) + 1 >= int(n)
    ],
    "It chooses A in the first round and after a round in which both sides played the same option, "
    "and otherwise B.": lambda h: "AB"[bool(h) and h[-1] in ("AB", "BA")],
    "It chooses (.) in the first round, and (.) in all later rounds.": lambda h, x, y: (
        y if h else x
    ),
    r"It chooses (.) and (.) in turn, beginning with \1, whatever its partner does.": (
        lambda h, x, y: (x + y)[len(h) % 2]
    ),
    "It chooses (.) in the first round. Afterwards it chooses B if its partner played B in each of "
    "the last (.) rounds, and otherwise A.": _lenient,
    "It chooses (.) in the first round, and then A. Once there have been (.) rounds in a row in "
    "which at least one side played B, it chooses B for the rest of the match.": _late_trigger,
    "It chooses B if the two sides played different options in any of the last (.) rounds."
    + _OTHERWISE: lambda h, n: "AB"[bool({"AB", "BA"} & set(h[-int(n) :]))],
    "It chooses A in the first round, and whenever both sides played B in each of the last (.) "
    "rounds. Otherwise it chooses B.": lambda h, n: "BA"[not h or _run(h, int(n), "BB".__eq__)],
    "It chooses B if its partner played B in any of the last (.) rounds." + _OTHERWISE: (
        lambda h, n: "AB"[any(o[1] == "B" for o in h[-int(n) :])]
    ),
    "It chooses B if its partner played B twice in a row within the last 3 rounds." + _OTHERWISE: (
        lambda h: "AB"["BB" in "".join(o[1] for o in h[-3:])]
    ),
    "It chooses A until either side has played B. Then it chooses B for 2 rounds, whatever happens "
    "in them, and begins again with A.": _punishes,
}
_CLAUSES = {
    "its partner played (.)": lambda o, x: o[1] == x,
    "it played (.)": lambda o, x: o[0] == x,
    "it played (.) and its partner played (.)": lambda o, x, y: o == x + y,
    "both sides played (.)": lambda o, x: o == x + x,
    "at least one side played (.)": lambda o, x: x in o,
    "both sides played the same option": lambda o: o[0] == o[1],
    "the two sides played different options": lambda o: o[0] != o[1],
}


def _by_pattern(meanings, text, argument):
    found = ((meaning, re.fullmatch(pattern, text)) for pattern, meaning in meanings.items())
    return next((meaning(argument, *match.groups()) for meaning, match in found if match), None)


def _applying(text, verb, outcome):
    """What each sentence "After ..., it VERB ..." says that applies to an outcome."""
    return [
        then
        for when, then in re.findall(rf"After ([^,]+), it {verb} ([^.]+)\.", text)
        if when == "every round"
        or any(
            _by_pattern(_CLAUSES, clause, outcome)
            for clause in when.removeprefix("a round in which ").split(" or in which ")
        )
    ]


def _choice(text, history):
    if known := _by_pattern(_RULES, text, history):
        return known
    if opening := re.match(r"In the first round it chooses ([^.]+)\.", text):
        (choice,) = _applying(text, "chooses", history[-1]) if history else opening.groups()
        return choice
    intro, *stages = re.split(r" In stage \d+ it chooses ", text)
    assert intro == f"It goes through {len(stages)} stages, and begins each match in stage 1."
    stage = stages[0]
    for outcome in history:
        if targets := _applying(stage, "moves to stage", outcome):
            (target,) = targets
            stage = stages[int(target) - 1]
        else:
            assert "stays in this stage" in stage
    return stage.partition(".")[0]


def chance_of_a(text, history):
    """The chance of A after a history, in percent."""
    choice = _choice(text, history)
    mixed = re.fullmatch(r"A with a chance of (?:about )?(\d+)%, and otherwise B", choice)
    return int(mixed[1]) if mixed else {"A": 100, "B": 0}[choice]
