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
    game: str = Field(default="", max_length=1000)
    """Another stage game in place of the prisoner's dilemma, such as `bertrand?players=3`."""
    moves: Annotated[Literal["simultaneous", "sequential"], Word] = "simultaneous"
    """`sequential`: the roles move in their order, and each sees the earlier moves."""
    noise: float = Field(default=0.0, ge=0, lt=0.5)
    """The chance that a choice is carried out as its opposite. A subject learns of changes to their
    own choice only."""
    monitoring: Annotated[Monitoring, Word] = "perfect"
    """Unless it is `perfect`, each side sees only a signal of the other's action, and is paid by
    the own action and that signal. `public` shows both signals to both sides, `private` only the
    one about the partner."""
    signal_error: float = Field(default=0.0, ge=0, lt=0.5)
    """The chance that a signal is wrong, under `public` or `private` monitoring."""


class LengthKeys(Settings):
    """How many supergames there are, and how long each is."""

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
    certain_rounds: int = Field(default=1, ge=0, le=1000)
    """The rounds that every supergame has, under `random` termination. The first draw comes after
    the last of them."""
    discounted: bool = False
    """Multiplies the points of certain round t by δ^(t − 1). Later rounds keep the weight of the
    last certain one, so that incentives are those of a random end from round 1."""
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


class MatchingKeys(Settings):
    """Who plays with whom."""

    matching_group_size: int = Field(default=10, ge=0, le=MOST_SUBJECTS)
    """A multiple of the game's players, `bots` included. Where they don't divide the default, it
    is raised to the next multiple: 12 for three or four players. 0 puts all subjects in one group.
    A lab session has up to 1,000 subjects."""
    matching: Annotated[Matching, Word] = "random"
    """Who meets whom in each supergame. `perfect_stranger` is refused with more supergames than
    possible partners. `each_round` matches at random again in every round."""
    roles: Annotated[Literal["drawn", "kept"], Word] = "drawn"
    """Where roles differ: whether a subject's is `drawn` with the partners, or `kept` in all
    supergames of a part."""
    grouping: Annotated[Literal["seats", "arrival"], Word] = "seats"
    """`seats`: subjects 1 to 10 are group 1, and so on. `arrival`: a group forms as soon as enough
    connected subjects have passed the quiz."""


class TreatmentKeys(Settings):
    """The treatments and parts."""

    treatment: str = Field(default="", max_length=100)
    """The name in the export. By default it is `D9R40` for δ = 0.9 and R = 40, with suffixes for
    other payoffs, noise, monitoring, termination, matching, bots, steps, payment, the exchange
    rate, labels, language and deadlines, and for the matching group's size unless that is 10 or all
    subjects. Give your own if treatments differ in anything else."""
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
    for them. It is the default for a part named `practice`."""


class BotKeys(Settings):
    """The computer players that subjects meet."""

    opponent: Listed = ""
    """The player that each subject meets, or a list that is gone through again and again. `human`
    in the list is another subject. Without `human`, each subject is a matching group of their own
    and waits for nobody."""
    opponent_seats: int = Field(default=0, ge=0)
    """In a game of three or more, how many of a match's players are the `opponent`. Subjects from
    the matching group take the other seats. 0 is all seats but one."""
    opponent_order: Annotated[Literal["fixed", "counterbalanced", "balanced"], Word] = "fixed"
    """`counterbalanced` has each of a treatment's matching groups begin one place further on in the
    list of opponents. `balanced` gives them the orders of a Williams square, as for parts."""
    bot_chance: float = Field(default=1.0, gt=0, le=1)
    """The chance that a matching group meets its `opponent` throughout. Otherwise it plays among
    people."""
    passive_subject: bool = False
    """For each `opponent` in a match, one subject of the matching group only watches, and is paid
    that bot's points. In a game of two, that is half of them."""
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


class DeadlineKeys(Settings):
    """How long anybody waits, and who moves for the absent."""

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
    """The strategy that moves for subjects and bots who don't: one of the 25 or, in another game,
    a built-in one such as `Grim`, `Repeat` or `always:ACTION`. Where TFT has no meaning, the
    default is `random`."""


class PaymentKeys(Settings):
    """What subjects are paid."""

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
    """Round the total up to a multiple of this. 0 rounds to the nearest cent, or to a whole unit
    in a currency without cents, such as `JPY`."""
    currency: _Label = "EUR"
    """As shown to subjects. `settings.py` sets it from `REAL_WORLD_CURRENCY_CODE`."""
    completion_link: str = Field(default="", max_length=2000)
    """An address on the payment page, for subjects who finished or found no group."""


class TextKeys(Settings):
    """What subjects read and are asked."""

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
    """What subjects see for C, or for the first of a game's two actions."""
    defect_label: _Label = "B"
    """What subjects see for D, or for the second."""
    action_labels: Listed = ""
    """What subjects see for each action, in the game's order: `"X; Y; Z"`. Without it, numbers
    stand for themselves, and three or more other actions are called A, B, C and so on."""
    label_order: Annotated[Literal["cooperate_first", "defect_first", "random"], Word] = (
        "cooperate_first"
    )
    """The order in which the actions are shown. `random` draws it for each subject."""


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
