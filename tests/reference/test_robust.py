"""The robust methods against R's answers on classic data."""

import json

import numpy as np
import pytest

import engine

pytestmark = pytest.mark.parametrize("file", ["phones.tsv", "starsCYG.tsv", "stackloss.tsv", "hbk.tsv"])


@pytest.fixture
def data(reference_data, file):
    table = np.loadtxt(reference_data / "classic" / file, skiprows=1)
    return engine.Dataset(table[:, :-1], table[:, -1])


@pytest.fixture
def expected(reference_data, file):
    return json.loads((reference_data / "classic/robust_expected.json").read_text())[file]


@pytest.mark.parametrize(("name", "tolerance"), [("huber", 1e-4), ("mm", 1e-4)])
def test_m_estimates_match_r(data, expected, name, tolerance):
    intercept, *coefficients = expected[name]
    fitted = engine.fit(name, data).fitted
    np.testing.assert_allclose(
        fitted, intercept + data.x @ coefficients, rtol=0, atol=tolerance * data.y_spread
    )


def test_lad_is_as_good_as_r(data, expected):
    assert np.abs(engine.fit("lad", data).residuals).sum() == pytest.approx(
        expected["lad_sum_abs"], rel=1e-10
    )


def test_lts_is_no_worse_than_r_for_any_seed(data, expected):
    for seed in range(10):
        fit = engine.fit("lts", data, seed=seed)
        assert fit.inliers.sum() == expected["lts_h"]
        assert np.square(fit.residuals[fit.inliers]).sum() <= expected["lts_sum_sq"] * (1 + 1e-9)
