"""The decision table: a row per player and round, and what each of its columns holds.

The readers, the exports, a package's codebook and docs/reference/formats.md all follow these
definitions. A step defines its own columns, and pd_lab/output/columns.py puts the two together.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

TABLE_VERSION = 1

HUMAN = "human"
"""The `player_type` of a person."""

SEPARATOR = ";"
"""What stands between the actions in `others_actions`."""

# The values of `decided_by`.
BY_PLAYER, BY_DEADLINE, BY_STAND_IN = "player", "deadline", "stand_in"
BY_DELEGATE, BY_PLAN = "delegate", "plan"
DECIDERS = (BY_PLAYER, BY_DEADLINE, BY_STAND_IN, BY_DELEGATE, BY_PLAN)

Kind = Literal["id", "name", "text", "choice", "action", "flag", "whole", "number", "chance"]
"""What a column holds. An `id` stays text even if it looks like a number. A `name` is set by the
experimenter or a program, and `text` is written by a player. A `choice` is one of the column's
`values`, a `flag` is 0 or 1, and a `chance` lies between the two."""


@dataclass(frozen=True)
class Column:
    """A column of pdlab's tables.

    Args:
        name: Its header.
        kind: What it holds.
        meaning: A description. The first sentence, of at most 80 characters, is also the
            variable's label in Stata and R.
        values: What a `choice` can be.
        per_subject: Whether it stands in the table of subjects, and not in the decision table.
        private: Whether it could identify someone, so that a package leaves it out.
    """

    name: str
    kind: Kind
    meaning: str
    values: tuple[str, ...] = ()
    per_subject: bool = False
    private: bool = False


def names(columns: Iterable[Column], *kinds: Kind) -> tuple[str, ...]:
    """The names of the columns, or of those of the given kinds."""
    return tuple(column.name for column in columns if not kinds or column.kind in kinds)


CORE = (
    Column("session", "id", "Lab session."),
    Column("treatment", "id", "Treatment."),
    Column("matching_group", "id", "Matching group. Partners were drawn only within it."),
    Column("subject", "id", "Subject, identified within a treatment and lab session."),
    Column("partner", "id", "The partner, numbered as subject is."),
    Column("supergame", "whole", "Supergame (match). Numbering continues across parts."),
    Column("round", "whole", "Round within the supergame, from 1."),
    Column("action", "action", "The action that was carried out."),
    Column("partner_action", "action", "The partner's action that was carried out."),
    Column("intended_action", "action", "The choice before noise. It is what analyses score."),
    Column("payoff", "number", "Points earned in this round."),
    Column("delta", "chance", "Continuation probability. Blank where the length is known."),
    Column("R", "number", "Points if both cooperate."),
    Column("S", "number", "Points of a lone cooperator."),
    Column("T", "number", "Points of a lone defector."),
    Column("P", "number", "Points if both defect."),
    Column("player_type", "name", "Who plays: human, or a computer player's name."),
    Column(
        "partner_type",
        "name",
        "Who the partner is: human, or a computer player's name. With several partners, each type "
        "is listed once, as in TFT+human.",
    ),
    Column("policy", "name", "The trained policy that played."),
    Column("opening", "name", "The state in which the trained policy began."),
    Column("partner_policy", "name", "The partner's trained policy."),
    Column("partner_opening", "name", "The state in which the partner's trained policy began."),
    Column(
        "decided_by",
        "choice",
        "Who made this choice. A stand-in's rows keep the subject whose place it took.",
        DECIDERS,
    ),
    Column("partner_decided_by", "choice", "Who made the partner's choice.", DECIDERS),
    Column(
        "response_ms",
        "number",
        "Milliseconds from the round's opening to the stored choice. Measured on the server, "
        "they include the network and the half second with locked buttons.",
    ),
    Column(
        "paid",
        "flag",
        "1 if the round's points became money. A bot's do only if they go to a passive subject. "
        "Blank until the paid supergame is drawn.",
    ),
    Column("after_end", "flag", "1 for rounds of a block that came after the supergame's end."),
    Column("belief", "chance", "Stated chance that the partner cooperates, from 0 to 1."),
    Column("cooperate_label", "name", "The label that meant cooperation to this player."),
    Column("first_label", "name", "The label that was shown first."),
    Column("conversation", "text", "A language model's transcript."),
    Column("bot_policy", "name", "A learning bot's greedy action in each state, at this decision."),
    Column("prediction", "action", "The action that a bot expected of its partner in this round."),
)
"""The columns that the lab and simulations have in common, in the order in which they stand."""

OF_OTHER_GAMES = (
    Column("game", "name", "The stage game, unless it is the dilemma with simultaneous moves."),
    Column("role", "whole", "The player's role, from 1. Sequential moves are made in this order."),
    Column("group", "id", "Those who play this round together, within the matching group."),
    Column(
        "others_actions",
        "name",
        "The others' actions in role order, separated by semicolons. With more than two players "
        "it replaces partner_action.",
    ),
)
"""The columns that other games and sequential moves add."""

OF_CERTAIN_ROUNDS = (
    Column("certain_rounds", "whole", "Rounds that every supergame had, before delta applied."),
    Column(
        "payoff_weight",
        "number",
        "The discount weight of this round. It is already in payoff.",
    ),
)
"""The columns that a lab session adds if its first rounds are certain, and if it discounts them."""

OF_MODELS = (
    Column("llm_prompts", "name", "The folder of a language model's own templates."),
    Column(
        "llm_labels",
        "name",
        "A language model's label for each action, in the order shown, such as B=J;A=F. "
        "Absent in the dilemma and for numbers.",
    ),
)
"""The columns that a language model's `details` add where they apply."""

