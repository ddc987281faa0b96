"""What the experimenter does at a running server."""

import csv
import io
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import requests

from pd_game.errors import PdlabError
from pdlab.rehearsal.pages import http_client, read_page

Rows = list[dict[str, str]]

_PATIENCE = 600


class LabSession(NamedTuple):
    """A lab session on the server. `participants` has each subject's code, by their numbers."""

    code: str
    participants: list[str]


def read_rows(table: str) -> Rows:
    return list(csv.DictReader(io.StringIO(table)))


class Experimenter:
    """A scripted experimenter.

    It uses oTree's REST API, and the admin's pages, for which it logs in when first needed.
    """

    def __init__(self, url: str, password: str, rest_key: str) -> None:
        self._url, self._password, self._rest_key = url, password, rest_key

    def create(
        self,
        config: str,
        subjects: int,
        changes: Mapping[str, Any] | None = None,
        room: str | None = None,
    ) -> LabSession:
        asked = {
            "session_config_name": config,
            "num_participants": subjects,
            "modified_session_config_fields": changes,
            "room_name": room,
        }
        code = self.rest("POST", "/api/sessions", json=asked).json()["code"]
        seated = self.rest("POST", f"/api/get_session/{code}").json()["participants"]
        seated.sort(key=lambda participant: participant["id_in_session"])
        return LabSession(code, [participant["code"] for participant in seated])

    def download(self, code: str, name: str) -> str:
        """One of the exports as CSV: decisions, payments, subjects, choices or transcripts."""
        function = "custom_export" if name == "decisions" else f"custom_export_{name}"
        query = {"app": "pd_indefinite", "function_name": function, "session_code": code}
        return self.rest("GET", "/api/export_app_custom", params=query).content.decode()

    def control(self, code: str, action: str, target: int = 0, minutes: float = 0) -> None:
        """Press one of the monitor's buttons."""
        self.post(f"/pdlab/{code}/monitor", action=action, target=target, minutes=minutes)

    def rest(
        self, method: str, path: str, timeout: float = _PATIENCE, **options: Any
    ) -> requests.Response:
        with http_client() as client:
            client.headers["otree-rest-key"] = self._rest_key
            return _checked(client.request(method, self._url + path, timeout=timeout, **options))

    def get(self, path: str) -> requests.Response:
        return _checked(self.client.get(self._url + path, timeout=_PATIENCE))

    def post(self, path: str, **form: Any) -> requests.Response:
        client, token = self._login
        return _checked(client.post(self._url + path, form | token, timeout=_PATIENCE))

    @property
    def client(self) -> requests.Session:
        """A client with the cookie of the admin's login."""
        return self._login[0]

    @cached_property
    def _login(self) -> tuple[requests.Session, dict[str, str]]:
        client, address = http_client(), f"{self._url}/login"
        client.headers["Connection"] = "close"  # The server may be restarted between requests.
        token = read_page(address, client.get(address, timeout=_PATIENCE).text).hidden
        form = {"username": "admin", "password": self._password, **token}
        if not client.post(address, form, timeout=_PATIENCE, allow_redirects=False).is_redirect:
            raise PdlabError(
                "Can't log in to the rehearsal's server. Take ADMIN_USERNAME and ADMIN_PASSWORD "
                "out of settings.py, and set the environment variable OTREE_ADMIN_PASSWORD."
            )
        return client, token


def _checked(response: requests.Response) -> requests.Response:
    if response.status_code == 400:  # The lab's own refusal.
        raise PdlabError(response.content.decode())
    response.raise_for_status()
    return response
