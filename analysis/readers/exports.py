"""pdlab's own exports: telling the decision table from the others, and its version."""

from analysis.columns import plain
from analysis.readers.names import meaning
from analysis.readers.sheet import Sheet
from pd_game.errors import PdlabError
from pd_game.files.sheets.cells import numbers
from pd_game.table import TABLE_VERSION

_INSTEAD = (
    "Download that from the lab session's Report tab. On oTree's Data page it is the custom export "
    "of pd_indefinite that is called custom_export; `otree test --export` saves it as "
    "pd_indefinite_custom.csv. What other apps stored can be added with --subjects."
)
_WITHOUT_ACTIONS = {
    "oTree's per-app export": {"playerconsent", "playerquizattempts"},
    "oTree's export of page times": {"pageindex", "epochtimecompleted"},
    "the export of subjects": {"quizattempts"},
    "the export of payments": {"seatlabel", "amount"},
}
_WITHOUT_PARTNERS = {
    "the log of answers": {"step", "question", "storedat"},
    "the raw log of choices": {"storedat"},
    "the export of transcripts": {"role", "text"},
}


def refuse_other_exports(sheet: Sheet) -> None:
    """Refuse a lab's downloads other than the decision table, and say where that one is.

    Another researcher's file may share columns with them, but then it also holds the play.
    """
    headers = {plain(name) for name in sheet.table}
    roles = {known[0] for name in sheet.table if (known := meaning(name))}
    wide = {name for name in headers if name.startswith("pdindefinite1player")}
    kinds = {"oTree's wide export": wide} if wide else {}
    if not {"action", "round"} <= roles:
        kinds |= _WITHOUT_ACTIONS
    if not roles & {"partner_action", "group"} and "othersactions" not in headers:
        kinds |= _WITHOUT_PARTNERS
    for kind, signs in kinds.items():
        if signs <= headers:
            raise not_the_decisions(sheet, kind)


def not_the_decisions(sheet: Sheet, kind: str) -> PdlabError:
    """The error for another `kind` of a lab's downloads, which says where the right one is."""
    return PdlabError(f"{sheet.name} is {kind}, not the decision table. {_INSTEAD}")


def check_version(sheet: Sheet) -> None:
    """Refuse a table of a later pdlab, and drop the column that gives the version."""
    for name in [name for name in sheet.table if plain(name) == "tableversion"]:
        column = sheet.table[name]
        if (newer := column.notna() & ~(numbers(column) <= TABLE_VERSION)).any():
            row = sheet.first(newer)
            raise sheet.fault(
                row,
                f"the table_version is {sheet.cell(row, name)}, and this pdlab reads decision "
                f"tables up to version {TABLE_VERSION}. Install a newer pdlab.",
            )
        del sheet.table[name]
        sheet.is_ours = True
