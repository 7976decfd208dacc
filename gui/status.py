"""The status bar: counts, the pointer's place, hints, and the progress of long jobs."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QToolButton

from engine.describe import counted
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.widgets import configured, plain_label

# A job that ends sooner than this never shows a progress bar.
NOTICEABLE = 0.3
TOLD_MS = 8000


class Status(QStatusBar):
    def __init__(self, bench: Bench) -> None:
        super().__init__(sizeGripEnabled=False)
        self._bench = bench
        self.counts, self.hint, self.place, self.activity = (
            plain_label(),
            plain_label(muted=True),
            plain_label(),
            plain_label(),
        )
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setContentsMargins(6, 0, 8, 0)
        self.hint.setIndent(12)
        self.progress = configured(
            QProgressBar(textVisible=False), maximumWidth=140, maximumHeight=12, accessibleName="Progress"
        )
        self.cancel = configured(QToolButton(), text="Cancel", maximumHeight=self.fontMetrics().height() + 4)
        self.cancel.clicked.connect(self.cancel_all)
        self.addWidget(self.counts)
        self.addWidget(self.hint, 1)
        for widget in (self.place, self.activity, self.progress, self.cancel):
            self.addPermanentWidget(widget)
        self._poll, self._forget = QTimer(self, interval=100), QTimer(self, singleShot=True, interval=TOLD_MS)
        self._poll.timeout.connect(self._show_progress)
        self._forget.timeout.connect(self._show_hint)
        bench.tasks.started.connect(self._watch)
        bench.fitter.framed.connect(self._show_counts)
        bench.canvas.hover.moved.connect(self.place.setText)
        bench.canvas.told.connect(self.tell)
        bench.canvas.tool_changed.connect(self._show_hint)
        bench.document.changed.connect(self._follow_columns)
        self._show_hint()
        self._show_progress()

    def tell(self, text: str) -> None:
        if not text:
            self._show_hint()
            return
        self.hint.setText(text)
        self.hint.setForegroundRole(self.palette().ColorRole.Link)
        self._forget.start()

    def cancel_all(self) -> None:
        busy = [task for task in self._bench.tasks.busy if task.label]
        for task in [task for task in busy if not task.precious] or busy:
            task.cancel()
        self._show_progress()

    def _follow_columns(self) -> None:
        if self._hinted != self._bench.canvas.is_editable:
            self._show_hint()

    def _show_hint(self) -> None:
        canvas = self._bench.canvas
        self._hinted: bool = canvas.is_editable
        self.hint.setText(
            canvas.tool.hint
            if canvas.is_editable
            else "Hover over a row, click to select it, or right-click to remove it."
        )
        self.hint.setForegroundRole(self.palette().ColorRole.PlaceholderText)

    def _watch(self) -> None:
        if not self._poll.isActive():
            self._poll.start()

    def _show_progress(self) -> None:
        busy = [task for task in self._bench.tasks.busy if task.label]
        oldest = max(busy, key=lambda task: task.seconds, default=None)
        for widget in (self.activity, self.progress, self.cancel):
            widget.setVisible(oldest is not None and oldest.seconds > NOTICEABLE)
        if oldest is None:
            self._poll.stop()
            return
        self.activity.setText(f"   {oldest.label}")
        self.progress.setMaximum(100 if oldest.progress else 0)
        self.progress.setValue(round(100 * oldest.progress))

    def _show_counts(self) -> None:
        frame = self._bench.fitter.frame
        self.counts.setText(_counts(frame) if frame else "")


def _counts(frame: Frame) -> str:
    split = frame.split
    held_out = len(split.held_out) if split.held_out else 0
    others = {
        "left out": len(split.drawn) - len(split.data) - held_out,
        "held out": held_out,
        "skipped": split.drawn.skipped,
        "selected": len(frame.request.selection),
    }
    return ", ".join(
        [
            counted(len(split.data), "point"),
            *(f"{count:,} {state}" for state, count in others.items() if count),
        ]
    )
