"""Awkward moments at which work could be lost."""

import time

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

import engine
from engine.files import document as documents
from engine.study.lesson import bundled_lessons
from gui.entry import typed_number
from tests.gui.driver import MOVE, PRESS, RELEASE, wait_until
from tests.gui.test_panels import click_cell

X = np.arange(1.0, 6)


@pytest.fixture
def slow_disk(monkeypatch):
    save = documents.save_document
    monkeypatch.setattr(
        documents, "save_document", lambda path, study: (time.sleep(0.2), save(path, study))[1]
    )


def rows_in(path):
    return len(engine.open_document(path).dataset)


def test_pasted_data_are_unsaved_undoable_and_not_the_old_files(lab, tmp_path):
    lab.load(X, X).window.save(tmp_path / "thesis.rlab")
    QGuiApplication.clipboard().setText("1\t2\n3\t5\n")
    assert lab.keys("Ctrl+V").window.isWindowModified() and lab.document.path is None
    assert not lab.keys("Ctrl+Z").window.isWindowModified() and lab.document.path.name == "thesis.rlab"


def test_a_late_save_does_not_lend_its_path_to_the_next_document(lab, slow_disk, table_file, tmp_path):
    lab.load(X, X).window.filing.save(tmp_path / "big.rlab")
    assert lab.open(table_file("1\t2\n3\t5\n")).document.path is None
    assert not lab.document.modified and rows_in(tmp_path / "big.rlab") == 5


def test_quitting_finishes_a_save_and_stays_if_it_fails(lab, slow_disk, tmp_path):
    lab.load(X, X).window.filing.save(tmp_path / "missing" / "big.rlab")
    assert not lab.window.close()
    lab.window.filing.save(tmp_path / "big.rlab")
    assert lab.window.close() and rows_in(tmp_path / "big.rlab") == 5


def test_an_edit_made_while_saving_first_is_asked_about_again(lab, slow_disk, tmp_path):
    lab.load(X, X).window.save(tmp_path / "work.rlab")
    lab.click(2, 4).window.filing.new()
    lab.window.findChild(QMessageBox).button(QMessageBox.StandardButton.Save).click()
    lab.click(4, 2).answer(QMessageBox.StandardButton.Save)
    wait_until(lambda: len(lab.points) == 0)
    assert rows_in(tmp_path / "work.rlab") == 7


def test_a_value_that_is_still_being_typed_is_saved(lab, tmp_path):
    panel = lab.load(X, X).panel("data")
    click_cell(panel, 0, 1)
    QTest.keyClicks(lab.keys("9").window.focusWidget(), "9")
    lab.window.save(tmp_path / "work.rlab")
    assert engine.open_document(tmp_path / "work.rlab").dataset.y[0] == 99


def test_saving_in_the_middle_of_a_spray_repeats_no_point(lab, tmp_path):
    lab.tool("spray").send(PRESS, lab.pixel(2, 2))
    lab.window.save(tmp_path / "work.rlab")
    lab.send(MOVE, lab.pixel(5, 5))
    lab.send(RELEASE, lab.pixel(5, 5))
    assert len(np.unique(lab.settle().points, axis=0)) == len(lab.points) > 0


def test_undoing_a_lesson_step_turns_its_words_back_too(lab):
    dock, view = lab.open(bundled_lessons()[2][1]).window.lesson, lab.canvas.lens.view
    first = dock.title.text()
    lab.click(view.left + 0.3, view.top - 0.3).press(dock.next)
    assert dock.title.text() != first
    lab.keys("Ctrl+Z")
    assert dock.title.text() == first


def test_typed_commas_are_read_only_where_they_are_plain():
    assert [typed_number(text) for text in ("2,5", "0,125", "1,234.5", "1,234,567", "−1 500")] == [
        2.5,
        0.125,
        1234.5,
        1234567,
        -1500,
    ]
    with pytest.raises(engine.CannotRead, match=r"12000 or 12\.000"):
        typed_number("12,000")
