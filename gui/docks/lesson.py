"""The side panel that walks through a lesson."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QDockWidget, QFrame, QScrollArea, QWidget

from engine.study.lesson import Lesson
from gui.bench import Bench
from gui.docks.drawer import Drawer
from gui.document import Turn
from gui.widgets import button, close_button, column, configured, embolden, plain_label, row


class LessonDock(QDockWidget):
    def __init__(
        self, bench: Bench, drawer: Drawer, unless_unsaved: Callable[[Callable[[], None]], None]
    ) -> None:
        super().__init__("Lesson")
        configured(self, objectName="lesson")
        self._bench, self._drawer, self._unless_unsaved = bench, drawer, unless_unsaved
        self.lesson: Lesson | None = None
        self.number = 0
        self._staging = False
        self.heading, self.title = plain_label(wrap=True, muted=True), plain_label(wrap=True)
        self.text, self.task = plain_label(wrap=True), plain_label(wrap=True)
        embolden(self.title)
        self.task.setMargin(8)
        self.task.setAutoFillBackground(True)
        self.task.setBackgroundRole(QPalette.ColorRole.Base)
        self.task.setFrameShape(QFrame.Shape.StyledPanel)
        self.back = button("Back", lambda: self.go_to(self.number - 1))
        self.next = button("Next", lambda: self.go_to(self.number + 1))
        self._count = plain_label(muted=True)
        leave = close_button("End the lesson", self.end)
        page = QWidget()
        page.setLayout(column(self.title, self.text, self.task, None))
        self._scroller = configured(
            QScrollArea(widgetResizable=True), frameShape=QFrame.Shape.NoFrame, accessibleName="Lesson text"
        )
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setWidget(page)
        body, top = QWidget(), row(self.heading, leave)
        top.setStretch(0, 1)
        body.setLayout(
            column(top, self._scroller, row(self.back, None, self._count, None, self.next), margin=10)
        )
        self.setWidget(body)
        self.setTitleBarWidget(QWidget())
        self.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.hide()
        bench.document.loaded.connect(self._end_if_displaced)
        bench.appearance.changed.connect(self._resize)
        self._resize()

    def begin(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.heading.setText(lesson.title)
        self.show()
        self._stage(0)
        self.next.setFocus()

    def go_to(self, number: int) -> None:
        if self.lesson is None or number >= len(self.lesson.steps):
            self.end()
        elif self._bench.document.path:
            # Once saved, the lesson's data have become the user's own work.
            self._unless_unsaved(lambda: self._stage(number))
        else:
            self._stage(number, undoably=self._bench.document.modified)

    def end(self) -> None:
        self.lesson = None
        self.hide()

    def _stage(self, number: int, undoably: bool = False) -> None:
        if self.lesson is None:
            return
        step, document = self.lesson.steps[number], self._bench.document
        back, self._staging = self._turn_to(self.lesson, number), True
        if undoably:
            document.replace("Go to a lesson step", step.study, also=back)
        else:
            document.load(step.study)
        self._staging = False
        document.select(step.selection)
        self._bench.canvas.use_tool(step.tool)
        if panel := self._drawer.open_panel(step.panel):
            panel.prepare_for(step)

    def _turn_to(self, lesson: Lesson, number: int) -> Turn:
        """Shows a step's words, unless its lesson has ended, and returns the way back."""
        back = partial(self._turn_to, lesson, self.number)
        if lesson is not self.lesson:
            return partial(self._turn_to, lesson, number)
        self.number, step, count = number, lesson.steps[number], len(lesson.steps)
        self.title.setText(step.title)
        self.text.setText(step.text)
        self.task.setText(f"Try it: {step.task}")
        self.task.setVisible(bool(step.task))
        self._count.setText(f"{number + 1} of {count}")
        self.back.setEnabled(number > 0)
        self.next.setText("Next" if number + 1 < count else "Finish")
        self._scroller.verticalScrollBar().setValue(0)
        return back

    def _end_if_displaced(self) -> None:
        if not self._staging:
            self.end()

    def _resize(self) -> None:
        self.setMinimumWidth(round(235 * self._bench.appearance.theme.text_scale))
