"""The subject's pages in each design, and the monitor."""

import os
import re

import pytest
from playwright.sync_api import expect

from pdlab.rehearsal.experimenter import read_rows
from tests.browser.steps import (
    accessible,
    answer_quiz,
    at,
    log_in,
    on,
    option,
    picture,
    seat,
    submit,
    tap,
    to_quiz,
)
from tests.llm.mock_server import MockServer, error
from tests.support import need

PHONE = {"viewport": {"width": 340, "height": 680}, "is_mobile": True, "has_touch": True}
IS_BEFORE_FOCUS = """button => document.activeElement.compareDocumentPosition(button)
  === Node.DOCUMENT_POSITION_PRECEDING"""


def rows(server, code, name="decisions"):
    return read_rows(server.experimenter.download(code, name))


def test_every_page_is_accessible_on_a_phone(server, new_page):
    design = {
        **{"opponent": "TFT", "supergames": 1, "lengths": "1", "language": "de", "noise": 0.1},
        **{"termination": "block", "block_length": 2, "belief_prize": 5, "round_seconds": 600},
        **{"round_up_to": 0.5, "completion_link": "https://example.org/done?code=1&x=2"},
    }
    (code,) = server.experimenter.create("pd_vs_bot", 1, design).participants
    page = new_page(**PHONE)

    def check(name):
        accessible(page)
        picture(page, f"phone-{name}")

    page.goto(f"{server.url}/InitializeParticipant/{code}")
    check("consent")
    tap(page.get_by_role("button", name="Ich möchte teilnehmen"))
    on(page, "instructions")
    check("instructions")
    submit(page)
    on(page, "quiz")
    submit(page)
    expect(page.locator(".error").first).to_be_visible()
    check("quiz")
    answer_quiz(page, **design)
    for number in (1, 2):
        at(page, 1, number)
        tap(option(page, "A"))
        expect(page.locator("#belief-error")).to_be_visible()
        check("decision")
        page.locator("#belief-field").fill("65")
        page.wait_for_timeout(600)
        tap(option(page, "A"))
    at(page, 1, 2, "ended")
    expect(page.locator("#history")).to_contain_text("zählt nicht")
    check("ended")
    tap(page.locator("#continue"))
    on(page, "questionnaire")
    check("questionnaire")
    submit(page)
    on(page, "payment")
    check("payment")
    expect(page.locator("#completion")).to_have_attribute("href", design["completion_link"])


def test_by_keyboard_alone_and_a_double_click_takes_one_round(server, new_page):
    design = {"opponent": "tft", "supergames": 2, "lengths": "3,2"}
    code, page = seat(server, new_page, "pd_vs_bot", 1, design)
    expect(page.locator("#partner")).to_contain_text("a computer program that follows a fixed rule")
    accessible(page)

    def press(button):
        expect(button).to_be_enabled()
        for _ in range(12):
            if button.evaluate("button => button === document.activeElement"):
                return page.keyboard.press("Enter")
            # Past the end of a page, Firefox goes on to its own toolbar.
            page.keyboard.press("Shift+Tab" if button.evaluate(IS_BEFORE_FOCUS) else "Tab")
        return pytest.fail("The keyboard doesn't reach the button.")

    for number, label in enumerate("BAA", 1):
        at(page, 1, number)
        press(option(page, label))
    at(page, 1, 3, "ended")
    press(page.locator("#continue"))
    at(page, 2, 1)
    option(page, "B").dblclick(delay=80)
    at(page, 2, 2)
    expect(option(page, "A")).to_be_enabled()
    played = [(r["player_type"], r["action"]) for r in rows(server, code)]
    assert played == [("human", a) for a in "DCC"] + [("TFT", a) for a in "CDC"] + [
        ("human", "D"),
        ("TFT", "C"),
    ]


def test_a_reminder_a_deadline_a_stand_in_and_a_return(server, new_page):
    design = {"opponent": "AllC", "supergames": 1, "lengths": "9"}
    timed = {"round_seconds": 6, "missed_deadlines": 1}
    code, page = seat(server, new_page, "pd_vs_bot", 1, design | timed)
    expect(page.locator("#reminder")).to_be_visible()
    at(page, 1, 2, "away")
    expect(page.locator("#result")).to_contain_text("Your time was up")
    picture(page, "away")
    page.locator("#back").click()
    option(page, "B").click()
    expect(page.locator("#history tbody tr")).to_have_count(2)
    assert [row["decided_by"] for row in rows(server, code)[:2]] == ["deadline", "player"]


