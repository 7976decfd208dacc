"""The benchmark's data, as (x, y). Every call gives the same rows."""

import numpy as np

SHAPES = {
    "even": lambda rng, rows: rng.uniform(0, 10, rows),
    "skewed": lambda rng, rows: rng.lognormal(0, 2, rows),
    "clustered": lambda rng, rows: rng.choice([0, 0.5, 3, 10], rows) + rng.normal(0, 0.01, rows),
    "sorted": lambda rng, rows: np.sort(rng.uniform(0, 10, rows)),
    "tied": lambda rng, rows: rng.integers(0, 11, rows).astype(float),
    "far outlier": lambda rng, rows: np.append(rng.uniform(0, 10, rows - 1), 1e9),
}


def line(rows, outliers=0.0):
    """A share of the points is scattered far around the line."""
    rng = np.random.default_rng(1)
    x = SHAPES["even"](rng, rows)
    return x, 1 + 2 * x + _noise(rng, rows, outliers)


def wave(rows, shape="even", outliers=0.0):
    rng = np.random.default_rng(2)
    x = SHAPES[shape](rng, rows)
    y = np.minimum(x, 1000) / 2 + np.sin(x) + _noise(rng, rows, outliers)
    return x, y.round() if shape == "tied" else y


def plane(rows, width, outliers=0.0):
    """Correlated predictors, of which every other one is useless. Peers need not centre or scale them."""
    rng = np.random.default_rng(3)
    x = rng.normal(size=(rows, width)) + 0.5 * rng.normal(size=(rows, 1))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    y = x[:, ::2] @ rng.normal(size=(width + 1) // 2) + 3 * _noise(rng, rows, outliers)
    return x, y - y.mean()


def _noise(rng, rows, outliers):
    return np.where(rng.random(rows) < outliers, rng.uniform(-15, 25, rows), rng.normal(0, 0.3, rows))
