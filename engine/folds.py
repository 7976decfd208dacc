"""The split of rows for cross-validation, and what a method's own shortcut through it looks like."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Indices
from engine.errors import CannotFit


@dataclass(frozen=True, eq=False)
class Folds:
    """Fold k holds the rows `order[edges[k]:edges[k + 1]]`."""

    order: Indices
    edges: Indices

    @classmethod
    def of(cls, rows: int, folds: int | ArrayLike, seed: int = 0) -> "Folds":
        """From a count, which deals the shuffled rows evenly and is capped at `rows`, or one label a row."""
        if isinstance(folds, int | np.integer):
            if folds < 2:
                raise CannotFit(f"folds must be 2 or more, not {folds}.")
            count = min(int(folds), rows)
            return cls(np.random.default_rng(seed).permutation(rows), np.arange(count + 1) * rows // count)
        try:
            labels = np.asarray(folds)
            _, numbers, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        except (TypeError, ValueError) as error:
            raise CannotFit("The labels in folds must be all numbers or all text.") from error
        if labels.shape != (rows,):
            raise CannotFit(f"folds must be a whole number, or one label for each of the {rows:,} rows.")
        if len(sizes) < 2:
            raise CannotFit("folds needs at least 2 different labels.")
        return cls(np.argsort(numbers, kind="stable"), np.concatenate([[0], sizes.cumsum()]))

    def __len__(self) -> int:
        return len(self.edges) - 1

    def rows(self, fold: int) -> Indices:
        return np.sort(self.order[self.edges[fold] : self.edges[fold + 1]])

    @property
    def leave_one_out(self) -> bool:
        return len(self) == len(self.order)


@dataclass(frozen=True)
class Sweep:
    """A way to cross-validate many values of one parameter."""

    refits: int
    """Roughly its cost, in fits."""
    run: Callable[[], tuple[Floats, Floats]]
    """The sums of squared training and test errors for each value: NaN where there is no fit."""
