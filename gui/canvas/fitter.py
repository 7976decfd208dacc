"""Keeps a Frame up to date with the document, the view and the mouse."""

import math
import time
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEventLoop, QObject, QTimer, Signal

from engine import METHODS
from engine.study.split import Snapshot
from gui.canvas.frame import Composer, Cues, Frame, Request
from gui.canvas.outcome import Outcome
from gui.document import Document
from gui.plot.lens import Lens
from gui.tasks import CANCELLED, Tasks

# A method that takes longer is fitted on a second worker, so that the quick ones still follow the mouse.
SLOW_SECONDS = 0.12
# Until it has been timed, a method is taken to be slow on more values of x than this.
FEW_CELLS = 2000
PATIENCE = 1.0
# More threads than this only starve the GUI thread of the interpreter.
SLOW_AT_ONCE = 2


class Fitter(QObject):
    framed = Signal()
    """A new frame is ready."""
    failed = Signal(str)

    def __init__(self, parent: QObject, document: Document, tasks: Tasks) -> None:
        super().__init__(parent)
        self.frame: Frame | None = None
        self.cues = Cues()
        self._document = document
        self._lens = Lens()
        self._composer = Composer()
        self._columns = document.setup.columns
        self._quick = tasks.urgent
        self._slow = {name: tasks.new(f"Fitting: {method.title}") for name, method in METHODS.items()}
        self._reported: dict[str, str] = {}
        # One event may change several things, which should make one request.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._request)
        document.replaced.connect(self._start_over)
        document.changed.connect(self._follow_document)
        document.selection_changed.connect(self.refresh)

    @property
    def snapshot(self) -> Snapshot:
        """The data to be shown."""
        return self.cues.stand_in or self._document.snapshot

    @property
    def is_current(self) -> bool:
        """Whether the frame holds the finished fits of the document as it is now."""
        frame = self.frame
        return bool(
            frame
            and not frame.pending
            and frame.request.snapshot is self.snapshot
            and frame.setup == self._document.setup
        )

    @property
    def is_idle(self) -> bool:
        return not (
            self._soon.isActive() or self._quick.busy or any(task.busy for task in self._slow.values())
        )

    def refresh(self) -> None:
        self._soon.start()

    def catch_up(self, seconds: float = math.inf) -> bool:
        """Waits, while the window keeps painting, for every fit to be drawn. False if the time runs out."""
        loop, tick, deadline = QEventLoop(), QTimer(interval=2), time.monotonic() + seconds
        tick.timeout.connect(loop.quit)
        tick.start()
        while not self.is_idle and time.monotonic() < deadline:
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        return self.is_idle

    def stop(self) -> None:
        """For good: the window is closing."""
        self._soon.stop()
        self._soon.blockSignals(True)

    def look_through(self, lens: Lens) -> None:
        self._lens = lens
        self.refresh()

    def cue(self, **changes: Any) -> None:
        cues = replace(self.cues, **changes)
        if cues != self.cues:
            self.cues = cues
            self.refresh()

    def _follow_document(self) -> None:
        if self._document.setup.columns != self._columns:
            self._start_over()
        self.refresh()

    def _start_over(self) -> None:
        for task in (self._quick, *self._slow.values()):
            task.stop()
        self._composer, self._columns = Composer(), self._document.setup.columns
        self.cues = Cues(concealed=self.cues.concealed)

    def _request(self) -> None:
        setup = self._document.setup
        deferred = frozenset(name for name in setup.methods if self._is_slow(name))
        request = Request(self.snapshot, setup, self._document.selection, self._lens, self.cues, deferred)
        self._quick.start(
            partial(self._composer.compose, request), self._show, self._fail, patience=PATIENCE * 5
        )

    def _is_slow(self, method: str) -> bool:
        last = self._composer.outcomes.get(method)
        if last is None or last.fit is None:
            return len(self.snapshot.sheet) * len(self._columns.x) > FEW_CELLS
        return last.seconds > SLOW_SECONDS

    def _show(self, frame: Frame) -> None:
        self.frame = frame
        self._fit_deferred(frame)
        self.framed.emit()
        for name, outcome in frame.outcomes.items():
            if outcome.fault and self._reported.get(name) != repr(outcome.fault):
                self._reported[name] = repr(outcome.fault)
                raise outcome.fault

    def _fit_deferred(self, frame: Frame) -> None:
        """A few at a time, the quickest first. Each is drawn as soon as it is ready."""
        data, known = frame.split.data, self._composer.outcomes
        waiting = [name for name in METHODS if name in frame.pending]
        waiting.sort(
            key=lambda name: (not self._slow[name].busy, known[name].seconds if name in known else 0)
        )
        for name, task in self._slow.items():
            if name not in waiting[:SLOW_AT_ONCE]:
                task.stop()
            elif task.is_new((data, given := frame.given(name))):
                task.start(partial(Outcome.of, name, data, given), self._keep, self._give_up, PATIENCE)

    def _keep(self, outcome: Outcome) -> None:
        self._composer.outcomes[outcome.method] = outcome
        self.refresh()

    def _fail(self, reason: str) -> None:
        if reason == CANCELLED:
            self._give_up(reason)
        else:
            self.frame = None
            self.framed.emit()
            self.failed.emit(reason)

    def _give_up(self, reason: str) -> None:
        """Settles every unfinished fit with a reason, so that the next frame does not start it again."""
        data, setup = self.snapshot.split.data, self._document.setup
        for name in setup.methods:
            known, given = self._composer.outcomes.get(name), setup.given(name, data)
            if not (known and known.answers(data, given)):
                self._keep(
                    Outcome(name, data, given, None, f"{reason} Untick it and tick it again to fit it.")
                )
        self.refresh()
