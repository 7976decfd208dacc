"""Huber, MM, LAD, LTS and Theil–Sen against their definitions, and what all robust methods share."""

from itertools import combinations

import numpy as np
import pytest
from scipy import optimize, sparse, stats

import engine
from engine.describe import equation
from engine.numerics.inversions import count_inversions, inverted_pairs

pytestmark = pytest.mark.filterwarnings("error")

LINEAR = ["ransac", "huber", "mm", "lad", "lts"]
ROBUST = [*LINEAR, "theil-sen"]
SHAPES = ["plain", "skewed", "sorted", "tied", "binary", "mostly exact", "far x", "two lines"]


def points(shape, rows, seed=0):
    rng = np.random.default_rng(seed)
    x, noise = rng.uniform(0, 10, rows), rng.normal(0, 0.3, rows)
    lift = np.where(rng.random(rows) < 0.2, rng.uniform(3, 20, rows), 0)
    return {
        "plain": (x, 2 * x + noise + lift),
        "skewed": (np.exp(x), np.exp(x) / 50 + noise + lift),
        "sorted": (np.sort(x), np.sort(x) + np.sort(lift) + noise),
        "tied": (x.round(), np.round(x.round() / 3 + 3 * noise)),
        "binary": (1.0 * (x > 5), 1.0 * (noise > 0)),
        "mostly exact": (x, 0.1 * x + 1 + lift),
        "far x": (np.append(x[1:], 1e6), 2 * np.roll(x, -1) + noise),
        "two lines": (x, np.where(rng.random(rows) < 0.5, x, 10 - x) + noise),
    }[shape]


