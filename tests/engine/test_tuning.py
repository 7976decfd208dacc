from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import engine
from engine.analysis.tuning import tuning_refits
from engine.progress import Cancelled, watched

pytestmark = pytest.mark.filterwarnings("error")

TUNABLE = [(name, p.name) for name, method in engine.METHODS.items() for p in method.parameters if p.tunable]


def scene(rows=48, width=4, seed=0):
    rng = np.random.default_rng(seed)
    x = (rng.lognormal(0, 0.6, (rows, width)) + rng.normal(size=(rows, 1))) * rng.uniform(0.5, 9, width)
    return x, np.sin(x[:, 0] / 3) + 0.2 * x[:, -1] + rng.normal(0, 0.3, rows)


def peer(name, value, rows, degree=1):
    model = {
        "ridge": lambda: Ridge(alpha=value),
        "lasso": lambda: Lasso(alpha=value / (2 * rows), tol=1e-13, max_iter=10**6),
        "knn": lambda: KNeighborsRegressor(value),
    }[name]()
    powers = [PolynomialFeatures(degree, include_bias=False), StandardScaler()]
    return make_pipeline(StandardScaler(), *powers, model)


def held_out_error(model, x, y, labels):
    return np.mean((y - cross_val_predict(model, x, y, cv=PredefinedSplit(labels))) ** 2)


@pytest.mark.parametrize(
    ("name", "parameter", "width", "fixed"),
    [
        ("ridge", "penalty", 4, {}),
        ("ridge", "penalty", 60, {}),
        ("ridge", "penalty", 1, {"degree": 5}),
        ("lasso", "penalty", 4, {}),
        ("lasso", "penalty", 60, {}),
        ("lasso", "penalty", 1, {"degree": 4}),
        ("knn", "neighbours", 4, {}),
    ],
)
def test_errors_equal_refitting_each_fold_with_scikit_learn(name, parameter, width, fixed):
    x, y = scene(width=width)
    labels, values = np.arange(48) % 4, [2, 7, 30]
    tuning = engine.tune(name, engine.Dataset(x, y), parameter, values, folds=labels, **fixed)
    test = [held_out_error(peer(name, value, 36, **fixed), x, y, labels) for value in values]
    train = [np.mean((y - peer(name, value, 48, **fixed).fit(x, y).predict(x)) ** 2) for value in values]
    np.testing.assert_allclose(tuning.test_error, test, rtol=1e-8)
    np.testing.assert_allclose(tuning.train_error, train, rtol=1e-8)
    assert tuning.best == values[np.argmin(test)]


def test_least_squares_leave_one_out_equals_scikit_learn():
    x, y = scene(15, 1)
    x[0] = 200
    tuning = engine.tune("ols", engine.Dataset(x, y), "degree", [1, 3], folds=15)
    models = [make_pipeline(StandardScaler(), PolynomialFeatures(d), LinearRegression()) for d in (1, 3)]
    expected = [held_out_error(model, x, y, np.arange(15)) for model in models]
    np.testing.assert_allclose(tuning.test_error, expected, rtol=1e-7)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize(("rows", "width"), [(9, 14), (30, 4), (3000, 3)])
def test_ridge_leave_one_out_equals_the_formula_refitted(rows, width, standardize):
    x, y = scene(rows, width)
    if rows > 100:
        x = np.random.default_rng(1).uniform(0, 1, x.shape) + y[:, None].clip(-1, 1)
    penalties = np.array([1e-3, 1, rows, 1e5])
    expected = np.zeros(4)
    for row in range(rows):
        rest, target = np.delete(x, row, axis=0), np.delete(y, row)
        mean, spread = rest.mean(axis=0), rest.std(axis=0) if standardize else 1
        z = (rest - mean) / spread
        weights = np.linalg.solve(z.T @ z + penalties[:, None, None] * np.eye(width), z.T @ target)
        expected += (y[row] - target.mean() - weights @ ((x[row] - mean) / spread)) ** 2 / rows
    tuning = engine.tune("ridge", engine.Dataset(x, y), "penalty", penalties, rows, standardize=standardize)
    np.testing.assert_allclose(tuning.test_error, expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("name", "parameter"), [("ridge", "penalty"), ("lasso", "penalty"), ("lasso", "budget")]
)
@pytest.mark.parametrize("folds", [3, 70])
@pytest.mark.parametrize("trouble", ["rare column", "duplicate", "far outlier", "polynomial"])
def test_shortcuts_equal_plain_refits(name, parameter, folds, trouble, monkeypatch):
    x, y = scene(70, 1 if trouble == "polynomial" else 3)
    if trouble == "rare column":
        x[:, 1] = 0.1 + (np.arange(70) == 5)
    elif trouble == "duplicate":
        x[:, 1] = x[:, 0]
    elif trouble == "far outlier":
        x[5, 1] = 1e8
    arguments = (name, engine.Dataset(x, y), parameter, [0, 0.7], folds)
    degree = 4 if trouble == "polynomial" else 1
    quick = engine.tune(*arguments, degree=degree)
    monkeypatch.setitem(engine.METHODS, name, replace(engine.METHODS[name], sweep=None))
    np.testing.assert_allclose(quick.test_error, engine.tune(*arguments, degree=degree).test_error, rtol=1e-7)


