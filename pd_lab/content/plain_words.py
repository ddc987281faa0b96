"""A strategy as subjects are told it: in plain words with their labels, or as a diagram."""

from collections.abc import Iterator, Sequence

from pd_game.automata.strategies import State
from pd_game.dilemma.catalogue import STRATEGIES
from pd_game.dilemma.game import OUTCOMES, Action, opposite
from pd_lab.content.blocks import Diagram
from pd_lab.content.wording import Wording

MOST_DESCRIBED_STATES = 12

_SHORT_RULES = {
    "AllC": "rule_always",
    "AllD": "rule_always",
    "TFT": "rule_copy",
    "DTFT": "rule_copy",
    "Grim": "rule_trigger",
    "WSLS": "rule_alike",
}


def states_of(say: Wording, player: str) -> list[State]:
    """The automaton of a player name. It is empty if it has none, or one too large to be told."""
    states = [State(cooperate, tuple(after)) for cooperate, after in say.bot(player).states]
    return states if len(states) <= MOST_DESCRIBED_STATES else []


def in_words(say: Wording, states: Sequence[State]) -> str:
    """All that a strategy does, in a few sentences."""
    for name, key in _SHORT_RULES.items():
        if tuple(states) == STRATEGIES[name].states:
            first: Action = states[0].action or "C"
            return say(key, first=say.design.label(first), second=say.design.label(opposite(first)))
    sentences = [say("rule_states", number=len(states))]
    for number, state in enumerate(states):
        sentences.append(say("rule_state", number=number + 1, label=_choice(say, state)))
        moves = dict(_moves(say, state))
        for target, outcomes in moves.items():
            if target != number:
                when = (
                    say("rule_round_with", outcomes=outcomes) if outcomes else say("rule_when_any")
                )
                sentences.append(say("rule_move", when=when, number=target + 1))
        if number in moves and len(moves) > 1:
            sentences.append(say("rule_stay"))
    return " ".join(sentences)


def as_diagram(say: Wording, states: Sequence[State]) -> Diagram:
    """A strategy's states with their choices, and the arrows between them."""
    arrows = [
        (number, target, outcomes or say("rule_when_any"))
        for number, state in enumerate(states)
        for target, outcomes in _moves(say, state)
    ]
    return Diagram([_short_choice(say, state) for state in states], arrows, say("rule_start"))


def _choice(say: Wording, state: State) -> str:
    label = say.design.label
    if state.action:
        return label(state.action)
    chance = say.percent(float(state.cooperate))
    return say("rule_mixed", first=label("C"), second=label("D"), chance=chance)


def _short_choice(say: Wording, state: State) -> str:
    if state.action:
        return say.design.label(state.action)
    return f"{say.percent(float(state.cooperate))} {say.design.label('C')}"


def _moves(say: Wording, state: State) -> Iterator[tuple[int, str]]:
    """Each next state, with the outcomes that lead there. That is empty if all do."""
    labels = {"C": say.design.label("C"), "D": say.design.label("D")}
    for target in dict.fromkeys(state.next):
        leading = [
            outcome for outcome, to in zip(OUTCOMES, state.next, strict=True) if to == target
        ]
        pieces = []
        for other in "CD":
            owns = [own for own in "CD" if own + other in leading]
            if len(owns) == 2:
                pieces.append(say("rule_when_other", other=labels[other]))
            elif owns:
                pieces.append(say("rule_when_both", own=labels[owns[0]], other=labels[other]))
        yield target, "" if len(leading) == len(OUTCOMES) else "; ".join(pieces)
