"""The teaching views, and the lessons that use them."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import engine
from engine.study.lesson import bundled_lessons, open_lesson
from engine.study.samples import samples
from gui.plot.cloud import LEVELS, Role
from tests.gui.driver import pixels_of, wait_until


def inliers_drawn(lab):
    return np.count_nonzero(lab.frame.cloud.codes // LEVELS // 2 == Role.INLIER)


def test_the_player_shows_each_real_trial_and_ends_on_the_fit(lab):
    lab.generate("ransac", outlier_share=0.3, outlier_kind="scattered")
    fit, player = lab.window.fits["ransac"], lab.keys("S").window.player
    for number, trial in enumerate(fit.trace.trials):
        assert f"Trial {number + 1} of" in player.story.text()
        assert inliers_drawn(lab) == trial.inlier_count
        lab.press(player.step)
    assert fit.trace.stop_reason in player.story.text()
    assert "25 trials" in player.need.text()
    last = pixels_of(lab.canvas.grab().toImage())
    size = lab.canvas.size()
    lab.canvas.setFixedSize(size)
    lab.press(player.close_button)
    assert np.array_equal(pixels_of(lab.canvas.grab().toImage()), last)


def test_play_runs_to_the_end_and_stops(lab):
    lab.load([1, 2, 3, 4], [1, 2, 3, 4], "ransac").keys("S")
    player = lab.window.player
    assert lab.press(player.play) and player.play.text() == "Pause"
    wait_until(lambda: player.play.text() == "Play")
    assert player.story.text().startswith("Final fit")


@pytest.mark.parametrize("method", ["ols", "knn"])
def test_the_influence_map_equals_real_refits(lab, method):
    lab.generate(method, size=15).keys("I")
    found, data, fit = lab.window.influence.shading.map, lab.window.dataset, lab.window.fits[method]
    assert len(found.x) >= 72
    for row, column in np.random.default_rng(0).integers(0, found.distance.shape, (6, 2)):
        more = engine.Dataset(np.append(data.x, found.x[column]), np.append(data.y, found.y[row]))
        moves = engine.fit(method, more).predict(data.x) - fit.fitted
        assert found.distance[row, column] == pytest.approx(
            np.sqrt(np.mean(moves**2)) / data.y.std(), abs=1e-9
        )
    assert lab.keys("I").window.influence.shading is None


def test_selecting_points_shows_the_fit_without_them(lab):
    lab.load([1, 2, 3, 4], [2, 4, 6, 1]).click(4, 1)
    x, y = lab.window.ghost.curves
    np.testing.assert_allclose(y, 2 * x)
    assert lab.keys("Esc").window.ghost.curves is None


def test_guessing_hides_the_fit_sums_the_squares_and_scores(lab):
    x, y = np.array([1.0, 2, 3, 4, 5]), np.array([1.0, 3, 2, 5, 4])
    guess = lab.load(x, y).keys("G").window.guess
    assert lab.frame.curves == {} and "0.8" not in lab.legend["ols"]
    assert f"add up to {np.sum((y - guess.handles[0, 1]) ** 2):.4g}." in guess.story.text()
    slope, intercept = np.polyfit(x, y, 1)
    for place in guess.handles.copy():
        lab.drag(place, (place[0], intercept + slope * place[0]))
    assert len(lab.points) == 5 and "add up to 3.6." in guess.story.text()
    lab.press(guess.reveal)
    assert "Score: 100 of 100" in guess.story.text() and "ols" in lab.frame.curves
    assert lab.press(guess.reveal).frame.curves == {} and "Drag the two handles" in guess.story.text()


def test_the_fan_surrounds_the_fit(lab):
    x, curves = lab.generate(size=30).keys("V").window.fan.curves
    fitted = lab.window.fits["ols"].predict(x)
    assert len(curves) == 30 and (curves.min(axis=0) < fitted).all() and (fitted < curves.max(axis=0)).all()


@pytest.mark.parametrize("path", [path for _, path in bundled_lessons()], ids=lambda path: path.stem)
def test_each_lesson_plays_to_its_end(lab, path):
    dock = lab.open(path).window.lesson
    for step in open_lesson(path).steps:
        assert dock.isVisible() and dock.title.text() == step.title
        assert np.array_equal(lab.window.dataset.y, step.study.dataset.y)
        assert set(lab.window.fits) == set(step.study.setup.methods)
        assert lab.window.drawer.current == step.panel
        assert lab.window.size().toTuple() == (1280, 720)
        lab.window.grab()
        QTest.keyClick(dock.next, Qt.Key.Key_Space)
        wait_until(lambda: lab.bench.fitter.is_current)
    assert not dock.isVisible()


def test_edits_in_a_lesson_can_be_had_back_after_moving_on(lab):
    lab.open(bundled_lessons()[2][1])
    view = lab.canvas.lens.view
    edited = lab.click(view.left + 0.3, view.top - 0.3).points
    assert len(lab.press(lab.window.lesson.next).keys("Ctrl+Z").points) == len(edited)


def test_each_sample_opens_with_its_credit(lab):
    for sample in samples().values():
        lab.window.filing.open_sample(sample)
        assert sample.credit in lab.settle().window.notice.accessibleDescription()
        assert lab.window.fits
