"""The manual's examples run, and its links lead somewhere."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from pdlab.cli import _make_app
from tests.support import ROOT, pdlab_command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# A comment before a block says that it isn't run, is a file to save, or is what commands print.
BLOCK = re.compile(
    r"(?:<!-- (not run|file|printed):? ?([^\n]*?) ?-->\n)?^```(\w*)\n(.*?)^```", re.M | re.S
)

# One Python process for the page, so that its blocks share names and their order is kept.
RUNNER = """
import subprocess
names = {{"__name__": "__main__"}}
for language, code in {blocks!r}:
    if language == "sh":
        subprocess.run(["bash", "-euo", "pipefail", "-c", {prelude!r} + code], check=True)
    else:
        exec(code, names)
"""


def examples(page):
    found = []
    for mark, file, kind, code in BLOCK.findall(page.read_text("utf-8")):
        if mark == "file":
            save = f"import pathlib; pathlib.Path({file!r}).write_text({code!r}, 'utf-8')"
            found.append(("python", save))
        elif kind in ("sh", "python") and not mark:
            found.append((kind, code))
    return found


def printed_lines(page):
    blocks = BLOCK.findall(page.read_text("utf-8"))
    return [line for mark, _, _, text in blocks if mark == "printed" for line in text.splitlines()]


def name(page):
    return page.relative_to(ROOT).as_posix()


def run(blocks, folder, warm=True):
    """Run a page's blocks. Unless `warm`, the word pdlab is the installed program itself."""
    prelude = f'pdlab() {{ {shlex.join(pdlab_command())} "$@"; }}\n' if warm else ""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-c", RUNNER.format(blocks=blocks, prelude=prelude)],
        cwd=folder,
        env=os.environ | {"PATH": path, "MPLBACKEND": "agg"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name)
@pytest.mark.slow
def test_examples(page, tmp_path):
    output = run(examples(page), tmp_path, warm=page.name != "tutorial.md")
    assert [line for line in printed_lines(page) if line not in output] == [], output


@pytest.mark.slow
def test_the_notebook_makes_a_papers_tables(tmp_path):
    cells = json.loads((ROOT / "docs" / "from-data-to-tables.ipynb").read_text("utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    run([("python", source) for source in code], tmp_path)
    written = {file.name for file in (tmp_path / "paper").iterdir()}
    assert written >= {"table-1.xlsx", "table-2.docx", "table-3.xlsx", "figure-1.pdf", "appendix"}


def anchors(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", page.read_text("utf-8"))):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [name(page) for page in PAGES[1:] if f"]({name(page)})" not in readme] == []


def test_every_command_and_option_is_in_the_reference():
    def commands(group, prefix=""):
        for word, command in group.commands.items():
            if hasattr(command, "commands"):
                yield from commands(command, f"{word} ")
            else:
                yield prefix + word, command

    lines = (ROOT / "docs" / "reference" / "commands.md").read_text("utf-8").splitlines()
    for words, command in commands(typer.main.get_command(_make_app())):
        (row,) = (line for line in lines if re.match(rf"\| \[`{words}[ `]", line))
        flags = {o for p in command.params for o in p.opts + p.secondary_opts if o[0] == "-"}
        assert set(re.findall(r"`(--[\w-]+)`", row)) == flags, words
