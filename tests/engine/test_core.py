"""The Dataset, least squares on hard input, and how fits are put into words."""

from fractions import Fraction

import numpy as np
import pytest

import engine
from engine import describe


def ols(x, y, **parameters):
    return engine.fit("ols", engine.Dataset(x, y), **parameters)


def test_rows_that_are_not_finite_are_left_out_and_counted():
    data = engine.Dataset([1, np.nan, 3, 4, None], [2, 5, np.inf, 8, 1])
    assert (data.x.tolist(), data.y.tolist(), data.skipped, data.rows.tolist()) == (
        [[1], [4]],
        [2, 8],
        3,
        [0, 3],
    )


def test_a_dataset_is_immutable():
    x = np.array([1.0, 2.0])
    data = engine.Dataset(x, x)
    x[0] = 9
    assert data.x[0, 0] == 1
    with pytest.raises(ValueError, match="read-only"):
        data.y[0] = 9


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        ([1, 2], [1], "2 rows"),
        (["a"], [1], "numbers"),
        ([1j], [1], "numbers"),
        ([[[1]]], [1], "column"),
        ([1e200], [1], "too large"),
    ],
)
def test_bad_arrays_are_refused_with_their_cause(x, y, cause):
    with pytest.raises(engine.CannotFit, match=cause):
        engine.Dataset(x, y)


def test_zeros_are_values():
    assert ols([0, 1, 2], [7, 3, 2]).coefficients.tolist() == [-2.5]


def test_constant_x_is_flat_at_the_mean():
    assert ols([3, 3, 3], [1, 2, 6]).predict([0, 9]).tolist() == pytest.approx([3, 3], rel=1e-15)


def test_dependent_columns_get_the_minimum_norm_answer():
    rng = np.random.default_rng(0)
    a, b, y = rng.normal(size=(3, 300))
    x = np.column_stack([a, b, 1.8 * a + 32])
    fit = ols(x, y)
    np.testing.assert_allclose(fit.coefficients, np.linalg.pinv(x - x.mean(axis=0), 1e-10) @ (y - y.mean()))
    np.testing.assert_allclose(fit.fitted, ols(x[:, :2], y).fitted, atol=1e-13)
    assert "dependent" in fit.notes[0]


def test_a_degree_above_the_data_passes_through_every_point():
    fit = ols([1, 2, 4, 7], [3, -1, 5, 2], degree=9)
    np.testing.assert_allclose(fit.fitted, [3, -1, 5, 2], atol=1e-12)
    assert fit.notes and fit.standard_errors is None


@pytest.mark.parametrize("origin", [0, 1e4, 1.6e12])
def test_a_line_is_right_to_the_last_digit(origin):
    rng = np.random.default_rng(1)
    x, y = origin + rng.uniform(0, 9, 50), rng.normal(size=50)
    exact_x, exact_y = (np.array([Fraction(value) for value in values]) for values in (x, y))
    gaps = exact_x - exact_x.sum() / 50
    slope = (gaps * exact_y).sum() / (gaps * gaps).sum()
    fit = ols(x, y)
    assert (fit.coefficients[0], fit.intercept) == (
        float(slope),
        float((exact_y - slope * exact_x).sum() / 50),
    )


@pytest.mark.parametrize(
    ("x", "y", "equation"),
    [
        ([1, 2, 3], [3, 6, 9], "y = 3x"),
        ([0.1, 0.2, 0.3], [0.3, 0.6, 0.9], "y = 3x"),
        ([1, 2, 3], [2e-15, 4e-15, 6e-15], "y = 2e−15·x"),
        ([1e15, 2e15, 3e15], [3, 5, 7], "y = 1 + 2e−15·x"),
        ([1.6e12, 1.6e12 + 500, 1.6e12 + 1000], [1, 3, 5], "y = 1 + 0.004·(x − 1.6e12)"),
        ([1234567, 1234568, 1234570], [1, 3, 7], "y = 7 + 2·(x − 1234570)"),
        ([1, 2, 3], [4, 3, 2], "y = 5 − x"),
        ([1, 2, 3], [0, 0, 0], "y = 0"),
    ],
)
def test_rounding_noise_is_hidden_but_small_values_are_shown(x, y, equation):
    assert describe.equation(ols(x, y)) == equation


def test_an_equation_in_time_counts_from_the_first_day():
    table = engine.read_text("day,level\n2024-03-01,10\n2024-03-03,14\n2024-03-11,30\n")
    assert describe.equation(engine.fit("ols", table.dataset())) == "level = 10 + 2·(days since 2024-03-01)"


def test_r_squared_is_called_one_only_if_it_is():
    assert [describe.share(value) for value in (0.21345, 0.99996, 1.0)] == ["0.213", "0.99996", "1"]
