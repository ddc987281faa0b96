"""The player ``llm:MODEL``."""

from dataclasses import dataclass, field
from typing import Self

from bots.llm.conversation import ModelPlayer
from bots.llm.dry_run import DrySender
from bots.llm.endpoint import find_endpoint, refuse_keys
from bots.llm.labels import Labels
from bots.llm.model import LanguageModel, Sender
from bots.llm.options import Options, player_type
from bots.llm.prompts import Prompts
from bots.llm.store import draws_labels, keep_templates, stored_templates
from bots.llm.template_files import Templates
from bots.names import PlayerName
from bots.source import PlayerSource, Seat
from pd_game.errors import PdlabError
from pd_game.player import Rules
from pd_game.seeds import derive_seed
from pd_lab.design.labels import has_two_words, is_numeric


@dataclass(frozen=True)
class ModelSource(PlayerSource):
    """A maker of players of one language model. Its `model` has the usage so far."""

    model: LanguageModel = field(kw_only=True)
    templates: Templates = field(kw_only=True, repr=False)

    @classmethod
    def of(cls, model: LanguageModel, templates: Templates, rules: Rules) -> Self:
        """The source of a model's players, once it is checked that they can be told the `rules`.

        These name the conversations in the store. `begin` tells players their game and role.
        """
        _check(model.options, templates, rules)
        if model.writes:
            needed = templates.needed_for(rules, model.options.keeps_notes)
            keep_templates(model.options.store, model.name, needed)
        return cls(
            model.name,
            lambda seat: ModelPlayer(model, templates, rules, seat),
            waits=True,
            concurrency=model.options.concurrency,
            talks=True,
            model=model,
            templates=templates,
        )


def read_options(name: PlayerName) -> Options:
    refuse_keys(name)
    if not name.argument:
        raise PdlabError("Name the model after the colon: llm:MODEL.")
    return name.read_options(Options)


def prepare(name: PlayerName, rules: Rules, dry_run: bool = False) -> ModelSource:
    """Prepare a model for the lab.

    A store is refused: lab sessions often share a seed, and would then share replies.
    """
    if read_options(name).store:
        raise PdlabError(
            "Leave store out of the model's name: a lab session keeps the conversations in its "
            "database. A store is for pdlab play, tournament and replicate."
        )
    return prepare_for_study(name, rules, dry_run)


def preview(name: PlayerName, rules: Rules) -> ModelSource:
    """Check a name as the lab would, but ask no server."""
    return prepare(name, rules, dry_run=True)


def prepare_for_study(
    name: PlayerName, rules: Rules, dry_run: bool = False, seed: int | None = None
) -> ModelSource:
    """Check the options, the templates and the server, which costs one short request.

    The study's `seed` decides which label means what to the first pair.
    The players of a dry run reach no server and choose alike: only their usage means anything.
    """
    options, label = read_options(name), player_type(name)
    templates = _templates(label, options)
    _check(options, templates, rules)  # Before the server is asked.
    if dry_run:
        options = options.model_copy(update={"budget": None})
    first_labels = 0
    if seed is not None and (not options.store or draws_labels(options.store, label)):
        first_labels = derive_seed(seed, "labels") % 4
    sender = _sender(options, dry_run)
    model = LanguageModel(label, name.argument, options, sender, dry_run, first_labels)
    return ModelSource.of(model, templates, rules)


def _check(options: Options, templates: Templates, rules: Rules) -> None:
    """Refuse labels and templates that don't fit the rules."""
    templates.check_edits(rules, options.keeps_notes)
    stage, chat = rules.stage, rules.chat
    if "labels" in options.model_fields_set:
        if not has_two_words(stage):
            raise PdlabError(
                f"labels is for games of two named actions, which {stage.title} isn't. Leave "
                "labels out of the model's name."
            )
        if chat and options.labels != ",".join(chat.labels):
            raise PdlabError(
                f"Partners who chat use the same labels, here {' and '.join(chat.labels)}. "
                "Leave labels out of the model's name."
            )
    labels = Labels.at(Seat(0), rules, options.labels)
    in_chat = [label.replace(",", ".") for label in chat.labels] if chat else []
    if chat and is_numeric(stage) and in_chat != [number for number, _ in labels.shown]:
        raise PdlabError("A model calls numbers by their value, so its chat can't rename them.")
    prompts = Prompts(templates, rules, labels)
    if options.control_questions and not prompts.questions():
        raise PdlabError(f"{options.prompts} has no questions. Say control_questions=false.")


def _templates(label: str, options: Options) -> Templates:
    """The player's templates. A store keeps them, so that a run resumes under any later pdlab.

    Templates that were added to pdlab after the store was begun are taken as they are now.
    """
    stored = stored_templates(options.store, label) if options.store else None
    if stored is None:
        return Templates.load(options.prompts, options.persona)
    if not options.prompts or options.offline:
        return Templates({**Templates.load().texts, **stored}, options.persona)
    current = Templates.load(options.prompts, options.persona)
    if any(current.texts.get(name) != text for name, text in stored.items()):
        raise PdlabError(
            f"The templates in {options.prompts} have changed since {options.store} was begun. "
            "Change them back to resume it, or store the new run in another folder."
        )
    return current


def _sender(options: Options, dry_run: bool) -> Sender | None:
    if dry_run:
        return DrySender(options)
    if options.offline:
        return None
    endpoint = find_endpoint(options)
    from bots.llm.server import ModelServer  # Importing openai takes over a second.

    return ModelServer(endpoint, options)