def plane(rows, width, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, (rows, width))
    y = 1 + x.sum(axis=1) + rng.normal(0, 0.3, rows)
    y[: rows // 5] += rng.uniform(3, 20, rows // 5)
    return engine.Dataset(x, y)


def with_ones(data):
    return np.column_stack([np.ones(len(data)), data.x])


def weighted_fit(data, weights):
    root = np.sqrt(weights, dtype=float)
    return with_ones(data) @ np.linalg.lstsq(with_ones(data) * root[:, None], data.y * root)[0]


@pytest.mark.parametrize("name", ROBUST)
@pytest.mark.parametrize(("slope", "text"), [(2, "y = 2x"), (0, "y = 0")])
def test_exact_fit_plus_one_outlier(name, slope, text):
    x = np.arange(1.0, 13)
    fit = engine.fit(name, engine.Dataset(x, [*slope * x[:-1], 500]))
    np.testing.assert_allclose(fit.fitted, slope * x, atol=1e-13)
    assert equation(fit) == text
    assert fit.weights is None or fit.weights.tolist() == [1] * 11 + [0]


@pytest.mark.parametrize("name", ROBUST)
def test_how_far_an_outlier_lies_does_not_matter(name):
    x, y = points("plain", 40)
    near, far = (engine.fit(name, engine.Dataset(x, [wild, *y[1:]])) for wild in (1e4, 1e120))
    np.testing.assert_allclose(far.fitted, near.fitted, atol=1e-6)


@pytest.mark.parametrize("name", ["ransac", "mm", "lts", "theil-sen"])
def test_a_far_outlier_in_x_is_resisted(name):
    x, y = points("plain", 200)
    assert engine.fit(name, engine.Dataset([1e13, *x[1:]], y)).coefficients[0] == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("name", LINEAR)
def test_a_duplicate_column_changes_no_prediction(name):
    data = plane(40, 2)
    doubled = engine.fit(name, engine.Dataset(data.x[:, [0, 1, 0]], data.y))
    np.testing.assert_allclose(doubled.fitted, engine.fit(name, data).fitted, atol=1e-6)
    assert "dependent" in doubled.notes[0]


@pytest.mark.parametrize("name", LINEAR)
def test_degree_above_the_data(name):
    fit = engine.fit(name, engine.Dataset([1, 2, 4, 7], [3, 1, 4, 1]), degree=9)
    np.testing.assert_allclose(fit.fitted, [3, 1, 4, 1], atol=1e-9)
    assert fit.notes


@pytest.mark.parametrize("name", LINEAR)
@pytest.mark.parametrize("degree", [3, 15])
def test_a_curve_is_recovered(name, degree):
    rng = np.random.default_rng(degree)
    x = rng.uniform(1990, 2020, 1000)
    truth = np.polynomial.Chebyshev(rng.normal(0, 3, degree + 1), domain=[1990, 2020])(x)
    y = truth + rng.normal(0, 0.1, 1000) + np.where(np.arange(1000) < 100, rng.uniform(3, 20, 1000), 0)
    assert np.abs(engine.fit(name, engine.Dataset(x, y), degree=degree).fitted - truth).mean() < 0.05


@pytest.mark.parametrize("name", LINEAR)
def test_a_predictor_that_rarely_varies_is_still_fitted(name):
    data = plane(30_000, 1)
    rare = np.arange(30_000) >= 29_990
    fit = engine.fit(name, engine.Dataset(np.column_stack([data.x, rare]), data.y + 50 * rare))
    np.testing.assert_allclose(fit.coefficients, [1, 50], rtol=0.02)
    assert not any("dependent" in note for note in fit.notes)


@pytest.mark.parametrize(("rows", "width", "cutoff"), [(30, 1, 1.345), (60, 3, 0.7), (25_000, 2, 2.0)])
def test_huber_is_where_plain_reweighting_ends(rows, width, cutoff):
    data, weights = plane(rows, width), np.ones(rows)
    for _ in range(200):
        fitted = weighted_fit(data, weights)
        gaps = np.abs(data.y - fitted)
        weights = np.minimum(1, cutoff * np.median(gaps) / 0.6745 / gaps)
    fit = engine.fit("huber", data, cutoff=cutoff)
    np.testing.assert_allclose(fit.fitted, fitted, atol=1e-6)
    np.testing.assert_allclose(fit.weights, weights, atol=1e-5)


@pytest.mark.parametrize(("rows", "width"), [(30, 1), (60, 3), (6000, 1)])
def test_mm_follows_its_definition(rows, width):
    data = plane(rows, width)

    def closeness(gaps, reach):
        return np.maximum(0, 1 - (gaps / reach) ** 2)

    def scale_of(gaps):
        wanted = (rows - width - 1) / 2
        return optimize.brentq(lambda s: np.sum(1 - closeness(gaps, 1.54764 * s) ** 3) - wanted, 1e-3, 100)

    gaps = data.y - 1 - data.x.sum(axis=1)
    for _ in range(100):
        gaps = data.y - weighted_fit(data, closeness(gaps, 1.54764 * scale_of(gaps)) ** 2)
    reach = 4.685061 * scale_of(gaps)
    for _ in range(50):
        gaps = data.y - weighted_fit(data, closeness(gaps, reach) ** 2)
    fit = engine.fit("mm", data)
    np.testing.assert_allclose(fit.residuals, gaps, atol=1e-6)
    np.testing.assert_allclose(fit.weights, closeness(gaps, reach) ** 2, atol=1e-5)


def least_sum_of_gaps(data):
    """By linear programming, on the dual problem."""
    design = sparse.csr_array(with_ones(data).T)
    return -optimize.linprog(-data.y, A_eq=design, b_eq=np.zeros(data.width + 1), bounds=(-1, 1)).fun


@pytest.mark.parametrize("rows", [7, 200, 13_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_lad_reaches_the_least_sum(shape, rows):
    data = engine.Dataset(*points(shape, rows))
    assert np.abs(engine.fit("lad", data).residuals).sum() == pytest.approx(least_sum_of_gaps(data), rel=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_lad_on_tied_predictors(seed):
    table = np.random.default_rng(seed).integers(0, 3, (10 + 10 * seed, 5))
    data = engine.Dataset(table[:, :-1], table[:, -1])
    assert np.abs(engine.fit("lad", data).residuals).sum() == pytest.approx(least_sum_of_gaps(data), rel=1e-9)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("width", "keep", "kept"), [(1, None, 7), (2, None, 7), (1, 0.8, 9), (1, 1, 11)])
def test_lts_finds_the_best_of_all_subsets(seed, width, keep, kept):
    data = plane(11, width, seed)
    subsets = (np.isin(np.arange(11), rows) for rows in combinations(range(11), kept))
    best = min(subsets, key=lambda rows: np.sum((data.y - weighted_fit(data, rows))[rows] ** 2))
    fit = engine.fit("lts", data, keep=keep)
    assert np.array_equal(fit.inliers, best)
    np.testing.assert_allclose(fit.fitted, weighted_fit(data, best), atol=1e-9)


@pytest.mark.parametrize("shape", ["plain", "tied", "binary"])
def test_lts_on_many_rows_is_least_squares_on_the_nearest_half(shape):
    data = engine.Dataset(*points(shape, 8001))
    fit = engine.fit("lts", data)
    gaps = np.abs(fit.residuals)
    assert fit.inliers.sum() == 4002 and gaps[fit.inliers].max() <= gaps[~fit.inliers].min() + 1e-12
    np.testing.assert_allclose(fit.fitted, weighted_fit(data, fit.inliers), atol=1e-6)


@pytest.mark.parametrize("rows", [6, 31, 700, 1502])
@pytest.mark.parametrize("shape", SHAPES)
def test_theil_sen_matches_scipy(shape, rows):
    x, y = points(shape, rows)
    with np.errstate(invalid="ignore"):
        expected = stats.theilslopes(y, x, method="joint")
    fit = engine.fit("theil-sen", engine.Dataset(x, y))
    assert fit.coefficients[0] == pytest.approx(expected.slope, rel=1e-14, abs=0)
    assert fit.intercept == pytest.approx(expected.intercept, abs=1e-11)


def test_theil_sen_between_two_blocks_of_tied_slopes():
    """Half of the pairs have slope 1 and half have slope 2."""
    fit = engine.fit("theil-sen", engine.Dataset([0] * 2000 + [1] * 2000, [0] * 2000 + [1, 2] * 1000))
    assert fit.coefficients[0] == pytest.approx(1.5, rel=1e-14)


def test_theil_sen_on_copies_has_the_slope_of_the_original():
    """Copying every point multiplies the count of every slope alike, here to five billion pairs."""
    x, y = points("plain", 100)
    fit = engine.fit("theil-sen", engine.Dataset(np.tile(x, 1000), np.tile(y, 1000)))
    assert fit.coefficients[0] == pytest.approx(stats.theilslopes(y, x).slope, rel=1e-14)


@pytest.mark.parametrize("size", [2, 7, 64, 100])
def test_inversions_are_counted_and_listed(size):
    rng = np.random.default_rng(size)
    order = rng.permutation(size)
    expected = sorted((later, first) for first, later in combinations(order, 2) if later < first)
    listed = [pair for batch in inverted_pairs(order, 1.0, rng) for pair in zip(*batch, strict=True)]
    assert count_inversions(order) == len(expected) and sorted(listed) == expected


@pytest.mark.parametrize("name", ["ols", *LINEAR])
def test_two_x_values_settle_two_coefficients_however_many_rows(name):
    rng = np.random.default_rng(0)
    data = engine.Dataset(rng.random(100_000) < 0.1, rng.normal(size=100_000))
    fit = engine.fit(name, data, degree=5)
    assert "only 2 of the 6" in fit.notes[0] and np.abs(fit.predict([0, 0.5, 1])).max() < 1
