"""Each design with algorithms, from consent to its rows, on a small phone."""

import pytest
from playwright.sync_api import expect

from pdlab.rehearsal.experimenter import read_rows
from tests.browser.steps import (
    accessible,
    answer_quiz,
    at,
    on,
    option,
    picture,
    seat,
    submit,
    to_quiz,
)
from tests.lab.words import quiz_of

PHONE = {"viewport": {"width": 375, "height": 553}}
TWO_ROUNDS = {"supergames": 1, "termination": "fixed", "fixed_length": 2}
PAIR = {"matching_group_size": 2, **TWO_ROUNDS}


@pytest.fixture
def begin(server, new_page):
    def begin(subjects, **design):
        code, *pages = seat(server, new_page, "pd_indefinite", subjects, design, **PHONE)

        def rows(*columns):
            found = read_rows(server.experimenter.download(code, "decisions"))
            return [tuple(row[column] for column in columns) for row in found]

        return rows, *pages

    return begin


def look(page, name):
    accessible(page)
    picture(page, name)


def aside(page):
    return page.locator('[data-slot="aside"]')


def choose(number, *clicks):
    for page, label in clicks:
        at(page, 1, number)
        option(page, label).click()


def test_disclosure_with_a_diagram_and_a_passive_subject(begin):
    rows, *pages = begin(2, opponent="2TFT", passive_subject=True, bot_info="strategy", **PAIR)
    for page in pages:
        expect(page.locator("#partner")).to_contain_text("The first match begins")
    active, passive = sorted(
        pages, key=lambda p: "no choices" in p.locator("#partner").inner_text()
    )
    aside(active).get_by_text("How this program chooses").click()
    expect(aside(active).locator("svg")).to_be_visible()
    look(active, "disclosure")
    choose(1, (active, "B"))
    choose(2, (active, "A"))
    at(passive, 1, 2, "ended")
    expect(passive.locator("#total")).to_have_text("62")
    assert rows("player_type", "action", "paid")[2:] == [("2TFT", "C", "1"), ("2TFT", "D", "1")]


def test_delegation_by_keyboard_with_advice_for_the_other(begin):
    design = {"delegates": "TFT; AllD", "delegation_told": True, "adviser": "Grim"}
    rows, first, second = begin(2, watch_seconds=0.2, **design, **PAIR)
    at(first, 1, 1, "step")
    submit(first)
    expect(first.locator("#delegate-error")).to_be_visible()
    look(first, "delegation")
    first.bring_to_front()  # Firefox lets Enter press a button only in the window with the focus.
    for key in ("ArrowDown", "ArrowDown", "Enter", "Tab", "Enter"):
        first.keyboard.press(key)
    second.get_by_label("I choose myself").check()
    submit(second)
    expect(aside(second)).to_contain_text("has handed this match to a program")
    expect(aside(second)).to_contain_text("recommends A")
    look(second, "advice")
    choose(1, (second, "A"))
    expect(aside(second)).to_contain_text("recommends B")
    choose(2, (second, "A"))
    expect(first.locator("#result")).to_contain_text("Your program chose for you")
    at(first, 1, 2, "ended")
    assert rows("decided_by", "action", "advice") == [
        *[("delegate", "D", "")] * 2,
        *(("player", "C", "C"), ("player", "C", "D")),
    ]


def test_a_plan_is_first_compared_with_choices_and_then_plays(server, new_page):
    design = {"opponent": "AllD", "plans": "memory_one", "watch_seconds": 0.2, **TWO_ROUNDS}
    parts = {"parts": "stated: | binding: plan_binding=true"}
    code, page = seat(server, new_page, "pd_indefinite", 1, design | parts, design, **PHONE)
    for number, label in enumerate("AABAB"):
        page.locator(f'[name="case{number}"][value="{label}"]').check()
    look(page, "plan")
    submit(page)
    choose(1, (page, "A"))
    choose(2, (page, "A"))
    expect(aside(page)).to_contain_text("In round 2 your plan would have chosen B, and you did not")
    page.locator("#continue").click()
    expect(page.locator("h1")).to_have_text("Instructions for part 2 of 2")
    submit(page)
    page.get_by_label("My plan does").check()
    submit(page)
    at(page, 2, 1, "step")
    submit(page)
    expect(page.locator("h1")).to_have_text("Part 2 · Match 1 · Round 2 of 2")
    at(page, 2, 2, "ended")
    rows = read_rows(server.experimenter.download(code, "decisions"))
    played = [(r["plan"], r["action"], r["decided_by"]) for r in rows if r["plan"]]
    assert played[2:] == [("CCDCD", "C", "plan"), ("CCDCD", "D", "plan")]