def test_the_monitor_removes_and_ends_and_text_stays_text(server, new_page):
    label, hostile = "<i id=x>A", "=<img id=x>"
    design = {"matching_group_size": 2, "cooperate_label": label, "supergames": 2, "lengths": "2,2"}
    session = server.experimenter.create("pd_indefinite", 2, design | {"treatment": hostile})
    stays, leaves, admin = new_page(), new_page(), log_in(new_page(), server.url, server.password)
    for page, code in zip((stays, leaves), session.participants, strict=True):
        page.goto(f"{server.url}/InitializeParticipant/{code}?participant_label={hostile}")
        page.locator('[name="consent"][value="yes"]').click()
        on(page, "instructions")
        submit(page)
    answer_quiz(stays, **design)
    admin.goto(f"{server.url}/AdminReport/{session.code}")
    expect(admin.locator("#groups")).to_contain_text(f"2 ({hostile})")
    admin.locator('[data-action="remove"][data-target="2"]').click()
    expect(leaves.locator("main")).to_contain_text("ended your participation")
    expect(stays.locator("#stand-in")).to_be_visible()
    picture(stays, "stand-in")
    admin.locator('[data-action="time"][data-target="1"]').click()
    expect(admin.locator("#groups")).to_contain_text(re.compile(r"12\d:\d\d"))
    admin.locator('[data-action="last"][data-target="1"]').click()
    expect(admin.locator("#groups")).to_contain_text("last supergame")
    for number in (1, 2):
        at(stays, 1, number)
        option(stays, label).click()
    at(stays, 1, 2, "ended")
    assert stays.locator("#x").count() == leaves.locator("#x").count() == 0
    stays.locator("#continue").click()
    on(stays, "questionnaire")

    views = ["SessionPayments", "SessionMonitor", "SessionData"]
    for path in [f"/{v}/{session.code}" for v in views] + [f"/pdlab/{session.code}/payments"]:
        admin.goto(server.url + path)
        expect(admin.locator("body")).to_contain_text(hostile)
        assert admin.locator("#x").count() == 0
    picture(admin, "payment-list")
    assert [row["amount"] for row in rows(server, session.code, "payments")] == ["4.24", "4.00"]
    assert f",'{hostile}," in server.experimenter.get("/ExportWide").text
    assert {row["treatment"] for row in rows(server, session.code)} == {f"'{hostile}"}


def test_waiting_in_a_hidden_tab_comes_to_an_end(server, new_page):
    """Browsers wake a hidden tab's repeating timers once a minute, which looks like an outage."""
    design = {"grouping": "arrival", "matching_group_size": 2, "longest_wait_minutes": 0.25}
    session, page = server.experimenter.create("pd_indefinite", 2, design), new_page()
    page.add_init_script("window.setInterval = () => 0")
    page.goto(f"{server.url}/InitializeParticipant/{session.participants[0]}")
    to_quiz(page)
    answer_quiz(page, **design)
    on(page, "payment")
    expect(page.locator("main")).to_contain_text("not enough other participants")


def test_guessing_at_a_hidden_partner(server, new_page):
    design = {"matching_group_size": 2, "opponent": "human; TFT", "partner_info": "chance"}
    design |= {"guess_partner": True, "supergames": 2, "lengths": "1,1"}
    code, *pages = seat(server, new_page, "pd_indefinite", 2, design)
    for supergame in (1, 2):
        for page in pages:
            at(page, supergame, 1)
            option(page, "A").click()
        for page, guess in zip(pages, ("A participant", "A computer program"), strict=True):
            page.get_by_role("button", name=guess).click()
    on(pages[1], "questionnaire")
    guesses = {(row["subject"], row["guessed_computer"]) for row in rows(server, code)}
    assert {("1", "0"), ("2", "1")} <= guesses


def test_a_model_that_fails_gets_a_stand_in_and_everyone_is_told(server, new_page):
    with MockServer() as model:
        design = {"opponent": model.player(), "supergames": 1, "lengths": "3"}
        code, page = seat(server, new_page, "pd_vs_bot", 1, design)
        expect(page.locator("#partner")).to_contain_text("language model")
        while not rows(server, code, "choices"):
            page.wait_for_timeout(100)  # The model moves first, without the subject's choice.
        model.failure = error(400)
        for number in (1, 2):
            at(page, 1, number)
            option(page, "A").click()
        expect(page.locator("#result")).to_contain_text("A stand-in chose")
    admin = log_in(new_page(), server.url, server.password)
    admin.goto(f"{server.url}/AdminReport/{code}")
    expect(admin.locator("#failures")).to_contain_text("round 2")
    assert [row["partner_decided_by"] for row in rows(server, code)[:2]] == ["player", "stand_in"]
    assert {"assistant", "failure"} <= {row["role"] for row in rows(server, code, "transcripts")}


def real_model():
    url = os.environ.get("PDLAB_TEST_LLM_URL")
    need(url, "PDLAB_TEST_LLM_URL names no llama-server")
    return f"llm:smol?base_url={url}&control_questions=false&reasoning_characters=80"


@pytest.mark.parametrize("opponent", ["q", "actr:modeler", "axelrod:Grudger", real_model])
def test_a_lab_session_against_each_kind_of_bot(server, new_page, opponent):
    from importlib.util import find_spec

    name = opponent() if callable(opponent) else opponent
    need(find_spec("axelrod") or "axelrod" not in name, "the axelrod extra isn't installed")
    code, page = seat(
        server, new_page, "pd_vs_bot", 1, {"opponent": name, "supergames": 1, "lengths": "2"}
    )
    for number in (1, 2):
        at(page, 1, number)
        option(page, "B").click()
    at(page, 1, 2, "ended")
    bot = [row for row in rows(server, code) if row["player_type"] != "human"]
    assert [(r["player_type"].split("?")[0], r["decided_by"]) for r in bot] == [
        (name.split("?")[0], "player")
    ] * 2
