"""A strategy as subjects are told it: in plain words with their labels, or as a diagram."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from pd_game.dilemma.catalogue import STRATEGIES, threshold
from pd_game.dilemma.game import OUTCOMES, Action, opposite
from pd_game.dilemma.strategies import State
from pd_lab.content.blocks import Diagram
from pd_lab.content.wording import Wording

MOST_DESCRIBED_STATES = 12

_T = TypeVar("_T")

_FROM_THE_FIRST_MOVE = {
    "AllC": "rule_always",
    "AllD": "rule_always",
    "TFT": "rule_copy",
    "DTFT": "rule_copy",
    "Grim": "rule_trigger",
    "WSLS": "rule_alike",
    "CtoD": "rule_once",
    "DCAlt": "rule_turns",
}
"""In these texts, $first is the strategy's first action and $second the other."""

_COUNTING = {
    **{f"{start}TF{n}T": ("rule_lenient", n) for start in ("", "D") for n in (2, 3)},
    **{f"{start}Grim{n}": ("rule_late_trigger", n) for start in ("", "D") for n in (2, 3)},
    **{f"{n}WSLS": ("rule_alike_for", n) for n in (2, 3)},
    **{f"{n}WShLSh": ("rule_truce", n) for n in (2, 3)},
    "2TFT": ("rule_answers", 2),
    "2TF2T": ("rule_answers_two", 2),
    "T2": ("rule_punishes", 2),
}
"""In these, $first is C, $second is D, $opening the first action and $number a count of rounds."""

_CONDITIONS: list[tuple[set[str], str, dict[str, Action]]] = [
    ({"CD", "DC", "DD"}, "rule_when_either", {"label": "D"}),
    ({"CC", "CD", "DC"}, "rule_when_either", {"label": "C"}),
    ({"CC", "DC"}, "rule_when_other", {"other": "C"}),
    ({"CD", "DD"}, "rule_when_other", {"other": "D"}),
    ({"CC", "CD"}, "rule_when_own", {"own": "C"}),
    ({"DC", "DD"}, "rule_when_own", {"own": "D"}),
    ({"CC", "DD"}, "rule_when_alike", {}),
    ({"CD", "DC"}, "rule_when_unlike", {}),
    ({"CC"}, "rule_when_each", {"label": "C"}),
    ({"DD"}, "rule_when_each", {"label": "D"}),
    ({"CD"}, "rule_when_both", {"own": "C", "other": "D"}),
    ({"DC"}, "rule_when_both", {"own": "D", "other": "C"}),
]
"""Sets of outcomes that a few words can name, the largest first."""


def states_of(say: Wording, player: str) -> list[State]:
    """The automaton of a player name. It is empty if it has none, or one too large to be told."""
    states = [State(cooperate, tuple(after)) for cooperate, after in say.bot(player).states]
    return states if len(states) <= MOST_DESCRIBED_STATES else []


def in_words(say: Wording, states: Sequence[State]) -> str:
    """All that a strategy does, in a few sentences."""
    words = _known_rule(say, tuple(states)) or " ".join(
        _by_last_round(say, states) if _has_memory_one(states) else _by_stages(say, states)
    )
    is_rematched = say.design.rematches_each_round and len(states) > 1
    return f"{words} {say('rule_rematched')}" if is_rematched else words


def as_diagram(say: Wording, states: Sequence[State]) -> Diagram:
    """A strategy's states with their choices, and the arrows between them."""
    arrows = [
        (number, target, say("rule_arrow", when=when).rstrip(","))
        for number, state in enumerate(states)
        for target, when in _rounds_leading_to(say, state.next)
    ]
    return Diagram([_short_choice(say, state) for state in states], arrows, say("rule_start"))


def _known_rule(say: Wording, states: tuple[State, ...]) -> str:
    """The sentence written for a strategy of the catalogue, or nothing."""
    label, opening = say.design.label, states[0].action or "C"
    name = next((name for name, known in STRATEGIES.items() if known.states == states), "")
    if key := _FROM_THE_FIRST_MOVE.get(name):
        return say(key, first=label(opening), second=label(opposite(opening)))
    if name in _COUNTING:
        key, number = _COUNTING[name]
    elif len(states) > 2 and states == threshold(len(states)).states:
        key, number = "rule_threshold", len(states)
    else:
        return ""
    return say(key, opening=label(opening), first=label("C"), second=label("D"), number=number)


def _has_memory_one(states: Sequence[State]) -> bool:
    return len({tuple(states[target].cooperate for target in each.next) for each in states}) == 1


def _by_last_round(say: Wording, states: Sequence[State]) -> Iterator[str]:
    yield say("rule_opening", label=_choice(say, states[0]))
    choices = [_choice(say, states[target]) for target in states[0].next]
    for choice, when in _rounds_leading_to(say, choices):
        yield say("rule_after", when=when, label=choice)


def _by_stages(say: Wording, states: Sequence[State]) -> Iterator[str]:
    yield say("rule_states", number=len(states))
    for number, state in enumerate(states):
        yield say("rule_state", number=number + 1, label=_choice(say, state))
        for target, when in _rounds_leading_to(say, state.next):
            if target != number:
                yield say("rule_move", when=when, number=target + 1)
        if number in state.next:
            yield say("rule_stay" if len(set(state.next)) > 1 else "rule_stay_for_good")


def _choice(say: Wording, state: State) -> str:
    label = say.design.label
    if state.action:
        return label(state.action)
    chance = say.chance(float(state.cooperate))
    return say("rule_mixed", first=label("C"), second=label("D"), chance=chance)


def _short_choice(say: Wording, state: State) -> str:
    if state.action:
        return say.design.label(state.action)
    return f"{say.percent(round(float(state.cooperate), 2))} {say.design.label('C')}"


def _rounds_leading_to(say: Wording, results: Sequence[_T]) -> Iterator[tuple[_T, str]]:
    """Each distinct one of the `results` of the four outcomes, with the rounds that lead to it."""
    for result in dict.fromkeys(results):
        left = {outcome for outcome, to in zip(OUTCOMES, results, strict=True) if to == result}
        if len(left) == len(OUTCOMES):
            yield result, say("rule_when_any")
            return
        clauses = []
        for outcomes, key, actions in _CONDITIONS:
            if outcomes <= left:
                left -= outcomes
                clauses.append(say(key, **{k: say.design.label(a) for k, a in actions.items()}))
        yield result, say("rule_round_with", outcomes=f" {say('rule_or')} ".join(clauses))
