"""A table in memory: named columns of equal length."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Bools, Floats, Indices
from engine.dataset import Dataset
from engine.errors import CannotRead
from engine.files.options import ReadOptions
from engine.files.wording import LOG, MOST_LISTED, listed, places, quoted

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
    names_rows: bool = False
    """It only numbers the rows, as R and pandas do, so it is no default predictor."""

    @classmethod
    def of_text(cls, name: str, cells: "pl.Series") -> "Column":
        return cls(name, Kind.TEXT, np.broadcast_to(np.nan, len(cells)), cells)

    @property
    def varies(self) -> bool:
        least, most = (
            np.fmin.reduce(self.values, initial=np.inf),
            np.fmax.reduce(self.values, initial=-np.inf),
        )
        return bool(least < most)


@dataclass(frozen=True, eq=False)
class Source:
    """How a table was read."""

    options: ReadOptions
    """Those in effect. One stays None if it does not apply, or differs between columns."""
    sheets: tuple[str, ...] = ()
    """A workbook's sheets. Text has none."""
    preview: tuple[str, ...] = ()
    """The first lines, as they stand in the file."""
    lines: range | Indices = range(0)
    """The line, from 1, on which each row starts."""


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    """Their names are unique."""
    notes: tuple[str, ...] = ()
    source: Source | None = None

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __repr__(self) -> str:
        return f"<Table: {len(self):,} rows of {listed(self.names)}>"

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def index(self, column: str | int) -> int:
        """The index from 0 of a column, given its name or, failing that, its position from 1."""
        wanted, names = str(column), self.names
        positions = {str(index + 1): index for index in range(len(names))}
        found = [self.index_named(wanted), positions.get(wanted.strip())]
        for index in found if isinstance(column, str) else found[::-1]:
            if index is not None:
                return index
        choices = listed([quoted(name) for name in names])
        raise CannotRead(
            f"There is no column {quoted(wanted)}: "
            f"give a position from 1 to {len(names)} or one of {choices}."
        )

    def index_named(self, name: str) -> int | None:
        """Letter case and outer spaces matter only between names that differ in nothing else."""
        for spelling in (str, _folded):
            if spelling(name) in (names := [spelling(other) for other in self.names]):
                return names.index(spelling(name))
        return None

    def default_columns(self) -> tuple[tuple[int, ...], int]:
        """The indices of x and y: y is the last numeric column, and x every other that is not constant."""
        y = self._default_y(())
        return self._default_x(y), y

    def dataset(
        self,
        x: str | int | Sequence[str | int] | None = None,
        y: str | int | None = None,
        *,
        log_x: bool = False,
        log_y: bool = False,
        keep: Bools | None = None,
    ) -> Dataset:
        """The rows to fit, with columns given by name or by position from 1."""
        x_indices, y_index = self.chosen_columns(x, y)
        return self.dataset_at(x_indices, y_index, log_x=log_x, log_y=log_y, keep=keep)

    def chosen_columns(
        self, x: str | int | Sequence[str | int] | None, y: str | int | None
    ) -> tuple[tuple[int, ...], int]:
        """The indices of the named columns, with defaults for whichever is None."""
        wanted = () if x is None else [x] if isinstance(x, str | int) else x
        x_indices = tuple(self.index(column) for column in wanted)
        y_index = self._default_y(x_indices) if y is None else self.index(y)
        return x_indices or self._default_x(y_index), y_index

    def dataset_at(
        self,
        x_indices: Sequence[int],
        y_index: int,
        *,
        log_x: bool = False,
        log_y: bool = False,
        keep: Bools | None = None,
    ) -> Dataset:
        """The rows to fit, with columns given by index from 0. Rows outside `keep` are not counted."""
        if len(x_indices) == 0:
            raise CannotRead("Choose at least one column for x.")
        raw = [self.columns[index] for index in (*x_indices, y_index)]
        used = [*(as_fitted(column, log_x) for column in raw[:-1]), as_fitted(raw[-1], log_y)]
        usable = np.isfinite(used[0].values)
        for column in used[1:]:
            usable &= np.isfinite(column.values)
        if keep is not None:
            usable &= keep
        count = int(np.count_nonzero(usable))
        offered = len(self) if keep is None else int(np.count_nonzero(keep))
        rows = None if count == len(self) else np.flatnonzero(usable)
        *x, y = (column.values if rows is None else column.values[rows] for column in used)
        gaps = self._gaps(raw, used, keep) if count < offered else ""
        return Dataset(
            x[0] if len(x) == 1 else np.column_stack(x),
            y,
            x_names=[column.name for column in used[:-1]],
            y_name=used[-1].name,
            time_names=[column.name for column in used if column.kind is Kind.TIME],
            rows=rows,
            skipped=offered - count,
            notes=[f"{count:,} of {offered:,} rows: {gaps}."] if gaps else (),
            copy=False,
        )

    def _gaps(self, raw: list[Column], used: list[Column], keep: Bools | None) -> str:
        """Why rows were skipped, column by column."""
        causes = {}
        for before, after in zip(raw, used, strict=True):
            present = np.isfinite(before.values)
            causes[f"no {before.name}"] = ~present
            if after is not before:
                causes[f"zero or negative {before.name}, which has no log"] = present & (before.values <= 0)
        found = [(cause, np.flatnonzero(at if keep is None else at & keep)) for cause, at in causes.items()]
        phrases = [
            f"{len(rows):,} {'has' if len(rows) == 1 else 'have'} {cause} ({self.where(rows)})"
            for cause, rows in found
            if len(rows)
        ]
        more = len(phrases) - MOST_LISTED
        return "; ".join(phrases[:MOST_LISTED] + [f"and gaps in {more:,} more of the columns"] * (more > 0))

    def where(self, rows: Indices) -> str:
        """Where rows are: by their lines in the file, if they came from one."""
        first = rows[:MOST_LISTED]
        if self.source is None or first[-1] >= len(self.source.lines):
            return places(first + 1, "row", len(rows))
        return places([int(self.source.lines[row]) for row in first], "line", len(rows))

    def _indices_of(self, kind: Kind, besides: Sequence[int]) -> list[int]:
        return [at for at, column in enumerate(self.columns) if column.kind is kind and at not in besides]

    def _default_y(self, x_indices: Sequence[int]) -> int:
        if numeric := self._indices_of(Kind.NUMBER, x_indices):
            return numeric[-1]
        raise CannotRead(f"There is no {'other ' * bool(x_indices)}column of numbers to use as y.")

    def _default_x(self, y_index: int) -> tuple[int, ...]:
        numeric, times = self._indices_of(Kind.NUMBER, [y_index]), self._indices_of(Kind.TIME, [y_index])
        varying = [index for index in numeric if self.columns[index].varies]
        measured = [index for index in varying if not self.columns[index].names_rows]
        if chosen := measured or times[:1] or varying or numeric[-1:]:
            return tuple(chosen)
        raise CannotRead(
            f"Only {quoted(self.columns[y_index].name)} holds numbers: "
            "a fit needs a second column, of numbers or dates, for x."
        )


def as_fitted(column: Column, log: bool) -> Column:
    """The column as a fit sees it: its base-10 logs if asked, though never those of times."""
    if column.kind is Kind.TEXT:
        cells = [] if column.text is None else column.text.drop_nulls().head(1).to_list()
        holds = f"holds text, such as {quoted(cells[0])}" if cells else "is empty"
        raise CannotRead(f"Column {quoted(column.name)} {holds}: choose a column of numbers or dates.")
    if not log or column.kind is Kind.TIME:
        return column
    with np.errstate(all="ignore"):
        return Column(f"{LOG}({column.name})", column.kind, np.log10(column.values))


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().lstrip("# ").split())
