"""A model as all players of one name reach it: the store first, then the budget and the server."""

from collections.abc import Mapping
from typing import Protocol

from bots.llm.forms import Form, choice_form
from bots.llm.limits import Deadline
from bots.llm.options import Options, Output
from bots.llm.replies import (
    REJECTED,
    Flagged,
    Message,
    ModelReply,
    ModelRequest,
    RunStopped,
    ServerFault,
    Unfinished,
)
from bots.llm.store import (
    Log,
    conversation_files,
    fingerprint,
    make_store,
    read_records,
    requests_folder,
)
from bots.llm.usage import Meter, Usage
from pd_game.errors import PdlabError, warn
from pd_game.player import PlayerFailure
from pd_game.seeds import derive_seed

_CHECK = [{"role": "user", "content": "This is a test of the connection. Just answer OK."}]


class Sender(Protocol):
    """What takes requests: a server, or what stands for one in a dry run."""

    url: str

    def send(
        self, request: ModelRequest, deadline: Deadline, *, checking: bool = False
    ) -> ModelReply: ...

    def greet(self) -> None: ...

    def interrupt(self, reason: str) -> None: ...


class LanguageModel:
    """A language model with its settings, store and budget, shared by all players of one name.

    Without a `sender` it is offline. In a `dry` run nothing is written to the store.
    `first_labels` is the variant of the labels that the first seat gets. `left_games_open` says
    that the budget or the server has ended a game which a later run could finish.
    """

    def __init__(
        self,
        name: str,
        model: str,
        options: Options,
        sender: Sender | None,
        dry: bool = False,
        first_labels: int = 0,
    ) -> None:
        self.name = name
        self.title = f"llm:{model}"
        self.options = options
        self.settings = options.settings(model)
        self.sender = sender
        self.dry = dry
        self.first_labels = first_labels
        self.left_games_open = False
        self.writes = bool(options.store and sender and not dry)
        if self.writes:
            make_store(options.store)
        self.meter = Meter(options, self._stored_usage())
        self.output, checked = self._check()
        self.tokens_of_check = checked.tokens

    def conversation_name(self, title: str, *identity: int) -> str:
        return f"{title}-{fingerprint([self.name, *identity])[:16]}"

    def log(self, conversation: str, about: Mapping[str, str]) -> Log | None:
        if not self.options.store:
            return None
        path = requests_folder(self.options.store) / f"{conversation}.jsonl"
        return Log(path, {"player": self.name, **about})

    def request(self, messages: list[Message], form: Form, seed: int) -> ModelRequest:
        request = {**self.settings, **form.request_fields(), "messages": messages}
        if self.options.send_seed:
            request["seed"] = derive_seed(seed, "request", len(messages)) % 2**31
        return request

    def reply(
        self, request: ModelRequest, log: Log | None, deadline: Deadline, checking: bool = False
    ) -> ModelReply:
        """The reply from the conversation's `log` if it is there, and otherwise from the server."""
        stored = log.find(request) if log else None
        if stored and stored.reply:
            return stored.reply
        if self.sender is None:
            if stored:
                raise PlayerFailure(str(stored.error))
            raise Unfinished(
                f"{Unfinished.MARK} {self.options.store} has no reply for this move. The run "
                "stopped early, or had other players, another game or another seed."
            )
        try:
            with self.meter.reserve(request, deadline):
                reply = self.sender.send(request, deadline, checking=checking)
                self.meter.add(reply.tokens)
        except PlayerFailure as failure:
            if isinstance(failure, ServerFault | Unfinished):
                self.left_games_open = True
            if not isinstance(failure, Unfinished):
                self._keep(log, request, str(failure))
            raise
        self._keep(log, request, reply)
        self._notice_ignored_limit(reply)
        return reply

    def _notice_ignored_limit(self, reply: ModelReply) -> None:
        limit = self.options.max_tokens
        if limit and reply.tokens.output > limit and not reply.tokens.estimated:
            warn(
                f"The server of {self.title} doesn't keep to max_tokens. It may know only the "
                f'older field, as Ollama does: give extra={{"max_tokens":{limit}}} instead.'
            )

    def _keep(self, log: Log | None, request: ModelRequest, outcome: ModelReply | str) -> None:
        if log and self.sender and self.writes:
            try:
                log.add(request, self.sender.url, outcome)
            except OSError as error:
                raise RunStopped(f"Can't write to {error.filename}: {error.strerror}.") from None

    def _stored_usage(self) -> Usage:
        usage = Usage()
        for path in conversation_files(self.options.store) if self.options.store else ():
            for record in read_records(path):
                if record.reply and record.about.get("player") == self.name:
                    usage = usage.plus(record.reply.tokens)
        return usage

    def _check(self) -> tuple[Output, ModelReply]:
        """Try the server with the player's own settings, and see if it has structured output.

        Gives the form that replies will have, and the server's reply.
        """
        log, wanted = self.log(self.conversation_name("check"), {}), self.options.output
        outputs: list[Output] = ["schema", "line"] if wanted == "auto" else [wanted]
        characters = self.options.reasoning_characters
        requests = {
            output: self.request(_CHECK, choice_form(output, ("OK",), characters), 0)
            for output in outputs
        }
        for output, request in requests.items():
            if log and (stored := log.find(request)) and stored.reply:
                if self.sender:
                    self.sender.greet()
                return self._settle(output, stored.reply), stored.reply
        if self.sender is None:
            raise PdlabError(f"{self.options.store} has no stored replies of {self.name}.")
        for output, request in requests.items():
            try:
                reply = self.reply(request, log, Deadline(), checking=True)
                return self._settle(output, reply), reply
            except (ServerFault, Flagged, Unfinished) as failure:
                # None of these says that the server has no structured output.
                reason = str(failure)
                if isinstance(failure, ServerFault) and output == "schema":
                    reason += (
                        " Try again later. If structured output is the cause, say output=line."
                    )
                break
            except PlayerFailure as failure:
                reason = str(failure)
        raise RunStopped(f"{self.name} can't play. {reason}")

    def _settle(self, output: Output, reply: ModelReply) -> Output:
        """The form that replies will have, given the reply to a check in the form `output`."""
        if reply.finish_reason == "length" and not reply.text.strip():
            warn(f"{self.title} ran out of tokens before it answered a test. Raise max_tokens.")
        if self.options.output != "auto":
            return output
        has_schema = reply.finish_reason == REJECTED or reply.text.lstrip()[:1] in ("{", "")
        if output == "schema" and has_schema:
            return output
        warn(f"{self.name} has no structured output, so its choice is read from a final line.")
        return "line"
