"""A preview of a table, in which the way it is read can be changed."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QPlainTextEdit, QWidget

from engine import CannotRead, Table, describe
from engine.files.options import DATE_ORDERS, DECIMALS, ENCODINGS, SEPARATORS
from engine.files.table import Column, Kind
from engine.study.study import Study
from gui.dialogs import Question
from gui.panels.grid import Grid
from gui.tasks import Tasks
from gui.widgets import Caption, choice, configured, offer, plain_label, row

PREVIEW_ROWS, PREVIEW_COLUMNS = 40, 40
HEADERS = {"None": 0} | {f"Line {line}": line for line in range(1, 101)}
OPTIONS: dict[str, tuple[str, dict[str, str] | dict[str, int]]] = {
    "sheet": ("Sheet", {}),
    "separator": ("Separator", SEPARATORS),
    "decimal": ("Decimal mark", DECIMALS),
    "header": ("Header row", HEADERS),
    "encoding": ("Encoding", ENCODINGS),
    "date_order": ("Dates", DATE_ORDERS),
}


class ImportDialog(Question):
    chosen = Signal(object, object)
    """The Study and the options that gave it, once the user accepts them."""

    def __init__(
        self,
        parent: QWidget,
        tasks: Tasks,
        read: Callable[..., Table],
        title: str,
        table: Table | None,
        options: dict[str, object],
    ) -> None:
        super().__init__(parent, "Reading options")
        self._read, self._title, self._tasks = read, title, tasks
        self._task = tasks.new("Reading", gives_way=False)
        self._study: Study | None = None
        self._form = QFormLayout()
        self.boxes: dict[str, QComboBox] = {}
        for name, (label, choices) in OPTIONS.items():
            self.boxes[name] = choice(
                label, lambda value: self._reread(), [("Automatic", None), *choices.items()]
            )
            self._form.addRow(label, self.boxes[name])
        self._form.setRowVisible(self.boxes["sheet"], False)
        self._lines = configured(
            QPlainTextEdit(
                readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap, tabChangesFocus=True
            ),
            accessibleName="The first lines",
        )
        self._lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.grid, self.notes = Grid("As read"), Caption(lines=3)
        self.lay_out(row(self._form, self._lines), plain_label("As read", muted=True), self.grid, self.notes)
        self.resize(860, 560)
        if table:
            self._show(table)
            for name, value in options.items():
                self.boxes[name].setCurrentIndex(max(0, self.boxes[name].findData(value)))
        else:
            self._reread()

    @property
    def _options(self) -> dict[str, object]:
        return {name: box.currentData() for name, box in self.boxes.items()}

    def done(self, result: int) -> None:
        self._tasks.remove(self._task)
        super().done(result)
        if result == QDialog.DialogCode.Accepted and self._study:
            self.chosen.emit(self._study, self._options)

    def _reread(self) -> None:
        self._refuse("Reading…")
        self._task.start(partial(self._read, **self._options), self._show, self._refuse)

    def _refuse(self, reason: str) -> None:
        self._study = None
        self.notes.say(reason)
        self.grid.show_message("")
        self.ok.setEnabled(False)

    def _show(self, table: Table) -> None:
        if source := table.source:
            self._lines.setPlainText(
                "\n".join(f"{n:>3}  {line[:400]}" for n, line in enumerate(source.preview, 1))
            )
            sheets = self.boxes["sheet"]
            offer(
                sheets, [("Automatic", None), *((name, name) for name in source.sheets)], sheets.currentData()
            )
            for name, box in self.boxes.items():
                found = getattr(source.options, name)
                if box.currentData() is None and found is not None:
                    known = box.findData(found)
                    box.setItemText(0, f"Automatic: {box.itemText(known) if known > 0 else found}")
            for name in ("sheet", "separator", "encoding"):
                self._form.setRowVisible(self.boxes[name], bool(source.sheets) == (name == "sheet"))
        try:
            self._study = Study.of_table(table, self._title)
            self.notes.say(" ".join([f"{describe.counted(len(table), 'row')}.", *table.notes]))
            self.ok.setEnabled(True)
        except CannotRead as reason:
            self._refuse(str(reason))
        columns = table.columns[:PREVIEW_COLUMNS]
        rows = [[_cell(each, line) for each in columns] for line in range(min(len(table), PREVIEW_ROWS))]
        self.grid.show_rows([f"{each.name[:30]}\n{each.kind.value}" for each in columns], rows)


def _cell(column: Column, line: int) -> str:
    if column.text is not None:
        return str(column.text[line] or "")[:40]
    return describe.cell(float(column.values[line]), column.kind is Kind.TIME)
