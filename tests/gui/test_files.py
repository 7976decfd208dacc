import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QMessageBox, QPushButton

import engine
from gui.files.import_dialog import ImportDialog
from gui.files.preferences import recent_files
from tests.gui.driver import LEFT, PLAIN, pixels_of, wait_until
from tests.gui.test_panels import choose

ROOT = Path(__file__).parents[2]
Answer = QMessageBox.StandardButton
CARS = "name\tpower\tmpg\nA\t100\t30\nB\t?\t25\nC\t200\t20\nD\t300\t12\n"


def press_notice(lab, notice, text):
    lab.press(
        next(
            button
            for button in notice.findChildren(QPushButton)
            if button.text() == text and button.isVisible()
        )
    )


def test_the_textbook_layout_opens_with_no_questions(lab, table_file, qtbot):
    with qtbot.waitSignal(lab.window.fits_drawn):
        lab.window.open(table_file("1.0\t1\t3\n1.0\t2\t5\n1.0\t4\t9\n"))
    assert lab.window.fits["ols"].coefficients.tolist() == [2]
    assert lab.window.findChildren(QMessageBox) == []


def test_a_dropped_file_says_what_was_skipped_and_names_its_points(lab, table_file):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(table_file(CARS))])
    lab.window.dropEvent(QDropEvent(QPointF(200, 200), Qt.DropAction.CopyAction, dropped, LEFT, PLAIN))
    assert "3 of 4 rows: 1 has no power (line 3)" in lab.settle().window.notice.label.text()
    assert lab.hover(200, 20).canvas.hover.card.startswith("Row 3: C")
    assert len(lab.click(150, 15).points) == 4
    # Qt gives a drop to the innermost widget that takes any.
    assert lab.window.acceptDrops() and not (lab.canvas.acceptDrops() or lab.canvas.viewport().acceptDrops())
    assert [path.name for path in recent_files()] == ["table.tsv"]


def test_choosing_y_as_x_swaps_them(lab, table_file):
    choose(lab.open(table_file(CARS)).window.toolbar.x_box, "mpg")
    assert lab.settle().legend["ols"].startswith("Least squares: power =")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [("a.tsv", "", "empty"), ("a.rlab", "PK", "damaged"), ("a.toml", "title = 3", "title")],
)
def test_a_bad_file_names_its_cause_and_leaves_the_work(lab, table_file, name, text, cause):
    before = lab.click(1, 1).click(3, 3).points
    lab.window.filing.open_safely(table_file(text, name))
    assert cause in lab.settle().window.notice.label.text() and lab.window.notice.is_trouble
    assert np.array_equal(lab.points, before) and lab.document.history.canUndo()


def test_the_preview_changes_how_a_table_is_read(lab, table_file):
    lab.open(table_file("x\ty\n1\t1,234\n2\t2,468\n3\t3,702\n"))
    first = lab.window.dataset.y[0]
    press_notice(lab, lab.window.notice, "Reading options…")
    dialog = lab.window.findChild(ImportDialog)
    choose(dialog.boxes["decimal"], "Comma" if first == 1234 else "Point")
    lab.settle().press(dialog.ok)
    assert {first, lab.window.dataset.y[0]} == {1234, 1.234}
    again = lab.command("Reading options…").window.findChildren(ImportDialog)[-1]
    assert again.boxes["decimal"].currentText() == ("Comma" if first == 1234 else "Point")


def test_a_pasted_table_is_one_undo_step(lab):
    QGuiApplication.clipboard().setText("a;b\n0,125;2,5\n1,250;3,75\n")
    assert lab.click(1, 1).keys("Ctrl+V").points.tolist() == [[0.125, 2.5], [1.25, 3.75]]
    assert len(lab.keys("Ctrl+Z").points) == 1


