"""What the reader of a table expects in it, as far as that helps to find its header and cells."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from pd_game.files.sheets.sheet import Sheet


class Expected(ABC):
    """One kind of table, such as a table of choices."""

    content: ClassVar[str]
    """What messages call the table's content."""
    row: ClassVar[str]
    """What it has a row for."""

    @abstractmethod
    def likeness(self, cells: Iterable[str]) -> int:
        """How many of its columns a row of cells names. The header is the row that names most."""

    @abstractmethod
    def is_id(self, header: str) -> bool:
        """Whether a column holds codes, in which a point never marks thousands."""

    @abstractmethod
    def is_points(self, header: str) -> bool:
        """Whether a column holds points, of which an ambiguous one is refused."""

    def may_be_id(self, header: str) -> bool:
        """Whether a column may hold codes, which must stay text even if they look like numbers."""
        return self.is_id(header)

    def text_columns(self, headers: Iterable[object]) -> set[str]:
        """The columns whose commas and points stay as they are."""
        return set()

    def has_own_format(self, rows: Sequence[Sequence[str]]) -> bool:
        """Whether a file's first rows show that it is for `read_own_format`."""
        return False

    def read_own_format(self, rows: Iterable[Sequence[str]], source: tuple[str, str]) -> Sheet:
        """The table in the rows of a program's own format, which is more than header and body."""
        raise NotImplementedError
