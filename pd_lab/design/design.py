"""The design of one part of one treatment: its keys, and what follows from them."""

import re
from collections.abc import Mapping
from functools import cached_property
from math import lcm
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

from pd_game.automata.automaton import Automaton
from pd_game.automata.named import stand_in_for
from pd_game.dilemma.game import Dilemma
from pd_game.errors import PdlabError
from pd_game.games.formulas import Bertrand, Logit, PublicGoods
from pd_game.games.kinds import read_stored, repeated
from pd_game.games.names import read_game
from pd_game.games.theory import cooperative_action
from pd_game.player import Rules
from pd_game.rules.lengths import draw_length
from pd_game.rules.matching import Matching
from pd_game.rules.stage import StageGame
from pd_game.table import HUMAN
from pd_lab.design import keys
from pd_lab.design.labels import labels_of


class Context(BaseModel, frozen=True):
    """What a design knows beyond its keys. It is worked out when the session config is read."""

    stage: dict[str, Any] | None = None
    """The stage game as JSON. Once it is here, the keys no longer decide the game."""
    name: str = ""
    """The treatment's name, as a lab session stored it."""
    seed_key: str = ""
    """What a stored treatment's draws depend on, so that another name would change none."""
    part: str = ""
    part_number: int = 1
    part_count: int = 1
    one_group: bool = False
    """Whether the matching group's size is just the number of subjects."""
    tags: tuple[str, ...] = ()
    """What the steps add to the treatment's name."""
    questions: str = ""
    """The content of the `questions_file`, as JSON."""
    levels: tuple[tuple[str, str | None], ...] = ()
    """Each factor with the name of its level, or with None if it varies the key of its name."""
    has_own_rate: bool = False
    """Whether the treatment sets its exchange rate, which oTree's Edit tab then doesn't change."""
    money_decimals: int = 2
    """The decimals to which amounts of money are rounded."""
    apps_before: bool = False
    apps_after: bool = False

    @property
    def has_other_apps(self) -> bool:
        return self.apps_before or self.apps_after


