"""A read-only table of words and figures."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QFrame, QTableView

from gui.widgets import configured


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
            for place in range(len(heading)):
                item = QStandardItem(texts[place] if place < len(texts) else "")
                if place and self._figures:
                    item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                elif number < len(colours) and (colour := colours[number]):
                    item.setForeground(colour)
                self.cells.setItem(number, place, item)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        for place in range(len(heading)):
            self.resizeColumnToContents(place)
            self.setColumnWidth(place, self.columnWidth(place) + 10)

    def show_message(self, message: str) -> None:
        self.show_rows([""], [[message]])
        self.horizontalHeader().hide()
