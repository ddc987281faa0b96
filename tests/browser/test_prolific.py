"""A study on Prolific, from its link to the completion code and the bonus list."""

import re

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
    submit,
    to_quiz,
)

DESIGN = {
    "matching_group_size": 2,
    "supergames": 1,
    "lengths": "1",
    "round_seconds": 0,
    "confirm_seconds": 600,
    "grouping": "arrival",
    "label_order": "cooperate_first",
}
# A headless browser shows every tab, so the page is told what a real one would tell it.
SWITCH_TAB = """away => {
  Object.defineProperty(document, "hidden", { value: away, configurable: true });
  document.hasFocus = () => !away;
  document.dispatchEvent(new Event("visibilitychange"));
}"""
PASTE = """text => {
  const event = new Event("paste", { bubbles: true });
  event.clipboardData = { getData: () => text };
  document.body.dispatchEvent(event);
}"""


def test_from_prolifics_link_to_the_bonus_list(server, new_page):
    code = server.experimenter.create("pd_prolific", 2, DESIGN, room="online").code
    first, second = new_page(viewport={"width": 375, "height": 553}), new_page()

    def to_lobby(page, person):
        page.goto(
            f"{server.url}/room/online?PROLIFIC_PID={person}&STUDY_ID=st&SESSION_ID=s{person}"
        )
        page.get_by_role("button", name="Start").click()
        expect(page.locator("main")).to_contain_text("We record how long you are away")
        page.evaluate(SWITCH_TAB, False)
        to_quiz(page)
        answer_quiz(page, **DESIGN)

    to_lobby(first, "anna1")
    expect(first.locator("#prompt")).to_contain_text("0.15 GBP a minute")
    first.get_by_label("Play a sound").check()
    first.evaluate("() => { window.tones = 0; OscillatorNode.prototype.start = () => tones++; }")
    first.evaluate("() => { OscillatorNode.prototype.stop = () => {}; }")
    first.evaluate(SWITCH_TAB, True)
    to_lobby(second, "ben2")
    expect(first).to_have_title("(!) Please come back")
    assert first.evaluate("tones") == 1
    first.wait_for_timeout(1000)  # A shorter absence isn't reported.
    first.evaluate(SWITCH_TAB, False)
    accessible(first)
    picture(first, "roll-call")

    for page in (first, second):
        page.get_by_role("button", name="I am here").click()
    for page in (first, second):
        at(page, 1, 1)
        expect(page).not_to_have_title("(!) Please come back")
        option(page, "A").click()
    for page in (first, second):
        at(page, 1, 1, "ended")
        page.locator("#continue").click()
        on(page, "questionnaire")
    first.evaluate(PASTE, "As a language model")
    submit(first)
    second.get_by_text("Stop taking part").click()  # Only optional questions are left.
    second.get_by_role("button", name="Yes, stop now").click()
    link = "https://app.prolific.com/submissions/complete?cc=FINISHED"
    for page in (first, second):
        expect(page.locator("#completion")).to_have_attribute("href", link)
    picture(first, "prolific-payment")

    subjects = read_rows(server.experimenter.download(code, "subjects"))
    assert [(row["times_away"], row["times_pasted"]) for row in subjects] == [
        ("1", "1"),
        ("0", "0"),
    ]
    assert "As a language model" in server.experimenter.download(code, "answers")

    admin = log_in(new_page(), server.url, server.password)
    admin.goto(f"{server.url}/pdlab/{code}/prolific")
    admin.get_by_role("button", name="Make a list").click()
    expect(admin.locator(".bonuses")).to_contain_text("anna1,")
    expect(admin.locator("#owed")).to_contain_text("nothing to put on a new list")
    expect(admin.locator("#unusual-ids")).to_contain_text("anna1, ben2")
    money = {"participation_fee": "3", "real_world_currency_per_point": "0.001"}
    server.experimenter.post(f"/SessionEditProperties/{code}", **money)
    admin.reload()
    expect(admin.locator("#disagreeing")).to_contain_text("Subjects concerned: 2")
    picture(admin, "bonuses")
    admin.get_by_role("button", name="Void list 1").click()
    expect(admin.locator("#owed")).to_contain_text("for 2 of them")
    admin.get_by_role("button", name="Leave out").first.click()
    expect(admin.locator("#owed")).to_contain_text("for 1 of them")
    admin.get_by_role("button", name="Make a list").click()
    expect(admin.locator(".bonuses")).to_have_text(re.compile(r"^ben2,0\.\d\d$"))
    expect(admin.locator("#disagreeing")).to_have_count(0)

    first.goto(f"{server.url}/room/online?PROLIFIC_PID=carl3&STUDY_ID=st&SESSION_ID=s3")
    expect(first.locator("body")).to_contain_text("Please return your submission")
    picture(first, "prolific-closed")


def test_after_start_now_only_who_played_gets_the_completion_code(server, new_page):
    design = DESIGN | {"matching_group_size": 4, "confirm_seconds": 0}
    code = server.experimenter.create("pd_prolific", 4, design, room="online").code
    player, reader, late = pages = [new_page() for _ in range(3)]
    link = f"{server.url}/room/online?welcome_page_ok=1&STUDY_ID=other&PROLIFIC_PID=p"
    for number, page in enumerate(pages[:2]):
        page.goto(f"{link}{number}")
    to_quiz(player)
    answer_quiz(player, **design)
    expect(player.locator("#prompt")).to_contain_text("with this page open")
    server.experimenter.control(code, "start")
    at(player, 1, 1)
    option(player, "A").click()
    at(player, 1, 1, "ended")
    player.locator("#continue").click()
    on(player, "questionnaire")
    expect(reader.locator("main")).to_contain_text("finished its matches before you could")
    expect(reader.locator("#completion")).to_have_attribute("href", re.compile("cc=NOGROUP"))
    picture(reader, "prolific-too-late")
    late.goto(f"{link}2")
    expect(late.locator("body")).to_contain_text("Please return your submission")
    ids = server.experimenter.get(f"/pdlab/{code}/prolific/ids.csv").content.decode("utf-8-sig")
    assert [row["status"] for row in read_rows(ids)] == ["finished", "too_late"]
