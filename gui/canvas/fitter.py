"""Keeps a Frame up to date with the document, the view and the mouse."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from engine.parameters import Settings
from engine.study.split import Snapshot
from gui.canvas.frame import Composer, Frame, Request, Staging
from gui.canvas.outcome import Outcome
from gui.document import Document
from gui.plot.lens import Lens
from gui.tasks import Tasks

# A method that takes longer is fitted on a second worker, so that the quick ones still follow the mouse.
SLOW_SECONDS = 0.12
# Until it has been timed, a method is taken to be slow on more rows than this.
FEW_ROWS = 2000
PATIENCE = 1.0


class Fitter(QObject):
    framed = Signal()
    """A new frame is ready."""
    failed = Signal(str)

    def __init__(self, parent: QObject, document: Document, tasks: Tasks) -> None:
        super().__init__(parent)
        self.frame: Frame | None = None
        self.staging = Staging()
        self._document = document
        self._lens = Lens()
        self._composer = Composer()
        self._columns = document.setup.columns
        self._quick, self._slow = tasks.urgent, tasks.new("Fitting")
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
        return self.staging.stand_in or self._document.snapshot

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
        return not (self._soon.isActive() or self._quick.busy or self._slow.busy)

    def refresh(self) -> None:
        self._soon.start()

    def catch_up(self) -> None:
        """Returns once the quick fits of the document as it is now are in the frame."""
        if self._soon.isActive():
            self._soon.stop()
            self._request()
        self._quick.finish()

    def stop(self) -> None:
        self._soon.stop()
        self.blockSignals(True)

    def look_through(self, lens: Lens) -> None:
        self._lens = lens
        self.refresh()

    def stage(self, **changes: Any) -> None:
        staging = replace(self.staging, **changes)
        if staging != self.staging:
            self.staging = staging
            self.refresh()

    def _follow_document(self) -> None:
        if self._document.setup.columns != self._columns:
            self._start_over()
        self.refresh()

    def _start_over(self) -> None:
        self._quick.stop()
        self._slow.stop()
        self._composer, self._columns = Composer(), self._document.setup.columns
        self.staging = Staging(concealed=self.staging.concealed)

    def _request(self) -> None:
        setup = self._document.setup
        deferred = frozenset(name for name in setup.methods if self._is_slow(name))
        request = Request(self.snapshot, setup, self._document.selection, self._lens, self.staging, deferred)
        self._quick.start(
            partial(self._composer.compose, request), self._show, self.failed.emit, patience=PATIENCE * 5
        )

    def _is_slow(self, method: str) -> bool:
        last, rows = self._composer.outcomes.get(method), len(self.snapshot.sheet)
        if last is None or last.fit is None:
            return rows > FEW_ROWS
        return last.seconds > SLOW_SECONDS

    def _show(self, frame: Frame) -> None:
        self.frame = frame
        self._fit_next_deferred(frame)
        self.framed.emit()
        for name, outcome in frame.outcomes.items():
            if outcome.fault and self._reported.get(name) != repr(outcome.fault):
                self._reported[name] = repr(outcome.fault)
                raise outcome.fault

    def _fit_next_deferred(self, frame: Frame) -> None:
        """One at a time, the quickest first, so that each is drawn as soon as it is ready."""
        if not frame.pending:
            self._slow.stop()
            return
        data, known = frame.split.data, self._composer.outcomes
        wanted = {name: frame.given(name) for name in frame.setup.methods if name in frame.pending}
        name = min(wanted, key=lambda name: known[name].seconds if name in known else 0.0)
        if self._slow.is_new((name, data, wanted[name])):
            gave_up = partial(self._give_up, frame, wanted)
            self._slow.start(partial(Outcome.of, name, data, wanted[name]), self._keep, gave_up, PATIENCE)

    def _keep(self, outcome: Outcome) -> None:
        self._composer.outcomes[outcome.method] = outcome
        self.refresh()

    def _give_up(self, frame: Frame, wanted: dict[str, Settings], reason: str) -> None:
        for name, given in wanted.items():
            self._keep(Outcome(name, frame.split.data, given, None, f"{reason} Tick it again to fit it."))
