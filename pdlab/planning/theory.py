"""What theory says of a treatment's game."""

import math
from dataclasses import asdict
from typing import Any

from pd_game.dilemma.game import as_dilemma
from pd_game.dilemma.theory import GrimTheory
from pd_game.player import Rules


def theory(rules: Rules) -> dict[str, Any]:
    """The payoffs, Grim's thresholds and the verdict, as in the plan's JSON.

    A threshold is None where there is none: with a known length, under private monitoring, and
    where errors leave nothing to gain from cooperating.
    """
    game = as_dilemma(rules.game, "Grim's theory")
    figures: dict[str, Any] = {
        **dict.fromkeys(("delta_spne", "delta_rd", "size_bad")),
        **dict.fromkeys(("grim_is_equilibrium", "grim_is_risk_dominant"), False),
    }
    if rules.known_length:
        prediction = "The end is known, so the only equilibrium outcome is defection throughout."
    elif rules.monitoring == "private":
        figures = dict.fromkeys(figures)
        prediction = (
            "Under private monitoring partners share no history that could trigger Grim, so its "
            "thresholds don't apply and the plan gives no verdict."
        )
    else:
        grim = GrimTheory.of(rules)
        figures = {name: None if x == math.inf else x for name, x in asdict(grim).items()}
        prediction = _prediction(rules, grim)
    return {
        **dict(zip("RSTP", game.payoffs, strict=True)),
        "delta": None if rules.known_length else game.delta,
        "noise": rules.noise,
        "signal_error": rules.signal_error,
        **figures,
        "expected_length": float(rules.known_length or game.expected_rounds),
        "prediction": prediction,
    }


def _prediction(rules: Rules, grim: GrimTheory) -> str:
    game = as_dilemma(rules.game, "Grim's theory")
    if rules.noise or rules.signal_error:
        if grim.grim_is_risk_dominant:
            return (
                "Even with the errors, Grim is an equilibrium and risk dominant. Expect "
                "cooperation, kept up by strategies that forgive: one error ends it under Grim."
            )
        if grim.grim_is_equilibrium:
            return (
                "With the errors, Grim is an equilibrium but not risk dominant: expect little "
                "cooperation."
            )
        return "With the errors, Grim is no equilibrium: expect little cooperation."
    if grim.grim_is_risk_dominant:
        return "Grim is an equilibrium and risk dominant: cooperation is expected to last."
    if grim.grim_is_equilibrium:
        return "Grim is an equilibrium but not risk dominant: expect little cooperation."
    if game.delta >= game.loss / (1 + game.gain):
        return "Taking turns is an equilibrium, but Grim is none: expect little cooperation."
    return "The only equilibrium outcome is defection throughout."
