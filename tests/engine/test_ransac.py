"""RANSAC: its automatic threshold, its trials and its hard cases."""

import math

import numpy as np
import pytest

import engine
from engine.numerics.sampling import samples, trials_needed

pytestmark = pytest.mark.filterwarnings("error")

ENDS = np.array([0.0, 10.0])


def scene(seed, rows=100, kind="scattered", share=0.3):
    """x, y, and the true line at both ends. The outliers come first."""
    rng = np.random.default_rng([seed, rows])
    x = rng.uniform(0, 10, rows)
    slope, count = rng.uniform(0.2, 3) * rng.choice([-1, 1]), round(share * rows)
    y = 2 + slope * x + rng.normal(0, 0.3, rows)
    if kind == "scattered":
        y[:count] = 2 + 5 * slope + rng.uniform(-20, 20, count)
    elif kind == "above":
        y[:count] += rng.uniform(3, 20, count)
    else:
        x[:count], y[:count] = rng.normal(27, 1, count), rng.normal(2 - 10 * np.sign(slope), 1, count)
    return x, y, 2 + slope * ENDS


def ransac(x, y, **parameters):
    return engine.fit("ransac", engine.Dataset(x, y), **parameters)


def recovered(x, y, ends, x_unit=1.0, y_unit=1.0):
    return np.abs(ransac(x * x_unit, y * y_unit).predict(ENDS * x_unit) / y_unit - ends).max() < 0.6


@pytest.mark.parametrize(
    ("kind", "share"),
    [("scattered", 0.3), ("scattered", 0.5), ("scattered", 0.7), ("above", 0.4), ("cluster", 0.35)],
)
@pytest.mark.parametrize("units", [(1, 1), (1e-7, 3e8)])
def test_the_line_is_recovered_in_any_units(kind, share, units):
    assert sum(recovered(*scene(seed, 100, kind, share), *units) for seed in range(100)) >= 95


@pytest.mark.parametrize(("kind", "share"), [("scattered", 0.3), ("above", 0.4), ("cluster", 0.35)])
def test_the_line_is_recovered_from_few_points(kind, share):
    assert sum(recovered(*scene(seed, 15 + seed % 11, kind, share)) for seed in range(200)) >= 190


@pytest.mark.parametrize(("share", "least"), [(0.5, 0.9), (0.7, 0.3)])
def test_a_few_inliers_are_often_found_without_a_majority(share, least):
    assert np.mean([recovered(*scene(seed, 15 + seed % 11, share=share)) for seed in range(330)]) >= least


@pytest.mark.parametrize("rows", [5, 10, 15, 25, 100])
@pytest.mark.parametrize("flat", [False, True])
def test_clean_points_are_seldom_marked(rows, flat):
    scenes = (scene(seed, rows, share=0) for seed in range(200))
    fits = (ransac(x, y - flat * np.interp(x, ENDS, ends)) for x, y, ends in scenes)
    assert np.mean([~fit.inliers for fit in fits]) < 0.03


def test_one_wild_value_does_not_hide_the_other_outliers():
    for seed in range(20):
        x, y, ends = scene(seed)
        y[0] = 1e30
        assert recovered(x, y, ends)


@pytest.mark.parametrize(
    ("y", "outlier"),
    [([1.1, 1.95, 9, 4], 2), ([1.1, 1.9, 3.2, 9, 5], 3), ([2, 4, 6, 1], 3), ([0, 0, 0, 9, 0, 0], 3)],
)
def test_a_plain_outlier_among_a_few_clicks(y, outlier):
    assert np.flatnonzero(~ransac(np.arange(len(y)), y).inliers).tolist() == [outlier]


@pytest.mark.parametrize("rows", [20, 300, 5000])
def test_rounding_y_makes_no_outliers(rows):
    marked = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = rng.integers(0, 10, rows)
        marked.append(~ransac(x, 0.25 * np.round(x + rng.normal(0, 0.7, rows))).inliers)
    assert np.mean(marked) < 0.03


def test_repeated_rows_are_not_taken_for_an_exact_line():
    marked = []
    for seed in range(50):
        x, y, _ = scene(seed, 25, share=0)
        again = np.random.default_rng(seed).integers(0, 25, 25)
        marked.append(~ransac(x[again], y[again]).inliers)
    assert np.mean(marked) < 0.03


def test_an_exact_line_is_found_among_more_outliers_than_inliers():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 50)
    y = np.concatenate([rng.uniform(-20, 20, 30), 0.1 * x[30:]])
    assert np.array_equal(ransac(x, y).inliers, np.arange(50) >= 30)


def test_the_line_holds_still_while_an_outlier_is_dragged():
    for seed in range(10):
        x, y, ends = scene(seed, 40, "above", 0.2)
        fits = [ransac([*x, at], [*y, np.interp(at, ENDS, ends) - 6 - at]) for at in np.linspace(0, 10, 12)]
        assert np.ptp([fit.predict(ENDS) for fit in fits], axis=0).max() < 1e-9
        assert np.ptp([fit.threshold for fit in fits]) < 1e-9


def test_zero_spread_of_residuals():
    fit = ransac(range(1, 8), [4, 4, 4, 9, 4, 4, 4])
    assert (fit.intercept, *fit.coefficients) == (4, 0)
    assert np.flatnonzero(~fit.inliers).tolist() == [3]


def test_no_seed_is_unlucky():
    for seed in range(100):
        fit = ransac(range(1, 7), [3, 6, 9, 80, 15, 18], seed=seed)
        np.testing.assert_allclose([fit.intercept, *fit.coefficients], [0, 3], atol=1e-12)


