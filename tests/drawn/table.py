"""The decision table of any game: who met whom, and the points and choices that were due."""

from collections import defaultdict

from pd_game.dilemma.catalogue import STRATEGIES
from pd_game.dilemma.game import Game
from pd_game.games.theory import theory_of
from pd_lab.play.recount import agrees, points_due


def design_of(played, row):
    return played.room.lab.groups[row["matching_group"] - 1].designs[row["part_number"] - 1]


def in_company(rows):
    """A function from a row to those of the round's other players, in the order of their roles."""

    def meeting(row):
        who = row.get("group") or frozenset((row["subject"], row["partner"]))
        return row["matching_group"], row["supergame"], row["round"], who

    met = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.get("role", 0)):
        met[meeting(row)].append(row)
    return lambda row: [other for other in met[meeting(row)] if other is not row]


def actions_of_others(row):
    return (row.get("partner_action") or row["others_actions"]).split(";")


def seen_of_others(row):
    return [row["signal"]] if row.get("signal") else actions_of_others(row)


def is_paid_by_the_game(design, row):
    role = row.get("role", 1) - 1
    due = points_due(design, row["round"], role, row["action"], seen_of_others(row))
    return agrees(row["payoff"], due)


def prescribed(design, name, past, row):
    """What a strategy must choose in a row after the `past` ones, or None if that is open."""
    if isinstance(design.rules.game, Game) and name in STRATEGIES:
        return STRATEGIES[name].after([r["action"] + seen_of_others(r)[0] for r in past]).action
    stage, best = design.stage, design.cooperative_action
    if name == "Repeat":
        return past[-1]["action"] if past else None
    if not (best and stage.is_symmetric) or (stage.sequential and stage.players > 2):
        return None
    earlier = actions_of_others(row)[: row["role"] - 1] if stage.sequential else []
    last = seen_of_others(past[-1]) if past else [best]
    if name == "Grim":
        played = {action for one in past for action in (one["action"], *seen_of_others(one))}
        return best if {*played, *earlier} <= {best} else theory_of(stage).worst[row["role"] - 1]
    if name == "Proportional" and len(set(last)) == 1:
        return last[0]
    if name == "TFT" and len(seen := set(earlier or last)) == 1:
        return min(seen)
    if name == "TFT" and stage.kind != "table":
        return "D" if stage.kind == "dilemma" else min(seen, key=float)
    return None
