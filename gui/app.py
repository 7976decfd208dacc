"""Starts the application."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from gui.help import show_fault
from gui.window import MainWindow

# While a worker runs Python, the GUI thread waits this long for each of its turns. The default is 5 ms.
SWITCH_SECONDS = 0.0005
TITLE_BAR = 30


def run(path: str | None, methods: Sequence[str]) -> int:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Regression Lab")
    sys.setswitchinterval(SWITCH_SECONDS)
    # Ctrl+C in the terminal ends the program at once. Unsaved work is offered back at the next start.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = MainWindow()
    report_faults_in(window)
    room = window.screen().availableSize()
    fits = window.width() <= room.width() and window.height() + TITLE_BAR <= room.height()
    window.show() if fits else window.showMaximized()
    if path:
        window.filing.open_safely(Path(path))
    if methods:
        window.show_methods(*methods)
    if methods and path:
        # A document brings methods of its own, which those asked for replace.
        once = Qt.ConnectionType.SingleShotConnection
        window.bench.document.loaded.connect(lambda: window.show_methods(*methods), once)
    # What start-up made lives for good, so the collector need never look at it again.
    gc.freeze()
    return app.exec()


def report_faults_in(window: MainWindow) -> None:
    """An unexpected error reaches here from either thread: a worker's is raised again on the GUI's."""

    def report(kind: type[BaseException], fault: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, fault, trace)
        QTimer.singleShot(0, window, lambda: show_fault(window, fault))

    sys.excepthook = report