def test_a_saved_document_comes_back_whole(new_window, table_file, tmp_path):
    lab = new_window().open(table_file(CARS)).tool("outlier").click(150, 15).click(100, 30).keys("L", "R")
    lab.window.show_methods("ols", "ransac")
    lab.set("ransac", threshold=0.1 + 0.2).canvas.zoom(-3)
    lab.window.save(tmp_path / "work.rlab")
    assert not lab.window.isWindowModified()
    again = new_window().open(tmp_path / "work.rlab")
    assert again.document.setup == lab.document.setup and again.canvas.lens.view == lab.canvas.lens.view
    assert again.document.sheet.marks.tolist() == [2, 0, 0, 0, 1]
    assert np.array_equal(again.window.fits["ransac"].fitted, lab.window.fits["ransac"].fitted)
    assert again.set("ransac", threshold=2).window.isWindowModified()


def test_a_failed_save_says_so_and_the_work_stays_unsaved(lab, tmp_path):
    lab.click(1, 1).window.save(tmp_path / "missing" / "work.rlab")
    assert "Not saved" in lab.window.notice.label.text() and lab.document.modified


def test_closing_or_opening_over_unsaved_work_asks_first(lab, table_file, tmp_path):
    lab.window.save(tmp_path / "work.rlab")
    lab.click(1, 1).window.close()
    lab.answer(Answer.Cancel)
    assert lab.window.isVisible()
    lab.window.filing.open_safely(table_file(CARS))
    assert len(lab.settle().points) == 1
    lab.answer(Answer.Save)
    assert len(lab.points) == 3 and len(engine.open_document(tmp_path / "work.rlab").dataset) == 1
    lab.click(150, 15).window.close()
    lab.answer(Answer.Discard)
    assert not lab.window.isVisible()


def test_work_is_offered_back_after_a_kill(new_window):
    script = """
        from PySide6.QtWidgets import QApplication
        from tests.gui.driver import Driver, wait_until
        app = QApplication([])
        lab = Driver().click(2, 3).click(7, 8)
        wait_until(lab.window.recovery.path.exists)
        print("kept", flush=True)
        app.exec()
    """
    with subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(script)], cwd=ROOT, stdout=subprocess.PIPE
    ) as victim:
        try:
            assert victim.stdout.readline().strip() == b"kept"
            assert not new_window().window.recovery_notice.isVisible()
        finally:
            victim.kill()
    lab = new_window()
    press_notice(lab, lab.window.recovery_notice, "Restore")
    np.testing.assert_allclose(lab.points, [[2, 3], [7, 8]], atol=0.02)
    assert lab.document.modified
    lab.window.close_without_asking()
    assert not new_window().window.recovery_notice.isVisible()


def test_saving_removes_the_spare_copy(lab, tmp_path):
    lab.click(1, 1)
    wait_until(lab.window.recovery.path.exists)
    lab.window.save(tmp_path / "work.rlab")
    assert not lab.settle().window.recovery.path.exists()


def test_the_layout_is_remembered(new_window):
    lab = new_window()
    lab.panel("results")
    lab.keys("F6", "M").window.close()
    again = new_window().window
    assert again.drawer.current == "results" and again.drawer.isVisible() and not again.methods.isVisible()


def test_the_png_looks_as_the_screen_does(lab, tmp_path):
    lab.generate("ols", "ransac", outlier_share=0.2).window.export_figure(tmp_path / "figure.png")
    screen = lab.canvas.viewport().grab().toImage()
    small = [
        image.scaled(screen.size() / 8, mode=Qt.TransformationMode.SmoothTransformation)
        for image in (screen, QImage(tmp_path / "figure.png"))
    ]
    assert np.abs(pixels_of(small[0]) - pixels_of(small[1])).mean() < 1
    assert lab.command("Copy figure") and QGuiApplication.clipboard().image().size() == screen.size() * 2


def test_a_longer_legend_has_its_room_as_soon_as_the_fits_are_drawn(lab):
    bottoms, legend = [], lab.canvas.legend
    lab.generate("ols").window.fits_drawn.connect(lambda: bottoms.append(legend.y() + legend.minimumHeight()))
    lab.window.show_methods("ols", "huber", "lad")
    lab.settle()
    assert bottoms and max(bottoms) <= lab.canvas.viewport().height()


