"""The player ``llm:MODEL``."""

from dataclasses import dataclass, field

from bots.llm.conversation import ModelPlayer
from bots.llm.dry_run import DrySender
from bots.llm.endpoint import find_endpoint, refuse_keys
from bots.llm.model import Model, Sender
from bots.llm.options import Options, player_type
from bots.llm.prompts import Labels, Prompts, Templates
from bots.names import PlayerName
from bots.source import PlayerSource, Seat
from pd_game.errors import PdlabError
from pd_game.player import Rules


@dataclass(frozen=True)
class ModelSource(PlayerSource):
    """`model` has the usage so far."""

    model: Model = field(kw_only=True)


def prepare(name: PlayerName, rules: Rules, dry_run: bool = False) -> ModelSource:
    """Check the options, the templates and the server, which costs one short request.

    The players of a dry run reach no server and always cooperate: only their usage means anything.
    """
    options, templates = read_player(name, rules)
    return source_for(connect(name, options, dry_run), templates, rules)


def read_player(name: PlayerName, rules: Rules) -> tuple[Options, Templates]:
    """All the checks that need no server."""
    refuse_keys(name)
    if not name.argument:
        raise PdlabError("Name the model after the colon: llm:MODEL.")
    options = name.read_options(Options)
    templates = Templates.load(options.prompts, options.persona)
    prompts = Prompts(templates, rules, Labels.at(Seat(0), options.labels))
    if options.control_questions and not prompts.questions():
        raise PdlabError(f"{options.prompts} has no questions. Say control_questions=false.")
    return options, templates


def connect(name: PlayerName, options: Options, dry_run: bool = False) -> Model:
    sender: Sender | None = None
    if dry_run:
        options = options.model_copy(update={"budget": None})
        sender = DrySender(options)
    elif not options.offline:
        endpoint = find_endpoint(options)
        from bots.llm.server import Server  # Importing openai takes over a second.

        sender = Server(endpoint, options)
    return Model(player_type(name), name.argument, options, sender, dry_run)


def source_for(model: Model, templates: Templates, rules: Rules) -> ModelSource:
    return ModelSource(
        model.name,
        lambda seat: ModelPlayer(model, templates, rules, seat),
        waits=True,
        concurrency=model.options.concurrency,
        model=model,
    )
