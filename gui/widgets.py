"""Small widgets and helpers that keep users' text as text."""

import html
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from resources import FOLDER

Configured = TypeVar("Configured", bound=QWidget)


class Caption(QLabel):
    """Wrapped plain text of a fixed height, so that the canvas beside it holds still as the words change."""

    def __init__(self, lines: int) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._lines = lines
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, text: str) -> None:
        self.setText(text)
        self.setToolTip(plain_tip(text))

    def sizeHint(self) -> QSize:
        return QSize(100, self._lines * self.fontMetrics().lineSpacing() + 2)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def heightForWidth(self, width: int) -> int:
        return self.sizeHint().height()


def configured(widget: Configured, **properties: object) -> Configured:
    """Sets Qt properties by name. PySide's constructors do too, but are typed for only some of them."""
    for name, value in properties.items():
        if not widget.setProperty(name, value):
            raise TypeError(f"{type(widget).__name__} has no property {name} that takes {value!r}")
    return widget


def close_button(name: str, action: Callable[[], object]) -> QToolButton:
    made = configured(QToolButton(autoRaise=True), text="✕", accessibleName=name, toolTip=name)
    made.clicked.connect(lambda: action())
    return made


def plain_label(text: str = "", wrap: bool = False, muted: bool = False) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if muted:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def embolden(widget: QWidget) -> None:
    """Sets the weight alone, so that the size still follows the window's."""
    font = type(widget.font())()
    font.setBold(True)
    widget.setFont(font)


def plain_tip(text: str) -> str:
    """Tooltips guess at markup, so theirs is made explicit."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>'


def menu_text(text: str) -> str:
    """In menus, buttons and tabs, a lone & would mark a shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


def button(text: str, action: Callable[[], object], tip: str = "") -> QPushButton:
    made = configured(QPushButton(text, autoDefault=False), toolTip=tip)
    made.clicked.connect(lambda: action())
    return made


def choice(name: str, chosen: Callable[[Any], None], options: Iterable[tuple[str, Any]] = ()) -> QComboBox:
    """A drop-down of (text, value) that calls `chosen` with the value that the user picks."""
    box = configured(
        QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents), accessibleName=name
    )
    offer(box, options)
    box.activated.connect(lambda index: chosen(box.itemData(index)))
    return box


def offer(box: QComboBox, options: Iterable[tuple[str, Any]], current: object = None) -> None:
    options = list(options)
    if options != [(box.itemText(index), box.itemData(index)) for index in range(box.count())]:
        box.clear()
        for text, value in options:
            box.addItem(text, value)
    box.setCurrentIndex(next((index for index, option in enumerate(options) if option[1] == current), 0))


def row(*parts: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    """The parts side by side. None takes up the slack."""
    return _filled(QHBoxLayout(), parts, margin)


def column(*parts: QWidget | QLayout | None, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin)


def icon(name: str, colour: QColor) -> QIcon:
    return _icon(name, colour.name())


@cache
def _icon(name: str, colour: str) -> QIcon:
    drawing = (FOLDER / "icons" / f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing)).render(painter)
    return QIcon(pixmap)


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
