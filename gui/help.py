"""The list of shortcuts, the About box, and the message for an error that nobody foresaw."""

import platform
import traceback

from PySide6 import __version__ as qt_version
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QMessageBox, QWidget

from engine.version import VERSION
from gui.canvas.keyboard import KEYS
from gui.panels.grid import Grid
from gui.widgets import column, configured

MOUSE = (
    ("Right-click", "Remove a point"),
    ("Wheel", "Zoom. Over an axis, zoom that axis alone."),
    ("Drag the background", "Pan. The right or middle button pans with any tool."),
)
ABOUT = (
    "Click points or open a table, and see how twelve regression methods fit them.\n\n"
    "Built on Qt for Python, pyqtgraph, NumPy, SciPy and Polars. "
    "Each sample data set credits its source when you open it."
)


def show_shortcuts(window: QMainWindow) -> QDialog:
    native = QKeySequence.SequenceFormat.NativeText
    actions = (action for action in window.findChildren(QAction) if not action.shortcut().isEmpty())
    commands = [(action.shortcut().toString(native), action.iconText()) for action in actions]
    dialog, grid = configured(QDialog(window), windowTitle="Shortcuts"), Grid("Shortcuts", figures=False)
    grid.show_rows(["On the canvas", ""], [*MOUSE, *KEYS, ("", ""), *commands])
    grid.horizontalHeader().hide()
    dialog.setLayout(column(grid))
    dialog.resize(grid.horizontalHeader().length() + 30, 560)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.show()
    return dialog


def show_about(window: QWidget) -> QMessageBox:
    box = _box(window, "About Regression Lab", f"Regression Lab {VERSION}\n\n{ABOUT}")
    box.setIconPixmap(window.windowIcon().pixmap(72))
    box.open()
    return box


def show_fault(window: QWidget, fault: BaseException) -> None:
    """One box at a time, since a fault in painting comes back with every repaint."""
    if window.findChild(QMessageBox, "fault"):
        return
    versions = f"Regression Lab {VERSION}, Python {platform.python_version()}, Qt {qt_version}"
    details = "".join([f"{versions}, {platform.platform()}\n\n", *traceback.format_exception(fault)])
    box = _box(
        window,
        "Something went wrong",
        "Something went wrong. Your work is still here, and you can carry on or save it.",
    )
    box.setObjectName("fault")
    box.setIcon(QMessageBox.Icon.Information)
    box.setDetailedText(details)
    copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
    box.setModal(False)
    box.show()


def _box(window: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, QMessageBox.StandardButton.Close, window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
