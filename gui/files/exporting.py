"""Sends the figure, the fitted table or a script out of the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from engine import CannotWrite, Fit
from engine.files.atomic import replacing
from engine.files.export import write_table
from engine.study.script import python_script
from engine.study.sheet import Mark
from engine.study.split import Snapshot
from gui.bench import Bench
from gui.files.asking import path_to_write
from gui.files.figure import KINDS, figure_bytes, figure_image
from gui.files.filing import Filing
from gui.notice import Notice

TABLES = {"tsv": "Tab-separated", "csv": "Comma-separated"}
PATIENCE = 3.0


class Exporting(QObject):
    def __init__(self, window: QWidget, bench: Bench, filing: Filing, notice: Notice) -> None:
        super().__init__(window)
        self._window, self._bench, self._filing, self._notice = window, bench, filing, notice
        self.task = bench.tasks.new("Exporting", gives_way=False)
        self.task.precious = True

    def figure(self, path: Path | None = None) -> None:
        path = path or path_to_write(self._window, "Export figure", Path(self._filing.name).stem, KINDS)
        if path and self._fits_are_ready():
            try:
                self._write(path, partial(_write_bytes, path, figure_bytes(self._bench.canvas, path)))
            except CannotWrite as reason:
                self._notice.warn(str(reason))

    def table(self, path: Path | None = None) -> None:
        path = path or path_to_write(
            self._window, "Export table", f"{Path(self._filing.name).stem} fitted", TABLES
        )
        if path and self._fits_are_ready():
            frame = self._bench.fitter.frame
            if frame is None or frame.request.snapshot is not self._bench.document.snapshot:
                self._notice.warn("Not exported: your own data are not on the canvas.")
            else:
                self._write(path, partial(_write_table, path, frame.request.snapshot, frame.fits))

    def copy_figure(self) -> None:
        if self._fits_are_ready():
            QGuiApplication.clipboard().setImage(figure_image(self._bench.canvas))
            self._bench.canvas.told.emit("Copied the figure.")

    def copy_python(self) -> None:
        if self._bench.fitter.frame is None:
            return
        self._bench.document.wrap_up()
        document, table = self._bench.document, self._filing.table_path
        saved = document.path.absolute() if document.path and not document.modified else None
        if script := python_script(document.snapshot, document.setup, saved, table):
            QGuiApplication.clipboard().setText(script)
            self._bench.canvas.told.emit("Copied a Python script.")
        else:
            self._notice.warn(
                "These data are too many to write into a script. Save them first, and it will read the file."
            )

    def _fits_are_ready(self) -> bool:
        self._bench.document.wrap_up()
        ready = self._bench.fitter.catch_up(PATIENCE)
        if not ready:
            self._notice.warn("Not exported: a fit is still being made. Wait for it, or cancel it.")
        return ready

    def _write(self, path: Path, work: Callable[[], None]) -> None:
        self.task.finish()
        self.task.start(
            work,
            lambda nothing: self._bench.canvas.told.emit(f"Exported {path.name}."),
            lambda why: self._notice.warn(f"Not exported. {why}"),
        )


def _write_bytes(path: Path, content: Callable[[], bytes]) -> None:
    with replacing(path) as file:
        file.write(content())


def _write_table(path: Path, snapshot: Snapshot, fits: dict[str, Fit]) -> None:
    sheet, held_out = snapshot.sheet, snapshot.split.held_out
    flags = {
        "planted": sheet.marked(Mark.PLANTED),
        "left out": sheet.marked(Mark.LEFT_OUT),
        "held out": sheet.marked(0),
    }
    if held_out:
        flags["held out"][held_out.rows] = True
    write_table(
        path,
        sheet.table,
        fits,
        ~sheet.marked(Mark.DELETED),
        {name: rows for name, rows in flags.items() if rows.any()},
    )
