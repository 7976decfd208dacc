"""The sheet as a Qt table. It looks up only the cells on screen, so its size costs nothing."""

import math
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal

from engine import CannotRead, Fit, describe
from engine.arrays import Floats, Indices
from engine.files.table import Kind
from engine.files.wording import LOG
from engine.study.edits import Append, SetValues
from engine.study.sheet import Mark
from engine.study.split import Snapshot
from gui.document import Document
from gui.entry import typed_value
from gui.theme import Appearance

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
NO_PARENT = QModelIndex()
DERIVED = ("Fitted{}", "Residual{}", "Weight", "Status")


class Derived(NamedTuple):
    """What the fit in focus says of each row of the table. NaN where it says nothing."""

    fitted: Floats
    residuals: Floats
    weights: Floats
    held_out: Indices

    @classmethod
    def of(cls, fit: Fit, snapshot: Snapshot) -> "Derived":
        split, parts = snapshot.split, np.full((3, len(snapshot.sheet)), np.nan)
        weights = fit.inliers if fit.weights is None else fit.weights
        rows = fit.data.rows if fit.data.is_renumbered else slice(None)
        parts[0, rows], parts[1, rows], parts[2, rows] = (
            fit.fitted,
            fit.residuals,
            1 if weights is None else weights,
        )
        if split.fitted is not None:
            others = split.drawn.subset(np.flatnonzero(~split.fitted))
            parts[0, others.rows] = predictions = fit.predict(others.x)
            parts[1, others.rows] = others.y - predictions
        return cls(
            parts[0],
            parts[1],
            parts[2],
            split.held_out.rows if split.held_out else np.empty(0, dtype=np.intp),
        )


class DataModel(QAbstractTableModel):
    """Deleted rows are skipped, and a blank line at the end takes a new row."""

    refused = Signal(str)

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self._document, self._appearance = document, appearance
        self.sheet = document.sheet
        self.derived: Derived | None = None
        self.rows: Indices = np.flatnonzero(~self.sheet.marked(Mark.DELETED))
        """The table's row on each line."""

    def catch_up(self) -> None:
        sheet = self._document.sheet
        if sheet.table.names != self.sheet.table.names:
            self.beginResetModel()
            self.sheet, self.derived, self.rows = sheet, None, np.flatnonzero(~sheet.marked(Mark.DELETED))
            self.endResetModel()
        elif sheet.marks is not self.sheet.marks:
            self._resize(np.flatnonzero(~sheet.marked(Mark.DELETED)))
        self.sheet = sheet

    def _resize(self, rows: Indices) -> None:
        before, after = len(self.rows), len(rows)
        if after > before:
            self.beginInsertRows(NO_PARENT, before + 1, after)
        elif after < before:
            self.beginRemoveRows(NO_PARENT, after + 1, before)
        self.sheet, self.rows = self._document.sheet, rows
        if after > before:
            self.endInsertRows()
        elif after < before:
            self.endRemoveRows()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows) + 1

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.sheet.table.columns) + len(DERIVED)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            logged = f" {LOG}" * self._document.snapshot.is_logged(self._document.setup.columns.y)
            return [*self.sheet.table.names, *(name.format(logged) for name in DERIVED)][section][:60]
        return f"{self.rows[section] + 1:,}" if section < len(self.rows) else "new"

    def flags(self, index: Index) -> Qt.ItemFlag:
        columns = self.sheet.table.columns
        editable = index.column() < len(columns) and columns[index.column()].kind is not Kind.TEXT
        return Qt.ItemFlag.ItemIsEnabled | (
            Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not 0 <= index.row() < len(self.rows):
            return "" if role == Role.EditRole else None
        row, place, theme = int(self.rows[index.row()]), index.column(), self._appearance.theme
        if role in (Role.DisplayRole, Role.EditRole):
            return self.text(row, place, exact=role == Role.EditRole)
        if role == Role.BackgroundRole and _holds(self._document.selection, row):
            return theme.highlight
        if role == Role.ForegroundRole and (
            place >= len(self.sheet.table.columns) or self.sheet.marks[row] & Mark.LEFT_OUT
        ):
            return theme.muted
        return (
            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            if role == Role.TextAlignmentRole
            else None
        )

    def text(self, row: int, place: int, exact: bool) -> str:
        columns, derived = self.sheet.table.columns, self.derived
        if place == len(columns) + len(DERIVED) - 1:
            return self._status(row)
        if place >= len(columns):
            value = (
                float(derived[place - len(columns)][row])
                if derived and row < len(derived.fitted)
                else math.nan
            )
            return "" if math.isnan(value) else repr(value) if exact else describe.number(value, 6)
        column, value = columns[place], float(columns[place].values[row])
        if column.text is not None:
            return str(column.text[row] or "")
        if exact and column.kind is Kind.NUMBER and not math.isnan(value):
            return repr(value).removesuffix(".0")
        return describe.cell(value, column.kind is Kind.TIME)

    def setData(self, index: Index, text: Any, role: int = Role.EditRole) -> bool:
        place, text = index.column(), str(text).strip()
        if text == self.data(index, Role.EditRole):
            return True
        is_time = self.sheet.table.columns[place].kind is Kind.TIME
        try:
            value = typed_value(text, is_time) if text else math.nan
        except CannotRead as reason:
            self.refused.emit(str(reason))
            return False
        values, line = {place: np.array([value])}, index.row()
        known = line < len(self.rows)
        # Unlike `apply`, this does not ask the cell's editor to finish: it is doing so now.
        self._document.commit()
        edit = SetValues(self.rows[line : line + 1].copy(), values) if known else Append(values)
        self._document.preview("Type a value" if known else "Type a new row", edit)
        self._document.commit()
        return True

    def _status(self, row: int) -> str:
        marks = int(self.sheet.marks[row])
        held_out = self.derived and _holds(self.derived.held_out, row)
        states = {"planted": marks & Mark.PLANTED, "left out": marks & Mark.LEFT_OUT, "held out": held_out}
        return ", ".join(state for state, holds in states.items() if holds)


def _holds(rising: Indices, row: int) -> bool:
    place = int(rising.searchsorted(row))
    return place < len(rising) and bool(rising[place] == row)
