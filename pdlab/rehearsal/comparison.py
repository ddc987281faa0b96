"""The exports, compared with what each scripted subject sent and saw."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pd_game.lab.design import Design
from pd_game.lab.state import Lab
from pd_game.lengths import rounds_played
from pd_game.table import BY_PLAYER, BY_STAND_IN
from pdlab.rehearsal.experimenter import Rows
from pdlab.rehearsal.findings import Finding
from pdlab.rehearsal.payments import Played, check_payment
from pdlab.rehearsal.record import Key, Record

EXPORTS = ("decisions", "choices", "payments", "subjects")

Row = dict[str, str]


def compare(lab: Lab, records: Sequence[Record], tables: Mapping[str, Rows]) -> Iterator[Finding]:
    """`lab` is the lab session before any play: its designs and its drawn lengths."""
    for name in ("decisions", "choices"):
        yield from _doubled(name, tables[name])
    decisions, choices = _by_subject(tables["decisions"]), _by_subject(tables["choices"])
    yield from _unmatched(decisions, {str(record.subject) for record in records})
    payments, answers = _listed(tables["payments"]), _listed(tables["subjects"])
    drawn: dict[str, str] = {}
    for record in records:
        who = str(record.subject)
        if len(payments[who]) != 1 or len(answers[who]) != 1:
            yield Finding("wrong_payments", who, "isn't listed once among subjects and payments.")
            continue
        (payment,), (answer,) = payments[who], answers[who]
        if answer["approach"] != record.answer:
            yield Finding("altered", who, "the answer to the questionnaire differs.")
        group, supergame = answer["matching_group"], payment["paid_supergame"]
        if drawn.setdefault(group, supergame) != supergame:
            yield Finding("wrong_payments", who, "is paid for another supergame than the group.")
        check = _Check(lab, record, decisions[who], group, supergame)
        yield from check.choices(choices[who])
        yield from check.rounds()
        yield from check_payment(check.say, record, check.played(), payment)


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
    keyed = {who: {_key(row): row for row in own} for who, own in _listed(rows).items()}
    return defaultdict(dict, keyed)


def _doubled(name: str, rows: Rows) -> Iterator[Finding]:
    for (who, key), count in Counter((row["subject"], _key(row)) for row in rows).items():
        if count > 1:
            yield Finding("doubled", who, f"{_name(key)} stands {count} times in the {name}.")


def _unmatched(decisions: dict[str, dict[Key, Row]], people: set[str]) -> Iterator[Finding]:
    """Every row, a bot's too, has its mirror image among the partner's."""
    for who, rows in decisions.items():
        for key, row in rows.items():
            mirror = decisions.get(row["partner"], {}).get(key)
            if mirror is None:
                if row["partner"] not in people:
                    yield Finding("lost", row["partner"], f"{_name(key)} isn't in the decisions.")
            elif (mirror["partner"], mirror["partner_action"]) != (who, row["action"]):
                yield Finding("altered", who, f"{_name(key)} doesn't fit the partner's row.")


class _Check:
    """One subject's record beside their rows of the decision table."""

    def __init__(
        self, lab: Lab, record: Record, rows: dict[Key, Row], group: str, paid_supergame: str
    ) -> None:
        self.say = lab.wordings[lab.subjects[record.subject].treatment]
        self._design: Design = self.say.design
        self._record, self._rows, self._who = record, rows, str(record.subject)
        self._group, self._paid_supergame = group, paid_supergame
        self._lengths = lab.groups[int(group) - 1].seating.lengths if group else []
        self._letter = {self._design.cooperate_label: "C", self._design.defect_label: "D"}

    def choices(self, stored: dict[Key, Row]) -> Iterator[Finding]:
        record = self._record
        for key in sorted(record.taken_back):
            yield Finding("lost", self._who, f"the server went back on {_name(key)}.")
        for key in sorted(record.confirmed - stored.keys()):
            yield Finding("lost", self._who, f"the choice in {_name(key)} isn't stored.")
        for key, row in stored.items():
            if key in record.confirmed or row["decided_by"] == BY_PLAYER:
                sent = self._letter[record.sent[key].label] if key in record.sent else "none"
                yield from self._differences(key, row, {"choice": sent, "decided_by": BY_PLAYER})

    def rounds(self) -> Iterator[Finding]:
        record, block = self._record, self._design.rules.block_length
        due = set(record.seen)
        for supergame, told in record.lengths.items():
            due.update((supergame, n + 1) for n in range(rounds_played(told, block)))
            if told != self._length(supergame):
                yield Finding("altered", self._who, f"supergame {supergame} wasn't as drawn.")
        for key in sorted(due - self._rows.keys()):
            yield Finding("lost", self._who, f"{_name(key)} isn't in the decisions.")
        for key, row in self._rows.items():
            unsent = row["decided_by"] == BY_PLAYER and key not in record.sent
            if unsent or key[1] > rounds_played(self._length(key[0]), block):
                yield Finding("doubled", self._who, f"{_name(key)} was never played.")
            else:
                yield from self._differences(key, row, self._expected(key, row))

    def played(self) -> Iterator[Played]:
        """The rounds that are due to be paid: as seen, or else (while away) as exported."""
        for key in self._record.seen.keys() | self._rows.keys():
            row = self._rows.get(key, {})
            own, other, by = self._outcome(key, row)
            if self._is_paid(key, by):
                yield Played(self._points(own + other), row.get("belief_points") or "0")

    def _length(self, supergame: int) -> int:
        return self._lengths[supergame - 1] if supergame <= len(self._lengths) else 0

    def _outcome(self, key: Key, row: Row) -> tuple[str, str, str]:
        if seen := self._record.seen.get(key):
            return self._letter[seen.own], self._letter[seen.other], seen.by
        return row["action"], row["partner_action"], row["decided_by"]

    def _points(self, outcome: str) -> float:
        design = self._design
        table = {"CC": design.reward, "CD": design.sucker, "DC": design.temptation}
        return table.get(outcome, design.punishment)

    def _is_paid(self, key: Key, by: str) -> bool:
        drawn = self._design.payment == "all" or str(key[0]) == self._paid_supergame
        return drawn and by != BY_STAND_IN and key[1] <= self._length(key[0])

    def _expected(self, key: Key, row: Row) -> dict[str, Any]:
        record, design = self._record, self._design
        own, other, by = self._outcome(key, row)
        expected = {
            "action": own,
            "partner_action": other,
            "decided_by": by,
            "payoff": self._points(own + other),
            "matching_group": self._group,
            "after_end": key[1] > self._length(key[0]),
            "paid": self._is_paid(key, by),
        }
        if by == BY_PLAYER and (sent := record.sent.get(key)):
            expected["intended_action" if design.noise else "action"] = self._letter[sent.label]
            expected["belief"] = "" if sent.belief is None else sent.belief / 100
            expected["belief_points"] = self._prize(sent.belief, other, row)
        if row["guessed_computer"] or not design.round_seconds:  # A deadline may pass it over.
            expected["guessed_computer"] = record.guesses.get(key[0], "")
        return expected

    def _prize(self, belief: int | None, other: str, row: Row) -> float | str:
        """The lottery is the server's to draw, but a sure belief leaves it no chance."""
        if belief is None:
            return ""
        won = row["belief_points"] not in ("", "0", "0.0")
        if belief in (0, 100):
            won = (belief == 100) == (other == "C")
        return self._design.belief_prize * won

    def _differences(self, key: Key, row: Row, expected: dict[str, Any]) -> Iterator[Finding]:
        wrong = [
            f'{column} is "{row[column]}", not "{value}"'
            for column, value in expected.items()
            if not _same(row[column], value)
        ]
        if seen := self._record.seen.get(key):
            own, other = self._letter[seen.own], self._letter[seen.other]
            points = self._points(own + other), self._points(other + own)
            if "payoff" in expected and (seen.points, seen.other_points) != points:
                wrong.append("the page showed other points")
            if seen.by == BY_PLAYER and seen.chose != self._record.sent.get(key, ("",))[0]:
                wrong.append("the page showed another choice than was sent")
        if wrong:
            yield Finding("altered", self._who, f"in {_name(key)}, {'; '.join(wrong)}.")


def _same(cell: str, value: str | float) -> bool:
    return cell == value if isinstance(value, str) else bool(cell) and float(cell) == value
