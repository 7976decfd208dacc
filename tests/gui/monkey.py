"""A seeded random user. For a long run: python -m tests.gui.monkey ACTIONS [SEED]"""

import gc
import os
import random
import sys
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QMessageBox,
    QSlider,
    QSpinBox,
    QWidget,
)

import engine
from engine.analysis.generate import OUTLIER_KINDS, SHAPES, Recipe
from engine.study.lesson import bundled_lessons
from engine.study.samples import samples
from engine.study.setup import Columns, Setup
from engine.study.sheet import Sheet
from engine.study.study import Study
from gui.docks.drawer import PANELS
from gui.plot.plot import Plot
from tests.gui.driver import LEFT, MOVE, NONE, PLAIN, PRESS, RELEASE, RIGHT, SHIFT, Driver, pause

KEYS = [
    getattr(Qt.Key, f"Key_{name}")
    for name in ("Left", "Right", "Up", "Down", "Return", "Space", "Escape", "BracketLeft", "PageDown")
]
WEIGHTS = {
    "gesture": 40,
    "hover": 12,
    "scroll": 4,
    "key": 16,
    "command": 28,
    "undo": 12,
    "tool": 10,
    "method": 14,
    "control": 28,
    "panel": 6,
    "cell": 2,
    "columns": 4,
    "generate": 2,
    "open": 2,
    "leave": 1,
}
TYPED = [
    "0",
    "1",
    "3",
    "0.01",
    "2,5",
    "-4",
    "1e9",
    "1e-200",
    "1e300",
    "nan",
    "",
    "abc",
    "2020-02-30",
    "2021-05-06",
]
MESSY = "when;name;a;b\n" + "".join(
    f"2021-05-{day:02};<b>{day};{day % 7},5;{'?' if day == 4 else day**2 - 30}\n" for day in range(1, 20)
)


