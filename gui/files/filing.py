"""Opens and saves, never at the cost of unsaved work."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from engine import Table, read_table, read_text
from engine.describe import counted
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


class Filing(QObject):
    lesson_opened = Signal(object)

    def __init__(self, window: QWidget, bench: Bench, notice: Notice) -> None:
        super().__init__(window)
        self._window, self._document, self._bench, self._notice = window, bench.document, bench, notice
        self.reading = bench.tasks.new("Reading", gives_way=False)
        self.writing = bench.tasks.new("Saving", gives_way=False)
        self.source: Path | str | None = None
        """The file, or the pasted text, that `_table` was read from."""
        self._table: Table | None = None
        self._summary = ""
        self._summarised: object = None
        bench.document.replaced.connect(self._introduce)
        bench.document.loaded.connect(self._forget_source)
        bench.fitter.framed.connect(self._count_rows)

    @property
    def name(self) -> str:
        document = self._document
        return document.path.name if document.path else document.sheet.title or "Untitled"

    @property
    def table_path(self) -> Path | None:
        """The file that holds the table just as it is now, if there is one."""
        sheet = self._document.sheet
        unedited = sheet.table is self._table and not sheet.marks.any()
        return self.source.absolute() if unedited and isinstance(self.source, Path) else None

    def unless_unsaved(self, proceed: Callable[[], object]) -> None:
        """Calls `proceed` now or, over unsaved work, once the user has saved it or let it go."""
        self._document.commit()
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
        self._document.commit()
        study = self._document.study

        def done(nothing: None) -> None:
            self._document.mark_saved(study, path)
            remember_file(path)
            if then:
                then()

        self.writing.finish()
        self.writing.start(
            partial(documents.save_document, path, study),
            done,
            lambda why: self._notice.warn(f"Not saved. {why}"),
        )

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
        dialog = ImportDialog(
            self._window, self._bench.tasks, read, title, self._table if source is self.source else None
        )
        take = partial(self._take_table, source)
        dialog.chosen.connect(
            take if isinstance(source, str) else lambda study: self.unless_unsaved(partial(take, study))
        )
        dialog.open()

    def _ask_where(self) -> Path | None:
        return path_to_write(self._window, "Save", Path(self.name).stem, {"rlab": "Regression Lab document"})

    def _take_table(self, source: Path | str, study: Study) -> None:
        self.source, self._table = source, study.sheet.table
        study = replace(study, setup=replace(study.setup, methods=self._document.setup.methods))
        if isinstance(source, Path):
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

    def _introduce(self) -> None:
        """Says what was read. The rows that were skipped are added when the first frame has counted them."""
        self._summarised = None
        self._tell(self._summarise(()))

    def _count_rows(self) -> None:
        frame = self._bench.fitter.frame
        if frame and not frame.request.staging.stand_in and not self._document.in_gesture:
            summary, columns = self._summarise(frame.split.drawn.notes), frame.setup.columns
            if summary != self._summary and columns != self._summarised:
                self._tell(summary)
            self._summarised = columns

    def _tell(self, summary: str) -> None:
        self._summary = summary
        from_source = self._table and self._document.sheet.table.source is self._table.source
        if summary == self._document.sheet.caption and self._bench.appearance.theme.scale > 1:
            summary = ""
        self._notice.tell(summary, {"Reading options…": self.reconsider} if from_source else {})

    def _summarise(self, skipped: tuple[str, ...]) -> str:
        sheet = self._document.sheet
        read = [f"Read {counted(len(sheet), 'row')}."] if sheet.table.source and not skipped else []
        return " ".join(filter(None, [sheet.caption, *read, *skipped, *sheet.table.notes]))


def _study_of(read: Callable[[], Table], title: str) -> Study:
    return Study.of_table(read(), title)
