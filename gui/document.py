"""The window's only mutable state, and its history."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.arrays import Indices
from engine.describe import counted
from engine.study.edits import Edit, SetMarks
from engine.study.setup import Overlay, Setup, View
from engine.study.sheet import Mark, Sheet
from engine.study.split import Snapshot
from engine.study.study import Study

NO_ROWS: Indices = np.empty(0, dtype=np.intp)

Turn = Callable[[], "Turn"]


class Step(QUndoCommand):
    """One undo step, which has already been made. Each change of direction returns the way back."""

    def __init__(self, text: str, reverse: Turn) -> None:
        super().__init__(text)
        self._turn: Turn = lambda: reverse

    def redo(self) -> None:
        self._turn = self._turn()

    undo = redo


@dataclass(eq=False)
class Home:
    """The file that some data were last saved to, and the setup that it holds."""

    path: Path | None
    setup: Setup


def _both(first: Turn, second: Turn) -> Turn:
    return partial(_both, first(), second())


class Document(QObject):
    changed = Signal()
    """The sheet or the setup has changed."""
    replaced = Signal(object)
    """Other data have taken their place. Sent before `changed`, with their View or None."""
    loaded = Signal()
    """Other data have taken their place for good, and the history is gone."""
    selection_changed = Signal()
    saved = Signal()
    wrapping_up = Signal()
    """Whatever is half done must finish now."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.sheet = Sheet.blank()
        self.setup = Setup()
        self.snapshot = Snapshot(self.sheet, self.setup.columns)
        self.view: View | None = None
        self.selection = NO_ROWS
        self.selection_is_chosen = False
        """False for a point that is selected only because it was just added."""
        self.home = Home(None, self.setup)
        self._before_gesture: Sheet | None = None
        self._previewed: tuple[str, Edit] | None = None

    @property
    def path(self) -> Path | None:
        return self.home.path

    @property
    def study(self) -> Study:
        return Study(self.sheet, self.setup, self.view)

    @property
    def modified(self) -> bool:
        """Whether closing would lose work. Trying methods on an unedited table is not counted as that."""
        return not self.history.isClean() or (self.path is not None and self.setup != self.home.setup)

    @property
    def in_gesture(self) -> bool:
        return self._previewed is not None

    def load(self, study: Study, path: Path | None = None, unsaved: bool = False) -> None:
        """Starts afresh on `study`, with no history."""
        self.wrap_up()
        self.history.clear()
        if unsaved:
            self.history.resetClean()
        self._swap(study, Home(path, study.setup))
        self.loaded.emit()

    def replace(self, text: str, study: Study, also: Turn | None = None) -> None:
        """Puts other data in place, as one undo step. They are not the old file's, so they have no path.

        `also` takes back whatever else belongs to the step.
        """
        self.wrap_up()
        back = self._swap(study, Home(None, study.setup))
        self.history.push(Step(text, partial(_both, back, also) if also else back))
        self.changed.emit()

    def mark_saved(self, study: Study, path: Path, home: Home) -> None:
        """`study` and `home` are as they were when the save began."""
        home.path, home.setup = path, study.setup
        if study.sheet is self.sheet:
            self.history.setClean()
        elif home is self.home:
            self.history.resetClean()
        self.saved.emit()

    def wrap_up(self) -> None:
        """Makes a step of whatever is being dragged or typed."""
        self.wrapping_up.emit()
        self.commit()

    def update(self, setup: Setup) -> None:
        if setup != self.setup:
            self._set(self.sheet, setup)

    def show(self, overlay: Overlay, shown: bool) -> None:
        self.update(self.setup.with_overlay(overlay, shown))

    def apply(self, text: str, edit: Edit) -> None:
        self.wrap_up()
        self.preview(text, edit)
        self.commit()

    def preview(self, text: str, edit: Edit) -> None:
        """Shows `edit` in place of the gesture's earlier previews. `commit` makes the last one a step."""
        if self._before_gesture is None:
            self._before_gesture = self.sheet
        sheet, inverse = edit.apply(self._before_gesture)
        self._previewed = text, inverse
        self._set(sheet, self.setup)

    def commit(self) -> None:
        if self._previewed:
            text, inverse = self._previewed
            self._before_gesture = self._previewed = None
            self.history.push(Step(text, partial(self._edit, inverse)))
            self.changed.emit()

    def abandon(self) -> None:
        """Takes back the gesture in progress."""
        if self._before_gesture is not None:
            sheet, self._before_gesture, self._previewed = self._before_gesture, None, None
            self._set(sheet, self.setup)

    def undo(self) -> None:
        self.wrap_up()
        self.history.undo()
        self.changed.emit()

    def redo(self) -> None:
        self.wrap_up()
        self.history.redo()
        self.changed.emit()

    def select(self, rows: Indices, chosen: bool = True) -> None:
        """`rows` are rows of the table, in rising order."""
        if chosen != self.selection_is_chosen or not np.array_equal(rows, self.selection):
            self.selection, self.selection_is_chosen = rows, chosen
            self.selection_changed.emit()

    def mark(self, text: str, rows: Indices, mark: Mark, on: bool = True) -> None:
        """Switches one mark on `rows`. `text` names the step, with {} for the count of points."""
        self.wrap_up()
        rows = rows[self.sheet.marked(mark)[rows] != on]
        if len(rows):
            self.apply(
                text.format(counted(len(rows), "point")), SetMarks.switching(self.sheet, rows, mark, on)
            )

    def _edit(self, edit: Edit) -> Turn:
        sheet, inverse = edit.apply(self.sheet)
        self._set(sheet, self.setup)
        return partial(self._edit, inverse)

    def _swap(self, study: Study, home: Home, keep_methods: bool = False) -> Turn:
        if keep_methods:
            study = replace(study, setup=replace(study.setup, methods=self.setup.methods))
        # A step that left the methods alone leaves them alone on the way back too.
        back = partial(self._swap, self.study, self.home, study.setup.methods == self.setup.methods)
        self.home = home
        self.sheet, self.setup, self.selection = study.sheet, study.setup, NO_ROWS
        self.snapshot = Snapshot(study.sheet, study.setup.columns)
        self.replaced.emit(study.view)
        self.changed.emit()
        self.selection_changed.emit()
        return back

    def _set(self, sheet: Sheet, setup: Setup) -> None:
        if sheet is not self.sheet or setup.columns != self.setup.columns:
            self.snapshot = Snapshot(sheet, setup.columns)
        rows = self.selection
        if sheet.marks is not self.sheet.marks:
            rows = rows[rows < len(sheet)]
            rows = rows[sheet.marks[rows] & np.uint8(Mark.DELETED) == 0]
        self.sheet, self.setup = sheet, setup
        lost_rows, self.selection = len(rows) < len(self.selection), rows
        self.changed.emit()
        if lost_rows:
            self.selection_changed.emit()
