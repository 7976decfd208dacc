"""The main plot, where points are placed and fits are seen."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QWheelEvent

from engine import METHODS, CannotFit, Dataset
from engine.arrays import Floats
from engine.study.setup import Setup, View
from engine.study.sheet import Mark
from engine.study.split import Snapshot, Split
from gui.canvas import layers
from gui.canvas.fitter import Fitter
from gui.canvas.frame import NOWHERE, Frame
from gui.canvas.hover import Hover
from gui.canvas.keyboard import Keyboard
from gui.canvas.legend import Entry, Legend, entries_of
from gui.canvas.projection import Projection
from gui.canvas.tools import TOOLS, pan
from gui.document import Document
from gui.plot.lens import padded, view_around, zoomed
from gui.plot.plot import Gesture, Layer, Plot, Pointer
from gui.plot.selecting import nearest
from gui.plot.stage import Stage
from gui.plot.ticks import Scale
from gui.theme import Appearance, Theme

HINT = "Click to add points,\ndrop a table here, or open a sample from the Data menu."
ZOOM_PER_NOTCH = 0.85
LEAST_PLOT_HEIGHT = 160


class Canvas(Plot):
    told = Signal(str)
    """Something for the status bar, such as why a gesture does nothing."""
    tool_changed = Signal()
    reframed = Signal()
    """The axes now show other data or columns, so whatever was drawn on them is void."""

    def __init__(self, document: Document, fitter: Fitter, appearance: Appearance) -> None:
        super().__init__(appearance, "Canvas")
        self.document, self.fitter = document, fitter
        self.tool = TOOLS["point"]
        self.underlays: list[Layer] = []
        self.overlays: list[Layer] = []
        self.handles: list[Callable[[Pointer], Gesture | None]] = []
        """Each may claim a press before the tool gets it."""
        self.legend = Legend(self.theme)
        self.parts.addItem(self.legend, 2, 0, 1, 2)
        self.hover, self.keyboard = Hover(self), Keyboard(self)
        self.layers = [self._draw_frame]
        self._framing = _framing(document.setup)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(360)
        self.lens_changed.connect(self._follow_lens)
        appearance.changed.connect(self._show_frame)
        document.wrapping_up.connect(self.end_gesture)
        document.replaced.connect(self._show_study)
        document.changed.connect(self._follow_columns)
        fitter.framed.connect(self._show_frame)
        fitter.failed.connect(self.show_message)
        self._follow_lens()
        self._name_axes()

    @property
    def theme(self) -> Theme:
        return self.appearance.theme

    @property
    def frame(self) -> Frame | None:
        return self.fitter.frame

    @property
    def is_editable(self) -> bool:
        return len(self.document.setup.columns.x) == 1

    def allows_moving(self) -> bool:
        """Whether a place on the canvas means a row. If not, says why."""
        if not self.is_editable:
            self.told.emit(why_not_editable(self.document.setup))
        return self.is_editable

    def use_tool(self, name: str) -> None:
        self.tool = TOOLS[name]
        self.viewport().setCursor(self.tool.cursor)
        self.tool_changed.emit()
        self.redraw()

    def points(self) -> tuple[Floats, Floats, Dataset]:
        """The drawn points as they stand now, which may be ahead of the frame."""
        snapshot, frame = self.fitter.snapshot, self.frame
        try:
            split = snapshot.split
        except CannotFit:
            return NOWHERE, NOWHERE, Dataset([], [])
        places = Projection.of(split.data, self.document.setup).places(split, None)
        if places is None and frame and frame.split is split:
            places = frame.places
        return (NOWHERE, NOWHERE, split.drawn) if places is None else (places, split.drawn.y, split.drawn)

    def row_at(self, pointer: Pointer) -> int | None:
        x, y, drawn = self.points()
        found = nearest(self, pointer, x, y)
        return int(drawn.rows[found]) if found is not None and drawn.is_renumbered else found

    def fit_view(self) -> None:
        setup, frame = self.document.setup, self.frame
        if frame is None and not self.is_editable:
            x, y = self._two_columns()
        else:
            x, _, drawn = self.points()
            y = drawn.y
        if not self.is_editable and setup.against is None:
            ends = padded(y)
            self.show_view(View(*padded(np.append(x, ends), 0.01), *ends))
        else:
            self.show_view(view_around(x, y))

    def zoom(self, notches: float, about: Pointer | None = None, x: bool = True, y: bool = True) -> None:
        about = about or self.pointer_at(self.lens.width / 2, self.lens.height / 2)
        view, factor = self.lens.view, ZOOM_PER_NOTCH**notches
        across = zoomed(view.left, view.right, about.x, factor if x else 1)
        self.show_view(View(*across, *zoomed(view.bottom, view.top, about.y, factor if y else 1)))

    def press(self, pointer: Pointer) -> None:
        """What the left button does, whether the mouse or the keyboard holds it."""
        if self.fitter.cues.stand_in:
            self.told.emit("This is a preview. Go back to your data to edit them.")
            self.begin(pan(self, pointer, pointer))
            return
        claimed = next(filter(None, (handle(pointer) for handle in self.handles)), None)
        self.begin(claimed or self.tool.gesture(self, pointer))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.gesture:
            return
        self.keyboard.put_away()
        self.hover.hide_card()
        pointer, button = self.pointer_of(event, held=True), event.button()
        if not self.is_inside(pointer):
            if entry := self._entry_at(event):
                self.document.update(self.document.setup.focused_on(entry.method))
        elif button == Qt.MouseButton.LeftButton:
            self.press(pointer)
        elif (
            button == Qt.MouseButton.RightButton
            and not self.fitter.cues.stand_in
            and (row := self.row_at(pointer)) is not None
        ):
            self.document.mark("Delete {}", np.array([row]), Mark.DELETED)
        else:
            self.begin(pan(self, pointer, pointer))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pointer = self.pointer_of(event, held=True)
        self.steer(pointer)
        self.hover.follow(pointer if self.is_inside(pointer) else None)
        if not self.gesture:
            self.hover.explain(self._entry_at(event))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.gesture:
            # Over an axis, only that axis zooms.
            pointer = self.pointer_of(event)
            self.zoom(
                event.angleDelta().y() / 120,
                pointer,
                x=pointer.across >= 0,
                y=pointer.down <= self.lens.height,
            )

    def leaveEvent(self, event: QEvent) -> None:
        self.hover.follow(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.keyboard.press(event))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self.keyboard.release(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.keyboard.put_away()

    def _two_columns(self) -> tuple[Floats, Floats]:
        """Enough to choose a view by, without gathering every predictor on this thread."""
        setup = self.document.setup
        along = setup.columns.x[0] if setup.against is None else setup.against
        try:
            drawn = Split.of(self.document.sheet, replace(setup.columns, x=(along,), hold_out=0)).drawn
        except CannotFit:
            return NOWHERE, NOWHERE
        return NOWHERE if setup.against is None else drawn.x[:, 0], drawn.y

    def _entry_at(self, event: QMouseEvent) -> Entry | None:
        return self.legend.entry_at(self.legend.mapFromScene(self.mapToScene(event.position().toPoint())))

    def _follow_lens(self) -> None:
        if not self.fitter.cues.stand_in:
            self.document.view = self.lens.view
        self.hover.hide_card()
        self.fitter.look_through(self.lens)

    def _show_study(self, view: View | None) -> None:
        self.end_gesture()
        self.fitter.frame, self._framing = None, _framing(self.document.setup)
        if view:
            self.show_view(view)
        else:
            self.fit_view()
        self.document.view = self.lens.view
        self.reframed.emit()

    def _follow_columns(self) -> None:
        if _framing(self.document.setup) != self._framing:
            self.document.commit()
            self._show_study(None)
        self._name_axes()

    def _name_axes(self) -> None:
        snapshot, setup = self.document.snapshot, self.document.setup
        chosen = setup.columns
        y_title, y_scale = axis_of(snapshot, chosen.y)
        if self.is_editable:
            self.x_axis.describe(*axis_of(snapshot, chosen.x[0]))
        elif setup.against is None:
            by = f" by {METHODS[setup.focus].title}" if setup.focus else ""
            self.x_axis.describe(f"{y_title}, predicted{by}", y_scale)
            y_title += ", observed"
        else:
            title, scale = axis_of(snapshot, setup.against)
            self.x_axis.describe(f"{title}  (the lines hold the other predictors at their means)", scale)
        self.y_axis.describe(y_title, y_scale)

    def _show_frame(self) -> None:
        entries = entries_of(self.frame) if self.frame else []
        self.legend.show_entries(entries, self.theme)
        self.setMinimumHeight(round(self.legend.maximumHeight()) + LEAST_PLOT_HEIGHT)
        self.show_layers(self._draw_frame)
        count = len(self.frame.split.data) if self.frame else 0
        heading = f"{self.y_axis.title} against {self.x_axis.title}, {count:,} points"
        self.setAccessibleDescription(". ".join([heading, *(entry.sentence for entry in entries)]))

    def _draw_frame(self, stage: Stage) -> None:
        frame = self.frame
        if frame is None:
            return
        for layer in self.underlays:
            layer(stage)
        layers.draw_ground(stage, frame)
        layers.draw_fits_and_points(stage, frame)
        layers.draw_probe(stage, frame, labelled=not (self.hover.card and stage.on_screen))
        if len(frame.split.drawn) == 0 and stage.on_screen:
            stage.message(HINT, 1.25)
        elif frame.places is None and not frame.pending:
            stage.message("Predicted values need a fit. Tick a method that takes several predictors.")
        for layer in self.overlays:
            layer(stage)
        if stage.on_screen:
            self.hover.draw(stage)
            self.keyboard.draw(stage)


def axis_of(snapshot: Snapshot, index: int) -> tuple[str, Scale]:
    name = snapshot.sheet.table.columns[index].name
    if snapshot.is_logged(index):
        return f"{name} (log scale)", Scale.LOG
    return name, Scale.TIME if snapshot.is_time(index) else Scale.LINEAR


def why_not_editable(setup: Setup) -> str:
    count = len(setup.columns.x)
    return f"A place on the canvas cannot give {count} predictors. Choose one x, or type in the Data panel."


def _framing(setup: Setup) -> object:
    """What the axes show. When it changes, the old view means nothing."""
    return replace(setup.columns, hold_out=0), setup.against
