"""LWLR, nearest neighbours and LOWESS against their definitions, and against peers."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor
from statsmodels.nonparametric.smoothers_lowess import lowess

import engine

pytestmark = pytest.mark.filterwarnings("error")

KERNELS = {
    "gaussian": lambda d: np.exp(-(d - d.min()) * (d + d.min()) / 2),
    "tricube": lambda d: (1 - np.minimum(d, 1) ** 3) ** 3,
    "epanechnikov": lambda d: 1 - np.minimum(d, 1) ** 2,
    "uniform": lambda d: 1.0 * (d <= 1),
}
LAYOUTS = {
    "even": lambda rng, rows: rng.uniform(0, 10, rows),
    "skewed": lambda rng, rows: rng.lognormal(0, 1.5, rows),
    "clustered": lambda rng, rows: rng.choice([0.0, 1, 4, 10], rows) + rng.normal(0, 0.02, rows),
    "tied": lambda rng, rows: rng.integers(0, 40, rows) / 4,
    "far outlier": lambda rng, rows: np.append(1e7, rng.uniform(0, 10, rows - 1)),
}


def scene(rows, layout="even", seed=0):
    rng = np.random.default_rng(seed)
    x = LAYOUTS[layout](rng, rows)
    y = np.sin(x) + rng.normal(0, 0.3, rows)
    y[: rows // 20] += 6
    return x, y


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 3))
    return x * [1, 3, 0.5] + 7, np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + rng.normal(0, 0.2, rows)


def weighted_line(x, y, weights, query, compact=True):
    """The height at `query`, or NaN if no row has weight or those that set the slope have underflowed."""
    settling = x[weights > 1e-250]
    if not len(settling):
        return np.nan
    if np.ptp(settling) == 0:
        return np.average(y, weights=weights) if compact else np.nan
    heaviest = weights.argmax()
    u, v = x - x[heaviest], y - y[heaviest]
    mean_u, mean_v = np.average(u, weights=weights), np.average(v, weights=weights)
    slope = (weights * (u - mean_u)) @ (v - mean_v) / ((weights * (u - mean_u)) @ (u - mean_u))
    return y[heaviest] + mean_v + slope * (query - x[heaviest] - mean_u)


def assert_close(found, expected, y):
    expected = np.asarray(expected)
    defined = np.isfinite(expected)
    assert np.isfinite(found).all() and defined.any()
    np.testing.assert_allclose(found[defined], expected[defined], rtol=1e-7, atol=1e-6 * y.std())


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("rows", [30, 900, 20_000])
def test_lwlr_equals_the_direct_sum(rows, kernel, layout):
    x, y = scene(rows, layout)
    data, grid = engine.Dataset(x, y), np.linspace(-4.1, 14.3, 400)
    some = [0, x.argmin(), *range(1, rows, rows // 8)]
    for bandwidth in (0.011 if rows > 1000 else 0.27, 0.61, 40):
        fit = engine.fit("lwlr", data, kernel=kernel, bandwidth=bandwidth)
        expected = [
            weighted_line(x, y, KERNELS[kernel](np.abs(x - query) / bandwidth), query, kernel != "gaussian")
            for query in [*x[some], *grid[::29]]
        ]
        assert_close(np.append(fit.fitted[some], fit.predict(grid)[::29]), expected, y)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("width", [1, 3])
def test_lwlr_equals_a_weighted_solve(width, kernel, intercept, standardize):
    x, y = table(200)
    x, bandwidth = x[:, :width], 0.4 if kernel == "gaussian" else 3.0
    scale = x.std(axis=0) if standardize and width > 1 else 1
    settings = {"kernel": kernel, "intercept": intercept, "standardize": standardize}
    fit = engine.fit("lwlr", engine.Dataset(x, y), bandwidth=bandwidth, **settings)
    design = np.column_stack([np.ones(200), x])[:, 1 - intercept :]
    for query in x[:12] * 0.7 + x.mean(axis=0) * 0.3:
        weights = KERNELS[kernel](np.linalg.norm((x - query) / scale, axis=1) / bandwidth)
        line = np.linalg.lstsq(design * weights[:, None] ** 0.5, y * weights**0.5)[0]
        assert_close(fit.predict(query), [np.append(1, query)[1 - intercept :] @ line], y)
        np.testing.assert_allclose(fit.weights_at(query), weights / weights.max(), atol=1e-12)


@pytest.mark.parametrize("name", ["lwlr", "knn"])
def test_a_constant_predictor_changes_nothing(name):
    x, y = table(80)
    setting = {"bandwidth": 0.7} if name == "lwlr" else {"neighbours": 4}
    plain = engine.fit(name, engine.Dataset(x, y), **setting)
    padded = engine.fit(name, engine.Dataset(np.column_stack([x, np.full(80, 0.1)]), y), **setting)
    assert_close(padded.fitted, plain.fitted, y)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("neighbours", [1, 7, 120, 300])
@pytest.mark.parametrize("width", [1, 3])
def test_knn_equals_scikit_learn(width, neighbours, standardize):
    x, y = table(300)
    x, queries = x[:, :width], np.vstack([x, 2 * table(50, seed=1)[0] - 7])[:, :width]
    scale = x.std(axis=0) if standardize else 1
    fit = engine.fit("knn", engine.Dataset(x, y), neighbours=neighbours, standardize=standardize)
    expected = KNeighborsRegressor(neighbours).fit(x / scale, y).predict(queries / scale)
    np.testing.assert_allclose(fit.predict(queries), expected, atol=1e-12)


@pytest.mark.parametrize("unit", [1, 0.1])
@pytest.mark.parametrize("neighbours", [1, 4, 25, 119])
@pytest.mark.parametrize("width", [1, 2])
def test_tied_rows_share_the_weight_that_is_left(width, neighbours, unit):
    rng = np.random.default_rng(neighbours)
    x, y = 2 * rng.integers(0, 7, (120, width)), rng.normal(size=120)
    fit = engine.fit("knn", engine.Dataset(x * unit, y), neighbours=neighbours, standardize=False)
    for query in rng.integers(-2, 15, (25, width)):
        squares = ((x - query) ** 2).sum(axis=1)
        last = np.sort(squares)[neighbours - 1]
        inside, rim = squares < last, squares == last
        shares = (inside + rim * (neighbours - inside.sum()) / rim.sum()) / neighbours
        np.testing.assert_allclose(fit.weights_at(query * unit), shares, atol=1e-15)
        assert fit.predict(query * unit) == pytest.approx(shares @ y, abs=1e-12)


def test_one_neighbour_returns_each_row_even_beside_a_huge_value():
    x, y = scene(70_000)
    # These differ only in their last bits.
    x[:50] = 5 + np.arange(50, 0, -1) * 1e-13
    y[100] = 1e20
    np.testing.assert_allclose(engine.fit("knn", engine.Dataset(x, y), neighbours=1).fitted, y, 1e-15, 1e-9)


def test_the_knn_curve_has_the_true_corners():
    model = engine.fit("knn", engine.Dataset([0, 1, 4, 10], [0, 2, 4, 12]), neighbours=2).model
    np.testing.assert_array_equal(model.curve(-1, 20, 400), [[-1, 2, 2, 5.5, 5.5, 20], [1, 1, 3, 3, 8, 8]])
    np.testing.assert_array_equal(model.curve(3, 4, 400), [[3, 4], [3, 3]])
    many = engine.fit("knn", engine.Dataset(*scene(5000)), neighbours=2).model
    np.testing.assert_array_equal(many.curve(0, 10, 400)[0], np.linspace(0, 10, 400))


@pytest.mark.parametrize("layout", ["even", "skewed", "clustered", "tied"])
@pytest.mark.parametrize(("span", "iterations"), [(2 / 3, 3), (0.29, 0), (0.2, 2), (1, 1)])
@pytest.mark.parametrize("rows", [100, 1200])
def test_lowess_equals_statsmodels(rows, span, iterations, layout):
    x, y = scene(rows, layout)
    fit = engine.fit("lowess", engine.Dataset(x, y), span=span, iterations=iterations)
    assert_close(fit.fitted, lowess(y, x, span, iterations, return_sorted=False), y)
    grid = np.linspace(-1.03, 11.1, 40)
    assert_close(fit.predict(grid), lowess(y, x, span, iterations, xvals=grid), y)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_lowess_pass_follows_the_definition_on_large_data(layout):
    x, y = scene(90_000, layout)
    data, some = engine.Dataset(x, y), [0, x.argmin(), *range(1, 90_000, 9000)]
    weights = np.ones(len(x))
    for iterations in (0, 1):
        fit = engine.fit("lowess", data, iterations=iterations)
        np.testing.assert_allclose(fit.weights, weights, atol=1e-6)
        distances = [np.abs(x - query) for query in x[some]]
        near = [KERNELS["tricube"](d / np.partition(d, 59_999)[59_999]) * weights for d in distances]
        expected = [weighted_line(x, y, *pair) for pair in zip(near, x[some], strict=True)]
        assert_close(fit.fitted[some], expected, y)
        np.testing.assert_allclose(fit.weights_at(x[some[-1]]), near[-1], atol=1e-6)
        sizes = np.abs(fit.residuals)
        weights = (1 - np.minimum(sizes / (6 * np.median(sizes)), 1) ** 2) ** 2


def test_lowess_ignores_one_outlier_on_an_exact_line():
    x = np.arange(1.0, 31)
    fit = engine.fit("lowess", engine.Dataset(x, np.where(x == 15, 500, 0.7 * x)), iterations=5)
    np.testing.assert_allclose(fit.fitted, 0.7 * x, atol=1e-9)
    np.testing.assert_allclose(fit.weights, x != 15, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("lowess", {"span": 0.5, "iterations": 0}),
        *(("lwlr", {"bandwidth": 0.1, "kernel": k}) for k in KERNELS),
    ],
)
def test_tied_x_under_a_narrow_window(name, settings):
    fit = engine.fit(name, engine.Dataset([2, 2, 2, 2, 5, 6], [1, 2, 4, 9, 30, 50]), **settings)
    assert fit.predict(2) == pytest.approx(4, abs=1e-12)
    np.testing.assert_array_equal(fit.weights_at(2).round(12), [1, 1, 1, 1, 0, 0])


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_gap_wider_than_the_kernel(kernel):
    data = engine.Dataset([0, 1, 20, 21], [1, 2, 10, 14])
    fit = engine.fit("lwlr", data, bandwidth=0.1, kernel=kernel)
    assert fit.predict(10.5) == pytest.approx(6)
    np.testing.assert_allclose(fit.weights_at(10.5), [0, 1, 1, 0], atol=1e-12)
    wider = engine.fit("lwlr", data, bandwidth=1, kernel=kernel).neighbourhood
    assert list(wider.supported(np.array([20.5, 10.5, 0.5, -30])) > 0.5) == [True, False, True, False]


@pytest.mark.parametrize("order", [1, -1])
def test_tied_neighbours(order):
    assert engine.fit("knn", engine.Dataset([1, 5][::order], [2, 8][::order]), neighbours=1).predict(3) == 5


def test_more_neighbours_than_rows():
    fit = engine.fit("knn", engine.Dataset([1, 2, 4], [1, 2, 6]), neighbours=10)
    np.testing.assert_allclose(fit.predict([-3, 2, 9]), 3)
    assert "mean" in fit.notes[0]


@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize("kernel", KERNELS)
def test_extreme_bandwidths_and_queries(kernel, width):
    x, y = table(300)
    data = engine.Dataset(x[:, :width], y)
    narrow, wide = (engine.fit("lwlr", data, kernel=kernel, bandwidth=size) for size in (1e-299, 1e299))
    assert_close(narrow.fitted, y, y)
    assert_close(wide.fitted, engine.fit("ols", data).fitted, y)
    for fit in (narrow, wide, engine.fit("lwlr", data, kernel=kernel), engine.fit("knn", data)):
        far = np.outer(np.repeat([-1e300, -1e20, 1e9, 1e300], 50), np.ones(width))
        assert np.isfinite(fit.predict(far * np.linspace(0.9, 1, 200)[:, None])).all()
        assert all(0 < fit.weights_at(query).max() <= 1 for query in far[::50])


@pytest.mark.parametrize("name", ["lwlr", "lowess"])
def test_the_local_line_and_bell_explain_the_prediction(name):
    x, y = scene(60)
    fit = engine.fit(name, engine.Dataset(x, y))
    weights = fit.weights_at(4.0)
    slope, height = np.polyfit(x - 4, y, 1, w=np.sqrt(weights))
    assert (fit.neighbourhood.slope_at(4.0), fit.predict(4.0)[0]) == pytest.approx((slope, height))
    bell = np.interp(x, *fit.neighbourhood.bell_at(4.0)) * (1 if fit.weights is None else fit.weights)
    np.testing.assert_allclose(bell / bell.max(), weights / weights.max(), atol=2e-3)
    assert list(fit.neighbourhood.supported(np.array([4.0, 60.0])) > 0.5) == [True, False]


AUTOMATIC = [("lwlr", "bandwidth"), ("knn", "neighbours")]


@pytest.mark.parametrize(("name", "parameter"), AUTOMATIC)
@pytest.mark.parametrize(("rows", "waves"), [(60, 0), (60, 1), (1000, 0.5), (1000, 5), (20_000, 12)])
def test_automatic_values_are_nearly_the_best(name, parameter, rows, waves):
    # On one small sample, any choice made from the data can be unlucky.
    seeds = range(8 if rows < 100 else 1)
    assert np.mean([regret(name, parameter, rows, waves, seed + 1) for seed in seeds]) < 1.1


def regret(name, parameter, rows, waves, seed):
    """The automatic value's error on new rows, over that of the best value in hindsight."""
    rng = np.random.default_rng(seed)
    x, grid = rng.uniform(0, 1, rows), np.linspace(0, 1, 300)
    signal, truth = (np.sin(2 * np.pi * waves * at) + at for at in (x, grid))
    data = engine.Dataset(x, signal + rng.normal(0, 0.3, rows))
    described = engine.METHODS[name].parameter(parameter)
    low, high = described.range_for(data, engine.METHODS[name].settings({}))
    fits = [
        engine.fit(name, data, **{parameter: value})
        for value in [None, *map(described.kind, np.geomspace(low, high, 25))]
    ]
    errors = [0.3**2 + np.mean((fit.predict(grid) - truth) ** 2) for fit in fits]
    assert low < fits[0].parameters[parameter] < high
    return errors[0] / min(errors)


