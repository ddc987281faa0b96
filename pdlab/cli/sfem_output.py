"""How `pdlab sfem` prints and saves its results."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pd_game.files.output_files import drafting, write_file
from pdlab.cli.options import Format
from pdlab.cli.output import emit, say

if TYPE_CHECKING:
    import pandas as pd

    from analysis.sfem import Fit, HierarchicalFit


@dataclass
class SfemResults:
    """The fit, and whatever else the options asked for."""

    fit: "Fit"
    tests: dict[str, "pd.DataFrame"] = field(default_factory=dict)
    hierarchical: "HierarchicalFit | None" = None
    payoffs: "pd.DataFrame | None" = None
    over_time: "pd.DataFrame | None" = None


def show(results: SfemResults, form: Format) -> None:
    """Print the results. Except under a plain table, the remarks go to standard error."""
    from analysis.sfem import printing
    from analysis.tables import to_latex, to_text

    fit = results.fit
    sections = _sections(results)
    tests = [printing.summary_of_tests(table) for table in results.tests.values()]
    if "comparisons" in results.tests:
        say(printing.COMPARISONS[results.tests["comparisons"].attrs["method"]])
    if fit.draws:
        units = printing.on_units(
            [(group.group, str(group.units)) for group in fit], len(fit.groups)
        )
        say(f"Bootstrap of {fit.draws:,} draws with seed {fit.seed}, on {units}.")
    if form is Format.table:
        texts = [printing.text(tables, remarks) for tables, remarks in sections]
        print("\n\n".join([*texts, *map(to_text, tests)]))
        return
    if form is Format.latex:
        tabulars = [
            printing.latex(table, fit.groups[0]) for tables, _ in sections for table in tables
        ]
        print("\n\n".join([*tabulars, *map(to_latex, tests)]))
    else:
        emit(form, _long_table(results), _as_data(results))
    for _, remarks in sections:
        for remark in remarks:
            say(remark)


def save_over_time(results: SfemResults, path: Path) -> None:
    """Write the shares in moving windows, as a table or a figure by the file's ending."""
    from analysis.sfem.plots import moving_figure
    from analysis.tables import to_csv

    if path.suffix.lower() == ".csv":
        write_file(path, to_csv(results.over_time))
    else:
        with drafting(path) as draft:
            moving_figure(results.over_time).savefig(draft)


def _sections(results: SfemResults) -> list[tuple[list["pd.DataFrame"], list[str]]]:
    """The tables of text for each kind of result, with the remarks that go below them."""
    from analysis.sfem import printing

    fit = results.fit
    sections = [(printing.tables(fit.groups), fit.remarks())]
    if results.hierarchical:
        sections.append(([results.hierarchical.summary()], results.hierarchical.remarks()))
    if results.payoffs is not None:
        remarks = [printing.ON_PAYOFFS, *results.payoffs.attrs["notes"]]
        sections.append(([printing.payoff_summary(results.payoffs)], remarks))
    return sections


def _as_data(results: SfemResults) -> dict[str, Any]:
    data = results.fit.to_dict()
    tables = results.tests | {"payoffs": results.payoffs, "over_time": results.over_time}
    for name, table in tables.items():
        if table is not None:
            data[name] = table.to_dict("records")
    if results.hierarchical:
        data["hierarchical"] = results.hierarchical.to_dict()
    return data


def _long_table(results: SfemResults) -> "pd.DataFrame":
    """All results in one table, told apart by `kind`. A test's statistic is its estimate."""
    import pandas as pd

    tables = [results.fit.table()]
    for kind, tests in results.tests.items():
        names = {"first": "group", "test": "name", "statistic": "estimate"}
        tables.append(tests.rename(columns=names).assign(kind=kind))
    if results.hierarchical:
        table = results.hierarchical.table()
        tables.append(table.assign(kind="hierarchical " + table["kind"]))
    if results.payoffs is not None:
        table = results.payoffs.rename(columns={"strategy": "name", "payoff": "estimate"})
        tables.append(table.drop(columns="share").assign(kind="payoff"))
    return pd.concat(tables)
