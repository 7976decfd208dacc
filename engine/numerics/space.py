"""Distances between rows that have several predictors."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, sample_rows
from engine.dataset import Dataset
from engine.numerics.least_squares import FLAT_NOTE
from engine.parameters import STANDARDIZE

STANDARDIZE_DISTANCES = replace(STANDARDIZE, matters=lambda data: data.width > 1)


@dataclass(frozen=True, eq=False)
class Space:
    """The rows, centred, in the units in which distance is measured."""

    centre: Floats
    scale: Floats
    points: Floats

    @classmethod
    def of(cls, data: Dataset, standardize: bool) -> "Space":
        def derive() -> Space:
            centre = np.median(data.x[sample_rows(len(data), 255)], axis=0)
            scale = np.where(data.x_spread > 0, data.x_spread, 1.0) if standardize else np.ones(data.width)
            return cls(centre, scale, (data.x - centre) / scale)

        return data.cached(("space", standardize), derive)

    def place(self, x: Floats) -> Floats:
        """Queries in the same units, held to where their squares cannot overflow."""
        with np.errstate(over="ignore"):
            return ((x - self.centre) / self.scale).clip(-1e150, 1e150)


def squared_distances(queries: Floats, points: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return cdist(queries, points, "sqeuclidean")


def flat_notes(data: Dataset) -> tuple[str, ...]:
    """What to tell the user if no row is nearer than another."""
    varies = any((data.x[rows] != data.x[0]).any() for rows in (slice(16), slice(None)))
    return () if varies else (FLAT_NOTE,)
