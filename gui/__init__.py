"""The window."""

# pyqtgraph takes whichever Qt binding is already imported, and otherwise prefers PyQt6.
import PySide6.QtWidgets  # noqa: F401

from gui.window import MainWindow

__all__ = ["MainWindow"]
