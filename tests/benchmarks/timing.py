"""Timing, and tables that print a row at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

RUNS, BUDGET = 15, 1.5

disagreements: list[str] = []


@dataclass(frozen=True)
class Timed:
    seconds: float
    answer: Any


def best_of(job: Callable[[], Any], runs: int = RUNS, budget: float = BUDGET) -> Timed:
    """The quickest of `runs` calls, or of as many as start within `budget` seconds."""
    best, deadline = math.inf, perf_counter() + budget
    for _ in range(runs):
        start = perf_counter()
        answer = job()
        best = min(best, perf_counter() - start)
        if perf_counter() > deadline:
            break
    return Timed(best, answer)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{0 if seconds >= 0.1 else 1 if seconds >= 0.001 else 2}f}"


def times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 20 else 1 if ratio >= 3 else 2}f}x"


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def agreement(job: str, gap: float, tolerance: float) -> str:
    """A cell for the gap between two answers. One that is too wide, or NaN, fails the run."""
    if gap <= tolerance:
        return f"{gap:.0e}"
    disagreements.append(job)
    return f"{gap:.0e} DIFFERS"


class Report:
    """Prints its title and headings at once. `columns` maps headings to formats, such as "<20" or ">8"."""

    def __init__(self, title: str, columns: dict[str, str]) -> None:
        self._formats = list(columns.values())
        print(f"\n{title}\n")
        self.row(*columns)

    def row(self, *cells: object) -> None:
        """Cells that are left off the end stay blank."""
        padded = (format(str(cell), layout) for cell, layout in zip(cells, self._formats, strict=False))
        print("  ".join(padded).rstrip(), flush=True)
