"""The manual's search finds options, player names and config keys, also from disk."""

import json
import shutil

from tests.chromium import chromium
from tests.support import ROOT

SECTIONS = {
    "--window": "Give --window last:5.",
    "actr:modeler": "The player actr:modeler predicts.",
    'payment="random"': 'Set payment = "random" .',
    "moving window": "A moving window, for the modeler.",
}


def test_each_query_finds_its_section(tmp_path):
    index = [{"location": f"#{q}", "title": q[-3:], "text": text} for q, text in SECTIONS.items()]
    (tmp_path / "search").mkdir()
    (tmp_path / "search" / "index.js").write_text(f"startSearch({json.dumps(index)})")
    shutil.copy(ROOT / "docs" / "search.js", tmp_path)
    (tmp_path / "search.html").write_text(
        '<meta charset="utf-8"><input id="mkdocs-search-query">'
        '<div id="mkdocs-search-results"></div><script src="search.js"></script>'
    )
    with chromium() as browser:
        page = browser.new_page()
        page.goto((tmp_path / "search.html").as_uri())
        for query in SECTIONS:
            page.fill("input", query)
            assert page.locator("a").get_attribute("href") == f"#{query}"
