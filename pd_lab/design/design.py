"""The design of one part of one treatment.

The keys of the game, the matching and the payment are here. Each step brings its own. The string
under a key describes it in docs/reference/config.md, once docs/config_tables.py has been run.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pd_game.dilemma.catalogue import STRATEGIES, strategy
from pd_game.dilemma.game import Action, Game
from pd_game.errors import PdlabError
from pd_game.player import Monitoring, Rules
from pd_game.rules.lengths import draw_length, draw_lengths
from pd_game.rules.matching import Matching
from pd_game.table import HUMAN

MOST_SUBJECTS = 1000
MOST_ROUNDS = 10_000


def _word(value: Any) -> Any:
    return re.sub(r"[ -]", "_", value.strip().lower()) if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return value
    return (", " if all(isinstance(item, int) for item in value) else "; ").join(map(str, value))


Word = BeforeValidator(_word)
"""Takes one of a key's fixed words in any letter case, and with spaces or hyphens."""

Listed = Annotated[str, Field(max_length=20_000), BeforeValidator(_listed)]
_Points = Annotated[float, Field(ge=-1e6, le=1e6)]
Seconds = Annotated[float, Field(ge=0, le=86_400)]
_Label = Annotated[str, Field(min_length=1, max_length=40)]


class Settings(BaseModel):
    """Some keys of a session config, each a field with its default. A step subclasses this.

    Example:
        >>> from pdlab import StepSettings
        >>> class Settings(StepSettings):
        ...     rating_steps: int = 7
        >>> Settings(rating_steps="5").rating_steps
        5
    """

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True
    )


class Context(BaseModel, frozen=True):
    """What a design knows beyond its keys. It is worked out when the session config is read."""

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
    apps_before: bool = False
    apps_after: bool = False

    @property
    def has_other_apps(self) -> bool:
        return self.apps_before or self.apps_after


