"""What subjects read in a design."""

import html
import re

from bots.facts import quick_facts
from pd_lab.config.setup import Setup, read_arms
from pd_lab.pages.printable import printable


def part_of(**keys):
    setup = Setup(read_arms(keys, 10), [], 0)
    return setup.parts(quick_facts(setup))[0]


def plain(markup):
    return html.unescape(
        re.sub("<style>.*?</style>|<aside>.*?</aside>|<[^>]+>", " ", markup, flags=re.S)
    )


def told(**keys):
    return plain(printable([part_of(**keys)]))


def quiz_of(**keys):
    part = part_of(**keys)
    return part.step("quiz").items[part.design.stage.actions[0]]
