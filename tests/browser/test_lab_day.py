"""From `pdlab init` to an estimate, as an experimenter and two subjects would go."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import requests
from playwright.sync_api import expect

from tests.browser.steps import answer_quiz, at, log_in, on, option, picture, submit, to_quiz
from tests.lab.words import quiz_of
from tests.support import free_port, pdlab

CHANGES = {"matching_group_size": 2, "supergames": 2, "lengths": "7,3"}
CLICKS = {1: ["AABAAAB", "ABB"], 2: ["ABAAABB", "BBB"]}


@contextmanager
def serving(lab, port):
    command = [sys.executable, "-m", "pdlab", "serve", "--dir", lab, "--port", str(port)]
    env = {key: value for key, value in os.environ.items() if not key.startswith("OTREE_")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=env) as process:
        try:
            banner = ""
            while "Ctrl-C" not in banner and (line := process.stdout.readline()):
                banner += line
            retrying = requests.Session()
            retrying.trust_env = False
            retries = requests.adapters.Retry(total=100, backoff_factor=0.05, backoff_max=0.3)
            retrying.mount("http://", requests.adapters.HTTPAdapter(max_retries=retries))
            assert retrying.get(f"http://127.0.0.1:{port}/sessions").url.endswith("/login")
            yield banner
        finally:
            process.kill()


def create_in_room(admin, url):
    admin.goto(f"{url}/room_without_session/lab")
    admin.locator('[name="session_config"]').select_option("pd_indefinite")
    admin.locator('[name="num_participants"]').fill("2")
    admin.locator("#btn-create-session").click()
    expect(admin.locator("#create-session-error")).to_contain_text("don't fill matching groups")
    admin.locator("#edit-config-pd_indefinite a").first.click()
    for key, value in CHANGES.items():
        admin.locator(f'[name="pd_indefinite.{key}"]').fill(str(value))
    admin.locator("#btn-create-session").click()
    admin.get_by_role("link", name="Monitor the session").click()
    admin.get_by_role("link", name="Report").click()
    expect(admin.locator("#groups")).to_contain_text("not started")


def click(pages, supergame, number):
    for subject, page in pages.items():
        at(page, supergame, number)
        option(page, CLICKS[subject][supergame - 1][number - 1]).click()


def download(admin, link, path):
    with admin.expect_download() as downloading:
        admin.get_by_role("link", name=link, exact=True).click()
    downloading.value.save_as(path)
    return pd.read_csv(path)


def test_from_consent_to_payment_with_a_reload_and_a_kill(tmp_path, new_page):
    lab, port = tmp_path / "my lab", free_port()
    url = f"http://127.0.0.1:{port}"
    pdlab("init", lab)
    pages, frames = {1: new_page(), 2: new_page()}, []
    first, second = pages.values()
    first.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    with serving(lab, port) as banner:
        secrets = (lab / "lab-data" / "secrets.env").read_text()
        password = re.search("PASSWORD=(.+)", secrets)[1]
        assert f"{url}/room/lab" in banner
        assert password not in banner
        admin = log_in(new_page(), url, password)
        create_in_room(admin, url)
        for subject, page in pages.items():
            page.goto(f"{url}/room/lab?participant_label=PC0{subject}")
            page.get_by_role("button", name="Start").click()
            to_quiz(page)
        for item in quiz_of(**CHANGES):
            first.locator(f'[name="{item.name}"]').first.check()
        submit(first)
        expect(first.locator("#who-error")).to_contain_text("Not right")
        first.reload()
        for page in pages.values():
            answer_quiz(page, **CHANGES)

        click(pages, 1, 1)
        at(first, 1, 2)
        option(first, "A").dblclick()
        at(first, 1, 2, "chosen")
        first.reload()
        expect(first.locator("#prompt")).to_contain_text("You chose A")
        views = [json.loads(frame) for frame in frames]
        of_play = [view | {"pieces": None} for view in views if view["page"] == "play"]
        assert not re.search(r'"B"|length|\b7\b', json.dumps(of_play))
        other_tab = second.context.new_page()
        other_tab.goto(second.url)
        option(other_tab, "B").click()
        at(second, 1, 3)
        other_tab.close()
        option(first, "B").click()
        at(first, 1, 3, "chosen")
        expect(admin.locator("#groups")).to_contain_text("2 (PC02): 0:")
        picture(admin, "monitor")

    expect(second.locator("#offline")).to_be_visible()
    option(second, "A").click()
    with serving(lab, port):
        for number in range(4, 8):
            at(first, 1, number)
            expect(option(first, "A")).to_be_enabled()
            picture(first, "decision")
            click(pages, 1, number)
        for page in pages.values():
            expect(page.locator("#prompt")).to_have_text("Random draw: the match has ended.")
            page.locator("#continue").click()
        expect(first.locator("#partner")).to_contain_text("A new match begins")
        first.get_by_text("Earlier matches").click()
        expect(first.locator("#earlier-list tbody tr")).to_have_count(7)
        for number in range(1, 4):
            click(pages, 2, number)
        for page in pages.values():
            page.locator("#continue").click()
            on(page, "questionnaire")
            page.locator("#age-field").fill("23")
            page.keyboard.press("Enter")  # This must not submit the form.
            page.locator("#approach-field").fill("=1+1 <b>über</b>")
            submit(page)
            on(page, "payment")
        # 40+12+50+40+40+12+25 and 12+25+25 points, at 0.003, and 4 for showing up.
        expect(first.locator("#payment")).to_contain_text(re.compile(r"281.*0\.003.*4\.84", re.S))
        picture(first, "payment")

        decisions = download(admin, "decision table", tmp_path / "decisions.csv")
        subjects = download(admin, "consent, quiz and questionnaire", tmp_path / "subjects.csv")
        payments = download(admin, "payments", tmp_path / "payments.csv")
    assert (lab / "lab-data" / "secrets.env").read_text() == secrets

    labels = decisions.action.map({"C": "A", "D": "B"})
    played = labels.groupby([decisions.subject, decisions.supergame]).sum()
    assert {subject: played[subject].tolist() for subject in CLICKS} == CLICKS
    assert subjects[["consent", "quiz_attempts", "age"]].values.tolist() == [[1, 2, 23], [1, 1, 23]]
    assert subjects.loc[0, ["config_supergames", "config_stand_in"]].tolist() == [2, "TFT"]
    assert set(subjects.approach) == {"'=1+1 <b>über</b>"}
    assert payments.loc[0, ["seat_label", "points", "amount"]].tolist() == ["PC01", 281, 4.84]
    estimate = json.loads(pdlab("sfem", tmp_path / "decisions.csv", "--format", "json").stdout)
    assert [(g["group"], g["subjects"]) for g in estimate["groups"]] == [("D9R40-group2", 2)]
