"""What every registered method promises."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.progress import Cancelled, watched

pytestmark = [pytest.mark.parametrize("name", engine.METHODS), pytest.mark.filterwarnings("error")]

seeds = st.integers(0, 2**32 - 1)
factors = st.builds(lambda sign, power: sign * 1.7**power, st.sampled_from([-1, 1]), st.integers(-50, 50))
offsets = st.floats(-1000, 1000)


def scene(seed, rows=41, width=1):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, (rows, width))
    y = 1 + x @ rng.uniform(0.5, 2, width) + rng.normal(0, 0.4, rows)
    y[:4] += rng.uniform(10, 30, 4)
    return x, y


def widths_for(name):
    return [1, 3] if engine.METHODS[name].several_predictors else [1]


@given(seeds, factors, offsets, factors, offsets)
def test_units_and_origin_change_no_picture(name, seed, x_factor, x_offset, y_factor, y_offset):
    for width in widths_for(name):
        x, y = scene(seed, width=width)
        moved_x = (x + x_offset) * x_factor * np.arange(1, width + 1)
        plain = engine.fit(name, engine.Dataset(x, y))
        moved = engine.fit(name, engine.Dataset(moved_x, (y + y_offset) * y_factor))
        np.testing.assert_allclose(moved.fitted / y_factor - y_offset, plain.fitted, atol=1e-6 * y.std())


@given(seeds)
def test_the_same_data_give_the_same_fit(name, seed):
    x, y = scene(seed)
    first, second = (engine.fit(name, engine.Dataset(x, y)) for _ in range(2))
    assert np.array_equal(first.fitted, second.fitted)
    assert first.parameters == second.parameters


@given(seeds)
def test_the_reported_parameters_reproduce_the_fit(name, seed):
    x, y = scene(seed)
    fit = engine.fit(name, engine.Dataset(x, y))
    assert set(fit.parameters) == {parameter.name for parameter in engine.METHODS[name].parameters}
    again = engine.fit(name, engine.Dataset(x, y), **fit.parameters)
    np.testing.assert_allclose(again.fitted, fit.fitted, atol=1e-6 * y.std())


coordinates = st.one_of(st.integers(-2, 2).map(float), st.floats(-1e9, 1e9).map(lambda v: round(v, 6)))


@given(st.lists(st.tuples(coordinates, coordinates, coordinates), max_size=9), st.data())
def test_output_is_finite_or_there_is_a_reason(name, rows, draws):
    table = np.array(rows).reshape(-1, 3)
    data = engine.Dataset(table[:, : draws.draw(st.integers(1, 2))], table[:, 2])
    settings = {}
    for parameter in engine.METHODS[name].parameters:
        if len(data) and parameter.kind in (int, float) and draws.draw(st.booleans()):
            low, high = parameter.range_for(data, engine.METHODS[name].settings({}))
            assert np.isfinite([low, high]).all() and low <= high and (low > 0 or not parameter.log)
            settings[parameter.name] = parameter.kind(draws.draw(st.sampled_from([low, high])))
    try:
        fit = engine.fit(name, data, **settings)
    except engine.CannotFit as reason:
        assert str(reason).endswith(".") and len(str(reason).split()) > 3
    else:
        assert np.isfinite(fit.predict(np.vstack([data.x, data.x + 0.5]))).all()
        assert np.isfinite(fit.rss)


def test_the_parts_agree_with_each_other(name):
    for width in widths_for(name):
        x, y = scene(1, width=width)
        fit = engine.fit(name, engine.Dataset(x, y))
        assert fit.method == name
        assert fit.rss == pytest.approx(np.sum((y - fit.predict(x)) ** 2), rel=1e-9)
        if fit.coefficients is not None:
            np.testing.assert_allclose(fit.intercept + x @ fit.coefficients, fit.fitted, atol=1e-9)
        if fit.threshold is not None:
            assert np.array_equal(fit.inliers, np.abs(fit.residuals) <= fit.threshold)
        for weights in (fit.weights, fit.weights_at and fit.weights_at(x[7])):
            if weights is not None:
                assert weights.shape == y.shape and weights.min() >= 0 and 0 < weights.max() <= 1


def test_a_long_fit_can_be_cancelled(name):
    def cancel(done):
        raise Cancelled

    data = engine.Dataset(*scene(2, rows=50_000))
    with pytest.raises(Cancelled), watched(cancel):
        engine.fit(name, data).predict(data.x)


def test_a_bad_parameter_is_named(name):
    data = engine.Dataset(*scene(3))
    with pytest.raises(engine.CannotFit, match="colour"):
        engine.fit(name, data, colour=3)
    for parameter in engine.METHODS[name].parameters:
        for value in (-1, float("nan"), "wide"):
            with pytest.raises(engine.CannotFit, match=parameter.name):
                engine.fit(name, data, **{parameter.name: value})


@pytest.mark.parametrize("points", [0, 1, 2, 3])
def test_the_first_clicks(name, points):
    data = engine.Dataset([1, 4, 6][:points], [2, 3, 7][:points])
    if points < engine.METHODS[name].fewest_rows:
        with pytest.raises(engine.CannotFit, match="point"):
            engine.fit(name, data)
    else:
        assert np.isfinite(engine.fit(name, data).predict([0, 2.5, 10])).all()


def test_constant_x_gives_a_flat_fit_and_a_note(name):
    fit = engine.fit(name, engine.Dataset([3, 3, 3], [1, 2, 6]))
    predictions = fit.predict([-5, 3, 40])
    assert np.ptp(predictions) < 1e-12 and 1 <= predictions[0] <= 6
    assert fit.notes


def test_constant_y_gives_a_flat_fit_and_no_r_squared(name):
    fit = engine.fit(name, engine.Dataset([1, 2, 4, 7, 8], [0.1] * 5))
    np.testing.assert_allclose(fit.predict([0, 3, 9]), 0.1, rtol=1e-14)
    assert fit.r_squared is None


def test_timestamps_cost_no_digits(name):
    elapsed = 500.0 * np.arange(30)
    near = engine.fit(name, engine.Dataset(elapsed, 0.004 * elapsed))
    far = engine.fit(name, engine.Dataset(1.6e12 + elapsed, 0.004 * elapsed))
    np.testing.assert_allclose(far.fitted, near.fitted, atol=1e-8)
    if far.coefficients is not None and far.penalised_terms is None:
        assert far.coefficients[0] == pytest.approx(0.004, rel=1e-12)
