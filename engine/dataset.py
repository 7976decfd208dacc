"""The rows that a method is fitted to."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bools, Floats, Indices, blocks, dot, frozen
from engine.errors import CannotFit

Derived = TypeVar("Derived")

# Sums of squares of anything larger would overflow.
LARGEST_VALUE = 1e140


class Dataset:
    """Immutable predictors `x` (n, d) and response `y` (n,).

    Rows that are not finite are left out and counted in `skipped`. `rows` gives each remaining row's
    position in the input, or its entry in `rows=` where the caller numbers them. The arrays are
    copied; `copy=False` is a promise never to change them. `time_names` are the columns that hold
    seconds since 1970.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        x_names: Sequence[str] | None = None,
        y_name: str = "y",
        time_names: Sequence[str] = (),
        rows: Indices | None = None,
        skipped: int = 0,
        notes: Sequence[str] = (),
        copy: bool = True,
    ) -> None:
        predictors, response = _as_columns(x, y, copy)
        if not (_all_moderate(predictors) and _all_moderate(response)):
            finite = np.flatnonzero(np.isfinite(predictors).all(axis=1) & np.isfinite(response))
            skipped += len(response) - len(finite)
            predictors, response = predictors[finite], response[finite]
            rows = finite if rows is None else rows[finite]
            if max(np.abs(part).max(initial=0) for part in (predictors, response)) > LARGEST_VALUE:
                raise CannotFit("A value is beyond ±1e140, too large to square: rescale its column.")
        width = predictors.shape[1]
        if x_names is None:
            x_names = ["x"] if width == 1 else [f"x{column + 1}" for column in range(width)]
        if len(x_names) != width:
            raise CannotFit(f"There are {width} predictors but {len(x_names)} names for them.")
        self.x: Floats = frozen(predictors.view())
        self.y: Floats = frozen(response.view())
        self.x_names = tuple(x_names)
        self.y_name = y_name
        self.time_names = tuple(time_names)
        self.skipped = skipped
        self.notes = tuple(notes)
        self.is_renumbered = rows is not None
        self._rows = rows
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.y)

    def __repr__(self) -> str:
        return f"<Dataset: {self.y_name} on {', '.join(self.x_names)}, {len(self):,} rows>"

    @property
    def width(self) -> int:
        """The number of predictors."""
        return self.x.shape[1]

    @property
    def rows(self) -> Indices:
        if self._rows is None:
            self._rows = frozen(np.arange(len(self)))
        return self._rows

    def subset(self, keep: Bools | Indices | slice) -> "Dataset":
        """Some of the rows, in the order asked for, with their names and row numbers."""
        return self._like(self.x[keep], self.y[keep], self.rows[keep])

    def split(self, held_out: Indices) -> tuple["Dataset", "Dataset"]:
        """All the other rows, and these."""
        keep = np.ones(len(self), dtype=bool)
        keep[held_out] = False
        return self.subset(np.flatnonzero(keep)), self.subset(held_out)

    def with_points(self, x: Floats, y: Floats) -> "Dataset":
        """Other points under the same names. The caller gives up the arrays."""
        return self._like(x, y, None)

    def cached(self, key: Hashable, derive: Callable[[], Derived]) -> Derived:
        """Keeps what fits to these rows share, such as a sort order. It must not refer to the Dataset."""
        if key not in self._derived:
            self._derived[key] = derive()
        return self._derived[key]

    @property
    def x_range(self) -> tuple[Floats, Floats]:
        """The least and the greatest value of each predictor."""
        return self.cached("x_range", lambda: (self.x.min(axis=0), self.x.max(axis=0)))

    @property
    def x_mean(self) -> Floats:
        return self._x_moments[0]

    @property
    def x_spread(self) -> Floats:
        """Each predictor's standard deviation (divisor n): exactly 0 for a constant one."""
        return self._x_moments[1]

    @property
    def y_mean(self) -> float:
        return float(self._y_moments[0][0])

    @property
    def y_spread(self) -> float:
        return float(self._y_moments[1][0])

    @property
    def _x_moments(self) -> tuple[Floats, Floats]:
        return self.cached("x_moments", lambda: _mean_and_spread(self.x))

    @property
    def _y_moments(self) -> tuple[Floats, Floats]:
        return self.cached("y_moments", lambda: _mean_and_spread(self.y[:, None]))

    def _like(self, x: Floats, y: Floats, rows: Indices | None) -> "Dataset":
        return Dataset(
            x, y, x_names=self.x_names, y_name=self.y_name, time_names=self.time_names, rows=rows, copy=False
        )


def as_numbers(values: ArrayLike, name: str) -> Floats:
    try:
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(np.float64), np.nan)
        array = np.asarray(values)
        return array.astype(np.float64, casting="safe" if np.iscomplexobj(array) else "unsafe", copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise CannotFit(f"{name} must hold numbers only, in rows of equal length.") from error


def _as_columns(x: ArrayLike, y: ArrayLike, copy: bool) -> tuple[Floats, Floats]:
    predictors, response = as_numbers(x, "x"), as_numbers(y, "y")
    if predictors.ndim == 1:
        predictors = predictors[:, None]
    if response.ndim == 2 and response.shape[1] == 1:
        response = response[:, 0]
    if predictors.ndim != 2 or predictors.shape[1] == 0 or response.ndim != 1:
        raise CannotFit("x must be one column or a table of columns, and y must be one column.")
    if len(predictors) != len(response):
        raise CannotFit(f"x has {len(predictors):,} rows but y has {len(response):,}: they must match.")
    return _copied(predictors, response) if copy else (predictors, response)


def _copied(predictors: Floats, response: Floats) -> tuple[Floats, Floats]:
    if predictors.shape[1] > 1:
        return predictors.copy(order="K"), response.copy()
    # The allocator keeps one block for the next Dataset. Two equal ones go back to the system, at a cost.
    both = np.stack([predictors[:, 0], response])
    return both[0, :, None], both[1]


def _all_moderate(values: Floats) -> bool:
    """One pass finds NaN, infinity and huge values alike: each spoils the sum of squares."""
    flat = values.ravel(order="K")
    with np.errstate(all="ignore"):
        return bool(dot(flat, flat) < LARGEST_VALUE**2)


def _mean_and_spread(columns: Floats) -> tuple[Floats, Floats]:
    """Merges centred blocks, so a large origin costs no digits."""
    count, width = columns.shape
    mean, squares = np.zeros(width), np.zeros(width)
    if count == 0:
        return mean, squares
    for block in blocks(count, 2 * width):
        shifted = np.subtract(columns[block], columns[0], order="F")
        block_mean = shifted.mean(axis=0)
        shifted -= block_mean
        gap, share = block_mean - mean, len(shifted) / block.stop
        squares += np.einsum("ij,ij->j", shifted, shifted) + gap**2 * block.start * share
        mean += gap * share
    return frozen(columns[0] + mean), frozen(np.sqrt(squares / count))