OF_OTHER_FILES = (
    Column("g", "number", "Gain from defecting against a cooperator, (T - R)/(R - P)."),
    Column("l", "number", "Loss from cooperating against a defector, (P - S)/(R - P)."),
)
"""The columns from which the readers work out the game, in other people's files."""

SIDE = Column("side", "whole", "Which of the two players of the original row this is.")

OF_THE_LAB = (
    Column("belief_points", "number", "Points won by the stated belief. They count if paid is 1."),
    Column("guessed_computer", "flag", "1 if the subject guessed that this partner was a bot."),
    Column("complete", "flag", "0 if the supergame is still running or was left unfinished."),
    Column("termination", "name", "How supergames ended."),
    Column("noise", "chance", "Chance that another action than the intended one was carried out."),
    Column("matching", "name", "How partners were drawn."),
    Column("partner_info", "name", "What subjects were told about who their partner is."),
    Column("seed", "whole", "Seed of the random draws."),
    Column("table_version", "whole", "Version of pdlab's table format."),
)
"""The columns that each lab session adds."""

OF_FAILED_GAMES = (
    Column("failure", "text", "Why this simulated game ended early, if it did.", private=True),
    Column("failed_games", "whole", "How many of the treatment's games ended early."),
)
"""The columns that a simulation adds, beside `complete`, if a player had no move to give."""

STAGES = (
    Column(
        "demo",
        "flag",
        "1 for a demo, a rehearsal or a plan. Analyses leave it out if there is other play.",
    ),
    Column("part", "name", "The part of the lab session."),
    Column("part_number", "whole", "The part's place in this subject's order."),
    Column("practice", "flag", "1 for practice."),
)
"""The columns that say to which stage of a study a row belongs."""

COLUMNS = names(CORE)

REQUIRED = ("subject", "supergame", "round", "action", "partner_action")

DETAILS = ("policy", "opening", "cooperate_label", "first_label", "conversation")
"""The columns that a player's `details` can fill for a whole supergame."""

ROUND_DETAILS = ("bot_policy", "prediction")
"""The columns that a player's `details` can fill anew with each choice."""


def others_type(player_types: Iterable[str]) -> str:
    """The `partner_type` of someone who meets these players: each kind once, with + between."""
    return "+".join(sorted(set(player_types)))


def names_practice(part: str) -> bool:
    """Whether a part's name says that it is practice, as "Practice 2" does."""
    return re.match(r"practi[cs]e(?![a-z])", part.lower()) is not None


def spreadsheet_text(text: str) -> str:
    """`text` with a leading apostrophe if a spreadsheet would run it as a formula."""
    runs = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if runs else text
