"""A table in memory: named columns of equal length."""

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from engine.arrays import Floats

if TYPE_CHECKING:
    import polars as pl


class Kind(Enum):
    NUMBER = "number"
    TIME = "time"
    TEXT = "text"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    values: Floats
    """Read-only. NaN where missing, and all through a text column. Times are UTC seconds since 1970."""
    text: "pl.Series | None" = None
    """A text column's cells, null where missing."""


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    """Their names are unique."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0].values)
