"""The keys of a session config, grouped by what they configure. Each step brings its own.

The string under a key describes it in docs/reference/config.md, once docs/config_tables.py has
been run.
"""

import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from pd_game.player import Monitoring
from pd_game.rules.matching import Matching

MOST_SUBJECTS = 1000
MOST_ROUNDS = 10_000

PAYOFF_KEYS = ("gain", "loss", "reward", "sucker", "temptation", "punishment")
"""The keys that give the prisoner's dilemma, unless `game` names another."""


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


class GameKeys(Settings):
    """The stage game, δ and the errors in a round."""

    delta: float = 0.9
    """The continuation probability after each round, from 0 to 0.999."""
    reward: _Points = 40.0
    """R, the points if both cooperate. T > R > P > S is required. Unless 2R > T + S, there is a
    warning."""
    sucker: _Points = 12.0
    """S, the points of a lone cooperator."""
    temptation: _Points = 50.0
    """T, the points of a lone defector."""
    punishment: _Points = 25.0
    """P, the points if both defect."""
    gain: float = Field(default=0.0, ge=0)
    """If above 0, the normalised gain g. It sets T to R + g (R − P)."""
    loss: float = Field(default=0.0, ge=0)
    """If above 0, the normalised loss l. It sets S to P − l (R − P)."""
    game: str = Field(default="", max_length=1000)
    """Another stage game, such as `bertrand?players=3`."""
    moves: Annotated[Literal["simultaneous", "sequential"], Word] = "simultaneous"
    """`sequential`: the roles move in order, and see the earlier moves."""
    noise: float = Field(default=0.0, ge=0, lt=0.5)
    """The chance that a choice is reversed. Subjects learn only of their own reversals."""
    monitoring: Annotated[Monitoring, Word] = "perfect"
    """Unless `perfect`, each player sees only a signal of the other's action, and is paid by their
    own action and that signal. `public` shows both signals to both."""
    signal_error: float = Field(default=0.0, ge=0, lt=0.5)
    """The chance that a signal is wrong."""


class LengthKeys(Settings):
    """How many supergames there are, and how long each is."""

    supergames: int = Field(default=15, ge=1, le=1000)
    """The most supergames in each part."""
    time_limit_minutes: float = Field(default=120.0, ge=0)
    """The supergame running at this time is the part's last. It counts from a matching group's
    first supergame of the part, without outages. 0 is no limit."""
    termination: Annotated[Literal["random", "block", "fixed"], Word] = "random"
    """`random`: a draw after each round. `block`: draws are revealed after each block, and rounds
    past the end are unpaid. `fixed`: a known length."""
    block_length: int = Field(default=4, ge=1, le=1000)
    """Rounds in a block."""
    fixed_length: int = Field(default=10, ge=1, le=MOST_ROUNDS)
    """Rounds under `fixed` termination."""
    certain_rounds: int = Field(default=1, ge=0, le=1000)
    """Rounds before the first draw, under `random` termination."""
    discounted: bool = False
    """Multiplies the points of certain round t by δ^(t − 1). Later rounds keep the last weight, so
    incentives equal those of a random end from round 1."""
    seed: str = Field(default="", max_length=40)
    """A whole number that decides all draws, and is exported. The same seed and δ give each
    matching group the same lengths in every lab session. By default it is drawn."""
    lengths: Listed = ""
    """Pre-drawn lengths, one list per matching group: `"3,12,1; 7,2,9"`. A list covers every
    supergame, with the parts as listed. Subjects who meet only bots get the lists in turn."""
    same_lengths: bool = False
    """Gives the same lengths to the nth matching group of all treatments with the same δ, and to
    single subjects seated at the same turn. `lengths` then has one list per such set."""


