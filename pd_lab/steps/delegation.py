"""Delegation: before a supergame, a subject may hand it to an algorithm from a menu."""

from collections.abc import Iterable, Mapping, Sequence
from string import ascii_uppercase
from typing import Annotated, Any, Literal

from pd_game.errors import PdlabError
from pd_game.table import BY_DELEGATE, Column
from pd_lab.content.blocks import Block, Folded, Heading, Notice
from pd_lab.content.questions import Question
from pd_lab.design import keys
from pd_lab.design.design import Design, split_names
from pd_lab.design.keys import Listed, Word
from pd_lab.plan_effect import PlanEffect
from pd_lab.step import Controller, Step, Turn
from pd_lab.steps.disclosure import how_it_works
from pd_lab.steps.quiz import yes_no_item

MOST_DELEGATES = 9
_SELF = "self"


class Delegation(Step):
    name = "delegation"
    moment = "before_supergame"
    used_if = "there are delegates"
    codebook = (
        Column(
            "delegation",
            "choice",
            "Whether a delegate could be overridden.",
            ("binding", "override"),
        ),
        Column(
            "delegate", "name", "The computer player that this supergame was handed to, if any."
        ),
        Column("proposed_action", "action", "The action that the delegate proposed."),
        Column("delegation_told", "flag", "1 if partners were told of a delegation."),
    )

    class Settings(keys.Settings):
        delegates: Listed = ""
        """Up to 9 players to which a subject may hand a supergame."""
        delegation: Annotated[Literal["binding", "override"], Word] = "binding"
        """`binding`: the delegate makes every move. `override`: it only proposes them."""
        delegation_told: bool = False
        """Whether subjects learn if their partner has delegated."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).delegates)

    @property
    def plan_effect(self) -> PlanEffect:
        assumptions = (
            "A subject delegates a supergame with the probability {delegate:g} (--assume "
            "delegate), to each delegate alike, whatever their own way of playing.",
            "Rates and power count a delegate's moves, as --with-delegated does."
            if self.replaces_choices
            else "A subject takes a delegate's move with the probability {follow:g} (--assume "
            "follow), and otherwise chooses as they would without it.",
        )
        return PlanEffect(("delegates", "delegation"), assumptions, moves="delegates")

    @property
    def players(self) -> Sequence[str]:
        return split_names(self.settings.delegates)

    @property
    def replaces_choices(self) -> bool:
        return bool(self.settings.delegation == "binding")

    @property
    def tag(self) -> str:
        told = "-told" if self.settings.delegation_told else ""
        return f"{self.settings.delegation}-{'+'.join(self.players)}{told}"

    def check(self) -> None:
        if len(set(self.players)) < len(self.players) or len(self.players) > MOST_DELEGATES:
            raise PdlabError(f"delegates lists up to {MOST_DELEGATES} players, each once.")
        if self.settings.delegation_told and self.design.hides_partner:
            raise PdlabError(
                "delegation_told would show that a hidden partner is a person, as bots don't "
                'delegate. Use partner_info "identity".'
            )
        if self.settings.delegation_told and self.design.rematches_each_round:
            raise PdlabError(
                "delegation_told needs players who stay together for a supergame. With matching "
                '"each_round" it would tell them apart.'
            )
        if any(step.name == "plans" for step in self.others):
            raise PdlabError("Subjects can't have both plans and delegates. Use two parts.")

    def rewordings(self) -> dict[str, str]:
        return {"quiz_who_people": "delegation_who_people"}

    def instructions(self) -> Iterable[Block]:
        yield Heading(self.say("delegation_heading"))
        yield self.say("delegation_intro")
        yield self.say(f"delegation_{self.settings.delegation}")
        if self.design.meets_people:
            yield self.say(f"delegation_{'told' if self.settings.delegation_told else 'untold'}")
        yield from self._menu()

    def quiz(self) -> Iterable[Question]:
        yield yes_no_item(self.say, "delegation", not self.replaces_choices)
        if self.design.meets_people:
            yield yes_no_item(self.say, "delegation_told", self.settings.delegation_told)

    def content(self, turn: Turn) -> Iterable[Block]:
        return self._menu()

    def questions(self, turn: Turn) -> Iterable[Question]:
        options = {_SELF: self.say("delegation_self")}
        for number, player in enumerate(self.players, 1):
            options[str(number)] = self.say("delegation_program", letter=self._letter(player))
        text = self.say("delegation_question")
        yield Question(name="delegate", text=text, kind="choice", options=options)

    def controller(self, turn: Turn) -> Controller | None:
        if (player := self._delegate(turn)) is None:
            return None
        decided_by = BY_DELEGATE if self.replaces_choices else ""
        return Controller(player, decided_by, self.design.watch_seconds)

    def aside(self, turn: Turn) -> Iterable[Block]:
        meeting = turn.at.meeting
        people = [other for other in turn.others if other.subject]
        if self.settings.delegation_told and people and all(map(self.entries, (turn, *people))):
            count = sum(self._delegate(other) is not None for other in people)
            key = "delegation_other_did" if count else "delegation_other_did_not"
            yield self.say(key, number=count)
        if (player := self._delegate(turn)) is None:
            return
        letter = self._letter(player)
        chosen = self.say("delegation_chosen", letter=letter)
        described = how_it_works(self.say, player, always=True)
        yield Folded(chosen, described) if described else chosen
        proposal = None if meeting.done else turn.at.proposals.get(meeting.round)
        if proposal and proposal.action is None:
            yield Notice(self.say("delegation_failed"), warning=True)
        elif proposal and proposal.action and not self.replaces_choices:
            label = self.design.label(proposal.action)
            yield Notice(self.say("delegation_proposal", letter=letter, label=label))

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        delegate = self._delegate(turn)
        proposal = turn.at.proposals.get(turn.round) if delegate else None
        return {
            "delegation": self.settings.delegation,
            "delegate": delegate and self.say.bot(delegate).player_type,
            "proposed_action": proposal.action if proposal else None,
            "delegation_told": self.settings.delegation_told,
        }

    def _delegate(self, turn: Turn) -> str | None:
        """The player name to which a subject has handed the supergame, if any."""
        picked = self.answer(turn).get("delegate", _SELF)
        return None if picked == _SELF else self.players[int(picked) - 1]

    def _letter(self, player: str) -> str:
        """Programs go by letters from K, which are unlikely to be the actions' labels."""
        labels = {label.upper() for label in self.design.actions}
        letters = sorted(ascii_uppercase[10:], key=lambda letter: letter in labels)
        return letters[self.players.index(player)]

    def _menu(self) -> Iterable[Block]:
        for player in self.players:
            kind = self.say(
                "delegation_is", letter=self._letter(player), program=self.say.program(player)
            )
            words, *diagram = how_it_works(self.say, player, always=True) or [""]
            yield f"{kind} {words}"
            yield from diagram
