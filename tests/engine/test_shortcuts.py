"""The quick routes that only large, wide or tied inputs take."""

from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.arrays import LONGEST_DOT, dot
from engine.numerics.panel import WIDE, Panel


@pytest.mark.parametrize("length", [0, 5, LONGEST_DOT, 2 * LONGEST_DOT + 3])
def test_a_long_dot_product_has_every_term(length):
    first, second = np.random.default_rng(0).integers(-9, 9, (2, 3, length)).astype(float)
    assert dot(first, second).tolist() == (first * second).sum(axis=1).tolist()


@pytest.mark.parametrize("unit", [1e-160, 1e-19, 1, 1e130])
def test_least_squares_on_many_rows_ignores_the_units(unit):
    x, y = np.random.default_rng(0).normal(size=(2, 500))
    fit = engine.fit("ols", engine.Dataset(x * unit, x + y))
    np.testing.assert_allclose(fit.fitted, np.polyval(np.polyfit(x, x + y, 1), x), atol=1e-13)


def test_a_prediction_that_overflows_is_infinite_and_silent():
    fit = engine.fit("ols", engine.Dataset([0, 1, 2, 3], [0, 1, 4, 9]), degree=2)
    with np.errstate(over="raise"):
        assert fit.predict([1e200]).tolist() == [np.inf]


@pytest.mark.parametrize("kind", [bool, float])
def test_wide_refits_are_weighted_least_squares(kind):
    rng = np.random.default_rng(0)
    data = engine.Dataset(rng.normal(size=(2500, WIDE + 1)), rng.normal(size=2500))
    panel, weights = Panel.of(data, 1, len(data)), rng.integers(0, 3, (2, len(data))).astype(kind)
    fits = panel.correction(np.tile(panel.target, (2, 1)), weights)
    for fit, roots in zip(fits, np.sqrt(weights, dtype=float), strict=True):
        np.testing.assert_allclose(fit, np.linalg.lstsq((panel.design * roots).T, panel.target * roots)[0])


@pytest.mark.parametrize("folds", [3, 60])
@pytest.mark.parametrize("standardize", [True, False])
def test_tuning_knn_shares_out_ties_as_refits_do(folds, standardize, monkeypatch):
    rng = np.random.default_rng(0)
    data = engine.Dataset(rng.integers(0, 4, (60, 3)) * [0.1, 0.1, 7], 1e6 + rng.normal(size=60))
    arguments = ("knn", data, "neighbours", [1, 2, 7, 40, 59, 1000], folds)
    quick = engine.tune(*arguments, standardize=standardize)
    monkeypatch.setitem(engine.METHODS, "knn", replace(engine.METHODS["knn"], sweep=None))
    plain = engine.tune(*arguments, standardize=standardize)
    np.testing.assert_allclose(quick.train_error, plain.train_error, rtol=1e-8)
    np.testing.assert_allclose(quick.test_error, plain.test_error, rtol=1e-8)


@pytest.mark.parametrize("broken", [{0, 1}, {500, 501, 12_000}, {19_998}, set(range(5, 20_000, 50))])
def test_broken_rows_in_a_long_file_cost_no_others(broken):
    lines = [f"{row}\t{row / 2}" + "\t7" * (row - 200 in broken) for row in range(20_199)]
    table = engine.read_text("\n".join(["x\ty", *lines]))
    kept = [row for row in range(20_199) if row - 200 not in broken]
    assert table.columns[0].values.tolist() == kept
    assert list(table.source.lines) == [row + 2 for row in kept]


def test_a_long_column_keeps_its_order_and_refuses_the_other_decimal_mark():
    cells = [f"{row},5" for row in range(150_000)]
    cells[70_000], cells[140_000] = "1.5", "1.234,5"
    expected = np.arange(150_000) + 0.5
    expected[[70_000, 140_000]] = np.nan, 1234.5
    table = engine.read_text("x;y\n" + "".join(f"1;{cell}\n" for cell in cells))
    np.testing.assert_array_equal(table.columns[1].values, expected)
