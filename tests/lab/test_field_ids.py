"""A question's field can't be taken for a part of the page, whatever the lab calls it."""

import re
from pathlib import Path

import pd_lab.pages
from pd_lab.content.questions import Question
from pd_lab.pages.forms import fields_html
from tests.lab.words import part_of

PAGES = Path(pd_lab.pages.__file__).parent
APP = PAGES.parents[1] / "pd_indefinite"


def test_no_field_takes_an_id_of_the_page():
    sources = [*PAGES.glob("*.*"), APP / "Screen.html", *APP.glob("static/study/*.js")]
    text = "".join(path.read_text("utf-8") for path in sources)
    ids = set(re.findall(r'\bid(?:=|: )"([a-z_-]+)"', text))
    assert {"leave", "history", "sound"} <= ids
    assert not [each for each in ids if each.endswith(("-field", "-error", "-question"))]
    ids = {each for each in ids if "-" not in each}
    questions = [Question(name=name, text="?", kind="text") for name in ids]
    html = fields_html(part_of().step("questionnaire").say, questions, {}, {})
    fields = re.findall(r'<input id="([^"]+)"', html)
    assert fields == re.findall(r'<label for="([^"]+)"', html)
    assert len(fields) == len(ids)
    assert ids.isdisjoint(fields)
