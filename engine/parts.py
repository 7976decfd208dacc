"""The optional parts of a Fit that explain it. The window has one renderer for each."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Indices
from engine.model import Model


class Neighbourhood(ABC):
    """How a local method arrives at one prediction."""

    @abstractmethod
    def weights_at(self, query: Floats) -> Floats:
        """Each row's weight, from 0 to 1, in the prediction at `query` (d,)."""

    def slope_at(self, query: float) -> float | None:
        """With one predictor: the slope of the local line, if the method fits one."""
        return None

    def bell_at(self, query: float) -> tuple[Floats, Floats] | None:
        """With one predictor: the outline of the kernel around `query`, as x and heights from 0 to 1."""
        return None

    def supported(self, queries: Floats) -> Floats:
        """With one predictor: from 0 where hardly a point is near `queries` (m,), to 1 where enough are."""
        return np.ones(len(queries))


@dataclass(frozen=True, eq=False)
class Trial:
    sample: Indices
    """The drawn rows, as positions in the Dataset."""
    model: Model | None
    """None if the sample defines no fit, as when its points share an x."""
    threshold: float
    inlier_count: int
    best: int
    """The number, from 0, of the best trial up to and including this one."""


@dataclass(frozen=True)
class Trace:
    """The trials of a randomised search, in the order they were made."""

    trials: Sequence[Trial]
    stop_reason: str
    sample_size: int
    confidence: float
    rows_scored: int
    """The trials' inlier counts are out of this many rows: on large data, a sample."""
