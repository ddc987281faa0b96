"""The comprehension quiz, made from the design."""

from collections.abc import Iterator
from typing import NamedTuple

from pd_game.game import Action
from pd_game.lab.instructions import meets_group
from pd_game.lab.wording import Wording


class Question(NamedTuple):
    """`options` maps the value that is stored to the text that is shown."""

    name: str
    text: str
    options: dict[str, str]
    right: str


def questions(say: Wording, order: tuple[Action, Action]) -> Iterator[Question]:
    design = say.design
    first, second = order
    points = {f"{value:.10g}": say.number(value) for value in sorted(design.game.payoffs)}

    def payoff(name: str, text: str, own: Action, other: Action, right: float) -> Question:
        asked = say(text, own=design.label(own), other=design.label(other))
        return Question(name, asked, points, f"{right:.10g}")

    def worded(name: str, right: str, *options: str) -> Question:
        shown = {option: say(f"quiz_{name}_{option}") for option in options}
        return Question(name, say(f"quiz_{name}"), shown, right)

    yield payoff("points_alike", "quiz_own", first, first, design.game.payoff(first, first))
    yield payoff("points_own", "quiz_own", first, second, design.game.payoff(first, second))
    yield payoff("points_other", "quiz_other", first, second, design.game.payoff(second, first))
    if design.termination == "fixed":
        length = design.fixed_length
        lengths = map(str, sorted({max(length // 2, 1), length, length + 5, 2 * length}))
        yield Question("length", say("quiz_length"), {n: n for n in lengths}, str(length))
    else:
        chances = sorted({round(x, 8) for x in (0, 1 - design.delta, 0.5, design.delta, 1)})
        options = {f"{chance:.8g}": say.percent(chance) for chance in chances}
        yield Question("continue", say("quiz_continue"), options, f"{round(design.delta, 8):.8g}")
    if design.termination == "block" and design.block_length > 1:
        yield worded("block", "first", "none", "first", "all")
    mixed = "hidden" if design.hides_partner else "told"
    who = {0.0: "people", 1.0: "bots"}.get(design.computer_chance, mixed)
    yield worded("who", who, "bots", "people", "told", "hidden")
    if meets_group(say):
        yield worded("matching", design.pairing, "fixed", "random", "perfect_stranger")
    if design.noise:
        asked = say("quiz_noise", other=design.label(second))
        yield Question("noise", asked, {"yes": say("yes"), "no": say("no")}, "no")
    if design.belief_prize:
        yield worded("belief", "true", "half", "true", "extreme")
    if design.supergames > 1:
        yield worded("payment", design.payment, "all", "random")
