"""The exports, compared with what each scripted subject sent and saw."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from pd_game.rules.lengths import rounds_played
from pd_game.table import BY_PLAYER, BY_STAND_IN, HUMAN, SEPARATOR, spreadsheet_text
from pd_lab.config.part import Part
from pd_lab.design.design import Design
from pd_lab.play.recount import agrees, points_due
from pd_lab.play.state import Lab
from pdlab.rehearsal.experimenter import Rows
from pdlab.rehearsal.findings import Finding
from pdlab.rehearsal.payments import Points, check_payment
from pdlab.rehearsal.record import Diary, Key

EXPORTS = ("decisions", "choices", "payments", "subjects", "answers", "transcripts")

Row = dict[str, str]
_FORM_COLUMNS = ("step", "part_number", "supergame", "round")
_ACTION_COLUMNS = (
    "choice",
    "action",
    "intended_action",
    "partner_action",
    "others_actions",
    "signal",
)


def compare(lab: Lab, records: Sequence[Diary], tables: Mapping[str, Rows]) -> Iterator[Finding]:
    """What is wrong in the exports, judged by what the scripted subjects sent and saw.

    `lab` is the lab session before any play: its designs and its drawn lengths.
    """
    for name in ("decisions", "choices"):
        yield from _doubled(name, tables[name])
    decisions, choices = _by_subject(tables["decisions"]), _by_subject(tables["choices"])
    yield from _unmatched(decisions, {str(record.subject) for record in records})
    yield from _incomplete_groups(decisions)
    payments, subjects = _listed(tables["payments"]), _listed(tables["subjects"])
    answers, parts = _listed(tables["answers"]), _parts(tables["decisions"])
    watched = _by_subject(
        [
            row | {"subject": row["passive_subject"]}
            for row in tables["decisions"]
            if _is_watched(row)
        ]
    )
    drawn: dict[str, str] = {}
    for record in records:
        who = str(record.subject)
        if len(payments[who]) != 1 or len(subjects[who]) != 1:
            yield Finding("wrong_payments", who, "isn't listed once among subjects and payments.")
            continue
        (payment,), (subject,) = payments[who], subjects[who]
        if record.answer and subject["approach"] != record.answer:
            yield Finding("altered", who, "the answer to the questionnaire differs.")
        yield from _lost_forms(record, answers[who])
        group, paid = subject["matching_group"], payment["paid_supergame"]
        if drawn.setdefault(group, paid) != paid:
            yield Finding("wrong_payments", who, "is paid for another supergame than the group.")
        check = _Check(
            lab, record, decisions[who] | watched[who], group, paid.split(), parts[group]
        )
        yield from check.choices(choices[who])
        yield from check.rounds()
        yield from check.draws()
        points = [*check.points(answers[who]), payment["other_apps_points"]]
        rows = (decisions[who] | watched[who]).values()
        if any(row["decided_by"] not in ("deadline", "stand_in") for row in rows):
            points.append(getattr(check.parts[0].design, "endowment", 0))
        waited = int(subject.get("waiting_seconds") or 0)
        yield from check_payment(check.parts[0].say, record, points, payment, waited)


def _is_watched(row: Row) -> bool:
    """Whether it is the row of a bot for which a passive subject is paid."""
    return bool(row.get("passive_subject")) and row["player_type"] != HUMAN


def _parts(rows: Rows) -> dict[str, dict[int, int]]:
    """For each matching group, the part of each supergame."""
    parts: dict[str, dict[int, int]] = defaultdict(dict)
    for row in rows:
        parts[row["matching_group"]][int(row["supergame"])] = int(row["part_number"])
    return parts


def _lost_forms(record: Diary, rows: Rows) -> Iterator[Finding]:
    stored = {
        ":".join([*(row[column] or "0" for column in _FORM_COLUMNS), str(int(row["attempt"]) - 1)])
        for row in rows
    }
    for form in sorted(record.forms - stored):
        if not record.has_left:
            yield Finding("lost", str(record.subject), f"the answer to {form} isn't stored.")


def _key(row: Row) -> Key:
    return int(row["supergame"]), int(row["round"])


def _name(key: Key) -> str:
    return f"supergame {key[0]}, round {key[1]}"


def _listed(rows: Rows) -> dict[str, Rows]:
    listed = defaultdict(list)
    for row in rows:
        listed[row["subject"]].append(row)
    return listed


def _by_subject(rows: Rows) -> dict[str, dict[Key, Row]]:
    keyed = {who: {_key(row): _plain(row) for row in own} for who, own in _listed(rows).items()}
    return defaultdict(dict, keyed)


def _plain(row: Row) -> Row:
    """A row without the apostrophes that keep a spreadsheet from running an action such as -1."""
    escaped = [name for name in _ACTION_COLUMNS if row.get(name, "").startswith("'")]
    return row | {
        name: row[name][1:] for name in escaped if spreadsheet_text(row[name][1:]) == row[name]
    }


def _doubled(name: str, rows: Rows) -> Iterator[Finding]:
    for (who, key), count in Counter((row["subject"], _key(row)) for row in rows).items():
        if count > 1:
            yield Finding("doubled", who, f"{_name(key)} stands {count} times in the {name}.")


def _unmatched(decisions: dict[str, dict[Key, Row]], people: set[str]) -> Iterator[Finding]:
    """A finding for each row, a bot's too, that lacks its mirror image among the partner's."""
    for who, rows in decisions.items():
        for key, row in rows.items():
            if row.get("others_actions"):
                continue
            mirror = decisions.get(row["partner"], {}).get(key)
            if mirror is None:
                if row["partner"] not in people:
                    yield Finding("lost", row["partner"], f"{_name(key)} isn't in the decisions.")
            elif (mirror["partner"], mirror["partner_action"]) != (who, row["action"]):
                yield Finding("altered", who, f"{_name(key)} doesn't fit the partner's row.")


def _incomplete_groups(decisions: dict[str, dict[Key, Row]]) -> Iterator[Finding]:
    """Where rows name their `group`, it must have a row for each role, with the others' actions."""
    groups = defaultdict(list)
    for rows in decisions.values():
        for key, row in rows.items():
            if row.get("group"):
                groups[row["matching_group"], row["group"], key].append(row)
    for (_, _, key), group in groups.items():
        group.sort(key=lambda row: int(row["role"]))
        actions = [row["action"] for row in group]
        for role, row in enumerate(group):
            others = _others(row)
            if len(others) >= len(group):
                yield Finding("lost", row["subject"], f"{_name(key)} lacks another player's row.")
            elif (int(row["role"]), others) != (role + 1, actions[:role] + actions[role + 1 :]):
                yield Finding("altered", row["subject"], f"{_name(key)} doesn't fit the others'.")


