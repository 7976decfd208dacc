"""The tools, each gesture one short generator."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt

from engine.arrays import Floats, Indices
from engine.describe import counted
from engine.study.edits import Append, SetMarks, SetValues
from engine.study.setup import View
from engine.study.sheet import Mark
from engine.study.split import positions_of
from gui.document import NO_ROWS
from gui.plot.lens import tidy
from gui.plot.plot import Gesture, Pointer
from gui.plot.selecting import rubber_band

if TYPE_CHECKING:
    from gui.canvas.canvas import Canvas

BRUSH = 24.0
"""The radius of the spray and the eraser, in pixels."""
SPRAY_SPACING = 7.0
SPRAY_POINTS = 2


@dataclass(frozen=True)
class Tool:
    name: str
    hint: str
    gesture: Callable[["Canvas", Pointer], Gesture]
    cursor: Qt.CursorShape = Qt.CursorShape.CrossCursor
    has_brush: bool = False
    only_adds: bool = False


def place(canvas: "Canvas", start: Pointer, mark: int = 0) -> Gesture:
    """A click adds a point. A drag moves the point under it, or else the view."""
    if (row := canvas.row_at(start)) is not None:
        yield from drag(canvas, start, row)
        return
    while (now := (yield)).held and not now.has_left(start):
        pass
    if now.has_left(start):
        yield from pan(canvas, start, now)
    elif canvas.allows_moving():
        document = canvas.document
        added = _appended(canvas, np.array([start.x]), np.array([start.y]), mark)
        document.apply("Plant an outlier" if mark else "Add a point", added)
        document.select(np.array([len(document.sheet) - 1]), chosen=False)
    else:
        canvas.document.select(NO_ROWS)


def drag(canvas: "Canvas", start: Pointer, row: int) -> Gesture:
    document = canvas.document
    was_selected = bool((document.selection == row).any())
    if start.extending:
        document.select(np.setxor1d(document.selection, [row], assume_unique=True))
        return
    if not was_selected:
        document.select(np.array([row]), chosen=False)
    while (now := (yield)).held and not now.has_left(start):
        pass
    if not now.has_left(start):
        document.select(np.array([row]))
    elif canvas.allows_moving():
        move = mover(canvas)
        move(now.x - start.x, now.y - start.y)
        while now.held:
            last, now = now, (yield)
            if now.place != last.place:
                move(now.x - start.x, now.y - start.y)
        document.commit()


def mover(canvas: "Canvas") -> Callable[[float, float], None]:
    """A function that previews the selected points moved by some plotted distance from where they are."""
    snapshot = canvas.document.snapshot
    drawn, columns = snapshot.split.drawn, snapshot.columns
    positions = positions_of(canvas.document.selection, drawn)
    rows = drawn.rows[positions] if drawn.is_renumbered else positions
    x, y, text = drawn.x[positions, 0], drawn.y[positions], f"Move {counted(len(rows), 'point')}"

    def move(right: float, up: float) -> None:
        axes = ((columns.x[0], x, right, canvas.lens.x_step), (columns.y, y, up, canvas.lens.y_step))
        values = {index: snapshot.stored(index, at + tidy(by, step)) for index, at, by, step in axes if by}
        if len(rows):
            canvas.document.preview(text, SetValues(rows, values))

    return move


def pan(canvas: "Canvas", start: Pointer, now: Pointer) -> Gesture:
    lens = canvas.lens
    left, right, bottom, top = lens.view
    while True:
        x, y = (start.across - now.across) * lens.x_step, (now.down - start.down) * lens.y_step
        canvas.show_view(View(left + x, right + x, bottom + y, top + y))
        if not now.held:
            return
        now = yield


def spray(canvas: "Canvas", start: Pointer) -> Gesture:
    if not canvas.allows_moving():
        return
    rng, lens = np.random.default_rng(len(canvas.document.sheet)), canvas.lens
    spread = np.array([lens.x_step, lens.y_step]) * BRUSH * canvas.theme.scale / 2
    points, last, now = np.empty((0, 2)), None, start
    while now.held:
        if last is None or math.dist(now[:2], last[:2]) >= SPRAY_SPACING:
            puff = rng.normal((now.x, now.y), spread, (SPRAY_POINTS if last else 2 * SPRAY_POINTS, 2))
            points, last = np.vstack([points, puff]), now
            canvas.document.preview(
                f"Spray {len(points):,} points", _appended(canvas, points[:, 0], points[:, 1], 0)
            )
        now = yield
    canvas.document.commit()


def erase(canvas: "Canvas", start: Pointer) -> Gesture:
    sheet, (x, y, drawn) = canvas.document.sheet, canvas.points()
    reach = BRUSH * canvas.theme.scale
    erased: Indices = NO_ROWS
    last = now = start
    while now.held:
        # A quick stroke skips pixels, so the brush is also put down along the way.
        steps = np.linspace(last[:2], now[:2], 2 + int(math.dist(now[:2], last[:2]) / reach))[1:]
        touched = np.concatenate(
            [erased, *(canvas.lens.near(x, y, across, down, reach)[0] for across, down in steps)]
        )
        if len(touched := np.unique(touched)) > len(erased):
            erased = touched
            edit = SetMarks.switching(sheet, drawn.rows[erased], Mark.DELETED)
            canvas.document.preview(f"Erase {counted(len(erased), 'point')}", edit)
        last, now = now, (yield)
    canvas.document.commit()


def select(canvas: "Canvas", start: Pointer) -> Gesture:
    row = canvas.row_at(start)
    if row is not None and (canvas.is_editable or start.extending):
        yield from drag(canvas, start, row)
    else:
        x, y, drawn = canvas.points()
        yield from rubber_band(canvas, canvas.document, start, x, y, drawn)


def _appended(canvas: "Canvas", x: Floats, y: Floats, mark: int) -> Append:
    snapshot, lens = canvas.document.snapshot, canvas.lens
    axes = ((snapshot.columns.x[0], x, lens.x_step), (snapshot.columns.y, y, lens.y_step))
    return Append({index: snapshot.stored(index, tidy(at, step)) for index, at, step in axes}, mark)


TOOLS = {
    tool.name.lower(): tool
    for tool in (
        Tool("Point", "Click to add a point, drag it to move it, right-click to remove it.", place),
        Tool(
            "Outlier",
            "Click to plant an outlier. No method is told about it.",
            partial(place, mark=Mark.PLANTED),
            only_adds=True,
        ),
        Tool("Spray", "Drag to spray points.", spray, has_brush=True, only_adds=True),
        Tool("Erase", "Drag over points to remove them.", erase, has_brush=True),
        Tool(
            "Select",
            "Drag a box around points, then move them, delete them, or press L to leave them out.",
            select,
            Qt.CursorShape.ArrowCursor,
        ),
    )
}
