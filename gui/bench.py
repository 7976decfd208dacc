"""The shared parts that every view and panel works with."""

from dataclasses import dataclass

from engine import describe
from gui.canvas.canvas import Canvas
from gui.canvas.fitter import Fitter
from gui.document import Document
from gui.tasks import Tasks
from gui.theme import Appearance

LONG_SECONDS = 5.0


@dataclass(frozen=True)
class Bench:
    document: Document
    tasks: Tasks
    fitter: Fitter
    appearance: Appearance
    canvas: Canvas


def forecast(activity: str, seconds: float) -> str:
    """Names a job and, if it is a long one, says so before it starts."""
    return f"{activity} (about {describe.duration(seconds)})" if seconds > LONG_SECONDS else activity
