"""The bottom dock, and the row of buttons that open its panels."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QDockWidget, QStackedWidget, QToolBar, QWidget

from gui.bench import Bench
from gui.panels.breakdown import BreakdownPanel
from gui.panels.data import DataPanel
from gui.panels.diagnostics import DiagnosticsPanel
from gui.panels.panel import Panel
from gui.panels.paths import PathsPanel
from gui.panels.predict import PredictPanel
from gui.panels.results import ResultsPanel
from gui.panels.tuning import TuningPanel
from gui.panels.variance import VariancePanel
from gui.widgets import configured

PANELS: dict[str, type[Panel]] = {
    "data": DataPanel,
    "results": ResultsPanel,
    "diagnostics": DiagnosticsPanel,
    "breakdown": BreakdownPanel,
    "tuning": TuningPanel,
    "paths": PathsPanel,
    "variance": VariancePanel,
    "predict": PredictPanel,
}


class Drawer(QDockWidget):
    """Builds a panel when it is first opened."""

    def __init__(self, bench: Bench) -> None:
        super().__init__("Panels")
        configured(self, objectName="panels")
        self._bench = bench
        self._built: dict[str, Panel] = {}
        self.current: str | None = None
        self._stack = configured(QStackedWidget(), minimumHeight=215)
        self.setWidget(self._stack)
        self.setTitleBarWidget(QWidget())
        self.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.buttons = configured(QToolBar("Panels", movable=False), objectName="panel buttons")
        self.switches: dict[str, QAction] = {}
        group = QActionGroup(self, exclusionPolicy=QActionGroup.ExclusionPolicy.ExclusiveOptional)
        for number, (name, panel) in enumerate(PANELS.items(), start=1):
            action = self.switches[name] = QAction(panel.title, group, checkable=True, toolTip=panel.purpose)
            action.setShortcut(f"Ctrl+{number}")
            action.triggered.connect(partial(self._switch, name))
            self.buttons.addAction(action)
        self.hide()

    def open_panel(self, name: str | None) -> Panel | None:
        """None closes the drawer."""
        self.current = name
        for each, action in self.switches.items():
            action.setChecked(each == name)
        if name and name not in self._built:
            self._built[name] = PANELS[name](self._bench)
            self._stack.addWidget(self._built[name])
        if name:
            self._stack.setCurrentWidget(self._built[name])
        self.setVisible(name is not None)
        return self._built[name] if name else None

    def _switch(self, name: str, checked: bool = False) -> None:
        panel = self.open_panel(None if name == self.current else name)
        (panel or self._bench.canvas).setFocus()
