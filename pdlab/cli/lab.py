"""Commands for a lab folder."""

from pathlib import Path
from typing import Annotated

import typer

from pd_game.errors import PdlabError
from pd_game.files.output_files import check_file, write_file
from pdlab.cli.output import say

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make.")],
    with_code: Annotated[
        bool, typer.Option("--with-code", help="Copy pdlab in, for a host that hasn't got it.")
    ] = False,
) -> None:
    """Make a lab folder, with session configs to edit."""
    from pdlab.lab.folder import init

    lab = init(folder, with_code=with_code)
    print(f'Made {lab}. Its session configs are in settings.py.\nNext: pdlab serve --dir "{lab}"')


@app.command()
def serve(
    folder: Annotated[Path, typer.Option("--dir", metavar="DIR", help="The lab folder.")] = Path(),
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other computers in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8000,
) -> None:
    """Serve the experiment to browsers."""
    from pdlab.lab.serving import serve

    serve(folder, host, port)


@app.command()
def instructions(
    out: Annotated[Path, typer.Option(help="The HTML file to write.")] = Path("instructions.html"),
    config: Annotated[str, typer.Option(help="A session config's name.")] = "pd_indefinite",
    folder: Annotated[
        Path | None, typer.Option("--dir", metavar="DIR", help="The lab folder.")
    ] = None,
    subjects: Annotated[
        int | None, typer.Option(min=1, help="Needed where everyone is in one group.")
    ] = None,
) -> None:
    """Write a session config's instructions, to print."""
    from pdlab.lab.texts import instructions

    check_file(out)
    write_file(out, instructions(config, folder=folder, subjects=subjects))
    say(f"Wrote {out}.")


@app.command()
def texts(
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("texts.toml"),
    language: Annotated[str, typer.Option(help="en or de.")] = "en",
) -> None:
    """Write all that subjects read to a file that you can edit."""
    from pdlab.lab.texts import texts

    if out.exists():
        raise PdlabError(f"{out} exists already. Choose another file with --out.")
    write_file(out, texts(language))
    say(f'Wrote {out}. To use it, add texts_file="{out.as_posix()}" to a session config.')
