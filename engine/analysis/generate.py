"""Made-up data whose true curve is known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats
from engine.errors import CannotFit

X_END = 10.0
MOST_CELLS = 50_000_000


def _plane(x: Floats) -> Floats:
    """Only the first three predictors matter."""
    slopes = np.array([0.6, -0.4, 0.25])[: x.shape[1]]
    return 3 + x[:, :3] @ slopes


SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "line": lambda x: 2 + 0.6 * x[:, 0],
    "curve": lambda x: 2 + 0.2 * (x[:, 0] - 4) ** 2,
    "sine": lambda x: 5 + 3 * np.sin(x[:, 0]),
    "step": lambda x: np.where(x[:, 0] < X_END / 2, 3.0, 7.0),
    "plane": _plane,
}
OUTLIER_KINDS = ("vertical", "scattered", "leverage")


@dataclass(frozen=True)
class Recipe:
    """x is uniform from 0 to 10, and y is the shape plus Gaussian noise. Unused predictors are useless."""

    shape: str = "line"
    size: int = 40
    noise: float = 0.5
    seed: int = 0
    outlier_share: float = 0.0
    outlier_kind: str = "vertical"
    predictors: int = 1

    def __post_init__(self) -> None:
        whole = all(type(number) is int for number in (self.size, self.seed, self.predictors))
        if not whole or self.size < 1 or self.seed < 0 or not 1 <= self.predictors <= 500:
            raise CannotFit("size, seed and predictors must be whole numbers, with 1 to 500 predictors.")
        if self.size * self.predictors > MOST_CELLS:
            raise CannotFit(f"size times predictors must be at most {MOST_CELLS:,}.")
        if self.shape not in SHAPES:
            raise CannotFit(f"shape must be one of {', '.join(SHAPES)}.")
        if self.outlier_kind not in OUTLIER_KINDS:
            raise CannotFit(f"outlier_kind must be one of {', '.join(OUTLIER_KINDS)}.")
        if not (0 <= self.noise <= 1e6 and 0 <= self.outlier_share <= 1):
            raise CannotFit("noise must be from 0 to a million, and outlier_share from 0 to 1.")

    def truth(self, x: Floats) -> Floats:
        """The noiseless y at each row of `x` (m, d)."""
        return SHAPES[self.shape](x)

    def draw(self, rng: np.random.Generator | None = None) -> tuple[Floats, Floats, Bools]:
        """x, y and which rows are planted outliers: from `seed`, or a fresh sample from `rng`."""
        rng = rng or np.random.default_rng(self.seed)
        x = rng.uniform(0, X_END, (self.size, self.predictors))
        y = self.truth(x) + self.noise * rng.standard_normal(self.size)
        return contaminate(x, y, self.outlier_share, self.outlier_kind, rng)


def check_contamination(share: float, kind: str) -> None:
    if kind not in OUTLIER_KINDS:
        raise CannotFit(f"The kind of outlier must be one of {', '.join(OUTLIER_KINDS)}.")
    if not 0 <= share <= 1:
        raise CannotFit(f"The share of outliers must be from 0 to 1, not {share}.")


def contaminate(
    x: Floats, y: Floats, share: float, kind: str, rng: np.random.Generator
) -> tuple[Floats, Floats, Bools]:
    """Copies of x and y with a share of the rows replaced by outliers, and which rows those are.

    From the same `rng` state, a larger share keeps the rows that a smaller one replaced.
    """
    check_contamination(share, kind)
    x, y, planted = x.copy(), y.copy(), np.zeros(len(y), dtype=bool)
    count = round(share * len(y))
    if count == 0:
        return x, y, planted
    rows = rng.permutation(len(y))[:count]
    planted[rows] = True
    low, high = y.min(), y.max()
    height = (high - low) or 1.0
    if kind == "vertical":
        y[rows] += height * rng.uniform(0.7, 1.7, count)
    elif kind == "scattered":
        y[rows] = rng.uniform(low - height, high + height, count)
    else:
        # A tight cluster beyond the right edge, on the side that opposes the trend.
        first = x[:, 0]
        rising = (first - first.mean()) @ (y - y.mean()) >= 0
        scatter = 0.04 * rng.standard_normal((count, 2))
        x[rows, 0] = first.max() + (np.ptp(first) or 1.0) * (1 + scatter[:, 0])
        y[rows] = (low - 0.3 * height if rising else high + 0.3 * height) + height * scatter[:, 1]
    return x, y, planted
