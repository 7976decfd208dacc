"""The canvas as a picture, with its axes and legend."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from engine import CannotWrite
from gui.plot.plot import Plot

KINDS = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF page"}
PNG_SCALE = 2


def figure_image(plot: Plot) -> QImage:
    image = QImage(plot.viewport().size() * PNG_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(PNG_SCALE)
    _render(plot, image)
    image.setDevicePixelRatio(1)
    return image


def figure_bytes(plot: Plot, path: Path) -> Callable[[], bytes]:
    """Draws now, in the format of the suffix. What it returns may run on a worker, and compresses."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in KINDS:
        raise CannotWrite(f"Cannot write {path.name}: end its name in .png, .svg or .pdf.")
    if kind == "png":
        image = figure_image(plot)
        return lambda: _written(lambda buffer: image.save(buffer, "PNG"))  # type: ignore[call-overload]
    content = _written(lambda buffer: _render(plot, (_svg if kind == "svg" else _pdf)(plot, buffer)))
    # XML has no way to write the control characters that a column's name might hold.
    return lambda: re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b" ", content) if kind == "svg" else content


def _written(write: Callable[[QBuffer], object]) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    write(buffer)
    return bytes(buffer.data().data())


def _svg(plot: Plot, buffer: QBuffer) -> QPaintDevice:
    # SVG Tiny, the default, cannot clip.
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    svg.setOutputDevice(buffer)
    svg.setResolution(plot.logicalDpiX())
    svg.setSize(plot.viewport().size())
    svg.setViewBox(plot.viewport().rect())
    svg.setTitle("Regression Lab")
    svg.setDescription(plot.accessibleDescription())
    return svg


def _pdf(plot: Plot, buffer: QBuffer) -> QPaintDevice:
    pdf, dpi = QPdfWriter(buffer), plot.logicalDpiX()
    pdf.setResolution(dpi)
    size = QSizeF(plot.viewport().size()) * (72 / dpi)
    pdf.setPageSize(QPageSize(size, QPageSize.Unit.Point, matchPolicy=QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setCreator("Regression Lab")
    return pdf


def _render(plot: Plot, device: QPaintDevice) -> None:
    area = QRectF(plot.viewport().rect())
    with QPainter(device) as painter:
        painter.fillRect(area, plot.theme.paper)
        plot.scene().render(painter, area, plot.mapToScene(plot.viewport().rect()).boundingRect())
