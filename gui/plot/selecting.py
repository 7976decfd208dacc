"""Selecting rows on any plot of them."""

import numpy as np

from engine import Dataset
from engine.arrays import Floats
from engine.study.setup import View
from gui.document import Document
from gui.plot.plot import Gesture, Plot, Pointer
from gui.plot.stage import Stage
from gui.theme import faded

GRAB = 9.0
"""How near, in pixels, the mouse must come to a point."""


def nearest(plot: Plot, pointer: Pointer, x: Floats, y: Floats) -> int | None:
    positions, distances = plot.lens.near(x, y, pointer.across, pointer.down, GRAB * plot.theme.scale)
    return int(positions[distances.argmin()]) if len(positions) else None


def rubber_band(
    plot: Plot, document: Document, start: Pointer, x: Floats, y: Floats, data: Dataset
) -> Gesture:
    """A drag selects the points in its box, and a click the point under it. They are `data`'s rows."""
    now = start

    def draw(stage: Stage) -> None:
        stage.box(start.place, now.place, faded(stage.theme.accent, 0.1), stage.theme.pen(stage.theme.accent))

    plot.gesture_layer = draw
    while (now := (yield)).held:
        plot.redraw()
    if now.has_left(start):
        (left, right), (bottom, top) = sorted((start.x, now.x)), sorted((start.y, now.y))
        positions = plot.lens.within(x, y, View(left, right, bottom, top))
    else:
        found = nearest(plot, start, x, y)
        positions = np.array([] if found is None else [found], dtype=np.intp)
    chosen = np.zeros(len(document.sheet), dtype=bool)
    rows = data.rows[positions]
    chosen[rows[rows < len(chosen)]] = True
    if start.extending:
        chosen[document.selection] = True
    document.select(np.flatnonzero(chosen))
