import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollBar,
    QWidget,
)

import engine
from engine.method import Group, Method
from engine.model import Model
from engine.parameters import Parameter
from engine.progress import checkpoint
from gui.docks.drawer import PANELS
from gui.plot.cloud import LEVELS, Role
from tests.gui.driver import LEFT, pause, wait_until

X = np.arange(1.0, 13)
WITH_OUTLIER = np.append(2 * X[:-1] + np.tile([0.2, -0.2], 6)[:-1], 3)


class Flat(Model):
    def __init__(self, height):
        self.height = height

    def predict(self, x):
        return np.full(len(x), self.height)


def register(monkeypatch, compute):
    height = Parameter("height", "Height", "How high.", float, default=4.0, most=10, tunable=True)
    method = Method(
        name="flat",
        title="Flat",
        group=Group.CLASSICAL,
        summary="A level line.",
        formula="ŷ = h",
        parameters=(height,),
        compute=compute,
    )
    monkeypatch.setitem(engine.METHODS, "flat", method)


def click_method(lab, name, on_box=False):
    listing = lab.window.methods.list
    line = listing.visualItemRect(listing.items_by_name[name])
    QTest.mouseClick(
        listing.viewport(), LEFT, pos=QPoint(line.left() + 10, line.center().y()) if on_box else line.center()
    )
    lab.settle()


def by_row(cloud, values):
    return values[np.argsort(cloud.positions)]


def test_a_new_method_is_listed_adjusted_and_drawn(new_window, monkeypatch):
    register(monkeypatch, lambda data, height: engine.Fit(data=data, model=Flat(height)))
    lab = new_window().load(X, X)
    click_method(lab, "flat")
    lab.type_into(lab.window.methods.page.controls["height"].field, "9")
    assert lab.legend["flat"].startswith("Flat: height 9")
    assert lab.ink_near(3, 9, lab.canvas.theme.colour_of("flat"), reach=12)


def test_a_fault_in_one_method_is_raised_and_the_others_are_drawn(new_window, monkeypatch, qtbot):
    register(monkeypatch, lambda data, height: 1 / 0)
    lab = new_window()
    with qtbot.captureExceptions() as faults:
        lab.load(X, X, "ols", "flat").hover(3, 3)
    assert [kind for kind, *_ in faults] == [ZeroDivisionError]
    assert list(lab.window.fits) == ["ols"] and "went wrong" in lab.legend["flat"]


def test_a_slow_method_holds_up_nothing_and_can_be_cancelled(new_window, monkeypatch):
    threads = []

    def endless(data, height):
        threads.append(threading.current_thread())
        while not threading.Event().wait(0.002):
            checkpoint()

    register(monkeypatch, endless)
    lab = new_window().generate(size=3000)
    lab.window.show_methods("flat", "ransac")
    wait_until(lambda: "ransac" in lab.window.fits and lab.window.status.cancel.isVisible())
    assert "Fitting…" in lab.legend["flat"] and threading.main_thread() not in threads
    lab.press(lab.window.status.cancel)
    assert "Cancelled" in lab.legend["flat"]
    wait_until(lambda: not any(thread.is_alive() for thread in threads))


def test_ticks_overlay_methods_and_a_click_on_a_name_focuses(lab):
    lab.load(X, WITH_OUTLIER)
    click_method(lab, "ransac", on_box=True)
    click_method(lab, "huber")
    click_method(lab, "ransac")
    assert lab.document.setup.methods == ("ols", "huber", "ransac")
    click_method(lab, "ols", on_box=True)
    assert set(lab.window.fits) == {"huber", "ransac"}
    assert "11 of 12 inliers" in lab.legend["ransac"]


def test_a_slider_a_typed_value_and_auto_all_set_the_parameter(lab):
    lab.load(X, WITH_OUTLIER, "lwlr")
    dial = lab.window.methods.page.controls["bandwidth"]
    automatic = lab.window.fits["lwlr"].parameters["bandwidth"]
    assert float(dial.field.text()) == pytest.approx(automatic, rel=0.01)
    QTest.keyClick(dial.slider, Qt.Key.Key_PageUp)
    assert lab.settle().window.fits["lwlr"].parameters["bandwidth"] > automatic
    assert lab.type_into(dial.field, "2,5").window.fits["lwlr"].parameters["bandwidth"] == 2.5
    for nonsense in ("wide", "-1", "nan", "1,500"):
        assert lab.type_into(dial.field, nonsense).window.fits["lwlr"].parameters["bandwidth"] == 2.5
    assert lab.press(dial.unset).window.fits["lwlr"].parameters["bandwidth"] == automatic


def test_a_budget_replaces_the_penalty(lab):
    lab.load(X, WITH_OUTLIER, "lasso")
    controls = lab.window.methods.page.controls
    lab.type_into(controls["penalty"].field, "1").type_into(controls["budget"].field, "0")
    assert lab.window.fits["lasso"].coefficients[0] == 0


