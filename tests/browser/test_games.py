"""Each kind of decision page beyond the dilemma's, from consent to its rows, on a small phone."""

import pytest
from playwright.sync_api import expect

from pd_game.games.names import read_game
from pdlab.rehearsal.experimenter import read_rows
from tests.browser.steps import accessible, at, option, picture, seat

PHONE = {"viewport": {"width": 375, "height": 553}}
TWO_ROUNDS = {"termination": "fixed", "fixed_length": 2}


@pytest.fixture
def begin(server, new_page):
    def begin(subjects, **keys):
        ending = {} if "certain_rounds" in keys else TWO_ROUNDS
        design = {"supergames": 1, "matching_group_size": subjects, "seed": "1"} | ending | keys
        code, *pages = seat(server, new_page, "pd_indefinite", subjects, design, **PHONE)

        def rows(*columns):
            found = read_rows(server.experimenter.download(code, "decisions"))
            return sorted(tuple(row[column] for column in columns) for row in found)

        return rows, *pages

    return begin


def calculated(page, *labels):
    rows = page.locator("#play .calculator tbody tr")
    for place, label in enumerate(labels):
        rows.nth(place).locator("select").select_option(label=label)
    return [float(text) for text in rows.locator("td:last-child").all_inner_texts()]


def test_each_role_has_its_matrix_and_the_second_mover_sees_the_first(begin):
    game = "table?actions=up,mid,down;left,right&points=1,2,3,4,5,6,7,8,9,10,11,12"
    rows, *pages = begin(2, game=game, moves="sequential")
    expect(pages[0].locator("#partner")).to_contain_text("You are player")
    is_first = "player 1" in pages[0].locator("#partner").inner_text()
    first, second = pages if is_first else pages[::-1]
    expect(second.locator("#prompt")).to_have_text("Please wait. Player 1 chooses first.")
    expect(second.locator("#options button:visible")).to_have_text(["Choose D", "Choose E"])
    expect(second.locator("#play .payoffs:visible")).to_contain_text("if you are player 2")
    option(first, "C").click()
    expect(second.locator("#moves")).to_have_text("In this round, player 1 has chosen C.")
    accessible(second)
    picture(second, "game-matrix")
    option(second, "D").click()
    expect(first.locator("#result")).to_contain_text("You get 9 points, the other gets 10.")
    assert rows("role", "action", "payoff") == [("1", "down", "9"), ("2", "left", "10")]


def test_a_table_by_the_number_of_others_with_discounted_rounds(begin):
    game = "dilemma?cooperate=0,0,800&defect=480,720,1440"
    ending = {"certain_rounds": 3, "discounted": True, "delta": 0.5}
    _, page = begin(1, game=game, opponent="always:C", matching_group_size=3, **ending)
    expect(page.locator("#play .payoffs tbody tr").last).to_have_text("28001440")
    option(page, "B").click()
    expect(page.locator("#result")).to_have_text(
        "Round 1: you played B and the others played A and A. "
        "You get 1440 points, the others get 0 and 0."
    )
    expect(page.locator("#draw")).to_contain_text("The first random draw comes after round 3.")
    expect(page.locator("#worth")).to_have_text("This round is worth 50% of the full points.")
    option(page, "A").click()
    expect(page.locator("#history tbody tr").last.locator("td")).to_have_text(
        ["2", "A", "A, A", "400", "400, 400"]
    )
    accessible(page)
    picture(page, "game-count")


def test_a_contribution_is_typed_and_confirmed_by_keyboard(begin):
    rows, page = begin(1, game="public-goods", opponent="always:5", matching_group_size=4)
    assert calculated(page, "3", "20", "0", "8") == [29.4, 12.4, 32.4, 24.4]
    field, confirm = page.locator("#entry"), page.locator("[data-entry]")
    for wrong in ("", "21", "2.5", "-1"):
        expect(confirm).to_have_attribute("aria-disabled", "false")
        field.fill(wrong)
        field.press("Enter")
        expect(page.locator("#entry-error")).to_be_visible()
    accessible(page)
    for number, typed in enumerate((" 07", "0"), 1):
        at(page, 1, number)
        expect(confirm).to_have_attribute("aria-disabled", "false")
        expect(field).to_be_focused()
        if number == 2:
            expect(field).to_have_value("")
            picture(page, "game-number")
        field.fill(typed)
        field.press("Enter")
    at(page, 1, 2, "ended")
    assert rows("subject", "action", "payoff")[:2] == [("1", "0", "26"), ("1", "7", "21.8")]


@pytest.mark.parametrize(
    "game",
    [
        "bertrand?players=3&buyers=10&highest=3&value=2",
        "logit?prices=7",
        f"table?actions=a,b;c,d,e;f,g&points={','.join(map(str, range(36)))}",
    ],
    ids=["bertrand", "logit", "table"],
)
def test_the_calculator_agrees_with_the_game(begin, game):
    stage = read_game(game)
    _, page = begin(1, game=game, opponent="random", matching_group_size=stage.players)
    at(page, 1, 1)
    menus = page.locator("#play .calculator select")
    labels = [menu.locator("option").all_inner_texts()[1:] for menu in menus.all()]
    for ids in ((-1, -1, -1), (1, 1, 1), (1, -1, 1), (1, 0, -1)):
        ids = ids[: stage.players]
        profile = tuple(own[at] for own, at in zip(stage.actions, ids, strict=True))
        shown = calculated(page, *(own[at] for own, at in zip(labels, ids, strict=True)))
        assert shown == pytest.approx(stage.points(profile), abs=0.005)
    if "logit" in game:
        page.locator("#entry").select_option(labels[0][2])
        page.locator("[data-entry]").click()
        expect(page.locator("#result")).to_contain_text(f"you played {labels[0][2]} and")
    picture(page, f"game-{stage.kind}")