@pytest.mark.parametrize(("name", "parameter"), AUTOMATIC)
def test_automatic_values_glide_during_a_drag(name, parameter):
    x, y = scene(200)
    values = []
    for step in np.linspace(0, 1, 100):
        x[50], y[50] = 2 + 10 * step, 8 * step
        values.append(engine.fit(name, engine.Dataset(x, y)).parameters[parameter])
    assert np.abs(np.diff(np.log(values))).max() < 0.1


@pytest.mark.parametrize(("name", "parameter"), AUTOMATIC)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_automatic_values_ignore_units_sign_and_row_order(name, parameter, layout):
    x, y = scene(777, layout)
    plain = engine.fit(name, engine.Dataset(x, y)).parameters[parameter]
    moved = engine.fit(name, engine.Dataset(50 - 3 * x[::-1], 9 - 0.01 * y[::-1])).parameters[parameter]
    assert moved == pytest.approx(plain * (3 if name == "lwlr" else 1), rel=1e-6)


def test_the_kernels_smooth_alike_by_default():
    x, y = scene(2000)
    curves = [engine.fit("lwlr", engine.Dataset(x, y), kernel=kernel).fitted for kernel in KERNELS]
    assert np.std(curves, axis=0).mean() < 0.02 * y.std()


@pytest.mark.parametrize("name", ["lwlr", "knn"])
def test_only_slow_fits_carry_a_caution(name):
    caution = engine.METHODS[name].caution
    assert "100,000 rows" in caution(engine.Dataset(np.zeros((100_000, 8)), np.zeros(100_000)))
    assert caution(engine.Dataset(*table(500))) is None
    assert caution(engine.Dataset(*scene(100_000))) is None
