"""Real files through the real window."""

import json

import numpy as np
import pytest

import engine
from engine.study.setup import Columns


def test_the_textbook_file_shows_its_line_with_no_questions(lab, reference_data):
    expected = json.loads((reference_data / "mlia/expected.json").read_text())["ex0"]["ols"]
    fit = lab.open(reference_data / "mlia/ex0.txt").window.fits["ols"]
    np.testing.assert_allclose([fit.intercept, *fit.coefficients], expected, rtol=1e-13)


@pytest.mark.parametrize(
    "name", [name for name, method in engine.METHODS.items() if method.several_predictors]
)
def test_abalone_is_fitted_and_tuned(lab, reference_data, name):
    document = lab.open(reference_data / "mlia/abalone.txt").document
    document.update(document.setup.with_columns(Columns(tuple(range(8)), 8)))
    lab.window.show_methods(name)
    assert lab.settle().window.fits[name].data.x.shape == (4177, 8)
    panel = lab.window.drawer.open_panel("tuning")
    panel.folds.setValue(2)
    lab.settle(300)
    if panel.varied.count():
        lab.press(panel.use_best)
        assert lab.window.fits[name].parameters[panel.tuning.parameter] == float(f"{panel.tuning.best:.3g}")
    else:
        assert "no number to vary" in panel.plot.message
