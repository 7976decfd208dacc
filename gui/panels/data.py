"""The table of rows, for typing exact values. It shares the canvas's selection."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QAbstractItemView, QFrame, QHeaderView, QTableView

from engine.files.export import rows_as_text
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.document import Document
from gui.panels.data_model import DataModel, Derived
from gui.panels.panel import Panel
from gui.widgets import configured, row

MOST_CELLS_COPIED = 20_000


class DataView(QTableView):
    """Selects through the document. Qt's own selection would visit every cell of a million rows."""

    def __init__(self, document: Document, model: DataModel) -> None:
        super().__init__(wordWrap=False)
        configured(self, accessibleName="Data", frameShape=QFrame.Shape.NoFrame)
        self._document, self._model = document, model
        self._anchor = 0
        self.is_selecting = False
        self.setModel(model)
        document.wrapping_up.connect(self.finish_editing)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setCornerButtonEnabled(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().sectionPressed.connect(self._press_line)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setResizeContentsPrecision(10)

    def finish_editing(self) -> None:
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def event(self, event: QEvent) -> bool:
        """Here a digit starts a value. It is not the shortcut of a tool."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.text().isdigit()
        ):
            event.setAccepted(not event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._select_to(self.indexAt(event.position().toPoint()).row(), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        line = self.indexAt(event.position().toPoint()).row()
        if event.buttons() & Qt.MouseButton.LeftButton and line != self._anchor:
            self._select_to(line, Qt.KeyboardModifier.ShiftModifier)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        line = self.currentIndex().row()
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.key() == Qt.Key.Key_Escape:
            self.window().focusNextChild()
        elif (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and self.state() != QAbstractItemView.State.EditingState
        ):
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)
        if self.currentIndex().row() != line:
            self._select_to(self.currentIndex().row(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier)

    def _press_line(self, line: int) -> None:
        self._select_to(line, QGuiApplication.keyboardModifiers())

    def _select_to(self, line: int, modifiers: Qt.KeyboardModifier) -> None:
        if line < 0:
            return
        if not modifiers & Qt.KeyboardModifier.ShiftModifier:
            self._anchor = line
        rows = self._model.rows[min(line, self._anchor) : max(line, self._anchor) + 1]
        if modifiers & Qt.KeyboardModifier.ControlModifier:
            rows = np.setxor1d(self._document.selection, rows, assume_unique=True)
        self.is_selecting = True
        self._document.select(rows)
        self.is_selecting = False

    def _copy(self) -> None:
        model, places = self._model, range(self._model.columnCount())
        if len(self._document.selection) * len(places) > MOST_CELLS_COPIED:
            model.refused.emit("That is too much for the clipboard. Use File > Export table.")
            return
        heading = [model.headerData(place, Qt.Orientation.Horizontal) for place in places]
        lines = [
            [model.text(row, place, exact=True) for place in places]
            for row in self._document.selection.tolist()
        ]
        QGuiApplication.clipboard().setText(rows_as_text([heading, *lines]))


class DataPanel(Panel):
    def __init__(self, bench: Bench, title: str) -> None:
        super().__init__(bench, title)
        self.model = DataModel(bench.document, bench.appearance)
        self.model.setParent(self)
        self.view = DataView(bench.document, self.model)
        self._sized_for: object = None
        self.setLayout(row(self.view))
        self.setFocusProxy(self.view)
        self.model.refused.connect(bench.canvas.told)
        bench.document.changed.connect(self._show_rows)
        bench.document.selection_changed.connect(self._show_selection)

    def refresh(self) -> None:
        self._show_rows()
        super().refresh()

    def say(self, message: str) -> None:
        self._show_derived(None)

    def follow(self, frame: Frame) -> None:
        if frame.request.cues.stand_in:
            self.explain("")
        elif (fit := self.fit_in_focus(frame)) and self.task.is_new(fit):
            self.compute(partial(Derived.of, fit, frame.request.snapshot), self._show_derived)

    def _show_derived(self, derived: Derived | None) -> None:
        self.model.derived = derived
        self.view.viewport().update()

    def _show_rows(self) -> None:
        if not self.isVisible():
            return
        self.model.catch_up()
        metrics, names = self.view.fontMetrics(), self.model.sheet.table.names
        if self._sized_for != (names, metrics.height()):
            self._sized_for = (names, metrics.height())
            self.view.verticalHeader().setDefaultSectionSize(metrics.height() + 7)
            for place in range(self.model.columnCount()):
                widest = [
                    self.model.headerData(place, Qt.Orientation.Horizontal),
                    "0" * 11,
                    self.model.data(self.model.index(0, place)) or "",
                ]
                self.view.setColumnWidth(
                    place, 16 + max(metrics.horizontalAdvance(text[:30]) for text in widest)
                )
        self.view.viewport().update()
        self.view.verticalHeader().viewport().update()
        self.view.horizontalHeader().viewport().update()

    def _show_selection(self) -> None:
        selection = self.bench.document.selection
        if self.isVisible() and len(selection) and not self.view.is_selecting:
            line = int(self.model.rows.searchsorted(selection[0]))
            self.view.setCurrentIndex(self.model.index(line, max(self.view.currentIndex().column(), 0)))
        self.view.viewport().update()
