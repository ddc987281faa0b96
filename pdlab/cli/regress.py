"""pdlab regress"""

from pathlib import Path
from typing import Annotated

import typer

from pd_game.files.output_files import check_file
from pdlab.cli import reading
from pdlab.cli.options import Format, FormatOption, Seed
from pdlab.cli.output import emit, say

app = typer.Typer()


@app.command()
@reading.takes_data
def regress(
    data: reading.Data,
    formula: Annotated[
        list[str],
        typer.Option(
            metavar="F",
            help='Such as "cooperate ~ treatment * supergame"; fixed effects follow a |. '
            "Give it once for each model.",
        ),
    ],
    model: Annotated[
        str, typer.Option(metavar="linear|probit|logit", help="The kind of model.")
    ] = "linear",
    where: Annotated[
        str | None,
        typer.Option(metavar="EXPRESSION", help='Only some choices, such as "round == 1".'),
    ] = None,
    means_by: Annotated[
        str | None, typer.Option(metavar="subject|unit", help="Fit means instead of choices.")
    ] = None,
    errors: Annotated[
        str,
        typer.Option(metavar="CR2|CR1", help="CR1 is Stata's, and too small with few clusters."),
    ] = "CR2",
    wild: Annotated[
        int, typer.Option(metavar="N", min=0, help="Draws of the wild cluster bootstrap, as 9999.")
    ] = 0,
    randomise: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="Randomisation inference for what was assigned to clusters."
        ),
    ] = None,
    deals: Annotated[
        int, typer.Option(metavar="N", min=1, help="The number of permutations for --randomise.")
    ] = 9999,
    combine: Annotated[
        list[str] | None,
        typer.Option(metavar="SUM", help='A linear combination of terms, such as "a + a:b".'),
    ] = None,
    joint: Annotated[
        list[str] | None,
        typer.Option(metavar="TERMS", help='A joint test, such as "treatment" or "a = b, c = 0".'),
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="ROW=LABEL", help="A new label for a row, a variable or a category."),
    ] = None,
    stars: Annotated[bool, typer.Option("--stars", help="Stars instead of p-values.")] = False,
    digits: Annotated[int, typer.Option(min=0, max=12, help="Decimals of the estimates.")] = 3,
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also write the table as .docx, .tex, .csv or .txt."),
    ] = None,
    seed: Seed = None,
    form: FormatOption = Format.table,
) -> None:
    """Fit regressions by formula, with errors that hold with few matching groups.

    Beside the files' columns, a formula can use cooperate, partner_cooperate, own_previous,
    partner_previous, last_partner_first, last_length, first_choice, part_supergame,
    delta_minus_delta_rd and size_bad.
    """
    from analysis.regression.expressions import Expression
    from analysis.regression.formulas import Formula
    from analysis.regression.models import regress as fit
    from analysis.regression.results import ENDINGS

    # A slip in typing shouldn't have to wait until a large file is read.
    for path in out or ():
        check_file(path, ENDINGS, data.inputs)
    for text in formula:
        Formula.parse(text)
    if where is not None:
        Expression(where)

    result = fit(
        data.read(),
        formula,
        model=model,
        where=where,
        means_by=means_by,
        errors=errors,
        wild=wild,
        randomise=randomise,
        deals=deals,
        seed=seed,
        combine=combine or (),
        joint=joint or (),
        labels=label,
        **data.options,
    )
    if form is Format.latex:
        print(result.latex(stars=stars, digits=digits))
    else:
        emit(form, result.table(), result.to_dict(), result.text(stars=stars, digits=digits))
    if form is Format.csv:
        for note in result.notes:
            say(note)
    for path in out or ():
        result.save(path, stars=stars, digits=digits)
        say(f"Wrote {path}.")
