"""One request to a server: waiting out what will pass, and naming what won't.

The package's own retries are off. They give up on a rate limit after two tries, try an empty
account again, and would pass by our limit on requests per minute.
"""

import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

import httpx2
import openai
from pydantic import ValidationError

from bots.llm import faults
from bots.llm.clients import Clients
from bots.llm.completions import Completion, exhausted_reply, rejected_reply
from bots.llm.endpoint import Endpoint
from bots.llm.limits import Deadline, limits_for
from bots.llm.options import Options
from bots.llm.replies import ModelReply, ModelRequest, RunStopped, ServerFault
from pd_game.errors import warn

TRIES = 5
FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
CHECK_TIMEOUT = 120.0
_NOTICEABLE_WAIT = 10.0
_OLDER_NAMES = {"max_completion_tokens": "max_tokens"}


class ModelServer:
    """Sends the requests of all players of one name, within the limits that the name sets."""

    def __init__(self, endpoint: Endpoint, options: Options) -> None:
        self.url = endpoint.url
        self._endpoint = endpoint
        self._options = options
        self._limits = limits_for(endpoint.url, options.concurrency, options.per_minute)
        self._stop = _Stop()
        self._clients = Clients(endpoint)
        self._has_older_limit = False  # Whether the server knows only `max_tokens`.

    def send(
        self, request: ModelRequest, deadline: Deadline, *, checking: bool = False
    ) -> ModelReply:
        """The reply. `PlayerFailure` means that this request fails, `RunStopped` that all will."""
        stop = self._stop
        with self._slot(deadline):
            try:
                return self._keep_trying(request, deadline, stop, checking)
            except RunStopped as error:
                if stop is self._stop:
                    self.interrupt(str(error))
                raise

    def interrupt(self, reason: str) -> None:
        """End the requests that are waiting. Later ones try again: a lab session goes on."""
        stop, self._stop = self._stop, _Stop()
        stop.set(reason)

    def greet(self) -> None:
        """Check the address and the key without paying for a reply.

        The status alone means nothing: Anthropic answers this with 401 even for a valid key.
        """
        try:
            with self._clients.borrow() as client:
                client.get("/models", cast_to=str, options={"timeout": CHECK_TIMEOUT})
        except openai.APIConnectionError as error:
            raise RunStopped(self._unreachable(error)) from None
        except openai.APIStatusError as error:
            if faults.names_a_bad_key(error.body):
                raise faults.diagnose(self._endpoint, 401, error.body, {}) from None

    @contextmanager
    def _slot(self, deadline: Deadline) -> Iterator[None]:
        """Wait to be among the requests that may be under way at once."""
        if not self._limits.slots.acquire(timeout=deadline.timeout):
            raise deadline.missed(f"Other requests held all {self._options.concurrency} slots.")
        try:
            yield
        finally:
            self._limits.slots.release()

    def _keep_trying(
        self, request: ModelRequest, deadline: Deadline, stop: "_Stop", checking: bool
    ) -> ModelReply:
        """Send a request until it succeeds, with growing pauses.

        A busy server is waited out for as long as `patience`. Other passing faults get TRIES tries.
        """
        timeout, patience = self._options.timeout, self._options.patience
        if checking:  # An experimenter is waiting for the check.
            timeout, patience = min(timeout, CHECK_TIMEOUT), min(patience, CHECK_TIMEOUT)
        tries, waited, backoff = 0, 0.0, FIRST_WAIT
        while True:
            self._wait_for_turn(deadline, stop)
            pause = backoff * random.uniform(0.75, 1)
            backoff = min(2 * backoff, LONGEST_WAIT)
            try:
                return self._post(request, min(timeout, deadline.left), checking)
            except faults.Busy as busy:
                pause = busy.seconds or pause
                waited += pause
                deadline.allow(pause, str(busy))
                self._announce(busy, pause, waited, patience)
            except faults.Passing as fault:
                deadline.allow(pause, str(fault))
                tries += 1
                if tries == TRIES:
                    kind = RunStopped if isinstance(fault, faults.Unreachable) else ServerFault
                    raise kind(f"{fault} It was tried {TRIES} times.") from None
            stop.sleep(pause)

    def _wait_for_turn(self, deadline: Deadline, stop: "_Stop") -> None:
        deadline.allow(0, "The request was not sent.")
        seconds = self._limits.take_turn(within=deadline.left)
        if seconds is None:
            raise deadline.missed("per_minute allowed no request before it.")
        stop.sleep(seconds)
        deadline.allow(0, "The request was not sent.")

    def _announce(self, busy: faults.Busy, pause: float, waited: float, patience: float) -> None:
        """Warn of a long wait for a busy server, or stop the run once patience has run out."""
        what = "overload" if busy.overloaded else "rate limit"
        if waited > patience:
            raise RunStopped(
                f"The {what} of {self.url} lasts longer than patience={patience:g} seconds. {busy}"
            ) from None
        if pause <= _NOTICEABLE_WAIT:
            return
        if busy.overloaded:
            warn(f"Waiting out an overload of {self.url}, for as long as it asks.")
        else:
            warn(f"Waiting out a rate limit of {self.url}. Set per_minute to stay below it.")

    def _post(self, request: ModelRequest, timeout: float, checking: bool) -> ModelReply:
        """One try."""
        if self._has_older_limit:
            request = {_OLDER_NAMES.get(name, name): value for name, value in request.items()}
        try:
            completion = Completion.model_validate_json(self._fetch(request, timeout))
        except (openai.APITimeoutError, httpx2.TimeoutException, TimeoutError):
            kind = RunStopped if checking else faults.Passing
            raise kind(f"{self.url} gave no reply within {timeout:.3g} seconds.") from None
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            kind = RunStopped if checking else faults.Unreachable
            raise kind(self._unreachable(error)) from None
        except openai.APIStatusError as error:
            if (text := faults.rejected_generation(error.body)) is not None:
                return rejected_reply(request, self._endpoint.without_key(text))
            if faults.ran_out_of_tokens(error.body):
                return exhausted_reply(request)
            refuses_limit = faults.refuses_newer_limit(error.status_code, error.body)
            if refuses_limit and request.keys() & _OLDER_NAMES:
                self._has_older_limit = True
                return self._post(request, timeout, checking)
            headers = error.response.headers
            raise faults.diagnose(self._endpoint, error.status_code, error.body, headers) from None
        except ValidationError:
            raise faults.Passing(
                f"{self.url} sent something that is no chat completion. Is the address right? "
                "It usually ends in /v1."
            ) from None
        if failure := completion.failure:
            raise faults.diagnose_completion(self._endpoint, failure)
        if not completion.choices:
            raise faults.Passing(f"{self.url} sent an empty response, with no choices.")
        return completion.reply(request, self._endpoint.without_key)

    def _fetch(self, request: ModelRequest, timeout: float) -> bytes:
        """The body of the response, or `TimeoutError` after `timeout` seconds in all.

        The package's timeout is for each silence, and gateways keep a slow request alive by
        sending spaces. So a thread reads the response, and we wait for that thread.
        """
        body: Future[bytes] = Future()
        end = time.monotonic() + timeout

        def read() -> None:
            try:
                body.set_result(self._read(request, timeout, end))
            except Exception as error:
                body.set_exception(error)

        threading.Thread(target=read, daemon=True).start()
        return body.result(timeout)

    def _read(self, request: ModelRequest, timeout: float, end: float) -> bytes:
        # The request goes in `extra_body` and bytes come out: the package's typed layer costs CPU
        # time for each message of the history, and lets an HTML page or broken JSON through.
        with (
            self._clients.borrow() as client,
            client.chat.completions.with_streaming_response.create(
                model="",
                messages=[],
                extra_body=request,
                timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            ) as response,
        ):
            chunks = []
            for chunk in response.iter_bytes():
                if time.monotonic() > end:
                    raise TimeoutError
                chunks.append(chunk)
        return b"".join(chunks)

    def _unreachable(self, error: Exception) -> str:
        cause = self._endpoint.quote(str(error.__cause__ or error))
        return f"Can't reach {self.url} ({cause}). Is the server running?"


class _Stop:
    """Wakes the requests that sleep, with the reason why they end."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._reason = ""

    def set(self, reason: str) -> None:
        self._reason = reason
        self._event.set()

    def sleep(self, seconds: float) -> None:
        if self._event.wait(seconds):
            raise RunStopped(self._reason)
