"""Influence, breakdown, diagnostics, scores, and bias against variance."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import norm

import engine
from engine.analysis.breakdown import breakdown, breakdown_refits, contaminated
from engine.analysis.diagnostics import diagnose
from engine.analysis.generate import OUTLIER_KINDS, Recipe
from engine.analysis.influence import influence_map, influence_refits
from engine.analysis.scores import outliers, score
from engine.analysis.variability import bias_variance, fan
from engine.progress import Cancelled, watched

pytestmark = pytest.mark.filterwarnings("error")
every_method = pytest.mark.parametrize("name", engine.METHODS)


def drawn(**recipe):
    return engine.Dataset(*Recipe(**recipe).draw()[:2])


def moved(name, data, changed, **given):
    before, after = (engine.fit(name, rows, **given).predict(data.x) for rows in (data, changed))
    return np.sqrt(np.mean((after - before) ** 2)) / data.y.std()


@pytest.mark.parametrize(
    ("name", "given", "data"),
    [
        *((name, {}, drawn(size=20)) for name in engine.METHODS),
        ("ols", {"degree": 4}, drawn()),
        ("ols", {"intercept": False}, drawn()),
        ("ols", {"degree": 5}, drawn(size=4)),
        ("ols", {}, engine.Dataset([3, 3, 3], [1, 2, 6])),
        ("ols", {}, drawn(predictors=3)),
        ("lasso", {"budget": 1}, drawn(predictors=3)),
    ],
)
def test_the_influence_map_equals_real_refits(name, given, data):
    found = influence_map(name, data, (-3, 15), (0, 12), (3, 2), data.width - 1, **given)
    assert found.x.tolist() == [0, 6, 12] and found.y.tolist() == [3, 9]
    for (row, column), distance in np.ndenumerate(found.distance):
        point = [*data.x.mean(axis=0)[:-1], found.x[column]]
        changed = engine.Dataset([*data.x, point], [*data.y, found.y[row]])
        assert distance == pytest.approx(moved(name, data, changed, **given), rel=1e-8, abs=1e-10)


def test_least_squares_lights_up_at_the_edges_and_ransac_stays_dark():
    ols, ransac = (influence_map(name, drawn(), (-10, 20), (-20, 30), (5, 4)) for name in ("ols", "ransac"))
    assert ols.distance[0, -1] > 3 * ols.distance[0, 2]
    assert ransac.distance[0].max() < ols.distance[0].min() / 10


def test_costs_are_known_beforehand():
    assert influence_refits(engine.fit("ols", drawn()), (10, 10)) == 1
    assert influence_refits(engine.fit("ridge", drawn()), (10, 10)) == 101
    assert breakdown_refits([0, 0.1, 0.2], 3) == 7


@pytest.mark.parametrize("kind", OUTLIER_KINDS)
def test_breakdown_measures_the_data_that_it_previews(kind):
    data = drawn()
    found = breakdown({"ols": {"degree": 2}, "lts": {}}, data, kind, [0, 0.3], repeats=3)
    preview, planted = contaminated(data, 0.3, kind, found.typical_repeat("ols", 1))
    assert np.array_equal(planted, preview.y != data.y) and planted.sum() == 12
    assert found.curve("ols").tolist() == [0, pytest.approx(moved("ols", data, preview, degree=2))]
    assert found.curve("ols")[1] == np.median(found.distances["ols"][1]) > 2 * found.curve("lts")[1]


def test_breakdown_says_why_a_method_is_missing():
    found = breakdown({"ols": {}, "theil-sen": {}}, drawn(predictors=2), repeats=1)
    assert list(found.distances) == ["ols"] and "one predictor" in found.reasons["theil-sen"]
    assert found.shares[[0, -1]].tolist() == [0, 0.6]


@pytest.mark.parametrize(("size", "offset"), [(9, 3 / 8), (40, 1 / 2)])
def test_least_squares_diagnostics_match_statsmodels(size, offset):
    data = drawn(size=size, predictors=3, outlier_share=0.1)
    found = diagnose(engine.fit("ols", data))
    expected = sm.OLS(data.y, sm.add_constant(data.x)).fit().get_influence()
    np.testing.assert_allclose(found.leverage, expected.hat_matrix_diag)
    np.testing.assert_allclose(found.cooks_distance, expected.cooks_distance[0])
    np.testing.assert_allclose(found.standardised, expected.resid_studentized_internal)
    np.testing.assert_allclose(
        found.cook_contour(found.cooks_distance, found.leverage), abs(found.standardised)
    )
    positions = (np.arange(1, size + 1) - offset) / (size + 1 - 2 * offset)
    np.testing.assert_allclose(
        found.quantiles[np.argsort(found.standardised)], norm.ppf(positions), atol=1e-12
    )


@every_method
@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([8, 8, 8, 8, 19], [5, 6, 7, 9, 12]),
        ([1, 2, 3, 4, 5], [0.1, 0.2, 0.3, 0.4, 0.5]),
        ([1, 2, 3, 4, 5, 6], [2, 4, 6, 8, 10, 500]),
        ([1, 2, 3], [0, 0, 0]),
        ([3, 3, 3], [1, 2, 6]),
        ([1, 2], [3, 7]),
    ],
)
def test_diagnostics_and_scores_are_finite_on_degenerate_data(name, x, y):
    fit = engine.fit(name, engine.Dataset(x, y))
    found = diagnose(fit)
    assert np.isfinite([found.standardised, found.quantiles, found.cooks_distance]).all()
    assert np.abs(found.standardised).max() < 1e6
    assert found.leverage.sum() == pytest.approx(found.rank)
    assert np.isfinite([value for value in vars(score(fit, fit.data)).values() if value is not None]).all()


@pytest.mark.parametrize("x", [0.1 * np.arange(30), 1.6e9 + 0.1 * np.arange(30)])
def test_rounding_noise_is_not_diagnosed(x):
    fit = engine.fit("ols", engine.Dataset(x, 0.03 * np.arange(30)))
    assert not diagnose(fit).standardised.any() and not outliers(fit).any()
    assert "every point" in diagnose(fit).notes[0]


def test_scores_follow_their_formulas():
    x, y, planted = Recipe(size=100, outlier_share=0.2).draw()
    planted[np.flatnonzero(planted)[0]] = False
    planted[np.flatnonzero(np.abs(y - 2 - 0.6 * x[:, 0]) < 0.1)[:2]] = True
    held_out = drawn(seed=1)
    fit = engine.fit("mm", engine.Dataset(x, y))
    found = score(fit, held_out, planted)
    assert (found.caught, found.missed, found.false_alarms, found.inliers) == (19, 2, 1, None)
    assert found.rmse == pytest.approx(np.sqrt(np.mean(fit.residuals**2)))
    assert found.median_error == np.median(np.abs(fit.residuals))
    assert found.test_rmse == pytest.approx(np.sqrt(np.mean((held_out.y - fit.predict(held_out.x)) ** 2)))


def test_a_wild_value_hides_no_other_residual():
    x, y, _ = Recipe().draw()
    y[:2] = 1e30, 20
    fit = engine.fit("theil-sen", engine.Dataset(x, y))
    assert np.flatnonzero(outliers(fit)).tolist() == [0, 1]
    assert score(fit).median_error == np.median(np.abs(fit.residuals))


def test_a_method_with_inliers_is_scored_by_them():
    fit = engine.fit("lts", drawn())
    found = score(fit, planted=np.zeros(40, dtype=bool))
    assert (found.inliers, found.false_alarms, found.test_rmse) == (21, 19, None)


def test_the_fan_is_as_wide_as_the_standard_error():
    data = drawn(size=300)
    curves, fit = fan("ols", data, [0, 1], count=200), engine.fit("ols", data)
    np.testing.assert_allclose([curves[:, 0].std(), np.diff(curves).std()], fit.standard_errors, rtol=0.2)
    assert np.array_equal(curves[:5], fan("ols", data, [0, 1], count=5))


@pytest.mark.parametrize(("name", "parameter"), [("knn", "neighbours"), ("lasso", "penalty")])
def test_the_fan_holds_an_automatic_value(name, parameter):
    data = drawn()
    held = {parameter: engine.fit(name, data).parameters[parameter]}
    assert np.array_equal(fan(name, data, [2, 5], count=4), fan(name, data, [2, 5], count=4, **held))


@pytest.mark.parametrize(
    ("name", "parameter", "values", "recipe"),
    [
        ("ols", "degree", [1, 5], Recipe("sine", 60)),
        ("knn", "neighbours", [20, 1], Recipe("sine", 60, outlier_share=0.05)),
        ("ridge", "penalty", [300, 0.1], Recipe("plane", 30, 1.0, predictors=10)),
    ],
)
def test_bias_variance_and_noise_add_up_to_the_test_error(name, parameter, values, recipe):
    found = bias_variance(name, recipe, parameter, values, samples=100)
    np.testing.assert_allclose(found.total, found.test_error, rtol=0.04)
    assert (np.abs(found.total - found.test_error) < 3 * found.test_error_se).all()
    assert found.bias_squared[0] > 3 * found.bias_squared[1]


def test_the_variance_of_a_line_is_that_of_theory():
    found = bias_variance("ols", Recipe(size=200, noise=2), "degree", [1], samples=400)
    assert found.noise == 4
    assert found.variance[0] == pytest.approx(4 * 2 / 200, rel=0.15)
    assert found.bias_squared[0] < found.variance[0] / 50


JOBS = {
    "influence": lambda: influence_map("lowess", drawn(), (0, 1), (0, 1), (4, 4)),
    "breakdown": lambda: breakdown({"ols": {}, "lowess": {}}, drawn(), repeats=1),
    "fan": lambda: fan("lowess", drawn(), [1]),
    "bias": lambda: bias_variance("lasso", Recipe(), "penalty", samples=5),
}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_long_jobs_report_progress_and_can_be_cancelled(job):
    reports = []

    def cancel_late(done):
        reports.append(done)
        if done > 0.9:
            raise Cancelled

    with pytest.raises(Cancelled), watched(cancel_late):
        job()
    assert np.diff(np.maximum.accumulate(reports)).max() < 0.1


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: influence_map("ols", drawn(), (0, np.nan), (0, 1)), "range"),
        (lambda: influence_map("ols", drawn(), (0, 1), (0, 1), (0, 3)), "cells"),
        (lambda: influence_map("ols", drawn(), (0, 1), (0, 1), predictor=1), "predictor"),
        (lambda: breakdown({"ols": {}}, drawn(), "sideways"), "kind"),
        (lambda: contaminated(drawn(), 1.5), "share"),
        (lambda: score(engine.fit("ols", drawn()), planted=[True]), "40 rows"),
        (lambda: bias_variance("ols", Recipe(), "degree", samples=1), "samples"),
        (lambda: bias_variance("ols", Recipe(predictors=2), "degree", [2]), "one predictor"),
    ],
)
def test_bad_requests_name_their_cause(job, cause):
    with pytest.raises(engine.CannotFit, match=cause):
        job()