@pytest.mark.parametrize("rows", [60, 5000])
@pytest.mark.parametrize("threshold", [None, 0.4, 2.0])
def test_the_line_is_least_squares_on_exactly_the_rows_in_its_band(rows, threshold):
    x, y, _ = scene(1, rows)
    fit = ransac(x, y, threshold=threshold)
    assert np.array_equal(fit.inliers, np.abs(y - fit.predict(x)) <= fit.threshold)
    np.testing.assert_allclose(
        [*fit.coefficients, fit.intercept], np.polyfit(x[fit.inliers], y[fit.inliers], 1)
    )


@pytest.mark.parametrize("rows", [12, 300])
def test_the_trace_holds_the_real_trials(rows):
    x, y, _ = scene(2, rows, share=0.5)
    trace = ransac(x, y, threshold=0.8).trace
    counts = [trial.inlier_count for trial in trace.trials]
    for number, trial in enumerate(trace.trials):
        gaps = np.abs(y - trial.model.predict(x[:, None]))
        assert len(set(trial.sample)) == trace.sample_size == 2 and gaps[trial.sample].max() < 1e-9
        assert trial.inlier_count == np.sum(gaps <= 0.8)
        assert counts[trial.best] == max(counts[: number + 1])
    needed = [trials_needed(1 - most / rows, 2, 0.999) for most in np.maximum.accumulate(counts)]
    assert [made for made, count in enumerate(needed, 1) if made >= count] == [len(counts)]
    assert f"{max(counts)} of {rows} points" in trace.stop_reason and "99.9%" in trace.stop_reason
    assert [trial.inlier_count for trial in trace.trials[-2:]] == counts[-2:]


def test_min_inliers_stops_at_the_first_sample_with_enough():
    x, y, _ = scene(3, share=0.6)
    fit = ransac(x, y, threshold=0.8, min_inliers=38)
    *earlier, last = (trial.inlier_count for trial in fit.trace.trials)
    assert max(earlier) < 38 <= last and not fit.notes


def test_a_search_that_falls_short_says_so():
    x, y, _ = scene(3, share=0.6)
    for parameters, word in [({"min_inliers": 90}, "enough"), ({}, "ran out")]:
        fit = ransac(x, y, max_trials=5, **parameters)
        assert len(fit.trace.trials) == 5 and word in fit.notes[0]


def test_samples_that_share_an_x_have_no_line_and_give_no_confidence():
    x = np.array([0.0] * 30 + [1, 2, 3])
    fit = ransac(x, 2 * x + np.resize([0.01, -0.02, 0.015], 33), threshold=0.2)
    assert all((trial.model is None) == (np.ptp(x[trial.sample]) == 0) for trial in fit.trace.trials)
    assert fit.trace.trials[-1].model is not None and fit.inliers.all()


def test_a_threshold_below_rounding_still_gives_a_line_through_two_points():
    x, y, _ = scene(4, 20)
    assert np.sort(np.abs(ransac(x, y, threshold=1e-299).residuals))[1] < 1e-12


def test_the_band_clears_the_rounding_of_its_largest_inlier():
    assert ransac([1e-10, 1e-10, 0], [0, 1e-100, 1], degree=2).inliers.all()


def test_a_curve_lost_in_rounding_is_refused():
    """Which scenes are lost depends on the processor's BLAS kernel, so no single one is named."""
    refusals = set()
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x = [*rng.uniform(0, 1, 2), *10 ** rng.uniform(5, 12, 2)]
        try:
            assert ransac(x, rng.normal(size=4), degree=4).inliers.any()
        except engine.CannotFit as refusal:
            refusals.add(str(refusal))
    assert len(refusals) == 1 and "too far apart" in refusals.pop()


@pytest.mark.parametrize(("degree", "far"), [(2, 1.4e10), (3, 1.4e6), (3, 1.4e10)])
def test_a_row_far_out_in_x_leaves_the_curve_least_squares_on_its_inliers(degree, far):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x, y = np.array([*rng.uniform(0, 1.3, 20), far]), rng.normal(size=21)
        fit = ransac(x, y, degree=degree)
        kept = fit.inliers
        assert kept.sum() > 10
        if not kept[-1]:
            expected = np.polynomial.Polynomial.fit(x[kept], y[kept], degree)
            np.testing.assert_allclose(fit.fitted[kept], expected(x[kept]), atol=1e-9)


def test_trials_needed_matches_hartley_and_zisserman():
    assert [trials_needed(share, 2, 0.99) for share in (0.05, 0.2, 0.3, 0.5)] == [2, 5, 7, 17]
    assert [trials_needed(0.5, size, 0.99) for size in (3, 4, 8)] == [35, 72, 1177]
    assert trials_needed(0, 2, 0.99) == 1 and trials_needed(1, 2, 0.99) == math.inf


@pytest.mark.parametrize(("rows", "size"), [(9, 3), (30, 5)])
def test_samples_are_even_and_do_not_depend_on_the_batch(rows, size):
    drawn = samples(rows, size, 7, 0, 3000)
    assert len(drawn) == min(3000, math.comb(rows, size))
    assert all(len(set(sample)) == size for sample in drawn)
    np.testing.assert_allclose(np.bincount(drawn.ravel()), drawn.size / rows, rtol=0.2)
    assert np.array_equal(samples(rows, size, 7, 50, 700), drawn[50:700])


@pytest.mark.parametrize("rows", [8, 10, 15])
def test_outliers_off_the_grid_do_not_hide_that_y_is_rounded(rows):
    collapsed = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x = np.arange(rows)
        y = np.round(x + rng.normal(size=rows))
        data = engine.Dataset([*x, *rng.uniform(0, 3, 2)], [*y, *rng.uniform(rows + 5, rows + 9, 2)])
        collapsed += engine.fit("ransac", data).inliers[:rows].mean() < 0.7
    assert collapsed <= 5