class Design(Settings):
    """The rules of one part of one treatment. The steps' keys are kept as extra fields.

    The defaults are the design of Kasberger et al. (2023) at δ = 0.9 and R = 40.
    """

    model_config = ConfigDict(extra="allow")

    context: Context = Context()

    delta: float = 0.9
    """The chance that a supergame goes on after a round, from 0 to 0.999."""
    reward: _Points = 40.0
    """R, the points of each if both cooperate. The payoffs must satisfy T > R > P > S; unless 2R >
    T + S there is a warning."""
    sucker: _Points = 12.0
    """S, the points for cooperating with a partner who defects."""
    temptation: _Points = 50.0
    """T, the points for defecting on a partner who cooperates."""
    punishment: _Points = 25.0
    """P, the points of each if both defect."""
    gain: float = Field(default=0.0, ge=0)
    """Above 0, the normalised gain g from defecting on a cooperator. It sets T to R + g (R − P)."""
    loss: float = Field(default=0.0, ge=0)
    """Above 0, the normalised loss l from being defected on. It sets S to P − l (R − P)."""
    noise: float = Field(default=0.0, ge=0, lt=0.5)
    """The chance that a choice is carried out as its opposite. A subject learns of changes to their
    own choice only."""
    monitoring: Annotated[Monitoring, Word] = "perfect"
    """Unless it is `perfect`, each side sees only a signal of the other's action, and is paid by
    the own action and that signal. `public` shows both signals to both sides, `private` only the
    one about the partner."""
    signal_error: float = Field(default=0.0, ge=0, lt=0.5)
    """The chance that a signal is wrong, under `public` or `private` monitoring."""

    supergames: int = Field(default=15, ge=1, le=1000)
    """The most supergames that are played, in each part."""
    time_limit_minutes: float = Field(default=120.0, ge=0)
    """Counted from a matching group's first supergame of a part, without outages. The supergame
    running then is played out and is the part's last. 0 is no limit."""
    termination: Annotated[Literal["random", "block", "fixed"], Word] = "random"
    """`random`: a draw after each round. `block`: subjects learn the draws after each block, and
    only rounds up to the end are paid. `fixed`: a known length."""
    block_length: int = Field(default=4, ge=1, le=1000)
    """Rounds in a block."""
    fixed_length: int = Field(default=10, ge=1, le=MOST_ROUNDS)
    """Rounds in a supergame of known length."""
    seed: str = Field(default="", max_length=40)
    """A whole number that decides all draws: lengths, pairs, noise, bots and lotteries. It is
    exported. With the same seed and δ, matching group 1 gets the same lengths in every lab session,
    and so on. Without one, each lab session draws its own."""
    lengths: Listed = ""
    """Pre-drawn lengths, a list for each matching group: `"3,12,1; 7,2,9"`. Each list needs an
    entry for every supergame, and follows the parts as they are listed. Where subjects meet only
    bots, the lists are used in turn. Without it, the lengths are drawn."""
    same_lengths: bool = False
    """Among treatments with the same δ, gives the first matching group of each the same lengths,
    and likewise the second, and so on. Single subjects who are seated at the same turn get them
    too. `lengths` then has one list for each such set of groups."""

    matching_group_size: int = Field(default=10, ge=0, le=MOST_SUBJECTS)
    """An even number, bots included. 0 puts all subjects in one group. A lab session has up to
    1,000 subjects."""
    matching: Annotated[Matching, Word] = "random"
    """Who meets whom in each supergame. `perfect_stranger` is refused with more supergames than
    possible partners."""
    grouping: Annotated[Literal["seats", "arrival"], Word] = "seats"
    """`seats`: subjects 1 to 10 are group 1, and so on. `arrival`: a group forms as soon as enough
    connected subjects have passed the quiz."""
    treatment: str = Field(default="", max_length=100)
    """The name in the export. By default it is `D9R40` for δ = 0.9 and R = 40, with suffixes for
    other payoffs, noise, monitoring, termination, matching, bots, steps and payment, and for the
    matching group's size unless that is 10 or all subjects. Give your own if treatments differ in
    anything else."""
    treatments: str = Field(default="", max_length=20_000)
    """Designs between subjects: `"low: delta=0.5, reward=32 | high: delta=0.9"`. Matching groups
    get them in turn; beside a treatment among people, one against bots gets `matching_group_size`
    subjects at a turn."""
    factors: str = Field(default="", max_length=20_000)
    """Treatments as all combinations of levels, up to 100: `dict(rival=dict(people={},
    bot=dict(opponent="TFT")), delta=[0.75, 0.9])`. A factor is a key with a list of values, or has
    named levels that each set keys. Each is a column of the decision table."""
    parts: str = Field(default="", max_length=20_000)
    """Designs within subjects, written like `treatments`. Each subject plays all parts, of which
    there are at most 20. Each has its own instructions, and a quiz on what has changed."""
    part_order: Annotated[Literal["fixed", "reversed", "counterbalanced", "balanced"], Word] = (
        "fixed"
    )
    """`fixed` plays the parts as listed. `counterbalanced` rotates them over the matching groups,
    so that each comes equally often in each place. `balanced`, a Williams square, also has each
    follow each other one equally often; an odd number of parts then has twice as many orders.
    Practice parts keep their places."""
    practice: bool = False
    """Set in one of the `parts`, this makes it unpaid. Analyses leave its rows out unless you ask
    for them."""

    opponent: Listed = ""
    """The player that each subject meets, or a list that is gone through again and again. `human`
    in the list is another subject. Without `human`, each subject is a matching group of their own
    and waits for nobody."""
    opponent_order: Annotated[Literal["fixed", "counterbalanced", "balanced"], Word] = "fixed"
    """`counterbalanced` has each of a treatment's matching groups begin one place further on in the
    list of opponents. `balanced` gives them the orders of a Williams square, as for parts."""
    bot_chance: float = Field(default=1.0, gt=0, le=1)
    """The chance that a matching group meets its `opponent` throughout. Otherwise it plays among
    people."""
    passive_subject: bool = False
    """Half of a matching group that meets bots only watch, and are paid the bots' points."""
    bots: Listed = ""
    """Bots as members of each matching group, the kinds in turn. Two bots that draw each other sit
    the supergame out."""
    bot_share: float = Field(default=0.0, ge=0, lt=1)
    """The share of `bots` in a matching group: 0.4 in groups of 10 is 6 subjects and 4 bots."""
    keep_bots: bool = False
    """False: each supergame has a new bot, with an empty memory and, for `q`, a new policy. True: a
    bot lasts the lab session, or the part."""
    partner_info: Annotated[Literal["identity", "chance"], Word] = "identity"
    """`identity`: subjects are told in each supergame what kind of partner they have. `chance`:
    they are told only the true chance of a bot, and a list of opponents is shuffled on each
    pass. A hidden bot takes as long as another subject of the matching group does."""
    bot_delay_seconds: Seconds = 0.0
    """The mean of a uniform pause before a bot's move. A hidden bot uses it only where no other
    subject of the matching group makes choices."""
    bot_deadline_seconds: float = Field(default=120.0, gt=0, le=3600)
    """After this long without an answer, the stand-in moves for the bot. A hidden bot has at most
    90% of `round_seconds`."""

    round_seconds: Seconds = 0.0
    """The deadline for a choice, after which the stand-in's move is stored as `deadline`. It also
    limits how long others wait for someone to leave a supergame's result. 0 is none."""
    step_seconds: Seconds = 0.0
    """The deadline for a step, such as a plan or a delegation, after which play goes on without an
    answer. With 0, steps during play have `round_seconds`. Consent, instructions, quiz and
    questionnaires have no deadline."""
    watch_seconds: Seconds = 1.5
    """The pause before each move that a delegate or a plan makes for a subject, so that they can
    follow the game."""
    reminder_seconds: float = Field(default=10.0, gt=0)
    """How long before the deadline the reminder appears; at most half of the time."""
    missed_deadlines: int = Field(default=3, ge=1)
    """After this many in a row, the subject counts as away."""
    gone_seconds: float = Field(default=300.0, gt=0)
    """A disconnected subject counts as away once someone has waited this long for them."""
    longest_wait_minutes: float = Field(default=20.0, gt=0)
    """The longest that anyone waits for another subject. Then a group starts with stand-ins, or the
    slow subject counts as away; with `arrival`, a subject without a group leaves with the fee."""
    stand_in: str = "TFT"
    """The strategy, one of the 25, that moves for subjects and bots who don't."""

    payment: Annotated[Literal["all", "random"], Word] = "all"
    """`all` supergames, or one drawn at `random` for each matching group and part from those it
    played. The draw is made when the last supergame is known, or all of the group have been
    removed."""
    participation_fee: float = Field(default=4.0, ge=0, le=1e9)
    """The fee for everyone who arrives. Negative points never cut into it."""
    real_world_currency_per_point: float = Field(default=0.003, ge=0, le=1e6)
    """The exchange rate. With the fee, the default design pays about 20 euros. A treatment can have
    its own, which oTree's Edit tab doesn't change."""
    round_up_to: float = Field(default=0.0, ge=0, le=1e6)
    """Round the total up to a multiple of this. 0 rounds to the nearest cent."""
    currency: _Label = "EUR"
    """As shown to subjects. `settings.py` sets it from `REAL_WORLD_CURRENCY_CODE`."""
    completion_link: str = Field(default="", max_length=2000)
    """An address on the payment page, for subjects who finished or found no group."""

    language: Annotated[Literal["en", "de"], Word] = "en"
    """The language of all that subjects read."""
    texts_file: str = ""
    """A file that replaces any of the texts; `pdlab texts` writes one to start from. It is read
    when the lab session is created."""
    questions_file: str = ""
    """A TOML file with your own consent form, quiz items and questionnaires. It is read when the
    lab session is created."""
    steps: Listed = ""
    """Python files in the lab folder with steps of your own, with semicolons between them. Their
    keys can be set like those here."""
    cooperate_label: _Label = "A"
    """What subjects see for C."""
    defect_label: _Label = "B"
    """What subjects see for D."""
    label_order: Annotated[Literal["cooperate_first", "defect_first", "random"], Word] = (
        "cooperate_first"
    )
    """The order in which the actions are shown. `random` draws it for each subject."""

    @classmethod
    def stored(cls, keys: Mapping[str, Any]) -> Self:
        """A design from a lab session's log. It isn't checked again, as the rules may change."""
        return cls.model_construct(**{**keys, "context": Context(**keys.get("context", {}))})

    @cached_property
    def game(self) -> Game:
        return Game(self.reward, self.delta, self.sucker, self.temptation, self.punishment)

    @cached_property
    def rules(self) -> Rules:
        return Rules(
            self.game,
            self.noise,
            known_length=self.fixed_length if self.termination == "fixed" else None,
            block_length=self.block_length if self.termination == "block" else None,
            monitoring=self.monitoring,
            signal_error=self.signal_error,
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
        return not self.opponents or HUMAN in self.opponents or self.bot_chance < 1

    @property
    def computer_chance(self) -> float:
        """The chance, before any play, that the partner of someone who chooses is a bot."""
        if not self.opponents:
            bots = len(self.group_bots)
            return bots / (self.matching_group_size - 1) if bots else 0.0
        chance = self.bot_chance * (1 - self.opponents.count(HUMAN) / len(self.opponents))
        if self.passive_subject:  # Beside a bot only half of the subjects choose.
            return chance / (2 - chance)
        return chance

    @property
    def pairing(self) -> Matching:
        """The matching as subjects meet it: a group of two has only one way to pair up."""
        return "fixed" if self.matching_group_size == 2 else self.matching

    @property
    def hides_partner(self) -> bool:
        return self.partner_info == "chance"

    @cached_property
    def name(self) -> str:
        """The `treatment` in the export. Designs that would be played differently differ in it."""
        usual = (self.sucker, self.temptation, self.punishment) == (12, 50, 25)
        usual_size = self.matching_group_size == 10 or self.context.one_group
        grouped = self.people + len(self.group_bots) > 1
        applies = {
            self.game.label: True,
            f"S{self.sucker:g}T{self.temptation:g}P{self.punishment:g}": not usual,
            f"noise{self.noise:g}": self.noise,
            f"{self.monitoring}{self.signal_error:g}": self.signal_error,
            f"block{self.block_length}": self.termination == "block",
            f"length{self.fixed_length}": self.termination == "fixed",
            f"group{self.matching_group_size}": grouped and not usual_size,
            self.matching: self.matching != "random",
            f"vs-{'+'.join(self.opponents)}": self.opponents,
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

    def label(self, action: Action) -> str:
        return self.cooperate_label if action == "C" else self.defect_label

    def length(self, seed: int, group: int, supergame: int) -> int:
        """The rounds that count in a supergame, where no list of lengths is given."""
        return self.rules.known_length or draw_length(self.delta, seed, group, supergame)

    def all_lengths(self, seed: int, group: int) -> list[int]:
        """The `length` of each of a matching group's supergames."""
        if known := self.rules.known_length:
            return [known] * self.supergames
        return draw_lengths(self.delta, seed, group, self.supergames)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.rules.game.delta > 0.999:
            raise PdlabError(f"delta is {self.delta:g}; in the lab it can be at most 0.999.")
        if strategy(self.stand_in).name not in STRATEGIES:
            raise PdlabError(f"stand_in must be one of {', '.join(STRATEGIES)}.")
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
