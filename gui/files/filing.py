"""Opens and saves, never at the cost of unsaved work."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from engine import Table, read_table, read_text
from engine.files import document as documents
from engine.study import lesson as lessons
from engine.study.samples import Sample
from engine.study.setup import Setup
from engine.study.sheet import Sheet
from engine.study.study import Study
from gui.bench import Bench
from gui.files.asking import path_to_open, path_to_write
from gui.files.import_dialog import ImportDialog
from gui.files.preferences import remember_file
from gui.notice import Notice

Button = QMessageBox.StandardButton
OPENABLE = "Tables and documents (*.rlab *.tsv *.csv *.txt *.tab *.dat *.data *.xlsx *.xls *.ods)"

NOT_SAVED = "Not saved."


class Filing(QObject):
    lesson_opened = Signal(object)

    def __init__(self, window: QWidget, bench: Bench, notice: Notice) -> None:
        super().__init__(window)
        self._window, self._document, self._bench, self._notice = window, bench.document, bench, notice
        self.reading = bench.tasks.new("Reading", gives_way=False)
        self.writing = bench.tasks.new("Saving", gives_way=False)
        self.writing.precious = True
        self.source: Path | str | None = None
        """The file, or the pasted text, that `_table` was read from."""
        self._table: Table | None = None
        self._options: dict[str, object] = {}
        bench.document.loaded.connect(self._forget_source)

    @property
    def name(self) -> str:
        document = self._document
        return document.path.name if document.path else document.sheet.title or "Untitled"

    @property
    def shows_source(self) -> bool:
        """Whether the data, edited or not, are those that were read from `source`."""
        return self._table is not None and self._document.sheet.table.source is self._table.source

    @property
    def table_path(self) -> Path | None:
        """The file that holds the table just as it is now, if there is one."""
        sheet = self._document.sheet
        unedited = sheet.table is self._table and not sheet.marks.any()
        return self.source.absolute() if unedited and isinstance(self.source, Path) else None

    def unless_unsaved(self, proceed: Callable[[], object]) -> None:
        """Calls `proceed` now or, over unsaved work, once the user has saved it or let it go."""
        self._document.wrap_up()
        self.writing.finish()
        if not self._document.modified:
            proceed()
            return
        how = "" if self._document.path else " as a Regression Lab document"
        buttons = Button.Save | Button.Discard | Button.Cancel
        box = QMessageBox(
            QMessageBox.Icon.Question,
            "Unsaved work",
            f"Save your work on {self.name}{how} first?",
            buttons,
            self._window,
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(Button.Save)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        answers: dict[int, Callable[[], object]] = {
            Button.Save: partial(self.save, then=proceed),
            Button.Discard: proceed,
        }
        box.finished.connect(lambda answer: answers[answer]() if answer in answers else None)
        box.open()

    def ask_to_open(self, filters: str = OPENABLE) -> None:
        if path := path_to_open(self._window, "Open", [filters]):
            self.open_safely(path)

    def open_safely(self, path: Path) -> None:
        self.open(path, guard=self.unless_unsaved)

    def open(self, path: Path, guard: Callable[[Callable[[], object]], object] | None = None) -> None:
        """Reads in the background. `guard` is asked only once the file has proved readable."""
        suffix = path.suffix.lower()

        def finish(take: Callable[..., None], *results: object) -> None:
            (guard or (lambda proceed: proceed()))(partial(take, *results))
            if suffix != lessons.SUFFIX:
                remember_file(path)

        self.reading.label = f"Reading {path.name[:40]}"
        if suffix == documents.SUFFIX:
            self.reading.start(
                partial(documents.open_document, path),
                lambda study: finish(self._document.load, study, path),
                self._notice.warn,
            )
        elif suffix == lessons.SUFFIX:
            self.reading.start(
                partial(lessons.open_lesson, path),
                partial(finish, self.lesson_opened.emit),
                self._notice.warn,
            )
        else:
            work = partial(_study_of, partial(read_table, path), path.name)
            self.reading.start(work, partial(finish, self._take_table, path), partial(self._refuse, path))

    def open_sample(self, sample: Sample) -> None:
        self.reading.label = "Reading"
        self.reading.start(
            sample.study,
            lambda study: self.unless_unsaved(partial(self._document.load, study)),
            self._notice.warn,
        )

    def new(self) -> None:
        self.unless_unsaved(
            lambda: self._document.load(Study(Sheet.blank(), Setup(methods=self._document.setup.methods)))
        )

    def paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        self.reading.label = "Reading the clipboard"
        work = partial(_study_of, partial(read_text, text), "Pasted table")
        self.reading.start(work, partial(self._take_table, text), partial(self._refuse, text))

    def save(self, path: Path | None = None, then: Callable[[], object] | None = None) -> None:
        path = path or self._document.path or self._ask_where()
        if path is None:
            return
        self._document.wrap_up()
        self.writing.finish()
        study, home = self._document.study, self._document.home

        def done(nothing: None) -> None:
            self._document.mark_saved(study, path, home)
            remember_file(path)
            if self._notice.label.text().startswith(NOT_SAVED):
                self._notice.tell("")
            if then:
                # More may have been edited while the file was being written.
                self.unless_unsaved(then)

        def refuse(reason: str) -> None:
            self._notice.warn(f"{NOT_SAVED} {reason}")

        self.writing.start(partial(documents.save_document, path, study), done, refuse)

    def save_as(self) -> None:
        if path := self._ask_where():
            self.save(path)

    def reconsider(self, source: Path | str | None = None) -> None:
        """Opens the preview in which the way of reading a table can be changed."""
        source = self.source if source is None else source
        if source is None:
            return
        read = partial(read_table, source) if isinstance(source, Path) else partial(read_text, source)
        title = source.name if isinstance(source, Path) else "Pasted table"
        table, options = (self._table, self._options) if source is self.source else (None, {})
        dialog = ImportDialog(self._window, self._bench.tasks, read, title, table, options)

        def take(study: Study, options: dict[str, object]) -> None:
            self.unless_unsaved(partial(self._take_table, source, study, options))

        dialog.chosen.connect(take)
        dialog.open()

    def _ask_where(self) -> Path | None:
        return path_to_write(self._window, "Save", Path(self.name).stem, {"rlab": "Regression Lab document"})

    def _take_table(self, source: Path | str, study: Study, options: dict[str, object] | None = None) -> None:
        self.source, self._table, self._options = source, study.sheet.table, options or {}
        study = replace(study, setup=replace(study.setup, methods=self._document.setup.methods))
        if isinstance(source, Path) or options is not None:
            self._document.load(study)
        else:
            self._document.replace("Paste a table", study)

    def _refuse(self, source: Path | str, reason: str) -> None:
        readable = source.is_file() if isinstance(source, Path) else bool(source)
        self._notice.tell(
            reason, {"Reading options…": partial(self.reconsider, source)} if readable else {}, trouble=True
        )

    def _forget_source(self) -> None:
        if self._document.sheet.table is not self._table:
            self.source = self._table = None


def _study_of(read: Callable[[], Table], title: str) -> Study:
    return Study.of_table(read(), title)
