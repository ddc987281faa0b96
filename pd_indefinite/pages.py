"""oTree's pages of the app. The lab session's state, not oTree's counter, says who is on which.

So a reload, a second tab, a restart and oTree's "advance slowest" all lead to the right screen.
"""

from typing import Any

from otree.api import Page

from pd_game.table import BY_PLAYER
from pd_indefinite.ledger import ledger_of_player
from pd_indefinite.models import Player
from pd_indefinite.results import PAGES
from pd_indefinite.screens import Visit
from pd_lab.pages.screen import screen
from pd_lab.play.commands import receive


class _Screen(Page):
    template_name = "pd_indefinite/Screen.html"

    def get(self) -> Any:
        return self._respond(Visit(self.player), posted=False)

    def post(self) -> Any:
        visit = Visit(self.player)
        is_forced = "admin_secret_code" in self._form_data
        if is_forced or visit.page == type(self).__name__.lower():
            visit.post(self._form_data)
        return self._respond(visit, posted=not visit.errors)

    def _respond(self, visit: Visit, posted: bool) -> Any:
        if visit.step == "apps_before":  # Whoever gets here has been through them.
            visit.finish_step(BY_PLAYER)
        # The later apps begin after the last of our pages.
        target = PAGES.index(visit.page) if visit.page in PAGES else len(PAGES)
        steps = target - PAGES.index(type(self).__name__.lower())
        if not steps and not posted:
            return visit.response()
        if steps:
            self._record_page_completion_time()
            self.participant._index_in_pages = self._index_in_pages + steps
        return self._redirect_to_page_the_user_should_be_on()


class Consent(_Screen):
    pass


class Instructions(_Screen):
    """The instructions, and any other step before play that has no page of its own name."""


class Quiz(_Screen):
    pass


class Play(_Screen):
    @staticmethod
    def live_method(player: Player, message: Any) -> dict[int, Any]:
        """oTree's way in, which its bots take. Browsers send the same messages to sockets.py."""
        with ledger_of_player(player).change() as flow:
            now = flow.clock.read()
            subject = flow.lab.subjects[player.id_in_group]
            receive(flow, subject, message, now)
        return {subject.number: screen(flow, subject, now).shown}


class Questionnaire(_Screen):
    """The questionnaire, and any other step after play."""


class Payment(_Screen):
    pass


page_sequence = [Consent, Instructions, Quiz, Play, Questionnaire, Payment]