class MatchingKeys(Settings):
    """Who plays with whom."""

    matching_group_size: int = Field(default=10, ge=0, le=MOST_SUBJECTS)
    """A multiple of the game's players, `bots` included. So set it for three or four players.
    0 is one group for all. A lab session has up to 1,000 subjects."""
    matching: Annotated[Matching, Word] = "random"
    """How partners are drawn for each supergame. `perfect_stranger` needs a new partner for each.
    `each_round` rematches at random every round."""
    roles: Annotated[Literal["drawn", "kept"], Word] = "drawn"
    """Whether a role is `drawn` with the partners, or `kept` for a whole part."""
    grouping: Annotated[Literal["seats", "arrival"], Word] = "seats"
    """`seats`: subjects 1 to 10 are group 1, and so on. `arrival`: groups form as connected
    subjects pass the quiz."""


class TreatmentKeys(Settings):
    """The treatments and parts."""

    treatment: str = Field(default="", max_length=100)
    """The name in the export. The default is `D9R40` for δ = 0.9 and R = 40. Suffixes mark other
    payoffs, noise, monitoring, termination, matching, bots, steps, payment, exchange rate, labels,
    language, deadlines, and a group size other than 10 or all subjects. Name treatments that differ
    in anything else."""
    treatments: str = Field(default="", max_length=20_000)
    """Between-subject designs: `"low: delta=0.5, reward=32 | high: delta=0.9"`. Matching groups get
    them in turn. Beside a treatment among people, one against bots gets `matching_group_size`
    subjects per turn."""
    factors: str = Field(default="", max_length=20_000)
    """A factorial design of up to 100 treatments: `dict(rival=dict(people={},
    bot=dict(opponent="TFT")), delta=[0.75, 0.9])`. A factor is a key with values, or has named
    levels that set keys. Each becomes a column of the decision table. `treatments` can give a cell
    further keys: `"bot-delta0.9: real_world_currency_per_point=0.002"`."""
    parts: str = Field(default="", max_length=20_000)
    """Within-subject designs, written like `treatments`. Each subject plays all parts, at most
    20."""
    part_order: Annotated[Literal["fixed", "reversed", "counterbalanced", "balanced"], Word] = (
        "fixed"
    )
    """`fixed` plays the parts as listed. `counterbalanced` rotates them over the matching groups.
    `balanced` uses a Williams square. Practice parts keep their places."""
    practice: bool = False
    """Makes a part unpaid, and analyses leave it out by default. It is true for a part named
    `practice`."""


class BotKeys(Settings):
    """The computer players that subjects meet."""

    opponent: Listed = ""
    """The player that each subject meets, or a list that repeats. `human` is another subject.
    Without `human`, each subject is their own matching group."""
    opponent_seats: int = Field(default=0, ge=0)
    """With three or more players, how many are the `opponent`. The rest are subjects. 0 is all but
    one."""
    opponent_order: Annotated[Literal["fixed", "counterbalanced", "balanced"], Word] = "fixed"
    """`counterbalanced` rotates the list of opponents over a treatment's matching groups.
    `balanced` uses a Williams square."""
    bot_chance: float = Field(default=1.0, gt=0, le=1)
    """The chance that a matching group meets its `opponent` throughout, instead of people."""
    passive_subject: bool = False
    """For each `opponent` in a match, one subject of the matching group only watches, and is paid
    that bot's points."""
    bots: Listed = ""
    """Bots that join each matching group, the kinds in turn. Two bots that are paired sit the
    supergame out."""
    bot_share: float = Field(default=0.0, ge=0, lt=1)
    """The share of `bots`: 0.4 in groups of 10 is 6 subjects and 4 bots."""
    keep_bots: bool = False
    """Whether a bot lasts the whole part. Otherwise each supergame has a new one, with an empty
    memory and, for `q`, a new policy."""
    partner_info: Annotated[Literal["identity", "chance"], Word] = "identity"
    """`identity`: subjects are told their kind of partner in each supergame. `chance`: they are
    told only the true chance of a bot. A list of opponents is then shuffled on each pass, and a bot
    takes as long as another subject."""
    bot_delay_seconds: Seconds = 0.0
    """The mean of a uniform pause before a bot's move. A hidden bot uses it only if no other
    subject of the group is choosing."""
    bot_deadline_seconds: float = Field(default=120.0, gt=0, le=3600)
    """After this long, the stand-in moves for the bot. A hidden bot has at most 90% of
    `round_seconds`."""


