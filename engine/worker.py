"""A worker thread with one running job and one replaceable waiting job."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.progress import Cancelled, watched

# Background work gives way to the mouse, but only this long at a time, so that it still ends.
LONGEST_PAUSE = 0.1


@dataclass(eq=False)
class Job:
    """One piece of work and, once it has run, its result or its error."""

    work: Callable[[], Any]
    result: Any = None
    error: Exception | None = None
    progress: float = 0.0
    cancelled: bool = False


class Worker:
    """Runs jobs off the caller's thread, and hands each finished one to `deliver` on the worker's.

    A new job replaces the waiting one and lets the running one finish, so a stream of edits gives a
    stream of results. The thread lives only while there is work.
    """

    def __init__(self, deliver: Callable[[Job], None], gives_way_to: "Worker | None" = None) -> None:
        self._deliver = deliver
        self._gives_way_to = gives_way_to
        self._lock = threading.Lock()
        self._idle = threading.Event()
        self._idle.set()
        self._running: Job | None = None
        self._waiting: Job | None = None

    def submit(self, job: Job) -> None:
        with self._lock:
            if self._waiting:
                self._waiting.cancelled = True
            self._waiting = job
            if self._idle.is_set():
                self._idle.clear()
                threading.Thread(target=self._work_until_idle, name="worker", daemon=True).start()

    def cancel(self) -> None:
        """Drops the waiting job, and stops the running one at its next checkpoint."""
        with self._lock:
            for job in (self._running, self._waiting):
                if job:
                    job.cancelled = True
            self._waiting = None

    def wait(self, seconds: float | None = None) -> bool:
        """Blocks until no job is left. False if the time ran out first."""
        return self._idle.wait(seconds)

    def _work_until_idle(self) -> None:
        while job := self._take_next():
            self._run(job)
            if not job.cancelled:
                self._deliver(job)

    def _take_next(self) -> Job | None:
        with self._lock:
            self._running, self._waiting = self._waiting, None
            if self._running is None:
                self._idle.set()
            return self._running

    def _run(self, job: Job) -> None:
        def report(done: float) -> None:
            job.progress = max(job.progress, done)
            if self._gives_way_to and not job.cancelled:
                self._gives_way_to.wait(LONGEST_PAUSE)
            if job.cancelled:
                raise Cancelled

        try:
            with watched(report):
                job.result = job.work()
        except Cancelled:
            job.cancelled = True
        except Exception as error:
            job.error = error
