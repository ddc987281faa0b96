"""What the site adds to the pages in docs/: its first page, the notebook, docstrings and search."""

import ast
import json
import re
import shutil
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from pygments.formatters import HtmlFormatter

ROOT = Path(__file__).resolve().parent.parent
_PACKAGES = ("pdlab", "pd_game", "bots", "analysis")
_NOTEBOOK = "from-data-to-tables.ipynb"
_TEXT_FILES = ("LICENSE", "CITATION.cff")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the README as the first page, the files it links to, the notebook and code's colours."""
    readme = (ROOT / "README.md").read_text("utf-8").replace("](docs/", "](")
    for name in _TEXT_FILES:
        readme = readme.replace(f"]({name})", f"]({name}.txt)")
        files.append(File.generated(config, f"{name}.txt", abs_src_path=str(ROOT / name)))
    files.append(File.generated(config, "index.md", content=readme))
    files.append(File.generated(config, "notebook.md", content=_notebook_page()))
    colours = HtmlFormatter().get_style_defs(".highlight")
    files.append(File.generated(config, "code.css", content=colours))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Point a page's links at the site's own pages, and give the API page its docstrings."""
    markdown = markdown.replace("../README.md", "index.md")
    if page.file.src_uri != "notebook.md":
        markdown = markdown.replace(f"{_NOTEBOOK})", "notebook.md)")
    if page.file.src_uri == "reference/api.md":
        markdown = _with_docstrings(markdown)
    return markdown


def on_page_content(html: str, **_: object) -> str:
    """Take the backslash out of code with a `\\|`, which a table's cell needs in Markdown."""
    return re.sub(r"<td>.*?</td>", lambda cell: cell[0].replace("\\|", "|"), html)


def on_post_build(config: MkDocsConfig) -> None:
    """Put search.js in the place of MkDocs' own search, and give it the indexed sections."""
    folder = Path(config.site_dir, "search")
    entries = json.loads((folder / "search_index.json").read_text("utf-8"))["docs"]
    pages = {entry["location"]: entry["title"] for entry in entries}
    sections = [entry for entry in entries if "#" in entry["location"]]
    for section in sections:
        section["page"] = pages.get(section["location"].partition("#")[0], "")
    for file in folder.iterdir():
        file.unlink()
    (folder / "index.js").write_text(f"startSearch({json.dumps(sections)});\n", "utf-8")
    shutil.copy(ROOT / "docs" / "search.js", folder / "main.js")


def _notebook_page() -> str:
    blocks = []
    for cell in json.loads((ROOT / "docs" / _NOTEBOOK).read_text("utf-8"))["cells"]:
        text = "".join(cell["source"])
        blocks.append(f"```python\n{text}\n```" if cell["cell_type"] == "code" else text)
    blocks.insert(1, f"[Download this page as a notebook]({_NOTEBOOK}).")
    return "\n\n".join(blocks)


def _public_names() -> dict[str, str]:
    """The full name of each public name, in the first package that has it."""
    names: dict[str, str] = {}
    for package in _PACKAGES:
        stub = ast.parse((ROOT / package / "__init__.pyi").read_text("utf-8"))
        for node in ast.walk(stub):
            if isinstance(node, ast.alias):
                names.setdefault(node.name, f"{package}.{node.name}")
    return names


def _with_docstrings(overview: str) -> str:
    """The overview with each name linked to its docstring, and then those in alphabetical order."""
    names = _public_names()

    def link(code: re.Match[str]) -> str:
        return f"[{code[0]}][{names[code[1]]}]" if code[1] in names else code[0]

    linked = re.sub(r"(?<![\[`])`(\w+)[^`\n]*`", link, overview)
    entries = [f"::: {names[name]}" for name in sorted(names, key=str.lower)]
    return "\n\n".join([linked, "## Every name", *entries])
