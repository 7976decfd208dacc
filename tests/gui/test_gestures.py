import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from engine.study.sheet import Mark
from tests.gui.driver import MOVE, PRESS, RELEASE, RIGHT, SHIFT

PIXEL = 0.02
X = np.arange(1.0, 9)


@pytest.fixture
def line(lab):
    return lab.load(X, 2 * X)


def test_two_clicks_give_a_line(lab):
    assert sum(isinstance(item, pg.ViewBox) for item in lab.canvas.scene().items()) == 1
    assert "at least 2 points" in lab.click(2, 3).legend["ols"]
    lab.click(8, 6)
    np.testing.assert_allclose(lab.points, [[2, 3], [8, 6]], atol=PIXEL)
    assert lab.window.fits["ols"].coefficients[0] == pytest.approx(0.5, abs=0.01)
    assert lab.ink_near(5, 4.5, lab.canvas.theme.colour_of("ols"))
    assert lab.canvas.lens.view == (0, 10, 0, 10)


def test_a_shaky_click_is_still_a_click(lab):
    start = lab.pixel(5, 5)
    for kind, shake in ((PRESS, 0), (MOVE, 2), (RELEASE, 2)):
        lab.send(kind, start + QPointF(shake, shake))
    assert len(lab.settle().points) == 1


def test_the_fit_follows_a_drag_and_the_drag_is_one_step(line, qtbot):
    view, before = line.canvas.lens.view, line.points
    with qtbot.waitSignal(line.window.fits_drawn):
        line.drag((8, 16), (8, 12), (7.5, 5), release=False)
    np.testing.assert_allclose(line.points[-1], [7.5, 5], atol=0.03)
    assert line.window.fits["ols"].coefficients[0] == pytest.approx(np.polyfit(*line.points.T, 1)[0])
    line.send(RELEASE, line.pixel(7.5, 5))
    after = line.settle().points
    assert line.canvas.lens.view == view
    assert np.array_equal(line.keys("Ctrl+Z").points, before)
    assert not line.document.history.canUndo()
    assert np.array_equal(line.keys("Ctrl+Shift+Z").points, after)


def test_escape_calls_off_a_drag(line):
    before = line.points
    line.drag((8, 16), (4, 3), release=False).keys("Esc")
    line.send(RELEASE, line.pixel(4, 3))
    assert np.array_equal(line.settle().points, before)
    assert not line.document.modified


def test_right_click_and_delete_remove_a_point(line):
    line.click(3, 6, button=RIGHT).click(5, 10).keys("Del")
    assert line.points[:, 0].tolist() == [1, 2, 4, 6, 7, 8]
    assert len(line.keys("Ctrl+Z", "Ctrl+Z").points) == 8


def test_arrows_nudge_and_a_held_key_is_one_step(line):
    line.click(4, 8).keys("Up")
    assert line.points[3, 0] == 4 and 8 < line.points[3, 1] < 8.2
    for kind, repeated in (
        (QEvent.Type.KeyPress, False),
        *[(QEvent.Type.KeyPress, True)] * 5,
        (QEvent.Type.KeyRelease, False),
    ):
        QApplication.sendEvent(
            line.canvas, QKeyEvent(kind, Qt.Key.Key_Right, Qt.KeyboardModifier.NoModifier, autorep=repeated)
        )
    assert line.points[3, 0] == pytest.approx(4 + 12 * line.canvas.lens.x_step, abs=0.002)
    assert line.document.history.count() == 2


def test_the_keyboard_alone_adds_visits_and_drags_points(lab):
    lab.keys("Return", "Return", "Shift+Right", "Shift+Up", "Return")
    assert len(lab.points) == 2 and lab.window.fits["ols"].coefficients[0] > 0
    before = lab.points
    lab.keys("Space", "Down", "Down", "Space")
    assert lab.points[1, 1] < before[1, 1] and np.array_equal(lab.points[0], before[0])
    assert lab.keys("[").document.selection.tolist() == [0]
    assert "Row 1" in lab.window.status.hint.text()
    assert len(lab.keys("Del").points) == 1


