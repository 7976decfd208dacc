import json

import numpy as np
import pytest

import engine

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", *(f"Wampler{k}" for k in range(1, 6))]


def nist_case(folder, name, copies=1):
    certified = json.loads((folder / "nist/certified.json").read_text())[name]
    table = np.tile(np.loadtxt(folder / f"nist/{name}.tsv", skiprows=1), (copies, 1))
    data = engine.Dataset(table[:, :-1], table[:, -1])
    fit = engine.fit("ols", data, degree=certified["degree"], intercept=certified["intercept"])
    return fit, certified


@pytest.mark.parametrize("copies", [1, 500])
@pytest.mark.parametrize("name", NIST)
def test_every_nist_coefficient_has_twelve_digits(reference_data, name, copies):
    fit, certified = nist_case(reference_data, name, copies)
    found = [fit.intercept] * certified["intercept"] + list(fit.coefficients)
    np.testing.assert_allclose(found, np.array(certified["coefficients"], dtype=float), rtol=1e-12)


@pytest.mark.parametrize("name", NIST)
def test_nist_standard_errors_and_r_squared(reference_data, name):
    fit, certified = nist_case(reference_data, name)
    errors = np.array(certified["standard_errors"], dtype=float)
    np.testing.assert_allclose(fit.standard_errors, errors, rtol=1e-10, atol=0 if errors.any() else 1e-8)
    assert fit.r_squared == pytest.approx(float(certified["r_squared"]), rel=1e-10)


@pytest.mark.parametrize("name", ["ex0", "ex1"])
def test_textbook_lines(reference_data, name):
    expected = json.loads((reference_data / "mlia/expected.json").read_text())[name]["ols"]
    table = np.loadtxt(reference_data / f"mlia/{name}.txt")
    fit = engine.fit("ols", engine.Dataset(table[:, 1], table[:, 2]))
    np.testing.assert_allclose([fit.intercept, *fit.coefficients], expected, rtol=1e-13)


@pytest.mark.parametrize(
    ("intercept", "key"), [(False, "ols_rss_test"), (True, "ols_rss_test_with_intercept")]
)
def test_abalone_test_error(reference_data, intercept, key):
    expected = json.loads((reference_data / "mlia/expected.json").read_text())["abalone"][key]
    table = np.loadtxt(reference_data / "mlia/abalone.txt")
    fit = engine.fit("ols", engine.Dataset(table[:99, :-1], table[:99, -1]), intercept=intercept)
    gaps = table[100:199, -1] - fit.predict(table[100:199, :-1])
    assert gaps @ gaps == pytest.approx(expected, rel=1e-11)


def test_prostate_least_squares_column(reference_data):
    expected = json.loads((reference_data / "classic/prostate_expected.json").read_text())
    cells = np.loadtxt(reference_data / "classic/prostate.tsv", skiprows=1, dtype=str)
    train, x, y = cells[:, 0] == "T", cells[:, 1:-1].astype(float), cells[:, -1].astype(float)
    x = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    fit = engine.fit("ols", engine.Dataset(x[train], y[train]))
    np.testing.assert_allclose([fit.intercept, *fit.coefficients], expected["table_3_3_ls"], atol=5e-4)
    np.testing.assert_allclose(fit.standard_errors, expected["recomputed_standard_errors"], atol=1e-8)
    test_error = np.mean((y[~train] - fit.predict(x[~train])) ** 2)
    assert test_error == pytest.approx(expected["recomputed_test_error"], abs=1e-6)
