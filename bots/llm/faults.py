"""What a server's error means: try again, wait, give up this request, or stop the run."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from bots.llm.endpoint import Endpoint
from bots.llm.replies import Flagged, RunStopped
from pd_game.player import PlayerFailure

_BILLING = re.compile(r"insufficient_(quota|balance)|billing|credit_balance|(spend|usage)_limit")
# Some providers give these two with status 400 and no code of their own.
_NO_CREDIT = re.compile(r"credit balance is too low|reached your specified .*usage limit")
_BAD_KEY = re.compile(r"API key (not valid|not found|expired)|Incorrect API key", re.IGNORECASE)
_UNKNOWN_FIELD = re.compile(r"extra_forbidden|unrecognized|unknown", re.IGNORECASE)
_FLAGGED = re.compile(r"flagged|moderation|content.policy|guardrail|request blocked", re.IGNORECASE)


class Passing(Exception):
    """A fault that another try may not meet."""


class Unreachable(Passing):
    """No connection came about."""


class Busy(Exception):
    """The server wants us to wait: for `seconds`, or as long as we like if that is 0.

    Unless it is `overloaded`, we have met its rate limit.
    """

    def __init__(self, reason: str, seconds: float, overloaded: bool = False) -> None:
        super().__init__(reason)
        self.seconds = seconds
        self.overloaded = overloaded


def diagnose(
    endpoint: Endpoint, status: int, body: object, headers: Mapping[str, str]
) -> Exception:
    """The exception that stands for a response with an error's status."""
    url, said, details = endpoint.url, _said(endpoint, body), _details(body)
    codes = f"{details.get('code')} {details.get('type')}"
    if status == 402 or _BILLING.search(codes) or _NO_CREDIT.search(said):
        return RunStopped(f"The account at {url} is empty or at its limit. {said}")
    if status == 403 and _is_flagged(details):
        return Flagged(f"The moderation of {url} flagged this conversation. {said}")
    if status in (401, 403) or (status == 400 and names_a_bad_key(body)):
        if not endpoint.key:
            variable = endpoint.key_variable or "a variable named with key_env=NAME"
            return RunStopped(f"{url} wants a key. Put it in {variable}. {said}")
        return RunStopped(f"{url} refused the key in {endpoint.key_variable}. {said}")
    if status == 404 or "model_not_found" in codes:
        return RunStopped(
            f"{url} doesn't know this model, or the address is wrong (it usually ends in /v1). "
            f"{said}"
        )
    if status == 429 and "PerDay" in str(details.get("details")):  # As Gemini names its quotas.
        return RunStopped(f"The daily quota at {url} is used up. {said}")
    if status == 429 and "Request too large" not in said:  # That one will never fit.
        return Busy(said, _retry_after(headers))
    if status in (408, 409) or status >= 500:
        reason = f"{url} failed with status {status}. {said}"
        if seconds := _retry_after(headers):
            return Busy(reason, seconds, overloaded=True)
        return Passing(reason)
    return PlayerFailure(f"{url} refused the request with status {status}. {said}")


def diagnose_completion(endpoint: Endpoint, failure: object) -> Exception:
    """The exception for an error that came with status 200.

    A gateway passes on its provider's status as the error's code.
    """
    code = _details(failure).get("code")
    if isinstance(code, int) and 400 <= code < 600:
        return diagnose(endpoint, code, failure, {})
    return Passing(f"{endpoint.url} failed. {_said(endpoint, failure)}")


def rejected_generation(body: object) -> str | None:
    """What the model wrote, if the error is that this didn't fit the schema, as on Groq."""
    details = _details(body)
    if details.get("code") != "json_validate_failed":
        return None
    return str(details.get("failed_generation") or "")


def names_a_bad_key(body: object) -> bool:
    return bool(_BAD_KEY.search(str(_details(body).get("message"))))


def ran_out_of_tokens(body: object) -> bool:
    """Whether the error is that the model reached `max_tokens`, as OpenAI reports it."""
    return "max_tokens or model output limit was reached" in str(_details(body).get("message"))


def refuses_newer_limit(status: int, body: object) -> bool:
    """Whether the server doesn't know `max_completion_tokens`, as Mistral's and older ones."""
    is_unknown = status == 422 or (status == 400 and _UNKNOWN_FIELD.search(str(body)))
    return bool(is_unknown) and "max_completion_tokens" in str(body)


def _is_flagged(details: dict[str, Any]) -> bool:
    """Whether an error says that moderation refused the input.

    OpenRouter describes a flagged input in the error's metadata.
    """
    metadata = details.get("metadata")
    if isinstance(metadata, dict) and metadata.keys() & {"reasons", "flagged_input"}:
        return True
    words = " ".join(str(details.get(name)) for name in ("message", "code", "type"))
    return bool(_FLAGGED.search(words))


def _said(endpoint: Endpoint, body: object) -> str:
    message = _details(body).get("message", body)
    return f'It said: "{endpoint.quote(str(message))}"'


def _details(body: object) -> dict[str, Any]:
    """An error's fields. Gemini wraps them in a list."""
    if isinstance(body, list) and body and isinstance(body[0], dict):
        body = body[0].get("error")
    return body if isinstance(body, dict) else {}


def _retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that the server asks us to wait, or 0. It may name a date instead."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,12}(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    date = parsedate_tz(headers.get("retry-after", ""))
    if date and date[0] < 10_000:
        return max(0, mktime_tz(date) - time.time())
    return 0
