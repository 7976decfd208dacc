import gc

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QStandardItem
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit
from scipy import stats

import engine
from engine.analysis.variability import bias_variance
from gui.dialogs import GenerateDialog, PredictorsDialog
from gui.docks.drawer import PANELS
from gui.plot.cloud import LEVELS, Role
from tests.gui.driver import LEFT, RIGHT, SHIFT

X, Y = np.array([1.0, 2, 3, 4, 5]), np.array([1.0, 3, 2, 5, 4])


def click_cell(panel, line, place=0, *modifiers):
    centre = panel.view.visualRect(panel.model.index(line, place)).center()
    QTest.mouseClick(panel.view.viewport(), LEFT, *modifiers, pos=centre)


def type_cell(lab, panel, line, place, text):
    click_cell(panel, line, place)
    QTest.keyClick(panel.view, Qt.Key.Key_Return)
    lab.type_into([editor for editor in panel.view.findChildren(QLineEdit) if editor.isVisible()][-1], text)


def cells(grid):
    model = grid.model()
    return [
        [model.index(line, place).data() for place in range(model.columnCount())]
        for line in range(model.rowCount())
    ]


def choose(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())


def test_the_data_panel_shows_fits_and_takes_exact_values(lab):
    panel = lab.load(X, Y).panel("data")
    assert cells(panel.view)[1][:5] == ["2", "3", "2.2", "0.8", "1"]
    type_cell(lab, panel, 1, 1, "2.000000000001")
    type_cell(lab, panel, 2, 1, "three")
    assert "not a number" in lab.window.status.hint.text()
    type_cell(lab, panel, 5, 0, "9")
    type_cell(lab, panel, 5, 1, "7,5")
    assert lab.window.dataset.y.tolist() == [1, 2.000000000001, 2, 5, 4, 7.5]
    lab.canvas.setFocus()
    assert np.array_equal(lab.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z").window.dataset.y, Y)
    assert panel.model.rowCount() == 6


def test_a_digit_typed_in_the_data_panel_starts_a_value(lab):
    panel = lab.load(X, Y).panel("data")
    click_cell(panel, 0, 1)
    assert lab.keys("4", "2", "Return").window.dataset.y[0] == 42
    assert lab.canvas.tool.name == "Point"


def test_the_data_panel_shares_the_selection(lab):
    panel = lab.load(X, Y).panel("data")
    click_cell(panel, 1)
    click_cell(panel, 3, 0, SHIFT)
    assert lab.settle().frame.cloud.selected[0].tolist() == [2, 3, 4]
    lab.click(1, 1, button=RIGHT).click(5, 4)
    lit = [panel.model.index(line, 0).data(Qt.ItemDataRole.BackgroundRole) is not None for line in range(4)]
    assert lit == [False, False, False, True]
    assert panel.model.headerData(3, Qt.Orientation.Vertical) == "5"


def test_results_compare_methods_and_copy_every_digit(lab):
    panel = lab.generate("ols", "ransac", outlier_share=0.2, noise=0.2).panel("results")
    lab.press(panel.copy)
    heading, *lines = (line.split("\t") for line in QGuiApplication.clipboard().text().splitlines())
    table = {line[0]: dict(zip(heading, line, strict=True)) for line in lines}
    expected = stats.linregress(*lab.points.T)
    found = [float(table[title]["x"]) for title in ("Least squares", "standard error", "p")]
    assert found == pytest.approx([expected.slope, expected.stderr, expected.pvalue], rel=1e-10)
    assert (table["RANSAC"]["Caught"], table["RANSAC"]["Missed"]) == ("8", "0")
    assert len(cells(panel.grid)) == 5


def test_diagnostics_share_the_selection(lab):
    panel = lab.load([*X, 20], [*Y, 0]).panel("diagnostics")
    found = panel.findings.diagnostics
    lab.click(found.leverage[5], found.standardised[5], plot=panel.plots[2])
    assert lab.document.selection.tolist() == [5]


def test_breakdown_previews_without_harming_the_data(lab):
    panel = lab.generate("ols", "lts", size=30).panel("breakdown")
    own, view, clean = lab.points, lab.canvas.lens.view, lab.window.fits["lts"]
    lab.click(30, 0.2, plot=panel.plot)
    shown = lab.window.fits["lts"]
    assert np.count_nonzero(shown.data.y != own[:, 1]) == 9
    moved = np.sqrt(np.mean((shown.predict(own[:, 0]) - clean.fitted) ** 2)) / own[:, 1].std()
    assert moved == pytest.approx(panel.result.curve("lts")[6])
    lab.click(5, 5).press(panel.back)
    assert np.array_equal(lab.points, own) and lab.canvas.lens.view == view and not lab.document.modified
    assert np.array_equal(lab.window.fits["lts"].fitted, clean.fitted)


def test_the_tuning_marker_is_tied_to_the_slider_and_one_click_takes_the_best(lab):
    panel = lab.generate("ols", shape="sine", size=60).panel("tuning")
    lab.drag((2, 0.5), (9.2, 0.5), plot=panel.plot)
    assert lab.window.methods.page.controls["degree"].field.text() == "9"
    lab.press(panel.use_best)
    assert (
        lab.window.fits["ols"].parameters["degree"] == engine.tune("ols", lab.window.dataset, "degree").best
    )


def test_held_out_points_are_hollow_unseen_and_scored(lab):
    everything = lab.generate(size=40).points
    lab.type_into(lab.panel("tuning").hold_out, "25")
    unseen = everything[~np.isin(everything[:, 0], lab.window.fits["ols"].data.x)]
    assert len(unseen) == np.count_nonzero(lab.frame.cloud.codes // LEVELS // 2 == Role.HELD_OUT) == 10
    comparison = lab.panel("results").comparison
    gaps = unseen[:, 1] - np.polyval(np.polyfit(*lab.points.T, 1), unseen[:, 0])
    assert comparison.lines[0].figures[comparison.heading.index("Test RMSE")] == pytest.approx(
        np.sqrt(np.mean(gaps**2))
    )


def test_a_hidden_panel_computes_nothing(lab, qtbot):
    panel = lab.generate().panel("tuning")
    lab.panel("predict")
    with qtbot.assertNotEmitted(panel.task.started):
        lab.click(5, 3)


def test_paths_name_the_exact_zeros_and_their_marker_sets_the_budget(lab):
    panel = lab.generate("lasso", shape="plane", predictors=2).panel("paths")
    assert panel.plane.isVisible()
    choose(panel.against, "Against budget")
    lab.click(0.1, 0, plot=panel.plot)
    assert lab.window.fits["lasso"].parameters["budget"] == pytest.approx(0.1, abs=0.01)
    assert panel.zeros.text() == "Exactly zero: 1 of 2\nx2"
    panel.grab()


def test_bias_and_variance_need_the_true_curve(lab):
    panel = lab.load(X, Y, "knn").panel("variance")
    assert "generated data" in panel.plot.message
    lab.generate("knn", shape="sine", noise=0.5)
    expected = bias_variance("knn", lab.document.sheet.recipe, "neighbours")
    assert panel.parts.noise == 0.25 and np.array_equal(panel.parts.total, expected.total)


def test_predict_at_a_typed_or_pinned_x(lab):
    panel = lab.load(X, Y, "ols", "knn").set("knn", neighbours=1).panel("predict")
    lab.type_into(panel.fields[0], "10")
    assert [line[:2] for line in cells(panel.grid)] == [["Least squares", "8.6"], ["Nearest neighbours", "4"]]
    lab.canvas.setFocus()
    lab.keys("P").hover(2, 4).keys("P")
    assert panel.fields[0].text() == "2" and cells(panel.grid)[0][1] == "2.2"


def test_generate_is_one_undo_step(lab):
    dialog = lab.click(1, 1).command("Generate…").window.findChild(GenerateDialog)
    choose(dialog.shape, "Step")
    dialog.points.setValue(50)
    dialog.share.setValue(10)
    lab.press(dialog.ok)
    assert len(lab.points) == 50 and lab.document.sheet.marks.sum() == 5
    assert len(lab.command("Undo").points) == 1


def test_several_predictors(lab, table_file):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(30, 3))
    y = rows @ [1, 2, 3]
    lab.open(
        table_file("a\tb\tc\ty\n" + "\n".join("\t".join(map(str, row)) for row in np.column_stack([rows, y])))
    )
    choose(lab.window.toolbar.x_box, "Several…")
    dialog = lab.window.findChild(PredictorsDialog)
    lab.press(dialog.all).press(dialog.ok).activate()
    assert lab.canvas.x_axis.title == "y, predicted by Least squares"
    np.testing.assert_allclose(lab.frame.places, y)
    assert not lab.window.toolbar.tools["spray"].isEnabled()
    assert len(lab.click(0, 5).points) == 30 and "cannot give 3 predictors" in lab.window.status.hint.text()
    assert len(lab.click(y.max(), y.max()).keys("L").points) == 29
    np.testing.assert_allclose(
        lab.panel("results").comparison.effects["ols"], [1, 2, 3] * lab.points[:, :3].std(axis=0)
    )

    choose(lab.window.toolbar.along, "against b")
    curve, means = lab.settle().frame.curves["ols"], lab.points.mean(axis=0)
    np.testing.assert_allclose(curve.y, means[0] + 2 * curve.x + 3 * means[2])
    lab.window.show_methods("theil-sen", "knn")
    lab.set("knn", neighbours=4).hover(rows[3, 1], y[3])
    assert (
        np.count_nonzero(
            (lab.frame.cloud.codes // LEVELS // 2 == Role.LIT) & (lab.frame.cloud.codes % LEVELS > 0)
        )
        == 4
    )
    assert "one predictor" in lab.legend["theil-sen"]


@pytest.mark.parametrize("name", PANELS)
def test_a_panel_leaves_the_canvas_the_larger_share(lab, name):
    lab.load(X, Y, "ridge").window.drawer.open_panel(name)
    lab.settle()
    assert lab.canvas.height() > 1.25 * lab.window.drawer.height()


def test_refreshed_results_leave_no_old_cells_behind(lab):
    def cell_objects():
        gc.collect()
        return sum(type(each) is QStandardItem for each in gc.get_objects())

    lab.load(X, Y).panel("results")
    before = cell_objects()
    for slope in range(2, 6):
        lab.load(X, slope * Y)
    assert cell_objects() <= before