def test_chat_stays_text_and_typing_survives_the_partners_message(begin):
    rows, first, second = begin(2, chat="free", chat_seconds=600, language="de", **PAIR)
    second.locator("#message-field").fill("halb")
    first.bring_to_front()
    first.locator("#message-field").fill("=<img id=x src=y>")
    first.keyboard.press("Enter")
    expect(second.locator('[data-slot="panel"]')).to_contain_text("Gegenüber: =<img id=x src=y>")
    expect(second.locator("#message-field")).to_have_value("halb")
    expect(first.locator("#message-field")).to_be_focused()
    expect(second.locator("#timer")).to_be_in_viewport()
    look(second, "chat")
    for page in (first, second):
        page.get_by_role("button", name="Schreiben beenden").click()
    expect(aside(first)).to_contain_text("Gegenüber: halb")
    choose(1, (first, "A"), (second, "A"))
    at(first, 1, 2)
    assert rows("message", "partner_message")[0] == ("'=<img id=x src=y>", "halb")


def test_signals_against_a_learning_machine(begin):
    design = {"opponent": "q?learn=true&start=nothing", "monitoring": "public", "signal_error": 0.2}
    rows, page = begin(1, **design, **TWO_ROUNDS)
    expect(page.locator("#partner")).to_contain_text("goes on learning")
    choose(1, (page, "A"))
    at(page, 1, 2)
    look(page, "monitoring")
    (signal, seen_as, payoff, _), (*_, policy) = rows(
        "signal", "partner_signal", "payoff", "bot_policy"
    )
    label = {"C": "A", "D": "B"}
    expect(page.locator("#result")).to_have_text(
        f"Round 1: your option was A and your signal was {label[signal]}. You get {payoff} points. "
        f"The other's signal of your option was {label[seen_as]}."
    )
    assert len(policy) == 4


def test_a_subjects_slips_cost_nothing_and_they_can_stop(server, new_page):
    design = {"opponent": "AllC", "belief_prize": 5, "round_seconds": 600, "quiz_attempts": 1}
    design |= {"supergames": 2, "lengths": "1,1", "termination": "block", "block_length": 3}
    session, page = server.experimenter.create("pd_indefinite", 1, design), new_page(**PHONE)
    page.goto(f"{server.url}/InitializeParticipant/{session.participants[0]}")
    to_quiz(page)
    page.locator(f'[name="{quiz_of(**design)[0].name}"]').first.check()
    page.keyboard.press("Enter")
    submit(page)
    expect(page.locator("#who-error")).to_have_text("Please answer this question.")
    answer_quiz(page, **design)

    page.locator("#belief-field").fill("0,7")
    choose(1, (page, "A"))
    expect(page.locator("#belief-error")).to_be_visible()
    expect(page.locator("#timer")).to_be_in_viewport()
    picture(page, "countdown")
    page.locator("#belief-field").fill("70")
    choose(1, (page, "A"))
    expect(aside(page)).to_have_text("Your estimate in round 1 was 70%.")
    expect(page.locator("#result")).to_contain_text("40 points for you, if the round counts")

    page.evaluate("WebSocket.prototype.send = () => {}")  # The network swallows the next click.
    page.locator("#belief-field").fill("20")
    choose(2, (page, "B"))
    expect(page.locator("#offline")).to_contain_text("not saved yet", use_inner_text=True)
    page.reload()
    at(page, 1, 3)
    page.locator("#belief-field").fill("20")
    choose(3, (page, "B"))
    expect(page.locator("#result")).to_contain_text("This round earns you nothing")

    page.get_by_text("Stop taking part").click()
    page.get_by_role("button", name="Yes, stop now").click()
    on(page, "payment")
    expect(page.locator("main")).to_contain_text("You have chosen to stop")
    rows = read_rows(server.experimenter.download(session.code, "decisions"))
    assert [row["belief"] for row in rows[:3]] == ["0.7", "0.2", "0.2"]
