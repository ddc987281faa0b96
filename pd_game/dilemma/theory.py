"""When Grim is an equilibrium and risk dominant, with noise and public signals accounted for.

Grim cooperates while both players are seen to cooperate. If a choice is seen as its opposite with
the chance e, two cooperators get through a round with the chance q = (1 − e)², and a cooperator
and a defector with r = e·(1 − e). The gain g and the loss l are those of the expected payoffs.
Grim is then an equilibrium from δ = g / ((1 + g)·q − r), and risk dominant against AllD from
δ = (g + l) / ((1 + g + l)·q − r). Without errors these are the thresholds of `Game`.
"""

import math
from dataclasses import dataclass
from typing import Self

from pd_game.dilemma.game import Action, as_dilemma, opposite
from pd_game.player import Rules

_ROUNDING = 1e-12


@dataclass(frozen=True)
class GrimTheory:
    """Grim against AllD under one set of rules. A threshold of 1 or more is met by no δ."""

    delta_spne: float
    delta_rd: float
    size_bad: float
    grim_is_equilibrium: bool
    grim_is_risk_dominant: bool

    @classmethod
    def of(cls, rules: Rules) -> Self:
        """Work out the thresholds.

        Args:
            rules: Rules with a random end. Private signals are treated as if they were public.

        Returns:
            The thresholds, which are infinite if errors leave nothing to gain from cooperating.

        Example:
            >>> from pd_game.dilemma.game import Game
            >>> round(GrimTheory.of(Rules(Game(40, 0.75), noise=0.125)).delta_spne, 3)
            0.583
        """
        punishment = expected_payoff(rules, "D", "D")
        surplus = expected_payoff(rules, "C", "C") - punishment
        if surplus <= 0:
            return cls(math.inf, math.inf, 1.0, False, False)
        gain = (expected_payoff(rules, "D", "C") - punishment) / surplus - 1
        loss = (punishment - expected_payoff(rules, "C", "D")) / surplus
        error, delta = chance_seen_wrong(rules), rules.game.delta
        both_pass, defector_passes = (1 - error) ** 2, error * (1 - error)
        delta_spne = gain / ((1 + gain) * both_pass - defector_passes)
        delta_rd = (gain + loss) / ((1 + gain + loss) * both_pass - defector_passes)
        is_equilibrium = delta >= delta_spne - _ROUNDING
        size_bad = 1.0
        if is_equilibrium:
            # How much longer Grim keeps cooperating with Grim than with AllD.
            ratio = (1 - delta * defector_passes) / (1 - delta * both_pass)
            size_bad = min(1.0, loss / (ratio - (1 + gain - loss)))
        return cls(delta_spne, delta_rd, size_bad, is_equilibrium, delta >= delta_rd - _ROUNDING)


def chance_seen_wrong(rules: Rules) -> float:
    """The chance that the partner sees the opposite of what a player intended."""
    return rules.noise * (1 - rules.signal_error) + (1 - rules.noise) * rules.signal_error


def expected_payoff(rules: Rules, intended: Action, partner_intended: Action) -> float:
    """A player's mean points in a round, over the noise and the signals."""
    error = chance_seen_wrong(rules)
    own = {intended: 1 - rules.noise, opposite(intended): rules.noise}
    seen = {partner_intended: 1 - error, opposite(partner_intended): error}
    game = as_dilemma(rules.game, "Grim's theory")
    return sum(own[a] * seen[b] * game.payoff(a, b) for a in own for b in seen)
