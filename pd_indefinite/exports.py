"""The exports. Each is read afresh from the database, so it shows what is really stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from bots.facts import transcript_rows
from pd_game.rules.lengths import format_lengths
from pd_game.table import TABLE_VERSION
from pd_indefinite.ledger import read_lab
from pd_indefinite.models import Player
from pd_indefinite.results import earnings_of, terms_of
from pd_lab.config.keys import DEFAULTS
from pd_lab.config.setup import common_keys
from pd_lab.config.variants import read_variants
from pd_lab.design.keys import PAYOFF_KEYS
from pd_lab.log.model import Group
from pd_lab.output import overview, rows
from pd_lab.output.columns import DECISION_COLUMNS
from pd_lab.output.rows import Row
from pd_lab.play.state import Lab

Table = Iterator[Sequence[Any]]

_ANSWERS = ("consent", "quiz_attempts", "quiz_passed", "age", "gender", "studies", "approach")
_WHO = ("session", "subject", "seat_label", "participant_code", "status")
_ELSEWHERE = {"seed", "lengths", "treatment", "treatments", "factors"}
_CONFIG = [key for key in DEFAULTS if key not in _ELSEWHERE]
_SUBJECT_COLUMNS = (
    *(*_WHO, "treatment", "matching_group", *_ANSWERS, "quiz_mistakes", "quiz_answers"),
    *("seed", "lengths", *(f"config_{key}" for key in _CONFIG), "table_version"),
    *("demo", "left_at", "part_order"),
)
_PAYMENT_COLUMNS = (
    *(*_WHO, "points", "belief_points", "paid_supergame", "amount", "currency", "final"),
    *("participation_fee", "real_world_currency_per_point", "table_version"),
    *("demo", "other_apps_points", "all_points"),
)
_TRANSCRIPT_COLUMNS = (
    *("session", "subject", "player_type", "partner", "supergame", "round", "role", "text"),
    *("thinking", "model", "settings", "prompt_version", "cooperate_label", "first_label"),
    *("input_tokens", "output_tokens", "reasoning_tokens", "table_version", "demo", "purpose"),
)


def custom_export(players: Iterable[Player]) -> Table:
    """The decision table."""
    return _table(players, DECISION_COLUMNS, lambda lab, same: rows.decision_rows(lab, _code(same)))


def custom_export_choices(players: Iterable[Player]) -> Table:
    """Every stored choice, also of a round that was never finished."""
    return _table(
        players, rows.CHOICE_COLUMNS, lambda lab, same: rows.choice_rows(lab, _code(same))
    )


def custom_export_answers(players: Iterable[Player]) -> Table:
    """Every answer to every step, with its time: each quiz attempt and each message too."""
    return _table(
        players, rows.ANSWER_COLUMNS, lambda lab, same: rows.answer_rows(lab, _code(same))
    )


def custom_export_subjects(players: Iterable[Player]) -> Table:
    """Consent, quiz and questionnaire, and the design that each subject met."""
    return _table(players, _SUBJECT_COLUMNS, _subject_rows)


def custom_export_payments(players: Iterable[Player]) -> Table:
    """What each subject is paid."""
    return _table(players, _PAYMENT_COLUMNS, payment_rows)


def custom_export_transcripts(players: Iterable[Player]) -> Table:
    """What language models were told and what they answered, and other bots' notes."""
    return _table(players, _TRANSCRIPT_COLUMNS, _transcript_rows)


def payment_rows(lab: Lab, players: list[Player]) -> Iterator[Row]:
    """A row for each subject, by seat label, as the experimenter goes round the room."""
    terms = terms_of(players[0].session)
    for player in sorted(
        players, key=lambda p: (not p.participant.label, p.participant.label or "")
    ):
        subject = lab.subjects[player.id_in_group]
        group = subject.group
        earned = earnings_of(player, lab, terms)
        drawn = [run.paid_supergame for run in group.runs if run.paid_supergame] if group else []
        yield _who(lab, player) | {
            "points": earned.points,
            "belief_points": 0.0,
            **{f"{step}_points": points for step, points in earned.step_points.items()},
            **{f"{step}_amount": paid for step, paid in earned.step_money.items()},
            "paid_supergame": " ".join(map(str, drawn)),
            "amount": earned.amount,
            "currency": lab.designs[0].currency,
            "final": earned.final,
            "participation_fee": terms.fee,
            "real_world_currency_per_point": terms.under(lab.part_of(subject).design).rate,
            "other_apps_points": earned.other_apps_points,
            "all_points": earned.all_points,
        }


def _table(
    players: Iterable[Player],
    columns: Sequence[str],
    rows_of: Callable[[Lab, list[Player]], Iterable[Row]],
) -> Table:
    """The header and the rows. Columns that only some designs have follow the fixed ones."""
    header = dict.fromkeys(columns)
    lines = []
    in_order = sorted(players, key=lambda player: (player.subsession_id, player.id_in_group))
    for subsession_id, grouped in groupby(in_order, lambda player: player.subsession_id):
        if lab := read_lab(subsession_id):
            same = list(grouped)
            constant = {"table_version": TABLE_VERSION, "demo": bool(same[0].session.is_demo)}
            for row in rows_of(lab, same):
                row |= constant
                if not row.keys() <= header.keys():
                    header |= dict.fromkeys(row)
                lines.append(list(map(row.get, header)))
    yield list(header)
    for line in lines:
        yield line + [None] * (len(header) - len(line))


def _code(players: list[Player]) -> str:
    return str(players[0].session.code)


def _who(lab: Lab, player: Player) -> Row:
    subject = lab.subjects[player.id_in_group]
    return {
        "session": player.session.code,
        "subject": subject.number,
        "seat_label": player.participant.label,
        "participant_code": player.participant.code,
        "status": overview.status(lab, subject),
    }


def _subject_rows(lab: Lab, players: list[Player]) -> Iterator[Row]:
    configs = [common_keys([part.design for part in arm]) for arm in lab.arms]
    for config, arm in zip(configs, lab.arms, strict=True):
        if all(part.design.game for part in arm):
            config |= dict.fromkeys(PAYOFF_KEYS)
    for player in players:
        subject = lab.subjects[player.id_in_group]
        group, designs = subject.group, [part.design for part in lab.arms[subject.treatment]]
        design = next(design for design in designs if not design.practice)
        yield {
            **rows.subject_answers(lab, subject),
            **_who(lab, player),
            **{f"config_{key}": configs[subject.treatment][key] for key in _CONFIG},
            "treatment": design.name,
            **design.levels,
            "matching_group": group.number if group else None,
            "seed": lab.seed,
            "lengths": format_lengths([_listed_lengths(group)]) + ";" if group else None,
            "left_at": overview.left_at(lab, subject),
            "part_order": " > ".join(design.context.part for design in designs),
        }


def _listed_lengths(group: Group) -> list[int]:
    """A group's lengths as the key `lengths` takes them: by the parts as they are listed."""
    names = [design.context.part for design in group.designs]
    listed = list(read_variants(group.designs[0].parts, "part")) or names
    return [length for name in listed for length in group.lengths(names.index(name) + 1)]


def _transcript_rows(lab: Lab, players: list[Player]) -> Iterator[Row]:
    for who, player, notes in rows.bot_notes(lab, _code(players)):
        for row in transcript_rows(player, notes):
            yield row | who
