"""Puts the parts of the window together."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from engine import Dataset, Fit
from engine.methods import method_named
from gui.bench import Bench
from gui.canvas.canvas import Canvas
from gui.canvas.fitter import Fitter
from gui.docks.drawer import PANELS, Drawer
from gui.docks.lesson import LessonDock
from gui.docks.methods import MethodsDock
from gui.document import Document
from gui.files.exporting import Exporting
from gui.files.filing import Filing
from gui.files.preferences import settings
from gui.files.recovery import Recovery
from gui.files.summary import Summary
from gui.menus import Menus
from gui.notice import Notice
from gui.status import Status
from gui.tasks import Tasks
from gui.theme import Appearance
from gui.toolbar import Toolbar
from gui.views.companions import Fan, Ghost, draw_truth
from gui.views.guess import Guess
from gui.views.influence import Influence
from gui.views.pin import Pin
from gui.views.player import Player
from gui.widgets import column, configured, icon

Area = Qt.DockWidgetArea
FilePath = str | os.PathLike[str]


class MainWindow(QMainWindow):
    fits_drawn = Signal()
    """New results are on the canvas: those of the document as it is, or of a drag in progress."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, acceptDrops=True)
        remembered = settings()
        appearance = Appearance(
            self, bool(remembered.value("dark", type=bool)) if remembered.contains("dark") else None
        )
        document, tasks = Document(self), Tasks(self)
        fitter = Fitter(self, document, tasks)
        self.canvas = Canvas(document, fitter, appearance)
        self.bench = bench = Bench(document, tasks, fitter, appearance, self.canvas)
        self._may_close = self._owes_announcement = False
        self._methods_were_shown = True

        self.notice, self.recovery_notice = Notice(appearance), Notice(appearance)
        self.filing = Filing(self, bench, self.notice)
        self.summary = Summary(bench, self.filing, self.notice)
        self.exporting = Exporting(self, bench, self.filing, self.notice)
        self.influence, self.fan, self.ghost = Influence(bench), Fan(bench), Ghost(bench)
        self.canvas.overlays.append(partial(draw_truth, bench))
        self.player, self.guess, self.pin = Player(bench), Guess(bench), Pin(bench)
        self.toolbar, self.status = Toolbar(bench), Status(bench)
        self.methods, self.drawer = MethodsDock(bench), Drawer(bench)
        self.lesson = LessonDock(bench, self.drawer, self.filing.unless_unsaved)
        self._lay_out()
        self.menus = Menus(self)
        self.recovery = Recovery(self, bench, self.filing, self.recovery_notice)

        self.filing.lesson_opened.connect(self.lesson.begin)
        self.filing.reading.settled.connect(self._announce_if_owed)
        fitter.framed.connect(self._announce)
        appearance.changed.connect(self._restyle)
        for signal in (document.changed, document.saved, document.loaded):
            signal.connect(self._show_title)
        self._restyle()
        self._show_title()
        self._recall_layout()
        self.canvas.use_tool("point")
        self.canvas.setFocus()

    @property
    def dataset(self) -> Dataset:
        """The rows that the fits see."""
        return self.bench.document.snapshot.split.data

    @property
    def fits(self) -> dict[str, Fit]:
        """The fits now drawn, by method."""
        frame = self.bench.fitter.frame
        return frame.fits if frame else {}

    def open(self, path: FilePath) -> None:
        """Starts to read a table, document or lesson, which then replaces the work without asking."""
        self.filing.open(Path(path))

    def save(self, path: FilePath) -> None:
        """Returns once the document is written, or the window has said why it is not."""
        self.filing.reading.finish()
        self.filing.save(Path(path))
        self.filing.writing.finish()

    def export_figure(self, path: FilePath) -> None:
        """Returns once the PNG, SVG or PDF is written, or the window has said why it is not."""
        self.filing.reading.finish()
        self.bench.fitter.catch_up()
        self.exporting.figure(Path(path))
        self.exporting.task.finish()

    def show_methods(self, *names: str) -> None:
        """Ticks just these methods. The last is in focus."""
        setup = replace(self.bench.document.setup, methods=())
        for name in names:
            setup = setup.focused_on(method_named(name).name)
        self.bench.document.update(setup)
        self.bench.fitter.refresh()

    def set_dark(self, dark: bool) -> None:
        settings().setValue("dark", dark)
        self.bench.appearance.set_dark(dark)

    def present(self, presenting: bool) -> None:
        """Enlarges everything, and hides what is not in use. A lesson uses the methods' sliders."""
        if presenting:
            self._methods_were_shown = not self.methods.isHidden()
            self.notice.hide()
            self.toolbar.addAction(self.methods.toggleViewAction())
        else:
            self.toolbar.removeAction(self.methods.toggleViewAction())
        self.methods.setVisible(self.lesson.lesson is not None if presenting else self._methods_were_shown)
        self.drawer.buttons.setVisible(not presenting or self.drawer.current is not None)
        self.bench.appearance.set_presenting(presenting)
        self.status.tell("Presentation mode. F5 ends it." if presenting else "")
        self._size_docks()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            event.acceptProposedAction()
            self.filing.open_safely(Path(paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.bench.document.wrap_up()
        # A file that is being written is finished first. If that fails, the window stays to say so.
        writing = [task for task in self.bench.tasks.busy if task.precious]
        for task in writing:
            task.finish()
        if writing and self.notice.is_trouble and not self._may_close:
            event.ignore()
            return
        if self.bench.document.modified and not self._may_close:
            event.ignore()
            self.filing.unless_unsaved(self.close_without_asking)
            return
        self._remember_layout()
        self.bench.fitter.stop()
        self.bench.tasks.shut_down()
        self.recovery.close()

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def _lay_out(self) -> None:
        centre, layout = (
            QWidget(),
            column(self.recovery_notice, self.notice, self.canvas, self.player, self.guess),
        )
        layout.setSpacing(0)
        layout.setStretchFactor(self.canvas, 1)
        centre.setLayout(layout)
        self.setCentralWidget(centre)
        self.addToolBar(self.toolbar)
        self.addToolBar(Qt.ToolBarArea.BottomToolBarArea, self.drawer.buttons)
        self.setStatusBar(self.status)
        self.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        self.addDockWidget(Area.RightDockWidgetArea, self.methods)
        self.addDockWidget(Area.LeftDockWidgetArea, self.lesson)
        self.addDockWidget(Area.BottomDockWidgetArea, self.drawer)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setWindowIcon(icon("app", self.bench.appearance.theme.ink))
        self.resize(1280, 720)
        self._size_docks()

    def _size_docks(self) -> None:
        width = round(280 * self.bench.appearance.theme.text_scale**0.6)
        self.resizeDocks([self.methods, self.lesson], [width, width - 20], Qt.Orientation.Horizontal)

    def _recall_layout(self) -> None:
        remembered = settings()
        geometry, docks, panel = (remembered.value(key) for key in ("geometry", "docks", "panel"))
        if isinstance(geometry, QByteArray) and isinstance(docks, QByteArray):
            self.restoreGeometry(geometry)
            self.restoreState(docks)
            self.lesson.hide()
            self.drawer.open_panel(panel if panel in list(PANELS) else None)

    def _remember_layout(self) -> None:
        if self.bench.appearance.theme.scale > 1:
            self.present(False)
        remembered = settings()
        remembered.setValue("geometry", self.saveGeometry())
        remembered.setValue("docks", self.saveState())
        remembered.setValue("panel", self.drawer.current or "")

    def _restyle(self) -> None:
        theme = self.bench.appearance.theme
        self.setFont(theme.font(theme.text_scale / theme.scale))

    def _show_title(self) -> None:
        # Qt puts its mark of unsaved changes at [*], and shows a doubled one as it is.
        self.setWindowTitle(f"{self.filing.name.replace('[*]', '[*][*]')}[*] – Regression Lab")
        self.setWindowModified(self.bench.document.modified)

    def _announce(self) -> None:
        """Holds back while a file is being read, since those fits are about to be replaced."""
        fitter, dragging = self.bench.fitter, self.bench.document.in_gesture
        if fitter.is_current or (dragging and fitter.frame and not fitter.frame.pending):
            self._owes_announcement = self.filing.reading.busy
            if not self._owes_announcement:
                self.fits_drawn.emit()

    def _announce_if_owed(self) -> None:
        if self._owes_announcement:
            self._announce()