def test_ransac_shows_inliers_by_shape_and_its_band(lab):
    lab.load(X, WITH_OUTLIER, "ransac").set("ransac", threshold=3)
    roles = by_row(lab.frame.cloud, lab.frame.cloud.codes // LEVELS // 2)
    assert roles.tolist() == [Role.INLIER] * 11 + [Role.OUTLIER]
    assert lab.ink_near(5.5, 11 + 3) and not lab.ink_near(5.5, 11 + 5)


def test_lwlr_weights_follow_the_cursor_until_the_probe_is_pinned(lab):
    lab.load(X, WITH_OUTLIER, "lwlr").set("lwlr", bandwidth=1.5).hover(4, 18)
    weights = np.exp(-((X - 4) ** 2) / (2 * 1.5**2))
    np.testing.assert_allclose(
        by_row(lab.frame.cloud, lab.frame.cloud.codes % LEVELS) / (LEVELS - 1), weights, atol=0.15
    )
    slope, intercept = np.polyfit(X, WITH_OUTLIER, 1, w=np.sqrt(weights))
    assert lab.frame.probe[:3] == pytest.approx((4, intercept + 4 * slope, slope), abs=1e-6)
    assert lab.keys("P").hover(9, 5).frame.probe.x == 4
    top = lab.canvas.lens.y_at(10)
    assert lab.drag((4, top), (6, top)).frame.probe.x == pytest.approx(6, abs=0.02)
    assert len(lab.points) == 12


def test_knn_lights_the_neighbours_of_the_cursor(lab):
    lab.load(X, WITH_OUTLIER, "knn").set("knn", neighbours=3).hover(7.2, 5)
    assert np.flatnonzero(by_row(lab.frame.cloud, lab.frame.cloud.codes % LEVELS)).tolist() == [5, 6, 7]


def test_points_fade_with_their_robustness_weight(lab):
    levels = by_row(cloud := lab.load(X, WITH_OUTLIER, "mm").frame.cloud, cloud.codes % LEVELS)
    assert levels[-1] == 0 and levels[:-1].min() >= LEVELS - 2


def test_residual_lines_and_bands_come_on_request(lab):
    import statsmodels.api as sm

    lab.load(X, WITH_OUTLIER)
    assert not lab.ink_near(12, 8)
    assert lab.keys("R").ink_near(12, 8)
    bands = lab.keys("C", "Shift+C").frame.bands
    expected = sm.OLS(WITH_OUTLIER, sm.add_constant(X)).fit().get_prediction(sm.add_constant(bands.x))
    np.testing.assert_allclose(bands.y + bands.confidence, expected.conf_int()[:, 1])
    np.testing.assert_allclose(bands.y - bands.prediction, expected.conf_int(obs=True)[:, 0])


def test_among_many_points_a_lone_outlier_is_seen_and_grabbed(lab):
    rng = np.random.default_rng(0)
    x, y = np.append(rng.uniform(0, 10, 50_000), 5), np.append(rng.normal(0, 1, 50_000), 30)
    lab.load(x, y, "ransac")
    assert lab.frame.cloud.density is not None and lab.ink_near(5, 30)
    assert {0, LEVELS - 1} <= set((lab.frame.cloud.density[lab.frame.cloud.density > 0] % LEVELS).tolist())
    lab.drag((5, 30), (2, 20))
    np.testing.assert_allclose(lab.points[-1], [2, 20], atol=0.1)
    lab.scroll(lab.pixel(5, 0), 20)
    assert lab.settle().frame.cloud.density is None and len(lab.frame.cloud.x) > 100
    assert len(lab.window.fits["ransac"].data) == 50_001


@pytest.mark.parametrize("points", [0, 1, 2, 3])
def test_the_first_clicks_give_a_fit_or_a_reason_in_every_view(lab, points):
    lab.window.show_methods(*engine.METHODS)
    lab.keys("R", "C", "I", "V", "S")
    for x, y in [(2, 2), (2, 7), (6, 4)][:points]:
        lab.click(x, y)
    for name in PANELS:
        lab.panel(name).grab()
    assert len(lab.legend) == 12
    assert all("RMSE" in text or "needs" in text for text in lab.legend.values())
    assert "nan" not in " ".join(lab.legend.values()).lower()


def test_presentation_mode_enlarges_and_hides_and_comes_back(lab):
    lab.load(X, WITH_OUTLIER)
    small = lab.ink_near(12, 3, reach=10), lab.window.status.hint.font().pixelSize()
    lab.keys("F5")
    assert (
        lab.ink_near(12, 3, reach=10) > 1.8 * small[0]
        and lab.window.status.hint.font().pixelSize() > small[1]
    )
    assert not lab.window.methods.isVisible()
    assert lab.keys("F5").window.methods.isVisible()


def test_dark_changes_the_paper_and_is_remembered(new_window):
    lab = new_window().keys("Ctrl+D")
    pause(1)
    assert lab.canvas.grab().toImage().pixelColor(200, 100).lightness() < 60
    assert new_window().canvas.theme.dark


def test_every_control_has_a_name_and_the_canvas_describes_its_fits(lab):
    lab.load([1, 2, 3], [3, 6, 9], "ransac", "ols")
    for name in PANELS:
        lab.panel(name)
    assert "Least squares: y = 3x" in lab.canvas.accessibleDescription()
    kinds = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit, QAbstractItemView)
    controls = [
        each
        for each in lab.window.findChildren(QWidget)
        if isinstance(each, kinds)
        and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        and each.window() is lab.window
        and not isinstance(each, QScrollBar | QHeaderView)
        and not each.objectName().startswith("qt_")
    ]
    assert len(controls) > 30
    assert [each for each in controls if not (each.accessibleName() or getattr(each, "text", str)())] == []
