"""A game's points as HTML: its table, and the calculator that static/study/calculator.js runs."""

import json
from collections.abc import Iterable, Sequence
from html import escape
from itertools import product

from pd_game.games.formulas import Logit
from pd_lab.content import layout
from pd_lab.content.examples import Order, order_of
from pd_lab.content.wording import Wording

_Cells = list[list[str]]


def table_html(say: Wording, order: Order, role: int) -> str:
    """The table of points, as one role reads it. It is empty if the game has no readable one."""
    stage = say.design.stage
    if not (kind := layout.table_kind(stage)):
        return ""
    head, *rows = {"matrix": _matrix, "count": _by_count, "list": _list}[kind](say, order, role)
    caption = say("table_caption_first" if say.design.discounted else "table_caption")
    if not stage.is_symmetric:
        caption = say("table_caption_of_role", caption=caption, role=role + 1)
    headers = "".join(f'<th scope="col">{text}</th>' if text else "<td></td>" for text in head)
    body = "".join(
        f'<tr><th scope="row">{first}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'
        for first, *cells in rows
    )
    table = (
        f'<table class="payoffs {kind}"><caption>{escape(caption)}</caption>'
        f"<thead><tr>{headers}</tr></thead><tbody>{body}</tbody></table>"
    )
    if len(head) <= 3:
        return table
    return (
        f'<div class="wide" tabindex="0" role="group" aria-label="{escape(caption)}">{table}</div>'
    )


def _matrix(say: Wording, order: Order, role: int) -> _Cells:
    design, stage = say.design, say.design.stage
    (partner,) = {0, 1} - {role}
    theirs = order_of(stage, order, partner)

    def cell(own: str, other: str) -> str:
        points = stage.points((other, own) if role else (own, other))
        mine = escape(say("table_own_points", points=say.points(points[role])))
        if design.monitoring != "perfect":  # The partner's points follow another signal.
            return f"<strong>{mine}</strong>"
        others = escape(say("table_other_points", points=say.points(points[partner])))
        return f"<strong>{mine}</strong><br>{others}"

    rows = [
        [_labelled(say, "table_you", own), *(cell(own, other) for other in theirs)]
        for own in order_of(stage, order, role)
    ]
    return [["", *(_labelled(say, "table_other", other) for other in theirs)], *rows]


def _by_count(say: Wording, order: Order, role: int) -> _Cells:
    stage, (counted, rest) = say.design.stage, order
    rows = [[_labelled(say, "table_count", counted)]]
    rows[0] += [_labelled(say, "table_own_choice", own) for own in order]
    for count in range(stage.players):
        others = (counted,) * count + (rest,) * (stage.players - 1 - count)
        points = (say.points(stage.points((own, *others))[0]) for own in order)
        rows.append([str(count), *(f"<strong>{escape(text)}</strong>" for text in points)])
    return rows


def _list(say: Wording, order: Order, role: int) -> _Cells:
    design, stage = say.design, say.design.stage
    others = [each for each in range(stage.players) if each != role]
    names = [say("history_own"), *_names_of_others(say, role)]
    head = [*names, say("history_points"), say("history_other_points")]
    rows = []
    for own, *theirs in product(*(order_of(stage, order, each) for each in (role, *others))):
        points = [say.points(one) for one in stage.points((*theirs[:role], own, *theirs[role:]))]
        labels = map(design.label, (own, *theirs))
        rows.append([*labels, points[role], say.listed([points[each] for each in others])])
    return [[escape(text) for text in row] for row in (head, *rows)]


def _labelled(say: Wording, key: str, action: str) -> str:
    return escape(say(key, label=say.design.label(action)))


def _names_of_others(say: Wording, role: int) -> list[str]:
    stage = say.design.stage
    if not stage.is_symmetric:
        return [say("role_name", role=each + 1) for each in range(stage.players) if each != role]
    if stage.players == 2:
        return [say("history_other")]
    return [say("calculator_other", number=number) for number in range(1, stage.players)]


def calculator_html(say: Wording) -> str:
    """A menu of actions for each player, with their points beside it. Nothing of it is stored."""
    design, stage = say.design, say.design.stage
    game = stage.stored() | ({"grid": stage.grid.tolist()} if isinstance(stage, Logit) else {})
    hidden = ("names", "file", "sequential")  # The experimenter's names aren't for subjects.
    settings = {
        "game": {key: value for key, value in game.items() if key not in hidden},
        "decimals": say.decimals,
        "mark": say("decimal_mark"),
    }
    names = [say("history_own"), *_names_of_others(say, 0)]
    if not stage.is_symmetric:
        names[0] = say("role_name", role=1)
    rows = "".join(
        f'<tr><th scope="row">{escape(name)}</th><td><select aria-label="{escape(name)}">'
        f"{menu_html(enumerate(map(design.label, own)))}</select></td><td></td></tr>"
        for name, own in zip(names, stage.actions, strict=True)
    )
    head = _headers([say("calculator_choice"), say("calculator_points")])
    hint = [say("calculator_hint"), say("calculator_first_round") if design.discounted else ""]
    return (
        f'<div class="calculator" data-settings="{escape(json.dumps(settings))}">'
        f"<h2>{escape(say('calculator_title'))}</h2><p>{escape(' '.join(hint).strip())}</p>"
        f'<table><thead><tr><td></td>{head}</tr></thead><tbody aria-live="polite">{rows}</tbody>'
        "</table></div>"
    )


def menu_html(options: Iterable[tuple[object, str]]) -> str:
    """The options of a menu, each a value with its label. None is picked at first."""
    return '<option value="">\N{EN DASH}</option>' + "".join(
        f'<option value="{escape(str(value))}">{escape(label)}</option>' for value, label in options
    )


def _headers(texts: Sequence[str]) -> str:
    return "".join(f'<th scope="col">{escape(text)}</th>' for text in texts)
