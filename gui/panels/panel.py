"""What the panels share: they follow the fits, and compute nothing while hidden."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from engine import METHODS, Fit
from engine.study.lesson import Step
from gui.bench import Bench, forecast
from gui.canvas.frame import Frame
from gui.widgets import column, configured

Result = TypeVar("Result")

# A job that has run no longer than this is let finish, so that quick panels follow a drag.
PATIENCE = 0.25
SIDE_WIDTH = 21
"""In widths of a digit."""


class Panel(QWidget):
    def __init__(self, bench: Bench, title: str) -> None:
        super().__init__()
        self.title = title
        configured(self, accessibleName=self.title)
        self.bench = bench
        self.task = bench.tasks.new(self.title)
        bench.fitter.framed.connect(self.refresh)

    def follow(self, frame: Frame) -> None:
        """Brings the panel up to date. Called for every frame while it is visible."""
        raise NotImplementedError

    def say(self, message: str) -> None:
        """Shows words in place of results."""
        raise NotImplementedError

    def prepare_for(self, step: Step) -> None:
        """Takes from a lesson's step whatever concerns this panel."""

    def refresh(self) -> None:
        if self.isVisible() and self.bench.fitter.frame:
            self.follow(self.bench.fitter.frame)

    def explain(self, message: str) -> None:
        self.task.stop()
        self.say(message)

    def fit_in_focus(self, frame: Frame) -> Fit | None:
        """The fit in focus. If there is none, the panel says why."""
        name = frame.setup.focus
        if name is None:
            self.explain("Tick a method first.")
        elif frame.request.cues.concealed:
            self.explain("Hidden until you press Reveal.")
        elif name in frame.pending:
            self.explain(f"Fitting {METHODS[name].title}…")
        elif frame.focus is None:
            self.explain(frame.outcomes[name].summary)
        else:
            return frame.focus
        return None

    def compute(
        self, work: Callable[[], Result], show: Callable[[Result], None], seconds: float = 0.0
    ) -> None:
        """Runs `work` in the background. A result that is slow to come does not leave the old one on show."""
        self.task.label = forecast(self.title, seconds)
        if seconds > PATIENCE:
            self.say(forecast("Working", seconds) + "…")
        self.task.start(work, show, self.say, PATIENCE)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.task.stop()


class Side(QWidget):
    """The narrow column of controls at the left of a panel."""

    def __init__(self, *parts: QWidget | QLayout | None) -> None:
        super().__init__()
        self.setLayout(column(*parts, margin=6))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance("0" * SIDE_WIDTH) + 12, 100)
