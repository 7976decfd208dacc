"""A read-only table of words and figures."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QFrame, QTableView

from gui.widgets import configured

AT_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Grid(QTableView):
    def __init__(self, name: str, figures: bool = True) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        configured(self, accessibleName=name, frameShape=QFrame.Shape.NoFrame)
        self._figures = figures
        self.cells = QStandardItemModel(self)
        self.setModel(self.cells)
        self.setAlternatingRowColors(True)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()

    def show_rows(
        self, heading: Sequence[str], rows: Sequence[Sequence[str]], colours: Sequence[QColor | None] = ()
    ) -> None:
        """`colours` go to the rows' first cells. In a grid of figures, the others align to the right."""
        self.cells.setRowCount(len(rows))
        self.cells.setColumnCount(len(heading))
        self.cells.setHorizontalHeaderLabels(list(heading))
        self.horizontalHeader().show()
        for number, texts in enumerate(rows):
            colour = colours[number] if number < len(colours) else None
            for place in range(len(heading)):
                # PySide would keep every replaced QStandardItem, so cells are set through their indices.
                cell = self.cells.index(number, place)
                self.cells.setData(cell, texts[place] if place < len(texts) else "")
                if place and self._figures:
                    self.cells.setData(cell, AT_RIGHT, Qt.ItemDataRole.TextAlignmentRole)
                else:
                    self.cells.setData(cell, colour, Qt.ItemDataRole.ForegroundRole)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        for place in range(len(heading)):
            self.resizeColumnToContents(place)
            self.setColumnWidth(place, self.columnWidth(place) + 10)

    def show_message(self, message: str) -> None:
        self.show_rows([""], [[message]])
        self.horizontalHeader().hide()
