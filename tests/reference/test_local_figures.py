import json

import numpy as np
import pytest
from statsmodels.nonparametric.smoothers_lowess import lowess

import engine


@pytest.fixture
def expected(reference_data):
    return json.loads((reference_data / "mlia/expected.json").read_text())


@pytest.mark.parametrize("bandwidth", ["1.0", "0.001"])
def test_textbook_first_point(reference_data, expected, bandwidth):
    table = np.loadtxt(reference_data / "mlia/ex0.txt")
    fit = engine.fit("lwlr", engine.Dataset(table[:, 1], table[:, 2]), bandwidth=float(bandwidth))
    assert fit.fitted[0] == pytest.approx(expected["ex0"]["lwlr_first_point"][bandwidth], rel=1e-9)


@pytest.mark.parametrize(
    ("part", "bandwidth"), [("train", "0.1"), ("train", "1"), ("train", "10"), ("test", "1"), ("test", "10")]
)
def test_abalone_errors(reference_data, expected, part, bandwidth):
    table = np.loadtxt(reference_data / "mlia/abalone.txt")
    data = engine.Dataset(table[:99, :-1], table[:99, -1])
    fit = engine.fit("lwlr", data, bandwidth=float(bandwidth), intercept=False, standardize=False)
    rows = table[:99] if part == "train" else table[100:199]
    gaps = rows[:, -1] - fit.predict(rows[:, :-1])
    assert gaps @ gaps == pytest.approx(expected["abalone"][f"lwlr_rss_{part}"][bandwidth], rel=1e-8)


@pytest.mark.parametrize("name", ["mcycle", "phones", "starsCYG"])
@pytest.mark.parametrize("span", [0.3, 2 / 3])
def test_lowess_on_classic_data(reference_data, name, span):
    x, y = np.loadtxt(reference_data / f"classic/{name}.tsv", skiprows=1, usecols=(-2, -1)).T
    fit = engine.fit("lowess", engine.Dataset(x, y), span=span)
    np.testing.assert_allclose(fit.fitted, lowess(y, x, span, return_sorted=False), atol=1e-6 * y.std())


@pytest.mark.parametrize("name", ["lwlr", "knn"])
def test_the_default_follows_the_motorcycle_crash(reference_data, name):
    x, y = np.loadtxt(reference_data / "classic/mcycle.tsv", skiprows=1, usecols=(-2, -1)).T
    before, dip, rebound = engine.fit(name, engine.Dataset(x, y)).predict([8, 21.5, 31])
    assert abs(before) < 10 and dip < -95 and rebound > 20
