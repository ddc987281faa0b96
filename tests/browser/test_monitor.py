"""The experimenter's slips at the monitor and in a room, and what subjects then see."""

from playwright.sync_api import expect

from tests.browser.steps import at, log_in, on, option, picture, seat, submit


def test_end_part_on_a_stale_monitor_leaves_the_next_part_alone(server, new_page):
    keys = {"parts": "a: | b: | c:", "supergames": 1, "lengths": "1,1,1"}
    code, page = seat(server, new_page, "pd_vs_bot", 1, keys, keys | {"opponent": "TFT"})
    admin = log_in(new_page(), server.url, server.password)
    admin.goto(f"{server.url}/AdminReport/{code}")
    button = admin.get_by_role("button", name="End part")
    expect(button).to_be_visible()
    admin.route("**/monitor", lambda r: r.abort() if r.request.method == "GET" else r.continue_())
    at(page, 1, 1)
    option(page, "A").click()
    page.locator("#continue").click()
    on(page, "instructions")
    submit(page)
    at(page, 2, 1)
    button.click()
    expect(admin.locator("#answer")).to_contain_text("Nothing was done")


def test_a_removed_no_show_who_comes_is_shown_the_fee(server, new_page):
    code, (_, late) = server.experimenter.create("pd_short", 2)
    server.experimenter.control(code, "remove", 2)
    page = new_page()
    page.goto(f"{server.url}/InitializeParticipant/{late}")
    on(page, "payment")
    picture(page, "no-show")
    expect(page.locator("#payment tr").last).to_contain_text("4.00")
    assert "4.00" in server.experimenter.get(f"/pdlab/{code}/payments").text


def test_create_in_a_second_tab_says_that_the_room_has_its_lab_session(server, new_page):
    tab = log_in(new_page(), server.url, server.password)
    tab.goto(f"{server.url}/room_without_session/online")
    tab.locator('[name="session_config"]').select_option("pd_short")
    tab.locator('[name="num_participants"]').fill("2")
    code = server.experimenter.create("pd_short", 2, room="online").code
    tab.locator("#btn-create-session").click()
    expect(tab.locator("#create-session-error")).to_contain_text(f"{code} already")
