"""Prepares points for drawing, on the worker: markers while they are few, else a density image."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Indices, blocks
from engine.study.setup import View
from gui.plot.lens import Lens

Bytes = NDArray[np.uint8]

MOST_MARKERS = 5000
CELL = 3
"""The side of a density cell, in pixels."""
PATCH = 4
"""Cells along a patch. A point with next to no company in the nine patches around it keeps its marker."""
MOST_COMPANY = 4
LEVELS = 8
SHADES = 24


class Role(IntEnum):
    """What a point's marker says. The first four also say what a density image's tones mean."""

    PLAIN = 0
    INLIER = 1
    WEIGHTED = 2
    LIT = 3
    OUTLIER = 4
    LEFT_OUT = 5
    HELD_OUT = 6


def marker_code(role: Role | Indices, planted: bool | Bools, level: int | Indices) -> Indices:
    return (np.asarray(role) * 2 + planted) * LEVELS + level


@dataclass(frozen=True, eq=False)
class Placement:
    """Where points fall. It outlasts a change of their weights, so hovering need not bin them again."""

    lens: Lens
    x: Floats
    y: Floats
    marked: Indices
    """The positions of the points that get markers."""
    cells: Indices | None = None
    """Each point's cell in `counts`, whose border gathers the points out of view."""
    counts: NDArray[np.intp] | None = None

    @classmethod
    def of(cls, x: Floats, y: Floats, lens: Lens) -> "Placement":
        if len(x) > MOST_MARKERS:
            shape = (
                math.ceil(lens.height / CELL / PATCH) * PATCH + 2,
                math.ceil(lens.width / CELL / PATCH) * PATCH + 2,
            )
            cells = _cells(x, y, lens, shape)
            counts = _tally(cells, None, shape)
            if counts[1:-1, 1:-1].sum() > MOST_MARKERS:
                lonely = _lonely(counts)
                marked = np.flatnonzero(lonely.ravel().take(cells)) if lonely.any() else cells[:0]
                counts[lonely] = 0
                return cls(lens, x, y, marked, cells, counts)
        reach = View(lens.x_at(-9), lens.x_at(lens.width + 9), lens.y_at(lens.height + 9), lens.y_at(-9))
        return cls(lens, x, y, lens.within(x, y, reach)[: 2 * MOST_MARKERS])


@dataclass(frozen=True, eq=False)
class Styling:
    """What is known of each point. An array that is None holds the ordinary value for all."""

    role: Role = Role.PLAIN
    emphasis: Floats | Bools | None = None
    """From 0 to 1: being an inlier, or a weight."""
    bell: tuple[Floats, Floats] | None = None
    """An outline along x that scales the emphasis. It spares a density image a weight for every point."""
    rows: Indices | None = None
    """Each point's row in `planted` and `left_out`."""
    planted: Bools | None = None
    left_out: Bools | None = None
    fitted: Bools | None = None
    """A point that is neither fitted nor left out is held out."""


@dataclass(frozen=True, eq=False)
class Cloud:
    lens: Lens
    role: Role
    positions: Indices
    x: Floats
    y: Floats
    codes: Indices
    density: Bytes | None
    """For each cell: 0 if empty, else shade * LEVELS + tone."""
    selected: tuple[Floats, Floats]
    selected_cells: Bytes | None

    @classmethod
    def of(cls, placement: Placement, styling: Styling, selected: Indices) -> "Cloud":
        marked, density, selected_cells = placement.marked, None, None
        if placement.cells is not None and placement.counts is not None:
            emphasis = styling.fitted if styling.emphasis is None else styling.emphasis
            density = _density(placement.cells, placement.counts, emphasis, _column_tones(placement, styling))
            if len(selected) > MOST_MARKERS // 10:
                chosen = _tally(placement.cells[selected], None, placement.counts.shape)
                selected_cells = (chosen[1:-1, 1:-1] > 0).astype(np.uint8)
                selected = np.intersect1d(marked, selected, assume_unique=True)
            marked = np.union1d(marked, selected)
        elif len(selected):
            selected = marked[np.isin(marked, selected, kind="table")]
        codes = _codes(marked, placement.x[marked], placement.y[marked], styling)
        # The heaviest points are drawn last, on top.
        order = np.argsort(codes % LEVELS, kind="stable")
        marked, x, y = marked[order], placement.x, placement.y
        rings = (x[selected], y[selected])
        return cls(
            placement.lens,
            styling.role,
            marked,
            x[marked],
            y[marked],
            codes[order],
            density,
            rings,
            selected_cells,
        )


