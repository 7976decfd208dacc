"""Changes to a Sheet. Each returns its inverse, which holds only the cells that changed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from engine.arrays import Floats, Indices, frozen
from engine.files.table import Column
from engine.study.sheet import Mark, Marks, Sheet


class Edit(Protocol):
    def apply(self, sheet: Sheet) -> tuple[Sheet, "Edit"]: ...


@dataclass(frozen=True)
class SetValues:
    rows: Indices
    values: Mapping[int, Floats]
    """By the column's index."""

    def apply(self, sheet: Sheet) -> tuple[Sheet, Edit]:
        columns = list(sheet.table.columns)
        inverse = SetValues(self.rows, {index: columns[index].values[self.rows] for index in self.values})
        for index, new in self.values.items():
            values = columns[index].values.copy()
            values[self.rows] = new
            columns[index] = replace(columns[index], values=frozen(values))
        return _with_columns(sheet, columns, sheet.marks), inverse


@dataclass(frozen=True)
class SetMarks:
    rows: Indices
    marks: Marks

    @classmethod
    def switching(cls, sheet: Sheet, rows: Indices, mark: Mark, on: bool = True) -> "SetMarks":
        bit = np.uint8(mark)
        return cls(rows, sheet.marks[rows] | bit if on else sheet.marks[rows] & ~bit)

    def apply(self, sheet: Sheet) -> tuple[Sheet, Edit]:
        marks = sheet.marks.copy()
        marks[self.rows] = self.marks
        return replace(sheet, marks=marks), SetMarks(self.rows, sheet.marks[self.rows])


@dataclass(frozen=True)
class Append:
    """Adds rows, blank in every column that is not given."""

    values: Mapping[int, Floats]
    mark: int = 0

    def apply(self, sheet: Sheet) -> tuple[Sheet, Edit]:
        count = len(next(iter(self.values.values())))
        blank = np.full(count, np.nan)
        columns = [
            replace(column, values=frozen(np.concatenate([column.values, self.values.get(index, blank)])))
            if column.text is None
            else _resized(column, len(sheet) + count)
            for index, column in enumerate(sheet.table.columns)
        ]
        marks = np.concatenate([sheet.marks, np.full(count, self.mark, dtype=np.uint8)])
        return _with_columns(sheet, columns, marks), _Truncate(len(sheet), self)


@dataclass(frozen=True)
class _Truncate:
    length: int
    inverse: Append

    def apply(self, sheet: Sheet) -> tuple[Sheet, Edit]:
        columns = (_resized(column, self.length) for column in sheet.table.columns)
        return _with_columns(sheet, columns, sheet.marks[: self.length]), self.inverse


def _resized(column: Column, length: int) -> Column:
    if column.text is None:
        return replace(column, values=column.values[:length])
    text = column.text.head(length).extend_constant(None, max(0, length - len(column.text)))
    return Column.of_text(column.name, text)


def _with_columns(sheet: Sheet, columns: Iterable[Column], marks: Marks) -> Sheet:
    return replace(sheet, table=replace(sheet.table, columns=tuple(columns)), marks=marks)
