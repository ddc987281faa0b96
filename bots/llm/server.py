"""One request to a server: waiting out what will pass, and naming what won't.

The package's own retries are off. They give up on a rate limit after two tries, try an empty
account again, and would pass by our limit on requests per minute.
"""

import random
import re
import threading
from collections.abc import Mapping
from typing import Any

import openai
from pydantic import ValidationError

from bots.llm.clients import Clients
from bots.llm.completions import Completion
from bots.llm.endpoint import Endpoint
from bots.llm.limits import limits_for
from bots.llm.options import Options
from bots.llm.replies import Reply, Request, RunStopped
from pd_game.errors import warn
from pd_game.player import PlayerFailure

TRIES = 5
FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
CHECK_TIMEOUT = 120.0
_NOTICEABLE_WAIT = 10.0

_BILLING = re.compile(r"insufficient_(quota|balance)|billing|credit_balance|(spend|usage)_limit")
# Some providers give these with status 400 and no code of their own.
_NO_CREDIT = re.compile(r"credit balance is too low|reached your specified .*usage limit")
_BAD_KEY = re.compile(r"API key (not valid|not found|expired)|Incorrect API key", re.IGNORECASE)


class _Passing(Exception):
    """A fault that another try may not meet."""


class _Unreachable(_Passing):
    pass


class _RateLimit(Exception):
    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Server:
    def __init__(self, endpoint: Endpoint, options: Options) -> None:
        self.url = endpoint.url
        self._endpoint = endpoint
        self._options = options
        self._limits = limits_for(endpoint.url, options.concurrency, options.per_minute)
        self._stop = _Stop()
        self._clients = Clients(endpoint)

    def send(self, request: Request, *, checking: bool = False) -> Reply:
        """The reply. `PlayerFailure` means that this request fails, `RunStopped` that all will."""
        stop = self._stop
        with self._limits.slots:
            try:
                return self._keep_trying(request, stop, checking)
            except RunStopped as error:
                if stop is self._stop:
                    self.interrupt(str(error))
                raise

    def interrupt(self, reason: str) -> None:
        """End the requests that are waiting. Later ones try again: a lab session goes on."""
        stop, self._stop = self._stop, _Stop()
        stop.set(reason)

    def greet(self) -> None:
        """Check the address and the key without paying for a reply."""
        try:
            with self._clients.borrow() as client:
                client.get("/models", cast_to=str, options={"timeout": CHECK_TIMEOUT})
        except openai.APIConnectionError as error:
            raise RunStopped(self._unreachable(error)) from None
        except openai.APIStatusError as error:
            fault = self._diagnose(error.status_code, error.body, error.response.headers)
            if isinstance(fault, RunStopped) and error.status_code < 403:
                raise fault from None

    def _keep_trying(self, request: Request, stop: "_Stop", checking: bool) -> Reply:
        timeout, patience = self._options.timeout, self._options.patience
        if checking:  # In the lab, every page waits for the check.
            timeout, patience = min(timeout, CHECK_TIMEOUT), min(patience, CHECK_TIMEOUT)
        faults, waited, backoff = 0, 0.0, FIRST_WAIT
        while True:
            stop.sleep(self._limits.take_turn())
            pause, backoff = backoff * random.uniform(0.75, 1), min(2 * backoff, LONGEST_WAIT)
            try:
                return self._post(request, timeout, checking)
            except _RateLimit as limit:
                pause = limit.seconds or pause
                waited += pause
                self._announce(limit, pause, waited, patience)
            except _Passing as fault:
                faults += 1
                if faults == TRIES:
                    kind = RunStopped if isinstance(fault, _Unreachable) else PlayerFailure
                    raise kind(f"{fault} It was tried {TRIES} times.") from None
            stop.sleep(pause)

    def _announce(self, limit: _RateLimit, pause: float, waited: float, patience: float) -> None:
        if waited > patience:
            raise RunStopped(
                f"The rate limit of {self.url} lasts longer than patience={patience:g} seconds. "
                f"{limit}"
            ) from None
        if pause > _NOTICEABLE_WAIT:
            warn(f"Waiting out a rate limit of {self.url}. Set per_minute to stay below it.")

    def _post(self, request: Request, timeout: float, checking: bool) -> Reply:
        # Plain text in and out: the package's typed layer costs CPU time for each message of the
        # history, and lets an HTML page or broken JSON through.
        try:
            with self._clients.borrow() as client:
                text = client.post(
                    "/chat/completions",
                    body=request,
                    cast_to=str,
                    options={"timeout": openai.Timeout(timeout, connect=10)},
                )
            completion = Completion.model_validate_json(text)
        except openai.APITimeoutError:
            kind = RunStopped if checking else _Passing
            raise kind(f"{self.url} gave no reply within {timeout:g} seconds.") from None
        except openai.APIConnectionError as error:
            raise (RunStopped if checking else _Unreachable)(self._unreachable(error)) from None
        except openai.APIStatusError as error:
            raise self._diagnose(error.status_code, error.body, error.response.headers) from None
        except ValidationError:
            raise _Passing(
                f"{self.url} sent something that is no chat completion. Is the address right? "
                "It usually ends in /v1."
            ) from None
        if failure := completion.failure:
            code = _details(failure).get("code")  # A gateway passes its provider's status on here.
            if isinstance(code, int) and 400 <= code < 600:
                raise self._diagnose(code, failure, {})
            raise _Passing(f"{self.url} failed. {self._said(failure)}")
        return completion.reply(request, self._endpoint.without_key)

    def _diagnose(self, status: int, body: object, headers: Mapping[str, str]) -> Exception:
        said, details = self._said(body), _details(body)
        codes = f"{details.get('code')} {details.get('type')}"
        if status == 402 or _BILLING.search(codes) or _NO_CREDIT.search(said):
            return RunStopped(f"The account at {self.url} is empty or at its limit. {said}")
        if status in (401, 403) or (status == 400 and _BAD_KEY.search(said)):
            if not self._endpoint.key:
                variable = self._endpoint.key_variable or "a variable named with key_env=NAME"
                return RunStopped(f"{self.url} wants a key. Put it in {variable}. {said}")
            variable = str(self._endpoint.key_variable)
            return RunStopped(f"{self.url} refused the key in {variable}. {said}")
        if status == 404 or "model_not_found" in codes:
            return RunStopped(
                f"{self.url} doesn't know this model, or the address is wrong (it usually ends "
                f"in /v1). {said}"
            )
        if status == 429 and "Request too large" not in said:  # That one will never fit.
            return _RateLimit(said, _retry_after(headers))
        if status in (408, 409) or status >= 500:
            return _Passing(f"{self.url} failed with status {status}. {said}")
        return PlayerFailure(f"{self.url} refused the request with status {status}. {said}")

    def _said(self, body: object) -> str:
        message = _details(body).get("message", body)
        return f'It said: "{self._endpoint.quote(str(message))}"'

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


def _details(body: object) -> dict[str, Any]:
    """An error's fields. Gemini wraps them in a list."""
    if isinstance(body, list) and body and isinstance(body[0], dict):
        body = body[0].get("error")
    return body if isinstance(body, dict) else {}


def _retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that the server asks us to wait, or 0."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    return 0