class Monkey:
    def __init__(self, lab, seed, folder):
        self.lab, self.window, self.document = lab, lab.window, lab.document
        self.random, self.folder = random.Random(seed), folder
        self.start = self.document.sheet
        self.document.loaded.connect(self._note_start)
        (folder / "messy.csv").write_text(MESSY)
        self.commands = [
            action
            for text, action in self.window.menus.named.items()
            if not text.endswith("…")
            and text not in ("Quit", "Save", "Shortcuts", "About Regression Lab", "Cancel long jobs")
        ]
        self.actions = [getattr(self, name) for name in WEIGHTS]

    def run(self, count):
        """Does not wait for the workers between actions, so that results arrive at awkward moments."""
        for _ in range(count):
            self.random.choices(self.actions, list(WEIGHTS.values()))[0]()
            if self.random.random() < 0.6:
                pause(self.random.choice([0, 0, 1, 5]))
            for box in self.window.findChildren(QMessageBox):
                if box.isVisible():
                    box.button(
                        self.random.choice(
                            [QMessageBox.StandardButton.Discard, QMessageBox.StandardButton.Cancel]
                        )
                    ).click()
        self.check()

    def check(self):
        self.window.filing.reading.stop()
        for box in self.window.findChildren(QMessageBox):
            box.close()
        self.lab.canvas.end_gesture()
        self.document.commit()
        self._come_to_rest()
        self._check_fits()
        while self.document.history.canUndo():
            self.document.undo()
        self._come_to_rest()
        sheet = self.document.sheet
        assert np.array_equal(sheet.marks, self.start.marks)
        for now, then in zip(sheet.table.columns, self.start.table.columns, strict=True):
            assert now.values.tobytes() == then.values.tobytes() and (
                now.text is None or now.text.equals(then.text)
            )

    def _come_to_rest(self):
        """Views and panels may take minutes by nature, so they are closed first."""
        self.window.drawer.open_panel(None)
        self.document.update(replace(self.document.setup, overlays=frozenset()))
        try:
            self.lab.settle(180)
        except AssertionError as failure:
            failure.add_note(
                f"busy: {[task.label for task in self.lab.bench.tasks.busy]}, {self.document.setup}"
            )
            raise

    def _check_fits(self):
        data = Study(self.document.sheet, self.document.setup).dataset
        for name in self.document.setup.methods:
            try:
                expected = engine.fit(name, data, **self.document.setup.given(name, data)).fitted
            except engine.CannotFit:
                assert name not in self.window.fits
            else:
                np.testing.assert_allclose(
                    self.window.fits[name].fitted, expected, rtol=1e-6, atol=1e-5 * data.y_spread
                )

    def _note_start(self):
        self.start = self.document.sheet

    def _place(self, plot):
        frame = self.lab.frame
        if plot is self.lab.canvas and frame and len(frame.cloud.x) and self.random.random() < 0.4:
            at = self.random.randrange(len(frame.cloud.x))
            place = self.lab.pixel(frame.cloud.x[at], frame.cloud.y[at])
            if place.manhattanLength() < 5000:
                return place
        return QPointF(
            self.random.uniform(-20, plot.width() + 20), self.random.uniform(-20, plot.height() + 20)
        )

    def gesture(self):
        plots = [plot for plot in self.window.findChildren(Plot) if plot.isVisible()]
        plot = self.random.choice([self.lab.canvas, self.lab.canvas, *plots])
        how = self.random.choice([LEFT] * 5 + [RIGHT]), self.random.choice([PLAIN] * 5 + [SHIFT]), plot
        place = self._place(plot)
        self.lab.send(PRESS, place, *how)
        for _ in range(self.random.choice([0, 0, 1, 4])):
            self.lab.send(MOVE, place := self._place(plot), *how)
            self.random.choices([lambda: pause(0), self.key, self.command, self.undo], [20, 1, 1, 1])[0]()
        self.lab.send(RELEASE, place, *how)

    def hover(self):
        self.lab.send(MOVE, self._place(self.lab.canvas), NONE)

    def scroll(self):
        self.lab.scroll(self._place(self.lab.canvas), self.random.choice([-200, -5, -1, 1, 5, 200]))

    def key(self):
        modifiers = self.random.choice([PLAIN, PLAIN, SHIFT, Qt.KeyboardModifier.AltModifier])
        QTest.keyClick(self.lab.canvas, self.random.choice(KEYS), modifiers)

    def command(self):
        action = self.random.choice([*self.commands, self.window.menus.named["Fit view"]])
        if (
            action.iconText() not in ("New", "Clear", "Copy figure", "Dark", "Presentation mode")
            or self.random.random() < 0.2
        ):
            action.trigger()

    def undo(self):
        self.window.menus.named[self.random.choice(["Undo", "Undo", "Redo"])].trigger()

    def tool(self):
        self.random.choice(list(self.window.toolbar.tools.values())).trigger()

    def method(self):
        methods = self.document.setup.methods
        name = self.random.choice(methods if len(methods) > 3 else list(engine.METHODS))
        self.window.methods.list.items_by_name[name].setCheckState(
            Qt.CheckState.Unchecked if name in methods else Qt.CheckState.Checked
        )

    def control(self):
        places = (
            self.window.methods,
            self.window.drawer,
            self.window.lesson,
            self.window.player,
            self.window.guess,
            self.window.toolbar,
        )
        kinds = (QSlider, QLineEdit, QComboBox, QSpinBox, QAbstractButton)
        widgets = [
            each
            for place in places
            for each in place.findChildren(QWidget)
            if isinstance(each, kinds) and each.isVisible() and each.isEnabled()
        ]
        widget = self.random.choice(widgets)
        if isinstance(widget, QSlider | QSpinBox):
            widget.setValue(self.random.randint(widget.minimum(), min(widget.maximum(), 200)))
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            QTest.keyClicks(widget, self.random.choice(TYPED))
            QTest.keyClick(widget, Qt.Key.Key_Return)
        elif isinstance(widget, QAbstractButton):
            widget.click()
        elif widget.count() and widget.itemText(index := self.random.randrange(widget.count())) != "Several…":
            widget.setCurrentIndex(index)
            widget.activated.emit(index)

    def panel(self):
        self.window.drawer.switches[self.random.choice(list(PANELS))].trigger()

    def cell(self):
        model = self.window.drawer.open_panel("data").model
        index = model.index(
            self.random.randrange(model.rowCount()), self.random.randrange(model.columnCount())
        )
        if model.flags(index) & Qt.ItemFlag.ItemIsEditable:
            model.setData(index, self.random.choice(TYPED))

    def columns(self):
        usable = [
            index for index, column in enumerate(self.document.sheet.table.columns) if column.text is None
        ]
        y, *x = self.random.sample(usable, self.random.randint(2, len(usable)))
        self.document.update(self.document.setup.with_columns(Columns(tuple(x), y)))

    def generate(self):
        pick = self.random.choice
        recipe = Recipe(
            pick(list(SHAPES)),
            pick([1, 3, 20, 60, 60, 6000]),
            pick([0, 0.5]),
            pick(range(99)),
            pick([0, 0.3]),
            pick(OUTLIER_KINDS),
            pick([1, 1, 2, 5]),
        )
        setup = Setup(
            Columns(tuple(range(recipe.predictors)), recipe.predictors), self.document.setup.methods
        )
        self.document.replace("Generate data", Study(Sheet.generated(recipe), setup))

    def open(self):
        paths = [
            self.folder / "messy.csv",
            self.folder / "saved.rlab",
            self.random.choice(bundled_lessons())[1],
        ]
        if self.random.random() < 0.25:
            self.window.filing.open_sample(self.random.choice(list(samples().values())))
        else:
            self.window.filing.open_safely(self.random.choice(paths))

    def leave(self):
        """Saves, or starts to close over unsaved work and thinks better of it."""
        if self.document.modified and self.random.random() < 0.5:
            self.window.close()
            for box in self.window.findChildren(QMessageBox):
                box.close()
        else:
            self.window.save(self.folder / "saved.rlab")


def resident_megabytes():
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 2**20


def long_run(actions, seed=0, stretch=250):
    faults = []
    sys.excepthook = lambda *fault: (faults.append(fault), sys.__excepthook__(*fault))
    warnings.simplefilter("ignore", DeprecationWarning)
    warnings.showwarning = lambda *warning: (faults.append(warning), print(*warning[:4]))
    sys.setswitchinterval(0.0005)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ["REGRESSION_LAB_HOME"] = folder
        app = QApplication([])
        monkey = Monkey(Driver(), seed, Path(folder))
        for done in range(stretch, actions + 1, stretch):
            monkey.run(stretch)
            if done % (20 * stretch) == 0:
                load = f"{resident_megabytes()} MB, {len(app.allWidgets())} widgets"
                print(f"{done:,} actions, {len(faults)} faults, {load}", flush=True)
        monkey.lab.close()
    return len(faults)


if __name__ == "__main__":
    sys.exit(min(1, long_run(*map(int, sys.argv[1:]))))
