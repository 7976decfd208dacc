"""Colours, pens and sizes: light or dark, at desk or projector scale."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette, QPen
from PySide6.QtWidgets import QApplication

from engine import METHODS

PRESENTATION_SCALE = 1.5
TEXT_PIXELS = 13


class Stroke(NamedTuple):
    light: str
    dark: str
    dashes: tuple[float, ...] = ()


# One for each method, in the order of their ranks. The hues start from Okabe and Ito's set for
# colour-blind readers, and the dashes tell the lines apart where hue cannot.
STROKES = (
    Stroke("#0067b1", "#5cb3f5"),
    Stroke("#a87900", "#f0c33c", (3, 2)),
    Stroke("#bd4b93", "#ee9bd0", (5, 2, 0.2, 2)),
    Stroke("#008a64", "#3fd3a4", (14, 1.8)),
    Stroke("#7248c4", "#b79cff", (22, 1.6, 0.2, 1.6)),
    Stroke("#d55200", "#ff9550", (8, 2.2)),
    Stroke("#2b3038", "#f1f3f5", (5, 2.6)),
    Stroke("#a11d3c", "#ff7f9a", (8, 2, 0.2, 2)),
    Stroke("#667a00", "#bfd957", (0.8, 1.8)),
    Stroke("#7a4a21", "#d3a679", (5, 2, 0.2, 2, 0.2, 2)),
    Stroke("#25348f", "#9fb0ff", (8, 2, 2.5, 2)),
    Stroke("#00879c", "#52d6e8", (2.5, 2, 2.5, 4.5)),
)


@dataclass(frozen=True)
class Theme:
    dark: bool = False
    scale: float = 1.0

    @property
    def text_scale(self) -> float:
        """Docks and bars grow less than plots do, to leave the canvas its room."""
        return 1 + (self.scale - 1) * 0.6

    def _either(self, light: str, dark: str) -> QColor:
        return QColor(dark if self.dark else light)

    @property
    def paper(self) -> QColor:
        return self._either("#ffffff", "#16191e")

    @property
    def chrome(self) -> QColor:
        return self._either("#f3f4f6", "#23272e")

    @property
    def ink(self) -> QColor:
        return self._either("#1c2128", "#e9ecf0")

    @property
    def muted(self) -> QColor:
        return self._either("#59626e", "#a2abb8")

    @property
    def faint(self) -> QColor:
        return self._either("#aab2bd", "#5d6673")

    @property
    def grid(self) -> QColor:
        return self._either("#eceef1", "#242931")

    @property
    def point(self) -> QColor:
        return self._either("#46546a", "#b4c0d2")

    @property
    def accent(self) -> QColor:
        return self._either("#1f6feb", "#58a0ff")

    @property
    def highlight(self) -> QColor:
        return mixed(self.paper, self.accent, 0.25 if self.dark else 0.14)

    @property
    def warning(self) -> QColor:
        return self._either("#b3261e", "#ff8a80")

    def series(self, number: int) -> QColor:
        stroke = STROKES[number % len(STROKES)]
        return self._either(stroke.light, stroke.dark)

    def series_pen(self, number: int, width: float = 2.2, opacity: float = 1.0) -> QPen:
        return self.pen(faded(self.series(number), opacity), width, STROKES[number % len(STROKES)].dashes)

    def colour_of(self, method: str | None) -> QColor:
        return self.series(list(METHODS).index(method)) if method else self.point

    def pen_of(self, method: str, width: float = 2.2, opacity: float = 1.0) -> QPen:
        return self.series_pen(list(METHODS).index(method), width, opacity)

    def pen(self, colour: QColor, width: float = 1.0, dashes: tuple[float, ...] = ()) -> QPen:
        pen = QPen(colour, width * self.scale, j=Qt.PenJoinStyle.BevelJoin)
        if dashes:
            pen.setDashPattern(dashes)
        return pen

    def font(self, size: float = 1.0, bold: bool = False) -> QFont:
        font = QApplication.font()
        font.setPixelSize(round(TEXT_PIXELS * size * self.scale))
        font.setBold(bold)
        return font

    def palette(self) -> QPalette:
        palette, role = QPalette(self._either("#f7f8fa", "#30353e"), self.chrome), QPalette.ColorRole
        for roles, colour in (
            ((role.Base, role.ToolTipBase), self.paper),
            ((role.AlternateBase,), self.grid),
            ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), self.ink),
            ((role.PlaceholderText,), self.muted),
            ((role.Highlight, role.Accent, role.Link), self.accent),
            ((role.HighlightedText,), self.paper),
        ):
            for each in roles:
                palette.setColor(each, colour)
        for each in (role.Text, role.WindowText, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, mixed(self.faint, self.muted, 0.25))
        return palette


class Appearance(QObject):
    """The current Theme. It follows the system's light or dark until the user chooses."""

    changed = Signal()

    def __init__(self, parent: QObject, dark: bool | None) -> None:
        super().__init__(parent)
        if dark is None:
            dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.theme = Theme(dark)
        # The one style that takes every colour from the palette, on every platform.
        if QApplication.style().objectName() != "fusion":
            QApplication.setStyle("fusion")
        self._apply_palette()

    def set_dark(self, dark: bool) -> None:
        self.theme = replace(self.theme, dark=dark)
        self._apply_palette()
        self.changed.emit()

    def set_presenting(self, presenting: bool) -> None:
        self.theme = replace(self.theme, scale=PRESENTATION_SCALE if presenting else 1.0)
        self.changed.emit()

    def _apply_palette(self) -> None:
        palette = self.theme.palette()
        QApplication.setPalette(palette)
        # Fusion outlines a tick box in a darker Window colour, which a dark theme would hide.
        palette.setColor(
            QPalette.ColorRole.Window, self.theme.muted if self.theme.dark else self.theme.faint.lighter(115)
        )
        for kind in ("QCheckBox", "QListWidget"):
            QApplication.setPalette(palette, kind)  # type: ignore[arg-type]


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def mixed(start: QColor, end: QColor, share: float) -> QColor:
    channels = ((start.red(), end.red()), (start.green(), end.green()), (start.blue(), end.blue()))
    red, green, blue = (round(a + (b - a) * share) for a, b in channels)
    return QColor(red, green, blue)
