"""Progress and cancellation, without passing a token through every call.

Long work calls `checkpoint()`, or loops through `tracked()`. Outside `watched()` both do nothing.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


class Cancelled(BaseException):
    """Unwinds a job whose result is no longer wanted. `except Exception` does not stop it."""


@dataclass
class Watch:
    report: Callable[[float], None]
    done: float = 0.0
    share: float = 1.0


_watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watched(report: Callable[[float], None]) -> Iterator[None]:
    """Calls `report` with the share done at each checkpoint. It may raise `Cancelled`."""
    token = _watch.set(Watch(report))
    try:
        yield
    finally:
        _watch.reset(token)


def checkpoint() -> None:
    """Lets the running job be cancelled here."""
    if watch := _watch.get():
        watch.report(watch.done)


def tracked(items: Collection[Item]) -> Iterator[Item]:
    """Yields the items as equal steps of progress. A nested loop divides the step it runs in."""
    watch = _watch.get()
    if watch is None:
        yield from items
        return
    start, share = watch.done, watch.share
    step = share / max(len(items), 1)
    try:
        for number, item in enumerate(items):
            watch.done, watch.share = start + number * step, step
            watch.report(watch.done)
            yield item
    finally:
        watch.done, watch.share = start, share