def test_a_planted_outlier_is_marked_but_fitted_like_any_point(line):
    line.tool("outlier").click(2, 15)
    assert line.document.sheet.marked(Mark.PLANTED).tolist() == [False] * 8 + [True]
    assert line.window.fits["ols"].coefficients[0] == pytest.approx(np.polyfit(*line.points.T, 1)[0])


def test_spray_and_erase_are_one_step_each(lab):
    lab.tool("spray").drag(*((x, 5) for x in np.linspace(2, 8, 20)))
    sprayed = lab.points
    assert len(sprayed) > 20 and np.abs(sprayed[:, 1] - 5).max() < 1.5
    lab.tool("erase").drag((1, 5), (5, 5))
    assert 0 < len(lab.points) < len(sprayed) * 0.7
    assert np.array_equal(lab.keys("Ctrl+Z").points, sprayed)
    assert len(lab.keys("Ctrl+Z").points) == 0


def test_a_rubber_band_selects_points_to_move_leave_out_and_bring_back(line):
    line.tool("select").drag((0.6, 1.5), (2.5, 5)).drag((7.5, 15), (8.3, 16.5), modifiers=SHIFT)
    assert line.document.selection.tolist() == [0, 1, 7]
    line.drag((2, 4), (2, 3))
    np.testing.assert_allclose(line.points[:, 1] - 2 * X, [-1, -1, 0, 0, 0, 0, 0, -1], atol=0.03)
    assert line.keys("L").legend["ols"].startswith("Least squares: y = 2x,")
    assert "3 left out" in line.window.status.counts.text()
    assert line.ink_near(2, 3, reach=2)
    assert len(line.keys("B").points) == 8


def test_clear_takes_points_outside_the_view_too(line):
    line.canvas.zoom(8)
    assert len(line.command("Clear").points) == 0
    assert len(line.keys("Ctrl+Z").points) == 8


def test_the_line_survives_a_deep_zoom_and_curves_are_made_anew(line):
    line.window.show_methods("lwlr", "ols")
    line.settle().scroll(line.pixel(4.5, 9), 60)
    view = line.settle().canvas.lens.view
    assert 4.49 < view.left < 4.5 < view.right < 4.51
    assert line.ink_near(4.5, 9, line.canvas.theme.colour_of("ols"))
    curve = line.frame.curves["lwlr"]
    assert (curve.x[0], curve.x[-1]) == view[:2] and len(curve.x) > 100


def test_dragging_the_background_pans_and_fit_view_returns(line):
    view = line.canvas.lens.view
    line.drag((2, 14), (3, 14))
    assert line.canvas.lens.view.left == pytest.approx(view.left - 1, abs=PIXEL)
    assert len(line.points) == 8
    assert line.keys("F").canvas.lens.view == view


def test_hovering_shows_the_row_its_coordinates_and_its_residual(lab):
    lab.load([0, 1, 2], [7, 3, 2]).hover(1, 3)
    assert lab.canvas.hover.card.splitlines() == ["Row 2", "x = 1", "y = 3", "residual = −1"]


def test_clicks_on_log_axes_store_the_unlogged_values(lab):
    lab.load([1, 10, 100, -5], [2, 20, 200, 4])
    lab.press(lab.window.toolbar.log_x).press(lab.window.toolbar.log_y)
    assert "log₁₀(y) = 0.301 + log₁₀(x)" in lab.legend["ols"]
    assert "1 has zero or negative x" in lab.window.notice.label.text()
    lab.click(1.5, 0.5)
    stored = [column.values[-1] for column in lab.document.sheet.table.columns]
    np.testing.assert_allclose(stored, [10**1.5, 10**0.5], rtol=0.01)
