"""A difference between what subjects sent or saw and what is exported."""

from typing import Literal, NamedTuple

Kind = Literal["lost", "doubled", "altered", "wrong_payments"]


class Finding(NamedTuple):
    kind: Kind
    subject: str
    what: str

    def __str__(self) -> str:
        return f"Subject {self.subject}: {self.what}"
