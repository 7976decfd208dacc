"""Says in the notice bar what was read, and which rows were skipped."""

from PySide6.QtCore import QObject

from engine.describe import counted
from gui.bench import Bench
from gui.files.filing import Filing
from gui.notice import Notice


class Summary(QObject):
    def __init__(self, bench: Bench, filing: Filing, notice: Notice) -> None:
        super().__init__(filing)
        self._bench, self._document, self._filing, self._notice = bench, bench.document, filing, notice
        self._text = ""
        self._counted_for: object = None
        bench.document.replaced.connect(self._introduce)
        bench.fitter.framed.connect(self._count_rows)

    def _introduce(self) -> None:
        self._counted_for = None
        self._tell(self._worded(()))

    def _count_rows(self) -> None:
        """The skipped rows are known with the first frame, and depend on the columns."""
        frame = self._bench.fitter.frame
        if frame and not frame.request.cues.stand_in and frame.setup.columns != self._counted_for:
            self._counted_for = frame.setup.columns
            if (text := self._worded(frame.split.drawn.notes)) != self._text:
                self._tell(text)

    def _tell(self, text: str) -> None:
        self._text = text
        if text == self._document.sheet.caption and self._bench.appearance.theme.scale > 1:
            text = ""
        self._notice.tell(
            text, {"Reading options…": self._filing.reconsider} if self._filing.shows_source else {}
        )

    def _worded(self, skipped: tuple[str, ...]) -> str:
        sheet = self._document.sheet
        read = [f"Read {counted(len(sheet), 'row')}."] if sheet.table.source and not skipped else []
        return " ".join(filter(None, [sheet.caption, *read, *skipped, *sheet.table.notes]))
