import typer

replicate = typer.Typer()
