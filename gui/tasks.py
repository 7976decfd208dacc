"""Carries work to worker threads, and results back to the GUI thread."""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, QTimer, Signal

from engine.errors import Trouble
from engine.worker import Job, Worker

Result = TypeVar("Result")

CANCELLED = "Cancelled."
NOTHING_WANTED = object()


class Courier(QObject):
    """The one object that workers signal. It outlives every window, so a late result finds it there."""

    finished = Signal(object)

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        # Left to itself, Python's collector may run on a worker and destroy a widget there.
        gc.disable()
        self._collector = QTimer(self, interval=500)
        self._collector.timeout.connect(self._collect)
        self._collector.start()

    def _collect(self) -> None:
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] else 1 if due[1] else 0)


courier = cache(Courier)


@dataclass
class Order:
    done: Callable[[Any], None]
    failed: Callable[[str], None] | None
    since: float = field(default_factory=time.monotonic)


class Task(QObject):
    """One stream of jobs. Their `work` must hold no widget: only frozen data cross to the worker."""

    started = Signal()
    settled = Signal()

    def __init__(self, parent: QObject, label: str, gives_way_to: "Task | None" = None) -> None:
        super().__init__(parent)
        self.label = label
        self.precious = False
        """Cancel spares it while other work is running."""
        self._orders: dict[Job, Order] = {}
        self._wanted: object = NOTHING_WANTED
        self._worker: Worker = Worker(courier().finished.emit, gives_way_to._worker if gives_way_to else None)
        courier().finished.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._orders)

    @property
    def seconds(self) -> float:
        """How long the oldest unfinished job has taken so far."""
        return max((time.monotonic() - order.since for order in self._orders.values()), default=0.0)

    @property
    def progress(self) -> float:
        return max((job.progress for job in self._orders), default=0.0)

    def start(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], None],
        failed: Callable[[str], None] | None = None,
        patience: float = 0.0,
    ) -> None:
        """Queues `work`. A running job is let finish, and shown, if it began under `patience` seconds ago.

        `failed` is given the message of a `Trouble`, or `CANCELLED` if the user cancels.
        """
        if self.seconds >= patience:
            self._drop_jobs()
        job = Job(work)
        self._worker.submit(job)
        self._orders = {old: order for old, order in self._orders.items() if not old.cancelled}
        self._orders[job] = Order(done, failed)
        self.started.emit()

    def is_new(self, wanted: object) -> bool:
        """Notes what the next job depends on. False if that is what the last one was started for."""
        if wanted == self._wanted:
            return False
        self._wanted = wanted
        return True

    def stop(self) -> None:
        """Drops all work in silence, and forgets what was wanted."""
        self._wanted = NOTHING_WANTED
        self._drop_jobs()
        self.settled.emit()

    def cancel(self) -> None:
        """Stops at the user's wish. The same work is not started again until something changes."""
        orders = list(self._orders.values())
        self._drop_jobs()
        if orders and orders[-1].failed:
            orders[-1].failed(CANCELLED)
        self.settled.emit()

    def finish(self) -> None:
        """Returns once the work is done. The window keeps painting meanwhile."""
        loop = QEventLoop()
        self.settled.connect(loop.quit)
        while self.busy:
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def join(self, seconds: float) -> None:
        self._worker.wait(seconds)

    def _drop_jobs(self) -> None:
        self._worker.cancel()
        self._orders.clear()

    def _receive(self, job: Job) -> None:
        if (order := self._orders.pop(job, None)) is None:
            return
        try:
            if job.error is None:
                order.done(job.result)
            elif order.failed and isinstance(job.error, Trouble):
                order.failed(str(job.error))
            elif order.failed and isinstance(job.error, MemoryError):
                order.failed("There is not enough memory for this.")
            else:
                raise job.error
        finally:
            self.settled.emit()


class Tasks(QObject):
    """A window's tasks. `urgent` follows the mouse, and the others give way to it."""

    started = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.all: list[Task] = []
        self.urgent = self.new("Fitting", gives_way=False)

    def new(self, label: str, gives_way: bool = True) -> Task:
        task = Task(self, label, self.urgent if gives_way else None)
        task.started.connect(self.started)
        self.all.append(task)
        return task

    def remove(self, task: Task) -> None:
        task.stop()
        self.all.remove(task)
        task.deleteLater()

    @property
    def busy(self) -> list[Task]:
        return [task for task in self.all if task.busy]

    def shut_down(self) -> None:
        for task in self.all:
            task.stop()
        deadline = time.monotonic() + 0.2
        for task in self.all:
            task.join(max(0.0, deadline - time.monotonic()))
