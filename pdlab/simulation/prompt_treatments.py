"""Language models' prompts as the treatments of one run."""

from collections.abc import Sequence
from pathlib import Path

from bots.llm.player import read_options
from bots.names import PlayerName
from bots.registry import PlayerLike
from pd_game.errors import PdlabError
from pdlab.simulation.costs import model_names


def with_prompts(
    players: Sequence[PlayerLike], prompts: Sequence[str | Path]
) -> list[list[PlayerLike]]:
    """The players of each treatment. A model that names its own prompts keeps them in all."""
    given = [prompts] if isinstance(prompts, str | Path) else prompts
    folders = [Path(folder).as_posix() for folder in given]
    if not folders:
        return [list(players)]
    names = model_names(players)
    varied = {text: name for text, name in names.items() if "prompts" not in name.options}
    if not varied:
        raise PdlabError("prompts needs an llm: player whose name has no prompts of its own.")
    if len(set(folders)) < len(folders) or any("&" in folder for folder in folders):
        raise PdlabError("Name each folder of prompts once, and none with & in its path.")
    renamed = [
        {text: _with_folder(name, folder, len(folders)) for text, name in varied.items()}
        for folder in folders
    ]
    return [
        [new.get(player, player) if isinstance(player, str) else player for player in players]
        for new in renamed
    ]


def _with_folder(name: PlayerName, folder: str, treatments: int) -> str:
    """The model's name with these prompts, and with its part of the budget."""
    options = {**name.options, "prompts": folder}
    if (budget := read_options(name).budget) is not None:
        options["budget"] = repr(budget / treatments)
    return f"llm:{name.argument}?" + "&".join(f"{key}={text}" for key, text in options.items())
