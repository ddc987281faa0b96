"""The exports. Each is read afresh from the database, so it shows what is really stored."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from pd_game.lab import rows
from pd_game.lab.design import DEFAULTS
from pd_game.lab.earnings import earnings
from pd_game.lab.rows import Row
from pd_game.lab.state import Lab
from pd_game.lengths import format_lengths
from pd_game.table import TABLE_VERSION
from pd_indefinite.ledger import read_lab, terms_of
from pd_indefinite.models import Player

Table = Iterator[Sequence[Any]]

_ANSWERS = ("consent", "quiz_attempts", "quiz_passed", "age", "gender", "studies", "approach")
_WHO = ("session", "subject", "seat_label", "participant_code", "status")
_ELSEWHERE = {
    *("seed", "lengths", "treatment", "treatments"),
    *("participation_fee", "real_world_currency_per_point"),
}
_CONFIG = [key for key in DEFAULTS if key not in _ELSEWHERE]
_SUBJECT_COLUMNS = (
    *(*_WHO, "treatment", "matching_group", *_ANSWERS, "quiz_mistakes", "quiz_answers"),
    *("seed", "lengths", *(f"config_{key}" for key in _CONFIG), "table_version"),
)
_PAYMENT_COLUMNS = (
    *(*_WHO, "points", "belief_points", "paid_supergame", "amount", "currency", "final"),
    *("participation_fee", "real_world_currency_per_point", "table_version"),
)
_TRANSCRIPT_COLUMNS = (
    *("session", "subject", "player_type", "partner", "supergame", "round", "role", "text"),
    *("thinking", "model", "settings", "prompt_version", "cooperate_label", "first_label"),
    *("input_tokens", "output_tokens", "reasoning_tokens", "table_version"),
)


def _table(
    players: Iterable[Player],
    columns: Sequence[str],
    rows_of: Callable[[Lab, list[Player]], Iterable[Row]],
) -> Table:
    yield columns
    in_order = sorted(players, key=lambda player: (player.subsession_id, player.id_in_group))
    for subsession_id, same in groupby(in_order, lambda player: player.subsession_id):
        if lab := read_lab(subsession_id):
            for row in rows_of(lab, list(same)):
                row["table_version"] = TABLE_VERSION
                yield list(map(row.get, columns))


def _code(players: list[Player]) -> str:
    return str(players[0].session.code)


def custom_export(players: Iterable[Player]) -> Table:
    """The decision table."""
    return _table(
        players, rows.DECISION_COLUMNS, lambda lab, same: rows.decision_rows(lab, _code(same))
    )


def custom_export_choices(players: Iterable[Player]) -> Table:
    """Every stored choice, also of a round that was never finished."""
    return _table(
        players, rows.CHOICE_COLUMNS, lambda lab, same: rows.choice_rows(lab, _code(same))
    )


def custom_export_subjects(players: Iterable[Player]) -> Table:
    """Consent, quiz and questionnaire, and the design that each subject met."""
    return _table(players, _SUBJECT_COLUMNS, _subject_rows)


def custom_export_payments(players: Iterable[Player]) -> Table:
    return _table(players, _PAYMENT_COLUMNS, payment_rows)


def custom_export_transcripts(players: Iterable[Player]) -> Table:
    """What language models were told and what they answered, and other bots' notes."""
    return _table(players, _TRANSCRIPT_COLUMNS, _transcript_rows)


def _who(lab: Lab, player: Player) -> Row:
    subject = lab.subjects[player.id_in_group]
    done = "finished" if subject.stage == "payment" else subject.stage
    return {
        "session": player.session.code,
        "subject": subject.number,
        "seat_label": player.participant.label,
        "participant_code": player.participant.code,
        "status": subject.out or ("away" if subject.away else done),
    }


def _subject_rows(lab: Lab, players: list[Player]) -> Iterator[Row]:
    for player in players:
        subject = lab.subjects[player.id_in_group]
        group, attempts = subject.group, json.loads(player.quiz_answers)
        design = lab.designs[subject.treatment]
        yield _who(lab, player) | {
            **{f"config_{key}": getattr(design, key) for key in _CONFIG},
            "treatment": design.name,
            "matching_group": group.number if group else None,
            **{name: player.field_maybe_none(name) for name in _ANSWERS},
            "quiz_mistakes": " ".join(name for attempt in attempts for name in attempt["wrong"]),
            "quiz_answers": player.quiz_answers,
            "seed": lab.seed,
            "lengths": format_lengths([group.seating.lengths]) + ";" if group else None,
        }


def payment_rows(lab: Lab, players: list[Player]) -> Iterator[Row]:
    """By seat label, as the experimenter goes round the room."""
    terms = terms_of(players[0].session)
    for player in sorted(
        players, key=lambda p: (not p.participant.label, p.participant.label or "")
    ):
        subject = lab.subjects[player.id_in_group]
        earned = earnings(lab, subject, terms)
        yield _who(lab, player) | {
            "points": earned.points,
            "belief_points": earned.belief_points,
            "paid_supergame": subject.group.paid_supergame if subject.group else None,
            "amount": earned.amount,
            "currency": lab.designs[0].currency,
            "final": earned.final,
            "participation_fee": terms.fee,
            "real_world_currency_per_point": terms.rate,
        }


def _transcript_rows(lab: Lab, players: list[Player]) -> Iterator[Row]:
    from bots.llm.transcript import rows_from_notes

    for place in rows.places(lab):
        who = rows.identify(lab, place, _code(players)) | {"partner": place.opposite.member.id}
        is_model = place.member.player.lower().startswith("llm:")
        for number, choice in rows.choices(place):
            if choice.notes:
                own = [{"role": "notes", "text": choice.notes}]
                for row in rows_from_notes(choice.notes) if is_model else own:
                    yield who | {"round": number} | row
