"""The payment screen, which comes over the socket."""

from playwright.sync_api import expect

from tests.browser.steps import at, on, option, seat, to_quiz


def test_the_payment_follows_late_points_an_edited_fee_and_a_return(server, new_page):
    design = {"matching_group_size": 2, "supergames": 1, "lengths": "3"}
    design |= {"real_world_currency_per_point": 0.01, "participation_fee": 5}
    code, leaver, partner = seat(server, new_page, "pd_indefinite", 2, design)
    loads = []
    leaver.on("load", lambda event: loads.append(event))
    total = leaver.locator("#payment td").last

    option(leaver, "B").click()
    at(leaver, 1, 1, "chosen")
    leaver.locator("#leave summary").click()
    leaver.locator("#leave button").click()
    on(leaver, "payment")
    expect(total).to_contain_text("5.00")
    option(partner, "A").click()
    expect(total).to_contain_text("5.50")
    assert loads == []

    money = {"participation_fee": "7", "real_world_currency_per_point": "0.01"}
    server.experimenter.post(f"/SessionEditProperties/{code}", label="", comment="", **money)
    leaver.reload()
    # The socket's next screen must not bring the old fee back.
    leaver.evaluate("new Promise((done) => connection.onView(done))")
    expect(total).to_contain_text("7.50")

    server.experimenter.control(code, "restore", 1)
    at(leaver, 1, 2)
    expect(leaver.locator("#leave")).to_be_visible()


def test_a_latecomer_who_is_let_back_in_can_consent(server, new_page):
    session, page = server.experimenter.create("pd_short", 2), new_page()
    server.experimenter.control(session.code, "remove", 1)
    page.goto(f"{server.url}/InitializeParticipant/{session.participants[0]}")
    on(page, "payment")
    server.experimenter.control(session.code, "restore", 1)
    to_quiz(page)