def _others(row: Row) -> list[str]:
    return (row["partner_action"] or row.get("others_actions", "")).split(SEPARATOR)


class _Check:
    """One subject's record beside the rows of the decision table for which they are paid."""

    def __init__(
        self,
        lab: Lab,
        record: Diary,
        rows: dict[Key, Row],
        group: str,
        drawn: list[str],
        part_numbers: dict[int, int],
    ) -> None:
        self.parts = lab.arms[lab.subjects[record.subject].treatment]
        self._record, self._rows, self._who = record, rows, str(record.subject)
        self._group, self._drawn = group, drawn
        self._seating = lab.groups[int(group) - 1] if group else None
        self._part_numbers = part_numbers | record.parts

    def choices(self, stored: dict[Key, Row]) -> Iterator[Finding]:
        record = self._record
        watched = {key for key, row in self._rows.items() if _is_watched(row)}
        for key in sorted(record.taken_back):
            yield Finding("lost", self._who, f"the server went back on {_name(key)}.")
        for key in sorted(record.confirmed - stored.keys() - watched):
            yield Finding("lost", self._who, f"the choice in {_name(key)} isn't stored.")
        for key, row in stored.items():
            if key in record.confirmed or row["decided_by"] == BY_PLAYER:
                sent = self._action(key, record.sent[key].label) if key in record.sent else "none"
                yield from self._differences(key, row, {"choice": sent, "decided_by": BY_PLAYER})

    def rounds(self) -> Iterator[Finding]:
        record = self._record
        due = set(record.seen)
        for supergame, told in record.lengths.items():
            block = self._design(supergame).rules.block_length
            due.update((supergame, n + 1) for n in range(rounds_played(told, block)))
            if told != self._length(supergame):
                yield Finding("altered", self._who, f"supergame {supergame} wasn't as drawn.")
        for key in sorted(due - self._rows.keys()):
            yield Finding("lost", self._who, f"{_name(key)} isn't in the decisions.")
        for key, row in self._rows.items():
            unsent = row["decided_by"] == BY_PLAYER and key not in record.sent
            most = rounds_played(self._length(key[0]), self._design(key[0]).rules.block_length)
            if (unsent and not _is_watched(row)) or key[1] > most:
                yield Finding("doubled", self._who, f"{_name(key)} was never played.")
            else:
                yield from self._differences(key, row, self._expected(key, row))

    def draws(self) -> Iterator[Finding]:
        """A finding for each part that pays one supergame, unless one that was played is drawn."""
        for number in {self._part_numbers[supergame] for supergame, _ in self._record.seen}:
            design = self.parts[number - 1].design
            drawn = [n for n in self._drawn if self._part_numbers.get(int(n)) == number]
            pays_one = design.payment == "random" and not design.practice
            if pays_one and len(drawn) != 1 and not self._record.has_left:
                yield Finding("wrong_payments", self._who, "no supergame that was played is paid.")

    def points(self, answers: Rows) -> Iterator[Points]:
        """All that is due to be paid: rounds as seen or else as exported, and what steps won."""
        for key in self._record.seen.keys() | self._rows.keys():
            row = self._rows.get(key, {})
            own, others, by = self._outcome(key, row)
            if self._is_paid(key, row, by):
                yield points_due(self._design(key[0]), key[1], self._role(key, row), own, others)
                steps = self._part(key[0]).click_steps
                yield from (row.get(f"{step}_points") or 0 for step in steps)
        for row in answers:
            if not (row["part_number"] and self.parts[int(row["part_number"]) - 1].design.practice):
                yield row["points"] or 0

    def _part(self, supergame: int) -> Part:
        return self.parts[self._part_numbers.get(supergame, 1) - 1]

    def _design(self, supergame: int) -> Design:
        return self._part(supergame).design

    def _action(self, key: Key, label: str) -> str:
        return self._design(key[0]).actions[label]

    def _role(self, key: Key, row: Row) -> int:
        """The role from 0, as the page showed it or else as exported."""
        return (
            self._record.roles[key[0]]
            if key in self._record.seen
            else int(row.get("role") or 1) - 1
        )

    def _length(self, supergame: int) -> int:
        part = self._part_numbers.get(supergame, 1)
        first = (
            min(n for n in self._part_numbers if self._part_numbers[n] == part) if part > 1 else 1
        )
        lengths = self._seating.lengths(part) if self._seating else []
        return lengths[supergame - first] if supergame - first < len(lengths) else 0

    def _outcome(self, key: Key, row: Row) -> tuple[str, list[str], str]:
        """The own action, what was seen of the others', and who decided."""
        if seen := self._record.seen.get(key):
            others = [self._action(key, label) for label in seen.others]
            return self._action(key, seen.own), others, seen.by
        signals = row["signal"].split(SEPARATOR) if row.get("signal") else []
        return row["action"], signals or _others(row), row["decided_by"]

    def _is_paid(self, key: Key, row: Row, by: str) -> bool:
        design = self._design(key[0])
        drawn = design.payment == "all" or str(key[0]) in self._drawn
        was_away = by == BY_STAND_IN and not _is_watched(row)
        return drawn and not design.practice and not was_away and key[1] <= self._length(key[0])

    def _expected(self, key: Key, row: Row) -> dict[str, Any]:
        record, design = self._record, self._design(key[0])
        own, others, by = self._outcome(key, row)
        role = self._role(key, row)
        of_others = "partner_action" if len(others) == 1 else "others_actions"
        expected: dict[str, Any] = {
            "action": own,
            of_others if design.monitoring == "perfect" else "signal": SEPARATOR.join(others),
            "decided_by": by,
            "payoff": points_due(design, key[1], role, own, others),
            "matching_group": self._group,
            "after_end": key[1] > self._length(key[0]),
        }
        if design.stage.has_roles:
            expected["role"] = role + 1
        if row["paid"] or not record.has_left:  # A group that all have left may have no draw yet.
            expected["paid"] = self._is_paid(key, row, by)
        if by == BY_PLAYER and (sent := record.sent.get(key)):
            expected["intended_action" if design.noise else "action"] = self._action(
                key, sent.label
            )
            expected["belief"] = "" if sent.belief is None else sent.belief / 100
            expected["belief_points"] = self._prize(key, sent.belief, row)
        if row["guessed_computer"] or not design.round_seconds:  # A deadline may pass it over.
            expected["guessed_computer"] = record.guesses.get(key[0], "")
        return expected

    def _prize(self, key: Key, belief: int | None, row: Row) -> float | str:
        """The points that a row's belief has won.

        The lottery is the server's to draw, but a sure belief leaves it no chance.
        """
        if belief is None:
            return ""
        won, design = row["belief_points"] not in ("", "0", "0.0"), self._design(key[0])
        if belief in (0, 100):
            asked = design.cooperative_action or design.stage.actions[0][0]
            won = (belief == 100) == (set(_others(row)) == {asked})
        return self._part(key[0]).step("belief").settings.belief_prize if won else 0

    def _differences(self, key: Key, row: Row, expected: dict[str, Any]) -> Iterator[Finding]:
        wrong = [
            f'{column} is "{row[column]}", not "{value}"'
            for column, value in expected.items()
            if not _same(row[column], value)
        ]
        if seen := self._record.seen.get(key):
            shown, due = [seen.points, *seen.others_points], self._shown_points(key, row)
            if "payoff" in expected and not (
                len(shown) == len(due) and all(map(agrees, shown, due))
            ):
                wrong.append("the page showed other points")
            earlier = self._record.earlier.get(key, [])
            may_see = seen.others[
                : len(self._design(key[0]).stage.moves_before(self._role(key, row)))
            ]
            if earlier != (may_see if key in self._record.sent else may_see[: len(earlier)]):
                wrong.append("the page showed other moves than those made before")
            is_own = seen.by == BY_PLAYER and not _is_watched(row)
            if is_own and seen.chose != self._record.sent.get(key, ("",))[0]:
                wrong.append("the page showed another choice than was sent")
        if wrong:
            yield Finding("altered", self._who, f"in {_name(key)}, {'; '.join(wrong)}.")

    def _shown_points(self, key: Key, row: Row) -> list[Fraction]:
        """The own points and then, under perfect monitoring, those of the others."""
        design, role = self._design(key[0]), self._role(key, row)
        own, others, _ = self._outcome(key, row)
        profile = [*others[:role], own, *others[role:]]
        due = [
            points_due(design, key[1], paid, action, profile[:paid] + profile[paid + 1 :])
            for paid, action in enumerate(profile)
        ]
        return [due.pop(role), *(due if design.monitoring == "perfect" else [])]


def _same(cell: str, value: str | float | Fraction) -> bool:
    return cell == value if isinstance(value, str) else bool(cell) and agrees(cell, value)
