"""Paints a Cloud. Shape always repeats what colour says."""

import math
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap, QPolygonF

from engine.arrays import Floats, Indices
from gui.plot.cloud import CELL, LEVELS, SHADES, Bytes, Cloud, Role
from gui.plot.stage import Stage
from gui.theme import Theme, faded, mixed

RING = len(Role) * 2 * LEVELS
"""The code of the ring around a selected point, which follows those of the markers."""
# The widest marker, in radii.
REACH = 3.0


def draw_density(stage: Stage, cloud: Cloud, method: str | None) -> None:
    if cloud.density is not None:
        _draw_cells(stage, cloud, cloud.density, _density_colours(stage.theme, cloud.role, method))
    if cloud.selected_cells is not None and stage.on_screen:
        _draw_cells(stage, cloud, cloud.selected_cells, [0, faded(stage.theme.accent, 0.6).rgba()])


def draw_markers(stage: Stage, cloud: Cloud, method: str | None, size: float = 1.0) -> None:
    """`method` tints inliers and lit points."""
    crowd = len(cloud.x) if cloud.density is None else 500
    radius = size * (4.6 if crowd <= 150 else 3.6 if crowd <= 600 else 2.8 if crowd <= 2000 else 2.2)
    pixels, codes = stage.pixels(cloud.x, cloud.y), cloud.codes
    if not stage.on_screen:
        for (across, down), code in zip(pixels.tolist(), codes.tolist(), strict=True):
            _draw_marker(stage.painter, stage.theme, method, radius, code, QPointF(across, down))
        return
    rings = stage.pixels(*cloud.selected)
    _stamp(stage, method, radius, np.vstack([rings, pixels]), np.append(np.full(len(rings), RING), codes))


def indexed_image(codes: Bytes, colours: list[int]) -> QImage:
    codes = np.ascontiguousarray(codes)
    image = QImage(codes.data, codes.shape[1], codes.shape[0], codes.shape[1], QImage.Format.Format_Indexed8)
    image.setColorTable(colours)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _draw_cells(stage: Stage, cloud: Cloud, codes: Bytes, colours: list[int]) -> None:
    area = QRectF(0, 0, codes.shape[1] * CELL, codes.shape[0] * CELL)
    stage.image(indexed_image(codes, colours), cloud.lens, area)


@lru_cache(maxsize=16)
def _density_colours(theme: Theme, role: Role, method: str | None) -> list[int]:
    low = theme.ink if role is Role.INLIER else theme.faint
    high = theme.colour_of(method) if role in (Role.INLIER, Role.LIT) else theme.point
    return [
        faded(mixed(low, high, tone / (LEVELS - 1)), 0.36 + 0.54 * shade / SHADES).rgba() if shade else 0
        for shade in range(SHADES)
        for tone in range(LEVELS)
    ]


def _stamp(stage: Stage, method: str | None, radius: float, pixels: Floats, codes: Indices) -> None:
    """Copies ready-made sprites, all in one call."""
    if len(codes) == 0:
        return
    ratio = stage.painter.device().devicePixelRatioF()
    sprites = _sprites(stage.theme, method, radius, ratio)
    side = sprites.height()
    fragments = pg.Qt.internals.PrimitiveArray(QPainter.PixmapFragment, 10)
    fragments.resize(len(codes))
    fields = fragments.ndarray()
    fields[:] = (0, 0, 0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1)
    fields[:, :2] = pixels
    fields[:, 2] = codes * side
    stage.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    stage.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    stage.painter.drawPixmapFragments(*fragments.drawargs(), sprites)  # type: ignore[call-arg]
    stage.painter.setRenderHint(QPainter.RenderHint.Antialiasing)


@lru_cache(maxsize=32)
def _sprites(theme: Theme, method: str | None, radius: float, ratio: float) -> QPixmap:
    side = 2 * math.ceil((REACH * radius + 1) * theme.scale * ratio)
    sprites = QPixmap(side * (RING + 1), side)
    sprites.fill(Qt.GlobalColor.transparent)
    with QPainter(sprites) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(ratio, ratio)
        for code in range(RING + 1):
            _draw_marker(painter, theme, method, radius, code, QPointF(code + 0.5, 0.5) * (side / ratio))
    return sprites


def _draw_marker(
    painter: QPainter, theme: Theme, method: str | None, radius: float, code: int, centre: QPointF
) -> None:
    line = radius / 3.2
    radius *= theme.scale
    if code == RING:
        painter.setPen(theme.pen(theme.accent, line))
        painter.setBrush(faded(theme.accent, 0.2))
        painter.drawEllipse(centre, 2 * radius, 2 * radius)
        return
    role, planted, weight = Role(code // LEVELS // 2), code // LEVELS % 2, code % LEVELS / (LEVELS - 1)
    fill, edge, growth = _look(theme, theme.colour_of(method), role, weight)
    radius *= growth
    painter.setBrush(fill)
    painter.setPen(theme.pen(edge, line * (0.5 if edge == theme.paper else 0.9)))
    if planted:
        reach = radius * (1.75 if role is Role.OUTLIER else 1.3 if growth > 1.1 else 1.5)
        corners = [centre + QPointF(*step) * reach for step in ((1, 0), (0, 1), (-1, 0), (0, -1))]
        painter.drawPolygon(QPolygonF(corners))
    elif role is not Role.OUTLIER:
        painter.drawEllipse(centre, radius, radius)
    if role in (Role.OUTLIER, Role.LEFT_OUT):
        arm = radius * (1.1 if role is Role.LEFT_OUT else 0.5 if planted else 0.85)
        painter.setPen(theme.pen(edge, line * (1.35 if role is Role.OUTLIER and not planted else 0.9)))
        for slant in (QPointF(arm, -arm), QPointF(arm, arm))[: 1 + (role is Role.OUTLIER)]:
            painter.drawLine(QLineF(centre - slant, centre + slant))


def _look(theme: Theme, tint: QColor, role: Role, weight: float) -> tuple[QColor, QColor, float]:
    """A marker's fill, edge and relative size."""
    hollow = faded(theme.paper, 0)
    match role:
        case Role.PLAIN:
            return faded(theme.point, 0.9), theme.paper, 1.05 + 1.25 * (1 - weight)
        case Role.INLIER:
            return faded(tint, 0.9), theme.paper, 1.05
        case Role.WEIGHTED:
            return faded(theme.point, 0.22 + 0.68 * weight**1.5), faded(theme.point, 0.4 + 0.5 * weight), 0.9
        case Role.LIT if weight:
            return (
                faded(mixed(theme.faint, tint, 0.45 + 0.55 * weight), 0.55 + 0.4 * weight),
                theme.paper,
                0.95 + 0.8 * weight,
            )
        case Role.LIT:
            return faded(mixed(theme.faint, theme.point, 0.2), 0.85), theme.paper, 0.9
        case Role.OUTLIER:
            return hollow, theme.ink, 1.0
        case Role.LEFT_OUT:
            return hollow, mixed(theme.faint, theme.muted, 0.3), 0.9
        case Role.HELD_OUT:
            return theme.paper, theme.point, 0.95
