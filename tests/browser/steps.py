"""What subjects and experimenters do in a browser."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.lab.words import quiz_of


def picture(page, name, whole=True):
    """The manual's pictures come from these tests: PDLAB_PICTURES=folder pytest tests/browser."""
    if folder := os.environ.get("PDLAB_PICTURES"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=whole)


def accessible(page):
    found = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def on(page, name):
    expect(page.locator("body")).to_have_attribute("data-page", name)
    page.wait_for_load_state()


def tap(button):
    """Playwright can't touch the screen in Firefox, so there it clicks."""
    if os.environ.get("PDLAB_BROWSER") == "firefox":
        button.click()
    else:
        button.tap()


def submit(page):
    page.locator(".otree-btn-next").click()


def answer_quiz(page, then="play", **design):
    on(page, "quiz")
    for question in quiz_of(**design):
        page.locator(f'[name="{question.name}"][value="{question.right}"]').check()
    submit(page)
    on(page, then)


def to_quiz(page):
    page.locator('[name="consent"][value="yes"]').click()
    on(page, "instructions")
    submit(page)
    on(page, "quiz")


def seat(server, new_page, config, subjects, changes, design=None, **browser):
    """Create a lab session, and take each subject to the decision page."""
    session = server.experimenter.create(config, subjects, changes)
    pages = [new_page(**browser) for _ in session.participants]
    for page, code in zip(pages, session.participants, strict=True):
        page.goto(f"{server.url}/InitializeParticipant/{code}")
        to_quiz(page)
        answer_quiz(page, **(design or changes))
    return session.code, *pages


def at(page, supergame, number, phase="choose"):
    step = f'[data-supergame="{supergame}"][data-round="{number}"][data-phase="{phase}"]'
    expect(page.locator(f"#play{step}")).to_be_visible()


def option(page, label):
    return page.locator(f'[data-choice="{label}"]')


def log_in(page, url, password):
    page.goto(f"{url}/sessions")
    page.locator('[name="username"]').fill("admin")
    page.locator('[name="password"]').fill(password)
    page.locator('[name="password"]').press("Enter")
    page.wait_for_url("**/demo")
    page.on("dialog", lambda dialog: dialog.accept())
    return page
