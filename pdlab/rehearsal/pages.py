"""What a scripted subject reads off a page."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

import requests


@dataclass
class Page:
    """A page as a scripted subject reads it.

    `name` is empty on a page of another app. `cells` are the texts in its tables.
    """

    url: str
    name: str = ""
    socket: str = ""
    hidden: dict[str, str] = field(default_factory=dict)
    choices: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)


def http_client() -> requests.Session:
    client = requests.Session()
    client.trust_env = False  # A university's proxy can't reach this computer's loopback.
    return client


def read_page(url: str, html: str) -> Page:
    reader = _PageReader(Page(url))
    reader.feed(html)
    return reader.page


class _PageReader(HTMLParser):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page = page
        self._in_cell = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        page, given = self.page, {name: value or "" for name, value in attrs}
        if "data-socket" in given:
            page.name, page.socket = given["data-page"], given["data-socket"]
        elif "data-choice" in given:
            page.choices.append(given["data-choice"])
        elif given.get("type") == "hidden" and "name" in given:
            page.hidden[given["name"]] = given.get("value", "")
        elif tag == "td":
            page.cells.append("")
            self._in_cell = True

    def handle_endtag(self, tag: str) -> None:
        if tag == "td":
            self._in_cell = False

    def handle_data(self, data: str) -> None:
        if self._in_cell:
            self.page.cells[-1] += data
