"""The payment page: why the study is over for a subject, and how their payment is made up."""

from collections.abc import Iterator
from decimal import Decimal
from html import escape

from pd_lab.content.wording import Wording
from pd_lab.design.money import amount
from pd_lab.log.model import Subject
from pd_lab.output.earnings import Earnings, PaymentTerms, awaits_draw
from pd_lab.pages.content import blocks_html
from pd_lab.play.state import Lab


def payment_html(
    lab: Lab, subject: Subject, earned: Earnings, terms: PaymentTerms, seat: str
) -> str:
    """The page's body. `seat` is the subject's label, if they have one."""
    say = lab.part_of(subject).say
    terms = terms.under(say.design)
    remarks = list(_remarks(say, subject, earned))
    farewells = [step.farewell(subject) for step in lab.part_of(subject).steps]
    remarks += [remark for farewell in farewells for remark in farewell.remarks]
    if seat:
        remarks.append(say("pay_seat", label=seat))
    rows = "".join(
        f'<tr><th scope="row">{escape(say(key))}</th><td>{escape(text)}</td></tr>'
        for key, text in _lines(say, subject, earned, terms)
    )
    html = f'{blocks_html(say, remarks)}<table id="payment">{rows}</table>'
    links = [*(farewell.link for farewell in farewells), _completion_link(lab, subject)]
    if link := next(filter(None, links), ""):
        html += (
            f'<p><a id="completion" class="button" rel="noreferrer" href="{escape(link)}">'
            f"{escape(say('completion'))}</a></p>"
        )
    return html


def _completion_link(lab: Lab, subject: Subject) -> str:
    """The link of those who played to the end, or for whom no group was found."""
    is_due = subject.out == "no_group" or not (subject.out or subject.why_no_part)
    return lab.part_of(subject).design.completion_link if is_due else ""


def _remarks(say: Wording, subject: Subject, earned: Earnings) -> Iterator[str]:
    yield say(f"out_{subject.out}" if f"out_{subject.out}" in say.texts else "thanks")
    if awaits_draw(subject):
        yield say("draw_pending")
    elif not earned.final:
        yield say("pay_pending")
    for run in subject.group.runs if subject.group else ():
        took_part = run.part < subject.part or (
            run.part == subject.part and subject.stage != "before"
        )
        if run.paid_supergame and took_part:
            key = "drawn_match_of_part" if run.design.parts else "drawn_match"
            yield say(key, part=run.part, number=run.paid_supergame - run.earlier)


def _lines(
    say: Wording, subject: Subject, earned: Earnings, terms: PaymentTerms
) -> Iterator[tuple[str, str]]:
    """The key of each line's text, with its value."""
    yield "pay_points", say.number(earned.points)
    named = [step for step in earned.step_points if f"pay_{step}_points" in say.texts]
    for step in named:
        yield f"pay_{step}_points", say.number(earned.step_points[step])
    if rest := sum(points for step, points in earned.step_points.items() if step not in named):
        yield "pay_step_points", say.number(rest)
    if say.design.context.has_other_apps:
        yield "pay_other_points", say.number(earned.other_apps_points)
    value = amount(earned.all_points, terms.rate, 0, decimals=say.design.context.money_decimals)
    fee = Decimal(str(terms.fee if subject.stage != "absent" else 0))
    yield "pay_rate", say.money(terms.rate)
    yield "pay_earned", say.money(value)
    yield "pay_fee", say.money(fee)
    for step, paid in earned.step_money.items():
        yield f"pay_{step}" if f"pay_{step}" in say.texts else "pay_step_money", say.money(paid)
    unrounded = value + fee + sum(earned.step_money.values())
    if say.design.round_up_to or earned.amount != unrounded:
        yield "pay_rounding", say.money(earned.amount - unrounded)
    yield "pay_total", say.money(earned.amount)
