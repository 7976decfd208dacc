"""The list of methods, with the one in focus explained and adjustable."""

import re

from PySide6.QtCore import QLineF, QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent, QMouseEvent, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDockWidget,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from engine import METHODS, Fit, describe
from engine.method import Group
from gui.bench import Bench
from gui.docks.parameter import Control, control_for
from gui.document import Document
from gui.theme import Theme
from gui.widgets import column, configured, embolden, plain_label, plain_tip

NAME = Qt.ItemDataRole.UserRole
WIDTH = 290


class MethodList(QListWidget):
    """A click on a box ticks or unticks. A click on a name ticks it and puts it in focus."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        configured(self, accessibleName="Methods", frameShape=QFrame.Shape.NoFrame)
        self._document = document
        self.items_by_name: dict[str, QListWidgetItem] = {}
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        for group in Group:
            QListWidgetItem(group.value.upper(), self).setFlags(Qt.ItemFlag.NoItemFlags)
            for method in (method for method in METHODS.values() if method.group is group):
                item = self.items_by_name[method.name] = QListWidgetItem(method.title, self)
                item.setData(NAME, method.name)
                item.setToolTip(plain_tip(method.summary))
                item.setCheckState(Qt.CheckState.Unchecked)
        self.itemChanged.connect(self._follow_tick)

    def show_setup(self, theme: Theme) -> None:
        setup = self._document.setup
        self.blockSignals(True)
        self.setIconSize(QSize(round(36 * theme.text_scale), 8))
        for item in map(self.item, range(self.count())):
            name = item.data(NAME)
            item.setSizeHint(QSize(100, round((21 if name else 19) * theme.text_scale)))
            item.setFont(
                theme.font(
                    (1 if name else 0.8) * theme.text_scale / theme.scale, bold=name in (None, setup.focus)
                )
            )
            if name is None:
                item.setForeground(theme.muted)
                item.setTextAlignment(Qt.AlignmentFlag.AlignBottom)
                continue
            item.setIcon(_swatch(theme, name))
            item.setCheckState(Qt.CheckState.Checked if name in setup.methods else Qt.CheckState.Unchecked)
            item.setBackground(theme.highlight if name == setup.focus else theme.paper)
        self.blockSignals(False)
        self.updateGeometry()
        if setup.focus:
            self.setCurrentItem(self.items_by_name[setup.focus])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scrollToItem(self.currentItem())

    def sizeHint(self) -> QSize:
        return QSize(WIDTH, sum(self.item(row).sizeHint().height() for row in range(self.count())) + 6)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        before = self._document.setup
        super().mouseReleaseEvent(event)
        if self._document.setup is before:
            self._focus_on(self.itemAt(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._focus_on(self.currentItem())
        else:
            super().keyPressEvent(event)

    def _focus_on(self, item: QListWidgetItem | None) -> None:
        if item and (name := item.data(NAME)):
            self._document.update(self._document.setup.focused_on(name))

    def _follow_tick(self, item: QListWidgetItem) -> None:
        if item.checkState() == Qt.CheckState.Checked:
            self._focus_on(item)
        else:
            self._document.update(self._document.setup.without(item.data(NAME)))


class MethodPage(QWidget):
    """One method's sentence, formula, parameters and notes."""

    def __init__(self, document: Document, name: str) -> None:
        super().__init__()
        method = METHODS[name]
        self._document, self._name = document, name
        self.controls: dict[str, Control] = {
            p.name: control_for(document, name, p) for p in method.parameters
        }
        self.notes = plain_label(wrap=True)
        self.notes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._more = configured(
            QToolButton(autoRaise=True, arrowType=Qt.ArrowType.RightArrow),
            text="More settings",
            checkable=True,
        )
        self._more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._more.setIconSize(QSize(8, 8))
        self._more.toggled.connect(self._show_more)
        self._advanced = QWidget(visible=False)
        self._advanced.setLayout(column(*(c for c in self.controls.values() if c.parameter.advanced)))
        title = plain_label(method.title)
        embolden(title)
        texts = (
            plain_label(method.summary, wrap=True),
            plain_label(_unbroken(method.formula), wrap=True, muted=True),
        )
        basic = (control for control in self.controls.values() if not control.parameter.advanced)
        self.setLayout(column(title, *texts, *basic, self.notes, self._more, self._advanced, None, margin=10))
        given = document.setup.parameters.get(name, {})
        self._more.setChecked(
            any(p.advanced and given.get(p.name, p.default) != p.default for p in method.parameters)
        )

    def show_values(self, bench: Bench) -> None:
        frame = bench.fitter.frame
        if frame is None:
            return
        outcome, data = frame.outcomes.get(self._name), frame.split.data
        fit = outcome.fit if outcome else None
        for control in self.controls.values():
            control.setVisible(control.parameter.matters(data))
            control.show_value(fit, frame.ranges if frame.setup.focus == self._name else {})
        self._more.setVisible(any(c.parameter.advanced and not c.isHidden() for c in self.controls.values()))
        notes = "\n\n".join(_notes(fit)) if fit and not frame.request.cues.concealed else ""
        self.notes.setText(notes)
        self.notes.setVisible(bool(notes))

    def _show_more(self, shown: bool) -> None:
        self._advanced.setVisible(shown)
        self._more.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)


