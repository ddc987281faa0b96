"""Consent before a lab's own apps, and one payment page after them.

Our screens are shown at the address of the other app's page. oTree's page counter is left alone,
since its wait pages take anyone beyond them to have arrived.
"""

from collections.abc import Callable
from typing import Any

from otree.database import db
from otree.models import Participant
from otree.views.abstract import Page, WaitPage
from otree.views.participant import OutOfRangeNotification
from starlette.responses import RedirectResponse

from pd_game.table import BY_PLAYER
from pd_indefinite.models import Player
from pd_indefinite.screens import Visit
from pd_indefinite.server.patching import replace

_Dispatch = Callable[[Any, Any], Any]
_otree_last_page = OutOfRangeNotification.get


def _visit(participant: Participant) -> Visit | None:
    player = Player.objects_first(participant_id=participant.id)
    return Visit(player) if player else None


def _after_consent(dispatch: _Dispatch) -> _Dispatch:
    """Another app's page, which only those see who have consented and aren't out."""

    def gate(page: Any, request: Any) -> Any:
        # oTree's bots expect the pages in the order of the apps.
        if page.PlayerClass is Player or page.participant._is_bot:
            return dispatch(page, request)
        visit = _visit(page.participant)
        if visit is None or visit.page not in ("consent", "payment"):
            return dispatch(page, request)
        if request.method == "POST":
            visit.post(page._form_data)
            return RedirectResponse(request.url.path, status_code=302)
        return visit.response()

    return gate


def _last_page(endpoint: OutOfRangeNotification, request: Any) -> Any:
    participant = db.get_or_404(Participant, code=request.path_params["code"])
    is_at_the_end = participant._index_in_pages > participant._max_page_index
    visit = _visit(participant) if is_at_the_end else None
    if visit and visit.step == "apps_after":
        visit.finish_step(BY_PLAYER)
    if visit and visit.step == "apps_before":  # An app's app_after_this_page has led past ours.
        visit.send_out("skipped")
    if visit and visit.page == "payment":
        return visit.response()
    return _otree_last_page(endpoint, request)


def install() -> None:
    replace(Page, "inner_dispatch", _after_consent(Page.inner_dispatch), "e47de560")
    replace(WaitPage, "inner_dispatch", _after_consent(WaitPage.inner_dispatch), "ce7c113f")
    replace(OutOfRangeNotification, "get", _last_page, "d3c62fc2")
