import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

import engine
from engine.analysis.diagnostics import diagnose
from engine.files.document import save_document
from engine.study.samples import SAMPLES, samples
from resources import FOLDER

# Rows, and the intercept and first slope from R's lm() on the original data sets.
FROM_R = {
    "galton-peas": (700, 10.114286, 0.34285714),
    "galton-heights": (928, 23.94153, 0.64629058),
    "anscombe-1": (11, 3.0000909, 0.50009091),
    "anscombe-2": (11, 3.0009091, 0.5),
    "anscombe-3": (11, 3.0024545, 0.49972727),
    "anscombe-4": (11, 3.0017273, 0.49990909),
    "phone-calls": (24, -9838.8679, 5.0414783),
    "stars": (47, 6.7934673, -0.41330386),
    "brains": (28, 1.1095782, 0.49599469),
    "stack-loss": (21, -39.919674, 0.7156402),
    "motorcycle": (133, -53.00792, 1.0906753),
    "cars": (32, 12.303374, -3.7153039),
}


def dataset(name):
    return samples()[name].study().dataset


def test_every_table_is_described():
    assert set(samples()) == {path.stem for path in SAMPLES.glob("*.tsv")} == set(FROM_R)


@pytest.mark.parametrize("name", FROM_R)
def test_a_sample_opens_with_its_credit_and_gives_the_known_line(name, tmp_path):
    sample = samples()[name]
    study = sample.study()
    assert study.sheet.title == sample.title
    assert sample.summary in study.sheet.caption and sample.credit in study.sheet.caption
    line = engine.fit("ols", study.dataset)
    assert (len(study.dataset), line.intercept, line.coefficients[0]) == approx(FROM_R[name], rel=1e-6)
    assert all(engine.fit(method, study.dataset).rmse > 0 for method in study.setup.methods)
    save_document(tmp_path / "sample.rlab", study)
    assert engine.open_document(tmp_path / "sample.rlab").setup == study.setup


def test_the_menus_read_no_table():
    script = (
        "import sys; from engine.study import lesson, samples\n"
        "print(len(samples.samples()), len(lesson.bundled_lessons()), 'polars' in sys.modules)"
    )
    shown = subprocess.check_output([sys.executable, "-c", script], cwd=FOLDER.parent, text=True)
    assert shown.split() == ["12", "11", "False"]


def test_anscombes_sets_share_a_line():
    for number in range(1, 5):
        fit = engine.fit("ols", dataset(f"anscombe-{number}"))
        assert (fit.intercept, fit.coefficients[0], fit.r_squared) == approx((3, 0.5, 0.667), abs=0.003)
    assert np.sort(np.abs(engine.fit("lad", dataset("anscombe-3")).residuals))[9] < 0.01


def test_a_robust_fit_shows_four_odd_days_of_stack_loss():
    robust, plain = (diagnose(engine.fit(method, dataset("stack-loss"))) for method in ("lad", "ols"))
    assert list(np.flatnonzero(np.abs(robust.residuals) > 4) + 1) == [1, 3, 4, 21]
    assert np.abs(plain.standardised).max() < 3


def test_the_samples_show_their_point_with_automatic_parameters():
    crash = dataset("motorcycle")
    assert engine.fit("lwlr", crash).rmse < 0.55 * engine.fit("ols", crash).rmse
    assert 2 <= np.count_nonzero(engine.fit("lasso", dataset("cars")).coefficients) <= 6
