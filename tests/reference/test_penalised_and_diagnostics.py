import json

import numpy as np
import pytest

import engine
from engine.analysis.diagnostics import diagnose


def test_prostate_budgets_run_from_nothing_to_least_squares(reference_data):
    expected = json.loads((reference_data / "classic/prostate_expected.json").read_text())
    cells = np.loadtxt(reference_data / "classic/prostate.tsv", skiprows=1, dtype=str)
    table = cells[cells[:, 0] == "T", 1:].astype(float)
    data = engine.Dataset(table[:, :-1], table[:, -1])
    fits = [engine.fit("lasso", data, budget=budget) for budget in np.linspace(0, 3, 200)]
    assert not fits[0].coefficients.any()
    found = [fits[-1].intercept, *fits[-1].coefficients]
    np.testing.assert_allclose(found, expected["recomputed_unscaled"], atol=1e-9)
    assert (np.diff([fit.residuals @ fit.residuals for fit in fits]) <= 0).all()
    assert (np.diff(engine.tune("lasso", data, "budget").train_error) <= 0).all()


@pytest.mark.parametrize("name", ["phones.tsv", "starsCYG.tsv", "stackloss.tsv", "hbk.tsv"])
def test_leverage_and_cooks_distance_match_r(reference_data, name):
    expected = json.loads((reference_data / "classic/robust_expected.json").read_text())[name]
    table = np.loadtxt(reference_data / "classic" / name, skiprows=1)
    found = diagnose(engine.fit("ols", engine.Dataset(table[:, :-1], table[:, -1])))
    assert found.leverage.max() == pytest.approx(expected["max_leverage"], rel=1e-9)
    assert found.cooks_distance.max() == pytest.approx(expected["max_cooks_distance"], rel=1e-9)
