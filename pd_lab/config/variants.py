"""The keys `treatments` and `parts`, which each list named changes to a session config."""

import re
from collections.abc import Sequence

from pd_game.errors import PdlabError
from pd_lab.design.orders import orders
from pd_lab.design.scope import Scope
from pd_lab.steps import STEPS

MOST_PARTS = 20


def _keys_of_steps(scope: Scope) -> list[str]:
    fields = [item for step in STEPS for item in step.Settings.model_fields.items()]
    return [key for key, field in fields if scope in field.metadata]


SESSION_WIDE = {
    *("seed", "lengths", "same_lengths", "treatment", "treatments", "parts", "grouping"),
    "factors",
    *("currency", "participation_fee"),
    *_keys_of_steps(Scope.LAB_SESSION),
}
TREATMENT_WIDE = {
    *("part_order", "language", "round_up_to", "completion_link", "questions_file"),
    "real_world_currency_per_point",
    *_keys_of_steps(Scope.ALL_PARTS),
}

Variants = dict[str, dict[str, str]]
"""The changed keys of each treatment or part, by its name."""


def read_variants(text: str, what: str) -> Variants:
    """Read ``"low: delta=0.5, reward=32 | high: delta=0.9"``. `what` is treatment or part."""
    variants: Variants = {}
    for entry in filter(str.strip, re.split(r"[|\n]", text)):
        name, _, settings = (piece.strip() for piece in entry.partition(":"))
        items = [item.partition("=") for item in re.split(r",(?=\s*\w+\s*=)", settings) if item]
        changes = {key.strip(): value.strip() for key, _, value in items}
        run_together = "," in name or re.search(r"[;,][^;,=?]*:\s*\w+\s*=", settings)
        malformed = not name or "=" in name or not all(equals for _, equals, _ in items)
        if run_together or malformed or len(changes) < len(items):
            raise PdlabError(
                f'Can\'t read the {what} "{entry.strip()[:80]}". Write {what}s as '
                '"low: delta=0.5, reward=32 | high: delta=0.9", each key once.'
            )
        if shared := sorted(SESSION_WIDE & changes.keys()):
            raise PdlabError(f"{shared[0]} holds for the whole lab session, not for a {what}.")
        if what == "part" and (shared := sorted(TREATMENT_WIDE & changes.keys())):
            raise PdlabError(f"{shared[0]} holds for all parts, so set it outside of parts.")
        if name in variants:
            raise PdlabError(f'Two {what}s are called "{name}".')
        variants[name] = changes
    if what == "part" and len(variants) > MOST_PARTS:
        raise PdlabError(f"There are {len(variants)} parts; the limit is {MOST_PARTS}.")
    return variants


def part_orders(practice: Sequence[bool], order: str) -> list[list[int]]:
    """The orders in which parts are played, as indices. Practice parts keep their places."""
    movable = [index for index, is_practice in enumerate(practice) if not is_practice]
    played = []
    for arrangement in orders(len(movable), order):
        moved = {place: movable[item] for place, item in zip(movable, arrangement, strict=True)}
        played.append([moved.get(index, index) for index in range(len(practice))])
    return played