@pytest.mark.parametrize(("name", "parameter"), TUNABLE)
def test_every_tunable_parameter_has_values_of_its_own(name, parameter):
    data = engine.Dataset(*scene(16, 1))
    tuning = engine.tune(name, data, parameter, folds=2)
    assert len(tuning.values) > 5 and (np.diff(tuning.values) > 0).all()
    best = list(tuning.values).index(tuning.best)
    assert tuning.test_error[best] == pytest.approx(np.nanmin(tuning.test_error))
    fit = engine.fit(name, data, **{parameter: tuning.best})
    assert tuning.train_error[best] == pytest.approx(fit.rss / 16)


def test_folds_are_shuffled_by_a_seed_and_may_be_named():
    x = np.arange(40.0)
    data = engine.Dataset(x, x**2)

    def error(**options):
        return engine.tune("ols", data, "degree", [1], **options).test_error[0]

    assert error(folds=2) == error(folds=2) != error(folds=2, fold_seed=1)
    assert error(folds=2) < error(folds=["early"] * 20 + ["late"] * 20) / 10
    assert error(folds=1000) == error(folds=40) == pytest.approx(error(folds=x))


def test_a_value_that_cannot_be_fitted_is_nan_and_never_best():
    tuning = engine.tune("ols", engine.Dataset(*scene()), "degree", [3, 1, 2])
    assert (
        np.isnan(tuning.test_error).tolist() == np.isnan(tuning.train_error).tolist() == [True, False, True]
    )
    assert tuning.best == 1


def test_the_simplest_exact_fit_is_best():
    x = np.linspace(0, 3, 40)
    assert engine.tune("ols", engine.Dataset(x, 1 + x**2), "degree").best == 2


def test_the_tuned_parameter_replaces_the_one_it_excludes():
    data = engine.Dataset(*scene())
    plain = engine.tune("lasso", data, "penalty")
    assert np.array_equal(
        engine.tune("lasso", data, "penalty", budget=1, penalty=3).test_error, plain.test_error
    )


@pytest.mark.parametrize(
    ("parameter", "options", "cause"),
    [
        ("colour", {}, "colour"),
        ("standardize", {}, "not a number"),
        ("penalty", {"values": []}, "one or more"),
        ("penalty", {"values": [-1]}, "0 or more"),
        ("penalty", {"folds": 1}, "2 or more"),
        ("penalty", {"folds": 2.5}, "whole number"),
        ("penalty", {"folds": [0, 1]}, "48 rows"),
        ("penalty", {"folds": [0] * 48}, "different labels"),
        ("penalty", {"folds": [0] * 47 + [1]}, "fold is left out"),
        ("degree", {"values": [2]}, "one predictor"),
    ],
)
def test_bad_requests_name_their_cause(parameter, options, cause):
    with pytest.raises(engine.CannotFit, match=cause):
        engine.tune("ridge", engine.Dataset(*scene()), parameter, **options)


@pytest.mark.parametrize(
    ("name", "parameter", "folds"), [("ols", "degree", 5), ("lasso", "penalty", 5), ("ols", "degree", 48)]
)
def test_progress_rises_and_can_be_cancelled(name, parameter, folds):
    data, reports = engine.Dataset(*scene(width=1)), []
    with watched(reports.append):
        engine.tune(name, data, parameter, folds=folds)
    assert 0.75 < max(reports) <= 1 and len(set(reports)) >= 5

    def cancel(done):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled), watched(cancel):
        engine.tune(name, data, parameter, folds=folds)


def test_the_cost_is_known_beforehand(monkeypatch):
    data, ols, fits = engine.Dataset(*scene(width=1)), engine.METHODS["ols"], []
    counting = replace(ols, compute=lambda data, **settings: fits.append(1) or ols.compute(data, **settings))
    monkeypatch.setitem(engine.METHODS, "ols", counting)
    expected = tuning_refits("ols", data, "degree")
    engine.tune("ols", data, "degree")
    assert len(fits) == expected
    assert tuning_refits("lasso", data, "penalty") == 11