def _codes(positions: Indices, x: Floats, y: Floats, styling: Styling) -> Indices:
    rows = positions if styling.rows is None else styling.rows[positions]
    roles, levels = np.full(len(positions), int(styling.role)), np.full(len(positions), LEVELS - 1)
    emphasis = np.ones(len(positions)) if styling.emphasis is None else styling.emphasis[positions]
    if styling.bell:
        emphasis = emphasis * np.interp(x, *styling.bell)
    if styling.role is Role.INLIER:
        roles[emphasis == 0] = Role.OUTLIER
    elif styling.role is Role.PLAIN:
        # A plain marker's level falls, and it grows, as more rows share its place.
        _, places, copies = np.unique(x + 1j * y, return_inverse=True, return_counts=True)
        levels -= np.ceil(np.log2(copies[places])).clip(0, LEVELS - 1).astype(np.intp)
    else:
        levels = np.ceil(emphasis * (LEVELS - 1) - 0.1).astype(np.intp)
    if styling.fitted is not None:
        roles[~styling.fitted[positions]] = Role.HELD_OUT
    if styling.left_out is not None:
        roles[styling.left_out[rows]] = Role.LEFT_OUT
    return marker_code(roles, False if styling.planted is None else styling.planted[rows], levels)


def _cells(x: Floats, y: Floats, lens: Lens, shape: tuple[int, int]) -> Indices:
    cells = np.empty(len(x), dtype=np.intp)
    axes = ((y, lens.view.top, -CELL * lens.y_step), (x, lens.view.left, CELL * lens.x_step))
    with np.errstate(over="ignore"):
        for block in blocks(len(x), 4):
            places = []
            for (values, edge, step), count in zip(axes, shape, strict=True):
                place = values[block] - (edge - step)
                place *= 1 / step
                places.append(place.clip(0, count - 1, out=place).astype(np.int32))
            places[0] *= shape[1]
            np.add(places[0], places[1], out=cells[block])
    return cells


def _tally(cells: Indices, weights: Floats | Bools | None, shape: tuple[int, ...]) -> NDArray[np.intp]:
    size = math.prod(shape)
    # In pieces, since bincount holds the interpreter's lock.
    pieces = [slice(start, start + 2**20) for start in range(0, len(cells), 2**20)]
    tallies = (
        np.bincount(cells[piece], None if weights is None else weights[piece], size) for piece in pieces
    )
    return sum(tallies, np.zeros(size, dtype=np.intp)).reshape(shape)


def _lonely(counts: NDArray[np.intp]) -> Bools:
    inner = counts[1:-1, 1:-1]
    strips = inner.reshape(-1, PATCH, inner.shape[1]).sum(axis=1)
    patches = np.pad(strips.reshape(len(strips), -1, PATCH).sum(axis=2), 1)
    columns = patches[:-2] + patches[1:-1] + patches[2:]
    company = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
    lonely = np.zeros(counts.shape, dtype=bool)
    lonely[1:-1, 1:-1] = (company <= MOST_COMPANY).repeat(PATCH, axis=0).repeat(PATCH, axis=1) & (inner > 0)
    return lonely


def _column_tones(placement: Placement, styling: Styling) -> Floats | float:
    if styling.bell is None or placement.counts is None:
        return LEVELS - 1
    (x, heights), lens = styling.bell, placement.lens
    centres = lens.view.left + (np.arange(placement.counts.shape[1] - 2) + 0.5) * CELL * lens.x_step
    # However narrow the bell, the column that it stands in is lit.
    under_peak = np.abs(centres - (x[0] + x[-1]) / 2) <= CELL * lens.x_step / 2
    return np.maximum(np.interp(centres, x, heights), under_peak) * (LEVELS - 1)


def _density(
    cells: Indices, counts: NDArray[np.intp], emphasis: Floats | Bools | None, full_tone: Floats | float
) -> Bytes:
    inner = counts[1:-1, 1:-1].astype(np.float32)
    occupied = np.maximum(inner, 1)
    shades = np.log(occupied) * ((SHADES - 2) / math.log(max(float(inner.max()), 8))) + 1
    shares = 1.0 if emphasis is None else _tally(cells, emphasis, counts.shape)[1:-1, 1:-1] / occupied
    codes = shades.astype(np.uint8) * np.uint8(LEVELS) + (np.minimum(shares, 1) * full_tone + 0.5).astype(
        np.uint8
    )
    codes *= inner > 0
    return codes
