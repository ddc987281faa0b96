"""The instructions, made from the design so that they say what will really happen."""

from collections.abc import Iterator
from html import escape

from pd_game.game import Action
from pd_game.lab.wording import Wording


def paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(part.strip())}</p>" for part in text.split("\n\n") if part.strip())


def payoff_table(say: Wording, order: tuple[Action, Action]) -> str:
    design = say.design

    def text(key: str, **values: object) -> str:
        return escape(say(key, **values))

    def cell(own: Action, other: Action) -> str:
        mine = text("table_own_points", points=say.number(design.game.payoff(own, other)))
        theirs = text("table_other_points", points=say.number(design.game.payoff(other, own)))
        return f"<td><strong>{mine}</strong><br>{theirs}</td>"

    head = "".join(
        f'<th scope="col">{text("table_other", label=design.label(other))}</th>' for other in order
    )
    body = "".join(
        f'<tr><th scope="row">{text("table_you", label=design.label(own))}</th>'
        f"{''.join(cell(own, other) for other in order)}</tr>"
        for own in order
    )
    return (
        f'<table class="payoffs"><caption>{text("table_caption")}</caption>'
        f"<thead><tr><td></td>{head}</tr></thead><tbody>{body}</tbody></table>"
    )


def instructions(say: Wording, order: tuple[Action, Action]) -> str:
    """The instructions as HTML, with the actions in the given order."""

    def section(heading: str, texts: Iterator[str], after: str = "") -> str:
        body = paragraphs("\n\n".join(texts))
        return f"<h2>{escape(say(heading))}</h2>{body}{after}" if body else ""

    return "".join(
        [
            section("choice_heading", _choice(say), payoff_table(say, order)),
            section("length_heading", _length(say)),
            section("partner_heading", _partner(say)),
            section("belief_heading", _belief(say)),
            section("absence_heading", _absence(say)),
            section("payment_heading", _payment(say)),
        ]
    )


def _choice(say: Wording) -> Iterator[str]:
    yield f"{say('choice')} {say('feedback')}"
    if say.design.noise:
        yield say("noise")


def _length(say: Wording) -> Iterator[str]:
    design = say.design
    if design.termination == "fixed":
        yield say("length_fixed" if design.fixed_length > 1 else "length_one")
    else:
        yield f"{say('length_random')} {say('length_in_advance') if design.lengths else ''}"
    if design.termination == "block":
        yield say("length_block")
    if design.supergames == 1:
        yield say("count_one")
    else:
        count = say("count_limited" if design.time_limit_minutes else "count")
        yield f"{count} {say('count_early')}"


def _partner(say: Wording) -> Iterator[str]:
    design = say.design
    programs = list(dict.fromkeys(map(say.program, design.bot_names)))
    if not programs:
        yield say("partner_people")
    elif design.computer_chance == 1 and len(programs) == 1:
        yield say("partner_bot", program=programs[0])
    else:
        if design.computer_chance == 1:
            yield say("partner_programs")
        elif design.opponents:
            yield say("partner_list")
        else:
            yield say("partner_group", people=design.people, bots=len(design.group_bots))
        if len(programs) == 1:
            yield say("partner_kind", program=programs[0])
        else:
            yield say("partner_kinds", programs="; ".join(programs))
        yield " ".join(_disclosure(say))
    if meets_group(say):
        yield say(f"matching_{design.pairing}")
    if programs:
        yield f"{say('bots_kept' if design.keep_bots else 'bots_new')} {say('bots_unpaid')}"


def meets_group(say: Wording) -> bool:
    """Whether pairs are drawn from a group in which there is more than one possible partner."""
    design = say.design
    return design.people + len(design.group_bots) > 1 and design.supergames > 1


def _disclosure(say: Wording) -> Iterator[str]:
    design = say.design
    if not design.hides_partner:
        yield say("partner_told")
        return
    chance = say.percent(round(design.computer_chance, 2))
    exact = round(design.computer_chance, 2) == round(design.computer_chance, 9)
    yield say("partner_chance", chance=chance if exact else say("about", chance=chance))
    if cycle := len(design.opponents):
        yield say("partner_cycle", cycle=cycle, bots=round(cycle * design.computer_chance))
    if design.bot_delay_seconds:
        yield say("partner_delay")
    if design.guess_partner:
        yield say("partner_guess")


def _belief(say: Wording) -> Iterator[str]:
    if say.design.belief_prize:
        yield say(f"belief_{say.design.belief_rounds}")
        yield say("belief_rule")


def _absence(say: Wording) -> Iterator[str]:
    design = say.design
    if design.round_seconds:
        yield say("deadline", missed=design.missed_deadlines)
    people = say("stand_in_people") if design.people > 1 else ""
    if design.people == 1 and design.round_seconds:
        people = say("away_alone")
    yield f"{people} {say('stand_in_bots') if design.bot_names else ''} {say('stand_in_told')}"


def _payment(say: Wording) -> Iterator[str]:
    design = say.design
    yield say(f"payment_{design.payment}")
    rounding = say("payment_rounding", step=say.money(design.round_up_to))
    yield f"{say('payment_rate')} {rounding if design.round_up_to else ''}"
    if design.sucker < 0:
        yield say("payment_floor")
