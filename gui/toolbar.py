"""The tools, and the choice of columns."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QCheckBox, QComboBox, QSizePolicy, QToolBar, QToolButton, QWidget

from engine.files.table import Kind
from gui.bench import Bench
from gui.canvas.canvas import why_not_editable
from gui.canvas.tools import TOOLS
from gui.dialogs import PredictorsDialog
from gui.widgets import choice, configured, icon, offer, plain_label, row

SEVERAL, CHOSEN = -1, -2
LONGEST_NAME = 16


class Toolbar(QToolBar):
    def __init__(self, bench: Bench) -> None:
        super().__init__("Tools", movable=False)
        configured(self, objectName="tools")
        self._bench = bench
        self._shown: object = None
        self._icons: dict[QAction, str] = {}
        self._bare: list[QAction] = []
        self.tools: dict[str, QAction] = {}
        group = QActionGroup(self)
        for number, (name, tool) in enumerate(TOOLS.items(), start=1):
            action = self.tools[name] = QAction(tool.name, group, checkable=True)
            action.setShortcut(str(number))
            action.triggered.connect(lambda checked=False, name=name: bench.canvas.use_tool(name))
            self.add(action, name)
        self.addSeparator()
        self.x_box, self.y_box = (
            _column_box("x column", self._choose_x),
            _column_box("y column", self._choose_y),
        )
        self.along = _column_box("Along the canvas", self._choose_along)
        self.log_x, self.log_y = (
            configured(QCheckBox("log"), accessibleName="Log x"),
            configured(QCheckBox("log"), accessibleName="Log y"),
        )
        for box, name in ((self.log_x, "log_x"), (self.log_y, "log_y")):
            box.setToolTip("Fit the base-10 logs of this column")
            box.clicked.connect(lambda on, name=name: self._change(**{name: on}))
        chooser = QWidget()
        chooser.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        chooser.setLayout(
            row(
                plain_label(" x"),
                self.x_box,
                self.log_x,
                plain_label("  y"),
                self.y_box,
                self.log_y,
                self.along,
                None,
            )
        )
        self.addWidget(chooser)
        bench.document.changed.connect(self._follow)
        bench.canvas.tool_changed.connect(self._follow)
        bench.appearance.changed.connect(self._restyle)
        self._follow()

    def add(self, action: QAction, icon_name: str, with_text: bool = True) -> None:
        self.addAction(action)
        self._icons[action] = icon_name
        action.setIconVisibleInMenu(False)
        self._bare += [] if with_text else [action]
        self._restyle()

    def _restyle(self) -> None:
        theme = self._bench.appearance.theme
        self.setIconSize(QSize(20, 20) * theme.text_scale)
        for action, name in self._icons.items():
            action.setIcon(icon(name, theme.ink))
        # Larger text needs the room for the columns' names.
        styles = Qt.ToolButtonStyle
        self.setToolButtonStyle(
            styles.ToolButtonIconOnly if theme.scale > 1 else styles.ToolButtonTextBesideIcon
        )
        for action in self._bare:
            if isinstance(made := self.widgetForAction(action), QToolButton):
                made.setToolButtonStyle(styles.ToolButtonIconOnly)

    def _follow(self) -> None:
        canvas, setup, table = (
            self._bench.canvas,
            self._bench.document.setup,
            self._bench.document.sheet.table,
        )
        usable = [
            (column.name[:80], index)
            for index, column in enumerate(table.columns)
            if column.kind is not Kind.TEXT
        ]
        shown = (usable, setup.columns, setup.against, canvas.tool)
        if shown == self._shown:
            return
        self._shown, chosen, several = shown, setup.columns, not canvas.is_editable
        extra = [(f"{len(chosen.x)} columns", CHOSEN)] * several + [("Several…", SEVERAL)] * (len(usable) > 2)
        offer(self.x_box, extra + usable, CHOSEN if several else chosen.x[0])
        offer(self.y_box, usable, chosen.y)
        along = [
            ("against predicted", None),
            *((f"against {name}", index) for name, index in usable if index in chosen.x),
        ]
        offer(self.along, along, setup.against)
        self.along.setVisible(several)
        for box, logged, used in (
            (self.log_x, chosen.log_x, chosen.x),
            (self.log_y, chosen.log_y, [chosen.y]),
        ):
            box.setChecked(logged)
            box.setEnabled(any(table.columns[index].kind is Kind.NUMBER for index in used))
        for menu in (self.x_box, self.y_box, self.along):
            menu.setMinimumContentsLength(min(LONGEST_NAME, max(3, len(menu.currentText()))))
            menu.view().setMinimumWidth(menu.view().sizeHintForColumn(0) + 24)
        for name, action in self.tools.items():
            tool, key = TOOLS[name], action.shortcut().toString()
            action.setEnabled(not (several and tool.only_adds))
            action.setChecked(tool is canvas.tool)
            action.setToolTip(f"{tool.hint} ({key})" if action.isEnabled() else why_not_editable(setup))
        if several and canvas.tool.only_adds:
            canvas.use_tool("select")

    def _change(self, **changes: Any) -> None:
        document = self._bench.document
        document.update(document.setup.with_columns(replace(document.setup.columns, **changes)))

    def _choose_x(self, index: int) -> None:
        chosen = self._bench.document.setup.columns
        if index == SEVERAL:
            PredictorsDialog(self, self._bench.document).open()
        elif index != CHOSEN:
            self._change(x=(index,), y=chosen.x[0] if index == chosen.y else chosen.y)
        self._shown = None
        self._follow()

    def _choose_y(self, index: int) -> None:
        chosen = self._bench.document.setup.columns
        self._change(x=tuple(chosen.y if each == index else each for each in chosen.x), y=index)

    def _choose_along(self, index: int | None) -> None:
        self._bench.document.update(replace(self._bench.document.setup, against=index))


def _column_box(name: str, chosen: Callable[[Any], None]) -> QComboBox:
    box = choice(name, chosen)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setIconSize(QSize(0, 0))
    box.setMaxVisibleItems(25)
    return box
