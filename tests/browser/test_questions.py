"""Every kind of question, at every moment, in a browser."""

import pytest
from playwright.sync_api import expect

from pdlab.rehearsal.experimenter import read_rows
from tests.browser.steps import accessible, answer_quiz, at, on, option, picture, submit

STEPS = """
from pdlab import Question, Step

class First(Step):
    name, moment = "early", "before_play"
    def questions(self, turn):
        def ask(name, kind, **more):
            return Question(name=name, text=f"{self.name} {name}", kind=kind, **more)
        yield ask("step", "choice", options=["red", "blue"])
        yield ask("round", "scale", most=3)
        yield ask("total", "number")
        yield ask("history", "text")
        yield ask("type", "buttons", options=["left", "right"])
        yield ask("choice", "yes_no", options=["No", "Yes"])
        yield ask("form", "yes_no", optional=True)

for name, moment in MOMENTS.items():
    members = {"name": name, "moment": moment, "__module__": __name__}
    globals()[name] = type(name, (First,), members)

class Lone(Step):
    name, moment = "lone", "after_supergame"
    def questions(self, turn):
        yield Question(name="fair", text="Was it fair?", kind="yes_no")
"""
MOMENTS = {
    "a": "before_part",
    "b": "before_supergame",
    "c": "before_round",
    "d": "with_choice",
    "e": "with_choice",
    "f": "after_round",
    "g": "after_supergame",
    "h": "with_result",
    "i": "after_part",
    "j": "after_play",
}
DESIGN = {"opponent": "TFT", "supergames": 1, "lengths": "1"}


def fill_in(page, step, total=None):
    """Answer a step's questions, with a number that tells the step."""
    for name, answer in {"step": "blue", "round": "2", "type": "right", "choice": "Yes"}.items():
        page.get_by_role("group", name=f"{step} {name}").get_by_label(answer).check()
    page.get_by_label(f"{step} total").fill(total or f"{ord(step[0])},5")
    page.get_by_label(f"{step} history").fill("<b>Größe</b>")


@pytest.mark.slow
def test_every_kind_of_question_is_stored_as_meant_at_every_moment(server, new_page):
    (server.lab / "all.py").write_text(f"MOMENTS = {MOMENTS}\n{STEPS}", "utf-8")
    session = server.experimenter.create("pd_vs_bot", 1, DESIGN | {"steps": "all.py"})
    page = new_page(viewport={"width": 375, "height": 553})
    page.goto(f"{server.url}/InitializeParticipant/{session.participants[0]}")

    def answer(*steps):
        for step in steps:
            fill_in(page, step)
            submit(page)

    page.locator('[name="consent"][value="yes"]').click()
    answer("early")
    expect(page.locator("#title")).to_have_text("Instructions")
    submit(page)
    answer_quiz(page, then="instructions", **DESIGN)
    answer("a", "b", "c")
    at(page, 1, 1)
    fill_in(page, "d")
    fill_in(page, "e", total="1,000")
    option(page, "A").click()
    expect(page.locator(".error:visible")).to_contain_text("without separators for thousands")
    accessible(page)
    picture(page, "questions-with-choice")
    fill_in(page, "e")
    option(page, "A").click()
    answer("f", "g")
    page.get_by_role("button", name="Yes", exact=True).click()
    fill_in(page, "h")
    page.locator("#continue").click()
    answer("i")
    expect(page.locator('[name="age"]')).to_be_visible()
    submit(page)
    answer("j")
    on(page, "payment")

    stored = {
        (row["step"], row["question"]): row["answer"]
        for row in read_rows(server.experimenter.download(session.code, "answers"))
    }
    assert stored["lone", "fair"] == "1"
    for step in ("early", *MOMENTS):
        names = ("step", "round", "total", "history", "type", "choice", "form")
        answers = ["blue", "2", f"{ord(step[0])}.5", "<b>Größe</b>", "right", "1", ""]
        assert [stored[step, name] for name in names] == answers
