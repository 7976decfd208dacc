"""The bottom dock, and the row of buttons that open its panels."""

from functools import partial
from importlib import import_module

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QDockWidget, QStackedWidget, QToolBar, QWidget

from gui.bench import Bench
from gui.panels.panel import Panel
from gui.widgets import configured

# Each one's title and purpose. The panel "data" is `gui.panels.data.DataPanel`, and so on.
PANELS = {
    "data": ("Data", "See every row, and type exact values"),
    "results": ("Results", "Compare the ticked methods' errors and coefficients"),
    "diagnostics": ("Diagnostics", "Residuals, a normal Q-Q plot, and the rows that pull the fit"),
    "breakdown": ("Breakdown", "See how many outliers each method can stand"),
    "tuning": ("Tuning", "Find the value of a parameter that predicts unseen points best"),
    "paths": ("Paths", "See each coefficient shrink as the penalty grows"),
    "variance": ("Bias and variance", "Split the error into bias, variance and noise"),
    "predict": ("Predict", "Read each method's prediction at an x of your choice"),
}


class Drawer(QDockWidget):
    """Imports and builds a panel when it is first opened, to keep start-up short."""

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
        for number, (name, (title, purpose)) in enumerate(PANELS.items(), start=1):
            action = self.switches[name] = QAction(title, group, checkable=True, toolTip=purpose)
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
            kind = getattr(import_module(f"gui.panels.{name}"), f"{name.capitalize()}Panel")
            self._built[name] = kind(self._bench, PANELS[name][0])
            self._stack.addWidget(self._built[name])
        if name:
            self._stack.setCurrentWidget(self._built[name])
        self.setVisible(name is not None)
        return self._built[name] if name else None

    def _switch(self, name: str, checked: bool = False) -> None:
        panel = self.open_panel(None if name == self.current else name)
        (panel or self._bench.canvas).setFocus()
