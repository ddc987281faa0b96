"""What theory says of a treatment's game."""

import math
from dataclasses import asdict
from typing import Any

from pd_game.dilemma.game import Game, as_dilemma
from pd_game.dilemma.theory import GrimTheory
from pd_game.games.theory import cooperative_action, theory_of
from pd_game.player import Rules
from pd_lab.design.design import Design

_REMATCHED = "The thresholds are only for players who stay together, so the plan gives no verdict."


def theory(design: Design) -> dict[str, Any]:
    """The payoffs, Grim's thresholds and the verdict, as in the plan's JSON.

    A threshold is None where there is none: with a known length, under private monitoring or
    rematching, and where errors leave nothing to gain from cooperating.
    """
    rules, game = design.rules, design.rules.game
    if not isinstance(game, Game):
        return _of_other_game(design)
    figures: dict[str, Any] = {
        **dict.fromkeys(("delta_spne", "delta_rd", "size_bad")),
        **dict.fromkeys(("grim_is_equilibrium", "grim_is_risk_dominant"), False),
    }
    if rules.known_length:
        prediction = "The end is known, so the only equilibrium outcome is defection throughout."
    elif design.rematches_each_round:
        figures, prediction = dict.fromkeys(figures), _REMATCHED
    elif rules.monitoring == "private":
        figures = dict.fromkeys(figures)
        prediction = (
            "Under private monitoring partners share no history that could trigger Grim, so its "
            "thresholds don't apply and the plan gives no verdict."
        )
    else:
        grim = GrimTheory.of(rules)
        figures = {name: None if x == math.inf else x for name, x in asdict(grim).items()}
        prediction = _prediction(rules, grim) + _on_certain_rounds(rules)
    return {
        **dict(zip("RSTP", game.payoffs, strict=True)),
        "delta": None if rules.known_length else game.delta,
        "noise": rules.noise,
        "signal_error": rules.signal_error,
        **figures,
        "expected_length": float(rules.expected_rounds),
        "prediction": prediction,
    }


def _of_other_game(design: Design) -> dict[str, Any]:
    """The least δ that sustains the best profile, and the verdict."""
    rules, stage, least = design.rules, design.stage, None
    known = theory_of(stage)
    if cooperative_action(stage) is None:
        prediction = "No action that all could choose pays more than a pure equilibrium."
    elif rules.known_length:
        prediction = "The end is known, so no threshold for δ applies."
    elif design.rematches_each_round:
        prediction = _REMATCHED
    elif rules.noise or rules.signal_error:
        prediction = "Thresholds with errors are only for the dilemma, so there is no verdict."
    else:
        least = known.critical_delta
        can = "can" if least is not None and design.delta >= least else "can't"
        prediction = (
            f"Reverting to the worst equilibrium {can} sustain that all choose "
            f"{cooperative_action(stage)}.{_on_certain_rounds(rules)}"
        )
    return {
        "game": stage.name,
        "title": stage.title,
        "players": stage.players,
        "delta": None if rules.known_length else design.delta,
        "noise": rules.noise,
        "signal_error": rules.signal_error,
        "critical_delta": least,
        "efficiency_scale": [known.low, known.high],
        "expected_length": float(rules.expected_rounds),
        "prediction": prediction,
    }


def _on_certain_rounds(rules: Rules) -> str:
    undiscounted = rules.certain_rounds > 1 and not rules.discounted
    return " This is for the rounds after the certain ones." if undiscounted else ""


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
