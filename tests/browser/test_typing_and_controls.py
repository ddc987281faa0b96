"""Nothing that a subject types is lost, and what they have to press is in view."""

from playwright.sync_api import expect

from pdlab.rehearsal.experimenter import read_rows
from tests.browser.steps import accessible, at, on, option, picture, seat, submit

PHONE = {"viewport": {"width": 375, "height": 553}}
LAPTOP = {"viewport": {"width": 1366, "height": 650}}
PAIR = {"matching_group_size": 2, "supergames": 1, "termination": "fixed", "fixed_length": 9}

# Messages leave only on release(), as over a slow network.
HOLD_BACK = """() => {
  const send = WebSocket.prototype.send, held = [];
  WebSocket.prototype.send = function (data) { held.push([this, data]); };
  window.release = () => {
    WebSocket.prototype.send = send;
    for (const [socket, data] of held) socket.send(data);
  };
}"""


def usable(control):
    """The whole control is on the screen, and nothing covers it."""
    expect(control).to_be_in_viewport(ratio=1)
    assert control.evaluate("""element => {
      const box = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + 4));
    }""")


def test_a_chat_keeps_what_is_typed_and_its_field_in_view(server, new_page):
    design = {"chat": "free", "chat_seconds": 600, **PAIR}
    code, first, second = seat(server, new_page, "pd_indefinite", 2, design, **LAPTOP)
    second.set_viewport_size(PHONE["viewport"])
    field, log = first.locator("#message-field"), first.locator("#decision .lines")
    field.click()
    first.evaluate(HOLD_BACK)
    first.keyboard.type("Hello\nDo n")
    first.evaluate("release()")
    expect(log).to_contain_text("You: Hello")
    first.keyboard.type("ot choose B")
    expect(field).to_have_value("Do not choose B")
    first.reload()
    expect(field).to_have_value("Do not choose B")

    for number in range(3):
        first.wait_for_timeout(1100)  # A subject may send one message a second.
        for page in (first, second):
            if number or page is second:
                page.locator("#message-field").fill("a long message " * 13)
            page.locator("#message-field").press("Enter")
        expect(log.locator("li")).to_have_count(3 + 2 * number)
    for page, name in ((first, "chat-laptop"), (second, "chat-phone")):
        expect(page.locator("#decision li")).to_have_count(7)
        usable(page.locator("#message-field"))
        usable(page.get_by_role("button", name="Finish writing"))
        picture(page, name, whole=False)
    accessible(second)

    first.evaluate(HOLD_BACK)
    field.press("Enter")  # An empty message is refused.
    first.keyboard.type("Bye")
    first.evaluate("release()")
    expect(first.locator("#message-error")).to_be_visible()
    expect(field).to_have_value("Bye")
    answers = [row["answer"] for row in read_rows(server.experimenter.download(code, "answers"))]
    assert {"Hello", "Do not choose B"} <= set(answers)


def test_a_reload_keeps_a_belief_and_a_questionnaire_and_nothing_is_translated(server, new_page):
    design = {**PAIR, "opponent": "AllC", "belief_prize": 5, "fixed_length": 2}
    _, page = seat(server, new_page, "pd_indefinite", 1, design, **PHONE)
    assert page.evaluate("document.querySelector('#prompt').translate") is False
    belief = page.locator("#decision input")
    belief.fill("70")
    page.reload()
    expect(belief).to_have_value("70")
    usable(option(page, "A"))
    option(page, "A").click()
    at(page, 1, 2)
    expect(belief).to_have_value("")
    belief.fill("20")
    option(page, "A").click()
    page.locator("#continue").click()
    on(page, "questionnaire")
    page.locator("#age-field").fill("31")
    page.locator('[name="gender"]').nth(1).check()
    page.locator("#approach-field").fill("I trusted\nthe other.")
    page.reload()
    expect(page.locator("#age-field")).to_have_value("31")
    expect(page.locator('[name="gender"]').nth(1)).to_be_checked()
    expect(page.locator("#approach-field")).to_have_value("I trusted\nthe other.")
    submit(page)
    on(page, "payment")
    assert "trusted" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_the_buttons_are_in_view_on_a_phone_after_a_missed_deadline(server, new_page):
    design = {**PAIR, "opponent": "AllC", "round_seconds": 4, "missed_deadlines": 2}
    _, page = seat(server, new_page, "pd_indefinite", 1, design, **PHONE)
    at(page, 1, 2)
    usable(option(page, "A"))
    picture(page, "missed", whole=False)
    at(page, 1, 3, "away")
    usable(page.locator("#back"))
    picture(page, "away-phone", whole=False)


def test_offline_the_countdown_goes_on_and_a_click_is_not_promised_to_count(server, new_page):
    design = {**PAIR, "opponent": "AllC", "round_seconds": 300}
    _, page = seat(server, new_page, "pd_indefinite", 1, design, **PHONE)
    page.evaluate(HOLD_BACK)
    option(page, "B").click()
    expect(page.get_by_text("it may no longer count")).to_be_visible()
    usable(page.locator("#timer"))
    usable(option(page, "A"))
    picture(page, "offline", whole=False)
    page.evaluate("release()")
    at(page, 1, 2)