class MethodsDock(QDockWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__("Methods")
        configured(self, objectName="methods")
        self._bench = bench
        self._shown: object = None
        self._focus: str | None = ""
        self.list = MethodList(bench.document)
        self.page: MethodPage | None = None
        self._scroller = configured(
            QScrollArea(widgetResizable=True),
            frameShape=QFrame.Shape.NoFrame,
            focusPolicy=Qt.FocusPolicy.NoFocus,
        )
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        body, layout = QWidget(), column(self.list, self._scroller)
        layout.setSpacing(0)
        layout.setStretch(1, 1)
        body.setLayout(layout)
        self.setWidget(body)
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.setTitleBarWidget(QWidget())
        bench.document.changed.connect(self._follow_setup)
        bench.appearance.changed.connect(self._follow_setup)
        bench.appearance.changed.connect(bench.fitter.refresh)
        bench.fitter.framed.connect(self._follow_frame)
        self._follow_setup()

    def _follow_setup(self) -> None:
        setup, theme = self._bench.document.setup, self._bench.appearance.theme
        if self._shown != (setup.methods, theme):
            self._shown = (setup.methods, theme)
            self.list.show_setup(theme)
            self.setMinimumWidth(round(250 * theme.text_scale))
            self._scroller.setMinimumHeight(round(250 * theme.text_scale))
        if self._focus != setup.focus:
            self._focus = setup.focus
            self.page = MethodPage(self._bench.document, setup.focus) if setup.focus else None
            if old := self._scroller.takeWidget():
                old.deleteLater()
            self._scroller.setWidget(self.page or plain_label("  Tick a method to fit it.", muted=True))
            self._follow_frame()

    def _follow_frame(self) -> None:
        if self.page:
            self.page.show_values(self._bench)


def _notes(fit: Fit) -> list[str]:
    terms = fit.penalised_terms or {}
    if len(terms) < 2 or fit.data.width > 1:
        return list(fit.notes)
    listed = ",  ".join(
        f"{name[:24]}\u00a0=\u00a0{describe.number(value, 2)}" for name, value in terms.items()
    )
    return [*fit.notes, f"Weights of z, the standardised x:  {listed}"]


def _unbroken(formula: str) -> str:
    """Lets a line break between factors, but not inside |y − ŷ|."""
    return re.sub(r"\|(?=\S)", "|\u2060", formula).replace(")·", ")·\u200b").replace(" − ", "\u00a0−\u00a0")


def _swatch(theme: Theme, method: str) -> QIcon:
    pixmap = QPixmap(round(72 * theme.text_scale), 16)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.pen_of(method, 4 * theme.text_scale / theme.scale))
        painter.drawLine(QLineF(4, 8, pixmap.width() - 4, 8))
    return QIcon(pixmap)
