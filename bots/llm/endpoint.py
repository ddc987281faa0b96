"""Which server a player talks to, with which key, and keeping that key out of all text."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from bots.llm.options import Options
from bots.names import PlayerName
from pd_game.errors import PdlabError

_OPENAI = "https://api.openai.com/v1"
_ANTHROPIC_HOST = "api.anthropic.com"
_SHORTEST_REAL_KEY = 8
_LOOKS_LIKE_A_KEY = re.compile(
    r"\b(sk|gsk|xai|hf)[-_][\w-]*[a-z0-9]{20}|\bAIza[\w-]{30,}"
    r"|\"([\w-]*api[_-]?key|key|token|password|secret|authorization)\"\s*:",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Endpoint:
    """A server's address with its key.

    It is the `usual` one if the OPENAI_ environment variables are meant for it.
    """

    url: str
    key_variable: str | None
    usual: bool
    key: str = field(repr=False)

    def without_key(self, text: str) -> str:
        """A reply without the key. Local servers' stock keys, such as "none", are plain words."""
        return text.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_REAL_KEY else text

    def quote(self, error: str) -> str:
        """One line of a server's error, without the key in full or with its middle starred out."""
        error = self.without_key(error)
        if self.key:
            error = re.sub(rf"(?<!\w){re.escape(self.key)}(?!\w)", "[key]", error)
        words = ("[key]" if "***" in word else word for word in error.split(maxsplit=200)[:200])
        return "".join(filter(str.isprintable, " ".join(words)))[:400]


def refuse_keys(name: PlayerName) -> None:
    """Refuse a name that holds a key. Call this before anything that may quote the name."""
    if _holds_a_key(name.text, name.options.get("key_env", "")):
        raise PdlabError(
            "A player's name is exported, so it must not hold a key. Put the key in an "
            "environment variable and name that with key_env=NAME."
        )
    if url := name.options.get("base_url"):
        _checked(url, "base_url", "")


def find_endpoint(options: Options) -> Endpoint:
    """The server and the key of a player.

    OPENAI_API_KEY goes to the usual server only. Any other gets a key through `key_env`.
    """
    usual = (os.environ.get("OPENAI_BASE_URL", "").strip() or _OPENAI).rstrip("/")
    url = options.base_url.rstrip("/") or _checked(usual, "OPENAI_BASE_URL", options.key_env)
    if urlsplit(url).hostname == _ANTHROPIC_HOST:
        _refuse_what_anthropic_ignores(options)
    variable = options.key_env or ("OPENAI_API_KEY" if url == usual else None)
    key = os.environ.get(variable, "").strip() if variable else ""
    if not key and (options.key_env or url == _OPENAI):
        raise PdlabError(
            f"There is no key for {url}: set the environment variable "
            f"{variable or 'that you name with key_env=NAME'}. A server of your own needs no key; "
            "give its address in OPENAI_BASE_URL, or with base_url= in the player's name."
        )
    if not re.fullmatch(r"[!-~]*", key):
        raise PdlabError(f"The key in {variable} has a space or a special character. Copy it anew.")
    return Endpoint(url, variable, url == usual, key)


def _refuse_what_anthropic_ignores(options: Options) -> None:
    """Refuse settings that would be recorded with the results, but have no effect on them."""
    settings = options.settings("")
    if options.send_seed or "seed" in settings:
        raise PdlabError("Anthropic ignores a seed. Leave send_seed out of the model's name.")
    if "reasoning_effort" in settings:
        raise PdlabError(
            "Anthropic ignores reasoning_effort. Set its own field in its place, such as "
            'extra={"thinking":{"type":"enabled","budget_tokens":2000}}.'
        )
    if (options.temperature or 0) > 1:
        raise PdlabError("Anthropic takes any temperature above 1 as 1. Give one from 0 to 1.")


def _holds_a_key(text: str, key_env: str) -> bool:
    keys = [os.environ.get(variable, "").strip() for variable in ("OPENAI_API_KEY", key_env)]
    long_keys = [key for key in keys if len(key) >= 2 * _SHORTEST_REAL_KEY]
    return bool(_LOOKS_LIKE_A_KEY.search(text)) or any(key in text for key in long_keys)


def _checked(url: str, what: str, key_env: str) -> str:
    if re.search(r"[@?#]", url) or _holds_a_key(url, key_env):
        raise PdlabError(
            f"{what} is stored with the results, so it must hold no key, user, password or query. "
            "Put the key in an environment variable and name that with key_env=NAME."
        )
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[!-~]+", url):
        raise PdlabError(f"{what} must be an address such as http://127.0.0.1:8080/v1.")
    return url
