"""Rows as a user gave them, and how to find a column among them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

from duckdb import DuckDBPyConnection

from silic.errors import SilicError
from silic.inputs.contract import Kind, plain_name
from silic.inputs.quoting import identifier


class File(NamedTuple):
    path: Path
    label: str  # for messages: the path may be that of a scratch copy
    partitions: tuple[str, ...] = ()  # the keys of the folders key=value that it is in


class Wanted(NamedTuple):
    """What tells an input from the other things in a file."""

    name: str  # that of its sheet or layer, where there are several
    columns: Mapping[str, Kind]  # by the plain names that its header may have


class Source(NamedTuple):
    """Rows that share their columns."""

    label: str
    sql: str  # goes after `from`
    columns: list[tuple[str, str]]  # each one's name in `sql`, and as the user wrote it
    derived: Mapping[str, str] = {}  # SQL for the contract's columns that no column holds as such
    geometry: str | None = None  # the column that the file itself calls its geometry
    crs: str | None = None
    separator: str = ""  # of the text as the user saved it

    @classmethod
    def described(cls, connection: DuckDBPyConnection, label: str, sql: str) -> Self:
        return cls(label, sql, [(name, name) for name in connection.sql(f"from {sql}").columns])

    def types(self, connection: DuckDBPyConnection) -> dict[str, str]:
        """The type of each column, by its SQL."""
        rows = connection.sql(f"from {self.sql}")
        return dict(zip(map(identifier, rows.columns), map(str, rows.types), strict=True))

    def find(self, *names: str) -> str | None:
        """SQL for the column of the first of these names that there is."""
        for wanted in names:
            plain = plain_name(wanted)
            exact = [column for column in self.columns if column[1] == wanted]
            found = exact or [column for column in self.columns if plain_name(column[1]) == plain]
            if len(found) > 1:
                raise SilicError(f"{self.label} has {len(found)} columns named {wanted}. Keep one.")
            if found:
                return identifier(found[0][0])
        return None

    def require(self, *names: str) -> None:
        for name in names:
            if not self.find(name):
                raise SilicError(f"{self.label} has no column {name}. Give the file as published.")

    def text(self, *names: str) -> str:
        """As `find`, but as text, and null where the column is absent or blank."""
        return f"nullif(trim(cast({self.find(*names) or 'null'} as varchar)), '')"

    def deriving(self, derived: Mapping[str, str]) -> Self:
        return self._replace(derived={**self.derived, **derived})