class Design(
    keys.TextKeys,
    keys.PaymentKeys,
    keys.DeadlineKeys,
    keys.BotKeys,
    keys.TreatmentKeys,
    keys.MatchingKeys,
    keys.LengthKeys,
    keys.GameKeys,
):
    """The rules of one part of one treatment. The steps' keys are kept as extra fields.

    The defaults are the design of Kasberger et al. (2023) at δ = 0.9 and R = 40.
    """

    model_config = ConfigDict(extra="allow")

    context: Context = Context()

    @classmethod
    def unchecked(cls, values: Mapping[str, Any]) -> Self:
        """A design with these keys, which aren't checked again, as the rules may have changed."""
        return cls.model_construct(**{**values, "context": Context(**values.get("context", {}))})

    @classmethod
    def stored(cls, values: Mapping[str, Any]) -> Self:
        """A design from a lab session's log, which must say what game it is."""
        design = cls.unchecked(values)
        if design.context.stage is None:
            raise PdlabError("This lab session's log doesn't say which game was played.")
        read_stored(design.context.stage)
        return design

    def to_store(self) -> dict[str, Any]:
        """The design as JSON, with all that a later release might work out differently."""
        values = self.model_dump(mode="json")
        facts = {"stage": self.stage.stored(), "name": self.name, "seed_key": self.seed_key}
        return values | {"context": values["context"] | facts}

    @cached_property
    def stage(self) -> StageGame:
        """The game of one round."""
        if self.context.stage is not None:
            return read_stored(self.context.stage)
        sequential = self.moves == "sequential"
        if self.game:
            return read_game(self.game, sequential=sequential)
        payoffs = self.reward, self.sucker, self.temptation, self.punishment
        return Dilemma(payoffs, sequential=sequential)

    @cached_property
    def rules(self) -> Rules:
        return Rules(
            repeated(self.stage, self.delta),
            self.noise,
            known_length=self.fixed_length if self.termination == "fixed" else None,
            block_length=self.block_length if self.termination == "block" else None,
            monitoring=self.monitoring,
            signal_error=self.signal_error,
            certain_rounds=max(self.certain_rounds, 1),
            discounted=self.discounted,
            rematched=self.rematches_each_round,
        )

    @cached_property
    def opponents(self) -> tuple[str, ...]:
        """The player names that each subject meets in turn; `human` is another subject."""
        return tuple(
            HUMAN if name.lower() == HUMAN else name for name in split_names(self.opponent)
        )

    @cached_property
    def group_bots(self) -> tuple[str, ...]:
        """The player name of each bot that is a member of a matching group."""
        kinds = split_names(self.bots)
        count = round(self.bot_share * self.matching_group_size)
        return tuple(kinds[i % len(kinds)] for i in range(count))

    @cached_property
    def bot_names(self) -> tuple[str, ...]:
        return tuple(n for n in dict.fromkeys(self.opponents + self.group_bots) if n != HUMAN)

    @property
    def bot_seats(self) -> int:
        """The players of a match against the `opponent` who are bots."""
        return self.opponent_seats or self.stage.players - 1

    @property
    def shares_opponent(self) -> bool:
        """Whether several subjects play in one match against the `opponent`."""
        return self.bot_seats < self.stage.players - 1

    @property
    def group_multiple(self) -> int:
        """The number of which the size of a matching group must be a multiple."""
        players, beside_bots = self.stage.players, self.stage.players - self.bot_seats
        if not self.opponents or HUMAN in self.opponents or self.passive_subject:
            return players
        return lcm(players, beside_bots) if self.bot_chance < 1 else beside_bots

    @property
    def seats(self) -> int:
        """The places that bots leave in a matching group of the full size."""
        return self.matching_group_size - len(self.group_bots)

    @property
    def people(self) -> int:
        """The subjects in a matching group."""
        if self.meets_people or self.passive_subject:
            return self.seats
        return 1

    @property
    def meets_people(self) -> bool:
        """Whether a supergame can be played by two members of the matching group."""
        has_matches_without_bots = HUMAN in self.opponents or self.bot_chance < 1
        return not self.opponents or has_matches_without_bots or self.shares_opponent

    @property
    def computer_chance(self) -> float:
        """The chance, before any play, that any one partner of someone who chooses is a bot."""
        if not self.opponents:
            bots = len(self.group_bots)
            return bots / (self.matching_group_size - 1) if bots else 0.0
        chance = self.bot_chance * (1 - self.opponents.count(HUMAN) / len(self.opponents))
        if self.passive_subject:  # Beside bots, only some of the subjects choose.
            watching = chance * self.bot_seats / self.stage.players
            chance = (chance - watching) / (1 - watching)
        return chance * self.bot_seats / (self.stage.players - 1)

    @property
    def pairing(self) -> Matching:
        """The matching as subjects meet it: a group of two has only one way to pair up."""
        in_a_match = self.stage.players
        if self.shares_opponent and not self.passive_subject:
            in_a_match -= self.bot_seats
        return "fixed" if self.matching_group_size == in_a_match else self.matching

    @property
    def has_one_partner(self) -> bool:
        """Whether a subject meets one and the same player throughout a supergame."""
        return self.stage.players == 2 and self.matching != "each_round"

    @property
    def rematches_each_round(self) -> bool:
        """Whether a subject can meet other players from one round to the next."""
        return self.pairing == "each_round"

    @property
    def keeps_roles(self) -> bool:
        return self.roles == "kept" and self.stage.has_roles

    @cached_property
    def stand_ins(self) -> tuple[Automaton, ...]:
        """For each role, the strategy that moves for a player who doesn't."""
        roles = range(self.stage.players if self.stage.has_roles else 1)
        return tuple(stand_in_for(self.stand_in, self.rules.game, role) for role in roles)

    @cached_property
    def cooperative_action(self) -> str | None:
        """The action that counts as cooperation, if the game has one."""
        return cooperative_action(self.stage)

    @property
    def hides_partner(self) -> bool:
        return self.partner_info == "chance"

    @cached_property
    def name(self) -> str:
        """The `treatment` in the export. Designs that subjects can tell apart differ in it."""
        differs = {
            key for key, field in Design.model_fields.items() if getattr(self, key) != field.default
        }
        applies = {
            self.seed_key: True,
            f"rate{self.real_world_currency_per_point:g}{self.currency}": differs
            & {"real_world_currency_per_point", "currency"},
            f"labels{self.cooperate_label}{self.defect_label}": differs
            & {"cooperate_label", "defect_label"},
            f"labels{re.sub('[; ]', '', self.action_labels)}": self.action_labels,
            f"labels_{self.label_order}": "label_order" in differs,
            self.language: "language" in differs,
            f"deadline{self.round_seconds:g}": self.round_seconds,
            f"deadline{self.step_seconds:g}_for_steps": self.step_seconds,
        }
        default = "-".join(piece for piece in applies if applies[piece])
        return self.context.name or self.treatment or default

    @cached_property
    def seed_key(self) -> str:
        """The text that seeds a treatment's draws. The same keys give it in every release."""
        if self.context.seed_key:
            return self.context.seed_key
        usual = self.game or (self.sucker, self.temptation, self.punishment) == (12, 50, 25)
        usual_size = self.matching_group_size == 10 or self.context.one_group
        grouped = self.people + len(self.group_bots) > 1
        applies = {
            self.rules.game.label: True,
            f"S{self.sucker:g}T{self.temptation:g}P{self.punishment:g}": not usual,
            f"noise{self.noise:g}": self.noise,
            f"{self.monitoring}{self.signal_error:g}": self.signal_error,
            f"block{self.block_length}": self.termination == "block",
            f"length{self.fixed_length}": self.termination == "fixed",
            f"certain{self.certain_rounds}": self.certain_rounds > 1,
            "discounted": self.discounted,
            f"group{self.matching_group_size}": grouped and not usual_size,
            self.matching: self.matching != "random",
            "roles_kept": self.keeps_roles,
            f"vs-{'+'.join(self.opponents)}": self.opponents,
            f"seats{self.bot_seats}": self.shares_opponent,
            f"chance{self.bot_chance:g}": self.bot_chance < 1,
            "passive": self.passive_subject,
            f"{len(self.group_bots)}bots-{'+'.join(self.bot_names)}": self.group_bots,
            "kept": self.keep_bots and self.bot_names,
            "hidden": self.hides_partner,
            **dict.fromkeys(self.context.tags, True),
            "payone": self.payment == "random",
        }
        return self.treatment or "-".join(piece for piece in applies if applies[piece])

    @cached_property
    def levels(self) -> dict[str, Any]:
        """The treatment's level of each of the `factors`, as the decision table has it."""
        levels = self.context.levels
        return {factor: name or getattr(self, factor, None) for factor, name in levels}

    @cached_property
    def labels(self) -> dict[str, str]:
        """What subjects see for each action."""
        given = [label.strip() for label in self.action_labels.split(";") if label.strip()]
        if given and isinstance(self.stage, PublicGoods | Bertrand | Logit):
            raise PdlabError("Prices and contributions are shown as they are: omit action_labels.")
        of_two = self.cooperate_label, self.defect_label
        return labels_of(self.stage, given, of_two, self.language)

    def label(self, action: str) -> str:
        return self.labels.get(action, action)

    @cached_property
    def actions(self) -> dict[str, str]:
        """The action that has each label."""
        return {label: action for action, label in self.labels.items()}

    def action_of(self, label: object, role: int) -> str | None:
        """The action of a role that has this label, if any has."""
        action = self.actions.get(label) if isinstance(label, str) else None
        return action if action in self.stage.ids[role] else None

    def length(self, seed: int, group: int, supergame: int) -> int:
        """The rounds that count in a supergame, where no list of lengths is given."""
        before_draws = self.rules.certain_rounds - 1
        drawn = draw_length(self.delta, seed, group, supergame)
        return self.rules.known_length or before_draws + drawn

    def all_lengths(self, seed: int, group: int) -> list[int]:
        """The `length` of each of a matching group's supergames."""
        return [self.length(seed, group, number) for number in range(1, self.supergames + 1)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.game and not self.temptation > self.reward > self.punishment > self.sucker:
            payoffs = self.reward, self.sucker, self.temptation, self.punishment
            reward, sucker, temptation, punishment = (f"{points:g}" for points in payoffs)
            raise PdlabError(
                f"The payoffs T={temptation}, R={reward}, P={punishment}, S={sucker} are no "
                "prisoner's dilemma: it needs T > R > P > S. To play them anyway, give "
                f'game="2x2?row={reward},{sucker},{temptation},{punishment}" in their place.'
            )
        if self.rules.game.delta > 0.999:
            raise PdlabError(f"delta is {self.delta:g}; in the lab it can be at most 0.999.")
        _ = self.stand_ins, self.labels  # They refuse what doesn't fit the game.
        if self.cooperate_label.lower() == self.defect_label.lower():
            raise PdlabError("cooperate_label and defect_label must differ.")
        if self.seed and not re.fullmatch(r"[0-9]+", self.seed):
            raise PdlabError(f'seed is "{self.seed}"; give a whole number, or leave it empty.')
        if self.lengths and self.termination == "fixed":
            raise PdlabError('With termination "fixed", give fixed_length and no lengths.')
        if self.completion_link and not re.fullmatch(r"https?://\S+", self.completion_link):
            raise PdlabError("completion_link must be an address that starts with https://.")
        self._check_bots()
        self._check_opponents()
        self._check_opponent_seats()
        return self

    def _check_bots(self) -> None:
        kinds, size = split_names(self.bots), self.matching_group_size
        if kinds and self.opponents:
            raise PdlabError("Give either opponent, or bots with bot_share, not both.")
        if HUMAN in map(str.lower, kinds):
            raise PdlabError("bots can't include human: subjects fill the rest of the group.")
        if bool(kinds) != bool(self.bot_share):
            raise PdlabError("bots and bot_share go together: name the bots and give their share.")
        if kinds:
            count = self.bot_share * size
            if abs(count - round(count)) > 0.05 or not len(kinds) <= round(count) < size:
                raise PdlabError(
                    f"bot_share {self.bot_share:g} of a matching group of {size} is {count:g} "
                    f"bots. It must be a whole number from {len(kinds)} (one of each kind) to "
                    f"{size - 1}."
                )
        if self.hides_partner and not 0 < self.computer_chance < 1:
            raise PdlabError(
                'partner_info "chance" needs both people and bots as partners. Use "identity".'
            )

    def _check_opponent_seats(self) -> None:
        if self.opponent_seats and not set(self.opponents) - {HUMAN}:
            raise PdlabError("opponent_seats needs a bot as the opponent.")
        if self.opponent_seats >= self.stage.players:
            raise PdlabError(
                f"opponent_seats is {self.opponent_seats}, which leaves no seat for a subject in a "
                f"game of {self.stage.players} players."
            )
        if self.shares_opponent and HUMAN in self.opponents:
            raise PdlabError(
                "With opponent_seats, opponent can't list human. For matches without bots, use "
                "bot_chance, parts or treatments."
            )
        if self.shares_opponent and self.keeps_roles:
            raise PdlabError('With opponent_seats, the seats are drawn: roles can\'t be "kept".')

    def _check_opponents(self) -> None:
        if len(self.opponents) > self.supergames:
            raise PdlabError(
                f"opponent lists {len(self.opponents)} players for {self.supergames} supergames."
            )
        meets_bots = any(name != HUMAN for name in self.opponents)
        if (self.bot_chance < 1 or self.passive_subject) and not meets_bots:
            raise PdlabError("bot_chance and passive_subject need a bot as the opponent.")
        if self.bot_chance < 1 and HUMAN in self.opponents:
            raise PdlabError(
                "With bot_chance, a matching group meets only bots or only people, so opponent "
                "can't list human."
            )
        if self.passive_subject and self.hides_partner and HUMAN in self.opponents:
            raise PdlabError(
                "A passive subject sees in which supergames a bot plays, so a list of opponents "
                "can't be hidden. Use bot_chance in place of human in the list."
            )
        if self.opponent_order != "fixed" and self.hides_partner:
            raise PdlabError(
                'With partner_info "chance" the opponents come in random order, so opponent_order '
                "has no effect."
            )


def split_names(text: str) -> tuple[str, ...]:
    """The player names in a list.

    Semicolons separate them. So do commas, except after a colon or among options.
    """
    parts = [part.strip() for part in text.split(";")]
    lists = [[part] if re.search(r"[:?]", part) else part.split(",") for part in parts]
    return tuple(name.strip() for names in lists for name in names if name.strip())