def test_markup_in_a_name_is_shown_letter_for_letter(lab, tmp_path):
    names = ("dose<LOD", "<b>R&D</b>")
    lab.load(1.6e12 + np.arange(5), [1, 3, 2, 5, 4], names=names)
    assert (
        lab.canvas.x_axis.label.toPlainText().strip(),
        lab.canvas.y_axis.label.toPlainText().strip(),
    ) == names
    lab.window.export_figure(tmp_path / "figure.svg")
    texts = [each.text for each in ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}text")]
    assert all(any(text.strip() == name for text in texts) for name in names)
    assert any(text.startswith("<b>R&D</b> = ") for text in texts)
    ticks = [text for text in texts if text.startswith("1.6")] + [
        text for text in texts if text.startswith("16000")
    ]
    assert len(set(ticks)) == len(ticks) >= 4
    lab.window.export_figure(tmp_path / "figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_the_svg_does_not_clip_its_legend_away(lab, tmp_path):
    lab.generate().window.export_figure(tmp_path / "figure.svg")
    drawing = ElementTree.parse(tmp_path / "figure.svg")
    (group,) = (
        g for g in drawing.iterfind(".//{*}g[@clip-path]") if "Least squares" in "".join(g.itertext())
    )
    outline = drawing.find(f".//{{*}}clipPath[@id='{group.get('clip-path')[5:-1]}']/{{*}}path").get("d")
    assert max(map(float, re.findall(r",([\d.]+)", outline))) > lab.canvas.height() - 10


def test_a_figure_that_cannot_be_written_says_why(lab, tmp_path):
    for path, cause in ((tmp_path / "figure.bmp", ".png"), (tmp_path / "missing" / "figure.png", "No such")):
        lab.window.export_figure(path)
        assert cause in lab.window.notice.label.text() and not path.exists()


def test_the_exported_table_has_the_fits_and_the_marks(lab, table_file, tmp_path):
    lab.open(table_file(CARS + "=1+1\t400\t5\n")).click(100, 30).keys("L").click(400, 5)
    lab.window.exporting.table(tmp_path / "out.csv")
    lab.settle()
    heading, *lines = (tmp_path / "out.csv").read_text().splitlines()
    assert heading == "name,power,mpg,left out,ols fitted,ols residual"
    assert lines[0] == "A,100,30,1,," and lines[4].startswith("'=1+1,400,5,0,4.8333")


@pytest.mark.parametrize("source", ["clicks", "table", "document"])
def test_copy_as_python_reproduces_the_fits(lab, table_file, tmp_path, source, capsys):
    rows = np.random.default_rng(0).uniform(1, 9, (8 if source == "clicks" else 1500, 2))
    lab.open(table_file('it\'s \\x\t"""y"""\n' + "\n".join(f"{x}\t{y}" for x, y in rows))).press(
        lab.window.toolbar.log_x
    )
    lab.window.show_methods("ridge", "ransac")
    lab.set("ransac", threshold=1.5, seed=3)
    if source == "document":
        lab.document.select(np.arange(40))
        lab.command("Leave out of the fit").command("Copy as Python")
        assert "Save them first" in lab.window.notice.label.text()
        lab.window.save(tmp_path / "work.rlab")
    script = {}
    exec(lab.command("Copy as Python") and QGuiApplication.clipboard().text(), script)
    assert [fit.method for fit in script["fits"]] == ["ridge", "ransac"]
    for fit in script["fits"]:
        assert np.array_equal(fit.fitted, lab.window.fits[fit.method].fitted)


def test_an_unexpected_error_is_shown_calmly_and_loses_nothing(lab, monkeypatch):
    from gui.app import report_faults_in

    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_faults_in(lab.window)
    lab.click(1, 1).bench.tasks.new("Failing").start(lambda: os.environb[b"no such key"], print)
    wait_until(lambda: lab.window.findChild(QMessageBox, "fault"))
    assert "KeyError" in lab.window.findChild(QMessageBox, "fault").detailedText()
    assert len(lab.click(2, 2).points) == 2