class DeadlineKeys(Settings):
    """How long anybody waits, and who moves for the absent."""

    round_seconds: Seconds = 0.0
    """The deadline for a choice, after which the stand-in's move is stored as `deadline`. It also
    limits the time on a supergame's result while others wait. 0 is none."""
    step_seconds: Seconds = 0.0
    """The deadline for a step in play, such as a plan. Play then goes on without an answer. 0 means
    `round_seconds`. Consent, instructions, quiz and questionnaires have none."""
    watch_seconds: Seconds = 1.5
    """The pause before each move by a delegate or a plan, so that the subject can follow."""
    reminder_seconds: float = Field(default=10.0, gt=0)
    """How long before the deadline a reminder appears, at most half the time."""
    missed_deadlines: int = Field(default=3, ge=1)
    """After this many in a row, the subject counts as away."""
    gone_seconds: float = Field(default=300.0, gt=0)
    """A disconnected subject counts as away once someone has waited this long for them."""
    longest_wait_minutes: float = Field(default=20.0, gt=0)
    """The longest wait for another subject. Then a group starts with stand-ins, or the slow subject
    counts as away. With `arrival`, a subject without a group leaves with the fee."""
    stand_in: str = "TFT"
    """The strategy that moves for subjects and bots who don't: one of the 25, or a built-in one of
    another game, such as `Grim`. Where TFT has no meaning, the default is `random`."""


class PaymentKeys(Settings):
    """What subjects are paid."""

    payment: Annotated[Literal["all", "random"], Word] = "all"
    """Pay `all` supergames, or one at `random` for each matching group and part. It is drawn from
    those played, once the last is known or the whole group is removed."""
    participation_fee: float = Field(default=4.0, ge=0, le=1e9)
    """The show-up fee. Negative points never reduce it."""
    real_world_currency_per_point: float = Field(default=0.003, ge=0, le=1e6)
    """The exchange rate. With the fee, the default design pays about 20 euros. A treatment can have
    its own, which oTree's Edit tab doesn't change."""
    round_up_to: float = Field(default=0.0, ge=0, le=1e6)
    """Rounds the total up to a multiple of this. 0 rounds to the nearest cent, or unit in a
    currency such as `JPY`."""
    currency: _Label = "EUR"
    """As shown to subjects. `settings.py` sets it from `REAL_WORLD_CURRENCY_CODE`."""
    completion_link: str = Field(default="", max_length=2000)
    """An address on the payment page, for subjects who finished or found no group."""


class TextKeys(Settings):
    """What subjects read and are asked."""

    language: Annotated[Literal["en", "de"], Word] = "en"
    """The language of all that subjects read."""
    texts_file: str = ""
    """A file of your own texts. `pdlab texts` writes one to edit."""
    questions_file: str = ""
    """A TOML file with your own consent form, quiz items and questionnaires."""
    steps: Listed = ""
    """Python files in the lab folder with your own steps, separated by semicolons. Their keys work
    like these."""
    cooperate_label: _Label = "A"
    """What subjects see for C, or for the first of a game's two actions."""
    defect_label: _Label = "B"
    """What subjects see for D, or for the second."""
    action_labels: Listed = ""
    """A label for each action, in the game's order: `"X; Y; Z"`. By default numbers stay numbers,
    and three or more other actions are A, B, C and so on."""
    label_order: Annotated[Literal["cooperate_first", "defect_first", "random"], Word] = (
        "cooperate_first"
    )
    """The order of the actions on screen. `random` draws it for each subject."""


GROUPS: tuple[type[Settings], ...] = (
    GameKeys,
    LengthKeys,
    MatchingKeys,
    TreatmentKeys,
    BotKeys,
    DeadlineKeys,
    PaymentKeys,
    TextKeys,
)
