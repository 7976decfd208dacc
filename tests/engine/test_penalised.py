"""Ridge and lasso, and their paths."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Lasso, Ridge, lars_path
from sklearn.preprocessing import scale

import engine
from engine.numerics import penalised
from engine.progress import Cancelled, watched

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("name", ["ridge", "lasso"])


def scene(rows=60, width=6, seed=0):
    rng = np.random.default_rng(seed)
    x = (rng.normal(size=(rows, width)) + rng.normal(size=(rows, 1))) * rng.uniform(0.5, 4, width) + 7
    return x, 3 + x[:, :3] @ [1, -0.7, 0.3][:width] + rng.normal(size=rows)


def wave(rows=40):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, rows)
    return x, np.sin(x) + rng.normal(0, 0.2, rows)


def standardised_powers(x, degree):
    return scale(scale(x)[:, None] ** np.arange(1, degree + 1))


def peer(name, penalty, x, y):
    if name == "ridge":
        return Ridge(alpha=penalty, solver="svd").fit(x, y)
    return Lasso(alpha=penalty / (2 * len(y)), tol=1e-13, max_iter=10**6).fit(x, y)


def assert_lasso_optimal(terms, y, weights, penalty, tolerance):
    """What defines the answer: no term pulls harder than the penalty, and those in use match it."""
    pulls = 2 * (y - y.mean() - terms @ weights) @ terms
    used = weights != 0
    np.testing.assert_allclose(pulls[used], penalty * np.sign(weights[used]), rtol=0, atol=tolerance)
    assert np.abs(pulls).max() <= penalty + tolerance


@both
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(("rows", "width"), [(30, 1), (60, 6), (500, 20), (12, 30)])
@pytest.mark.parametrize("penalty", [0.5, 40])
def test_agrees_with_scikit_learn(name, standardize, rows, width, penalty):
    x, y = scene(rows, width)
    fit = engine.fit(name, engine.Dataset(x, y), penalty=penalty, standardize=standardize)
    terms = scale(x) if standardize else x
    expected = peer(name, penalty, terms, y)
    np.testing.assert_allclose(fit.fitted, expected.predict(terms), atol=1e-8 * y.std())
    np.testing.assert_allclose(list(fit.penalised_terms.values()), expected.coef_, atol=1e-7)
    assert np.array_equal(fit.coefficients == 0, expected.coef_ == 0)


@both
def test_polynomials_penalise_standardised_powers_of_z(name):
    x, y = wave()
    fit = engine.fit(name, engine.Dataset(x, y), penalty=2, degree=5)
    terms = standardised_powers(x, 5)
    expected = peer(name, 2, terms, y)
    assert list(fit.penalised_terms) == ["z", "z²", "z³", "z⁴", "z⁵"]
    np.testing.assert_allclose(list(fit.penalised_terms.values()), expected.coef_, atol=1e-8)
    np.testing.assert_allclose(
        np.polyval([*fit.coefficients[::-1], fit.intercept], x), expected.predict(terms)
    )


@both
def test_unstandardised_polynomials_penalise_raw_powers(name):
    x, y = wave()
    fit = engine.fit(name, engine.Dataset(x / 4, y), penalty=3, degree=4, standardize=False)
    expected = peer(name, 3, (x[:, None] / 4) ** np.arange(1, 5), y)
    assert list(fit.penalised_terms) == ["x", "x²", "x³", "x⁴"]
    np.testing.assert_allclose(fit.coefficients, expected.coef_, atol=1e-8)
    assert np.array_equal(fit.coefficients == 0, expected.coef_ == 0)


@both
def test_raw_powers_of_timestamps_are_refused(name):
    x, y = wave()
    for degree in (6, 15):
        with pytest.raises(engine.CannotFit, match="standardize"):
            engine.fit(name, engine.Dataset(1.6e12 + 500 * x, y), degree=degree, standardize=False)


def test_ridge_keeps_its_digits_in_wildly_different_units():
    x, y = scene(20, 3)
    x *= [1e-6, 1e9, 1]
    table = np.vectorize(Fraction)(np.column_stack([x, y]))
    table -= table.sum(axis=0) / 20
    system = table[:, :3].T @ table + np.eye(3, 4, dtype=int) * Fraction(1e-11)
    for row in range(3):
        pivot = system[row] / system[row, row]
        system -= np.outer(system[:, row], pivot)
        system[row] = pivot
    fit = engine.fit("ridge", engine.Dataset(x, y), penalty=1e-11, standardize=False)
    np.testing.assert_allclose(fit.coefficients, system[:, 3].astype(float), rtol=1e-10)


@both
def test_the_intercept_is_not_penalised(name):
    fit = engine.fit(name, engine.Dataset([1, 2, 3], [51, 52, 53]), penalty=1e12)
    np.testing.assert_allclose(fit.predict([-10, 2, 10]), 52, atol=1e-9)


@both
@pytest.mark.parametrize(("points", "degree"), [(scene(), 1), (wave(), 15)])
def test_no_penalty_is_least_squares(name, points, degree):
    data = engine.Dataset(*points)
    fit = engine.fit(name, data, penalty=0, degree=degree)
    np.testing.assert_allclose(fit.fitted, engine.fit("ols", data, degree=degree).fitted, atol=1e-8)
    assert not fit.notes


@both
@pytest.mark.parametrize("rows", [20, 2000])
def test_duplicate_and_constant_columns_change_no_prediction(name, rows):
    x, y = scene(rows, 3)
    fit = engine.fit(name, engine.Dataset(np.column_stack([x, x[:, 0], np.full(rows, 0.1)]), y), penalty=0)
    np.testing.assert_allclose(fit.fitted, engine.fit("ols", engine.Dataset(x, y)).fitted, atol=1e-10)
    assert fit.coefficients[-1] == 0
    assert "dependent" in fit.notes[0]


@both
@pytest.mark.parametrize("origin", [0, 1.6e9])
def test_a_power_that_is_constant_stays_out(name, origin):
    x = origin + np.array([0.1, 0.7] * 3)
    fit = engine.fit(name, engine.Dataset(x, [1, 5, 2, 6, 3, 7]), degree=4, penalty=1e-9)
    np.testing.assert_allclose(fit.predict(x[:2]), [2, 6], atol=1e-6)
    assert fit.penalised_terms["z²"] == fit.penalised_terms["z⁴"] == 0


def test_terms_that_share_a_name_are_all_reported():
    fit = engine.fit("ridge", engine.Dataset(*scene(width=2), x_names=["dose", "dose"]))
    assert list(fit.penalised_terms) == ["dose", "dose (2)"]


def test_budget_and_penalty_report_each_other():
    data = engine.Dataset(*scene())
    by_budget = engine.fit("lasso", data, budget=2.5)
    assert sum(map(abs, by_budget.penalised_terms.values())) == pytest.approx(2.5, rel=1e-12)
    by_penalty = engine.fit("lasso", data, penalty=by_budget.parameters["penalty"])
    assert by_penalty.parameters["budget"] == pytest.approx(2.5, rel=1e-12)
    np.testing.assert_allclose(by_penalty.coefficients, by_budget.coefficients)
    with pytest.raises(engine.CannotFit, match="not both"):
        engine.fit("lasso", data, budget=2.5, penalty=2 * by_budget.parameters["penalty"])


@pytest.mark.parametrize("given", [{"budget": 0}, {"budget": 1e9}, {"penalty": 0}, {"penalty": 1e9}])
def test_reported_values_match_beyond_the_ends_of_the_path(given):
    data = engine.Dataset(*scene())
    fit = engine.fit("lasso", data, **given)
    np.testing.assert_allclose(engine.fit("lasso", data, **fit.parameters).coefficients, fit.coefficients)


@both
def test_a_new_penalty_reads_no_rows(name, monkeypatch):
    data = engine.Dataset(*scene())
    first = engine.fit(name, data, penalty=50)
    monkeypatch.setattr(penalised, "triangle", None)
    assert engine.fit(name, data, penalty=1).known_rss < first.known_rss


@both
def test_the_automatic_penalty_is_steady_under_a_drag(name):
    x, y = wave(25)
    penalties = []
    for height in np.linspace(-3, 3, 200):
        y[3] = height
        penalties.append(engine.fit(name, engine.Dataset(x, y), degree=6).parameters["penalty"])
    assert np.abs(np.diff(np.log(penalties))).max() < 0.2


@both
def test_the_automatic_penalty_is_nearer_the_best_in_hindsight_than_least_squares(name):
    automatic = plain = best = 0
    for seed in range(10):
        x, y = scene(230, 20, seed)
        data = engine.Dataset(x[:30], y[:30])
        path = engine.path(name, data)
        automatic += np.mean((y[30:] - engine.fit(name, data).predict(x[30:])) ** 2)
        plain += np.mean((y[30:] - engine.fit("ols", data).predict(x[30:])) ** 2)
        best += np.square(y[30:] - path.intercepts[:, None] - path.coefficients @ x[30:].T).mean(axis=1).min()
    assert automatic - best < plain - automatic


@both
@pytest.mark.parametrize("shape", ["tall", "wide", "duplicates"])
def test_paths_match_scikit_learn(name, shape):
    x, y = scene(15, 40) if shape == "wide" else scene()
    distinct = x
    if shape == "duplicates":
        x = np.column_stack([x, x[:, :2]])
    path = engine.path(name, engine.Dataset(x, y), standardize=False)
    assert path.coefficients.shape == (len(path.penalties), x.shape[1])
    assert (np.diff(path.penalties) < 0).all() and path.penalties[-1] > 0
    fitted = path.intercepts[:, None] + path.coefficients @ x.T
    if name == "ridge":
        expected = [peer(name, penalty, x, y).predict(x) for penalty in path.penalties]
    else:
        centred = distinct - distinct.mean(axis=0)
        alphas, _, knots = lars_path(centred, y - y.mean(), method="lasso")
        weights = [np.interp(path.penalties / (2 * len(y)), alphas[::-1], term[::-1]) for term in knots]
        expected = y.mean() + (centred @ weights).T
        np.testing.assert_allclose(path.budgets, np.abs(weights).sum(axis=0), atol=1e-8)
    np.testing.assert_allclose(fitted, expected, atol=1e-8 * y.std())
    np.testing.assert_allclose(path.rss, np.square(y - fitted).sum(axis=1), rtol=1e-6, atol=1e-12)


def test_the_lasso_path_is_optimal_at_degree_15():
    x, y = wave()
    path = engine.path("lasso", engine.Dataset(x, y), degree=15)
    assert not path.terms[0].any() and np.count_nonzero(path.terms[-1]) >= 14
    for penalty, weights in zip(path.penalties, path.terms, strict=True):
        assert_lasso_optimal(standardised_powers(x, 15), y, weights, penalty, 1e-8)


@given(st.integers(0, 2**32 - 1))
def test_the_lasso_path_is_optimal_under_heavy_ties(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(0, 2, (8, 14)).astype(float), rng.integers(0, 3, 8).astype(float)
    path = engine.path("lasso", engine.Dataset(x, y), standardize=False)
    for penalty, weights in zip(path.penalties[::5], path.coefficients[::5], strict=True):
        assert_lasso_optimal(x - x.mean(axis=0), y, weights, penalty, 1e-10)


def test_a_cancelled_path_resumes_to_the_same_answer():
    data, steps = engine.Dataset(*scene()), iter(range(100))

    def cancel(done):
        if next(steps) == 3:
            raise Cancelled

    with pytest.raises(Cancelled), watched(cancel):
        engine.path("lasso", data)
    assert np.array_equal(
        engine.path("lasso", data).terms, engine.path("lasso", engine.Dataset(*scene())).terms
    )


@pytest.mark.parametrize(("name", "norm"), [("ridge", 2), ("lasso", 1)])
@pytest.mark.parametrize("duplicate", [False, True])
def test_the_contour_touches_the_outline_at_the_fit(name, norm, duplicate):
    x, y = scene(width=2)
    data = engine.Dataset(x[:, [0, 0]] if duplicate else x, y)
    fit, path = engine.fit(name, data, penalty=30), engine.path(name, data)
    geometry = path.geometry(fit)

    def rss(points):
        return np.square(y - y.mean() - points @ scale(data.x).T).sum(axis=-1)

    penalty, budget = path.position(fit)
    assert penalty == 30 == pytest.approx(path.penalty_for(budget), rel=0.02)
    np.testing.assert_allclose(np.linalg.norm([*geometry.outline, geometry.point], norm, axis=1), budget)
    np.testing.assert_allclose(rss(np.vstack(geometry.touching)), fit.rss)
    assert rss(geometry.outline).min() >= fit.rss * (1 - 1e-12)
    assert rss(geometry.best) == pytest.approx(engine.fit("ols", data).rss)
    for line in geometry.contours:
        np.testing.assert_allclose(rss(line), rss(line[0]))


def test_only_two_terms_have_a_geometry_and_only_a_penalty_has_a_path():
    data = engine.Dataset(*scene())
    assert engine.path("ridge", data).geometry(engine.fit("ridge", data)) is None
    with pytest.raises(engine.CannotFit, match="ridge, lasso"):
        engine.path("ols", data)
    with pytest.raises(engine.CannotFit, match="points"):
        engine.path("lasso", engine.Dataset([], []))
