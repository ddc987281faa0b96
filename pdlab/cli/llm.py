import typer

app = typer.Typer()
replicate = typer.Typer()
