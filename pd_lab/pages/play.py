"""The frame of the decision page, which static/study/play.js fills from each view."""

import json
from functools import lru_cache
from html import escape
from pathlib import Path
from string import Template

from pd_lab.config.part import Part
from pd_lab.content import layout
from pd_lab.content.examples import Order
from pd_lab.content.game_words import points_rule
from pd_lab.content.wording import Wording
from pd_lab.pages.choice import choice_html
from pd_lab.pages.content import blocks_html
from pd_lab.pages.payoffs import calculator_html, table_html
from pd_lab.steps.instructions import instructions

_FRAME = Template(Path(__file__).with_name("play.html").read_text("utf-8"))

_SCRIPT_TEXTS = """
    decimal_mark list_and of_role connecting match round round_of part_name first_partner
    new_partner same_partner next_match rematched drawn_again your_role earlier_move round_weight
    choose sending chosen held held_for_earlier held_for_group watching result outcome points_unpaid
    points_if points_practice seen_as changed draw_certain draw_continue draw_end block_hidden
    block_continue block_end fixed_end waiting_group away match_points earlier_empty role_name
""".split()  # noqa: SIM905
_SCRIPT_PREFIXES = ("own_", "other_", "mark_")


@lru_cache(maxsize=256)
def play_html(part: Part, order: Order) -> str:
    """The decision page of a part, with the actions in this order."""
    say, design = part.say, part.design
    columns = ["round", "own", "other", "points"]
    if design.monitoring == "perfect":
        columns.append("other_points")
    head = "".join(f'<th scope="col">{escape(say(f"history_{name}"))}</th>' for name in columns)
    return _FRAME.substitute(
        {key: escape(say(key)) for key in _FRAME.get_identifiers() if key in say.texts},
        settings=escape(json.dumps(_settings(part))),
        payoffs=_payoffs(say, order),
        options=choice_html(say, order),
        calculator=_calculator(say),
        slow=escape(say("bot_slow", seconds=say.number(design.bot_deadline_seconds))),
        total=escape(say("part_points" if design.parts else "total_points")),
        instructions=blocks_html(say, instructions(say, part.steps, order)),
        history_head=head,
    )


def _payoffs(say: Wording, order: Order) -> str:
    """What stands above the choice: the table of the subject's role, if it fits there."""
    stage = say.design.stage
    if layout.has_calculator(stage):
        return ""
    if stage.is_symmetric:
        return table_html(say, order, 0)
    return "".join(
        f'<div data-role="{role + 1}" hidden>{table_html(say, order, role)}</div>'
        for role in range(stage.players)
    )


def _calculator(say: Wording) -> str:
    """What stands below the choice where no table fits: the calculator, and any formula."""
    stage = say.design.stage
    if not layout.has_calculator(stage):
        return ""
    formula = [points_rule(say)] if layout.quantity(stage) else []
    return calculator_html(say) + blocks_html(say, formula)


def _settings(part: Part) -> dict[str, object]:
    say, design = part.say, part.design
    texts = {
        key: text
        for key, text in say.texts.items()
        if key in _SCRIPT_TEXTS or key.startswith(_SCRIPT_PREFIXES)
    }
    if design.context.part_number > 1:
        texts["lobby"] = say.texts["lobby_part"]
    else:
        texts["lobby"] = say.texts["lobby_arrival" if design.grouping == "arrival" else "lobby"]
    # Only values that these texts use are sent: others may be none of a subject's business.
    used = {name for text in texts.values() for name in Template(text).get_identifiers()}
    return {
        "texts": texts,
        "values": {name: value for name, value in say.values.items() if name in used},
        "termination": design.termination,
        "practice": design.practice,
        "hasParts": bool(design.parts),
        "rematches": design.rematches_each_round,
        "decimals": say.decimals,
    }
