"""The last section, which says how the figures were made and how the files were read."""

from analysis.citations import on_otree
from analysis.document import Document
from analysis.locations import without_folders
from analysis.report.material import Material


def add(page: Document, material: Material) -> None:
    page.heading_suffix = ""
    page.heading("Methods")
    for paragraph in material.methods:
        page.paragraph(paragraph)
    page.paragraph(on_otree(material.choices.decisions))
    if notes := material.choices.decisions.attrs.get("notes"):
        page.paragraph("How the data were read:")
        page.bullets([without_folders(note) for note in notes if page.once(note)])
