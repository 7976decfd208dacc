"""Works the real window with mouse and key events, as a user would."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

import gui
from engine.analysis.generate import Recipe
from engine.study.setup import Columns, Setup
from engine.study.sheet import Sheet, numeric_table
from engine.study.study import Study

LEFT, RIGHT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.NoButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
PRESS, MOVE, RELEASE = QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.MouseButtonRelease


def pause(milliseconds):
    """Runs the event loop. Unlike QTest.qWait, it lets the workers run too."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        pause(1)


class Driver:
    def __init__(self):
        self.window = gui.MainWindow()
        self.bench, self.canvas = self.window.bench, self.window.canvas
        self.document = self.bench.document
        self.window.show()
        self.activate()
        self.settle()

    def activate(self):
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window)

    def close(self):
        for box in self.window.findChildren(QMessageBox):
            box.close()
        self.window.close_without_asking()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @property
    def frame(self):
        return self.bench.fitter.frame

    @property
    def points(self):
        return np.column_stack([self.window.dataset.x, self.window.dataset.y])

    @property
    def legend(self):
        return {entry.method: entry.sentence for entry in self.canvas.legend.entries}

    def settle(self, seconds=60):
        def is_calm():
            QApplication.processEvents()
            QApplication.processEvents()
            return self.bench.fitter.is_idle and not self.bench.tasks.busy

        wait_until(is_calm, seconds)
        return self

    def load(self, x, y, *methods, names=("x", "y")):
        sheet = Sheet.of(numeric_table(dict(zip(names, (x, y), strict=True))))
        self.document.load(Study(sheet, Setup(methods=methods or ("ols",))))
        return self.settle()

    def generate(self, *methods, **recipe):
        recipe = Recipe(**recipe)
        columns = Columns(tuple(range(recipe.predictors)), recipe.predictors)
        self.document.load(Study(Sheet.generated(recipe), Setup(columns, methods or ("ols",))))
        return self.settle()

    def open(self, path):
        self.window.open(path)
        return self.settle()

    def set(self, method, **values):
        for name, value in values.items():
            self.document.update(self.document.setup.with_value(method, name, value))
        return self.settle()

    def panel(self, name):
        if self.window.drawer.current != name:
            buttons = self.window.drawer.buttons
            QTest.mouseClick(buttons.widgetForAction(self.window.drawer.switches[name]), LEFT)
        self.settle()
        return self.window.drawer.open_panel(name)

    def tool(self, name):
        toolbar = self.window.toolbar
        QTest.mouseClick(toolbar.widgetForAction(toolbar.tools[name]), LEFT)
        return self

    def command(self, text):
        self.window.menus.named[text].trigger()
        return self.settle()

    def press(self, widget):
        QTest.mouseClick(widget, LEFT)
        return self.settle()

    def keys(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
            self.settle()
        return self

    def type_into(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        return self.settle()

    def answer(self, button):
        (box,) = [box for box in self.window.findChildren(QMessageBox) if box.isVisible()]
        self.press(box.button(button))

    def pixel(self, x, y, plot=None):
        plot = plot or self.canvas
        return plot.viewportTransform().map(plot.box.mapViewToScene(QPointF(x, y)))

    def send(self, kind, place, button=LEFT, modifiers=PLAIN, plot=None):
        """`button` is the one that is down, or going down or up."""
        viewport = (plot or self.canvas).viewport()
        changed, held = NONE if kind == MOVE else button, NONE if kind == RELEASE else button
        event = QMouseEvent(kind, place, viewport.mapToGlobal(place), changed, held, modifiers)
        QApplication.sendEvent(viewport, event)

    def drag(self, *places, button=LEFT, modifiers=PLAIN, plot=None, release=True):
        pixels = [self.pixel(*place, plot) for place in places]
        (plot or self.canvas).setFocus()
        self.send(PRESS, pixels[0], button, modifiers, plot)
        for pixel in pixels[1:]:
            self.send(MOVE, pixel, button, modifiers, plot)
        if release:
            self.send(RELEASE, pixels[-1], button, modifiers, plot)
        return self.settle()

    def click(self, x, y, **how):
        return self.drag((x, y), **how)

    def hover(self, x, y):
        self.send(MOVE, self.pixel(x, y), NONE)
        return self.settle()

    def scroll(self, place, notches):
        turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(place, place, QPoint(), turn, NONE, PLAIN, phase, False)
        QApplication.sendEvent(self.canvas.viewport(), event)

    def ink_near(self, x, y, colour=None, reach=4):
        """How many pixels around a place have this colour or, by default, are neither paper nor grid."""
        centre, theme = self.pixel(x, y).toPoint(), self.canvas.theme
        rows, columns = (slice(at - reach, at + reach + 1) for at in (centre.y(), centre.x()))
        patch = pixels_of(self.canvas.viewport().grab().toImage())[rows, columns]
        gaps = np.abs(patch - (colour or theme.paper).getRgb()[:3]).max(axis=2)
        return int(np.count_nonzero(gaps < 45 if colour else gaps > 30))


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)
