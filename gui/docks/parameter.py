"""A control for any declared parameter."""

import math
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSlider, QToolButton, QToolTip, QWidget

from engine import Fit, describe
from engine.errors import Trouble
from engine.parameters import Parameter, Value
from gui.document import Document
from gui.entry import typed_number
from gui.widgets import choice, column, configured, offer, plain_label, plain_tip, row

STEPS = 200
Ranges = Mapping[str, tuple[float, float]]


class Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the dock must not change a value on the way."""
        event.ignore()


class Control(QWidget):
    def __init__(self, document: Document, method: str, parameter: Parameter) -> None:
        super().__init__()
        configured(self, toolTip=plain_tip(parameter.help))
        self.document, self.method, self.parameter = document, method, parameter

    @property
    def given(self) -> Value:
        return self.document.setup.parameters.get(self.method, {}).get(self.parameter.name)

    def set(self, value: Value) -> None:
        self.document.update(self.document.setup.with_value(self.method, self.parameter.name, value))

    def show_value(self, fit: Fit | None, ranges: Ranges) -> None:
        raise NotImplementedError

    def value_in_use(self, fit: Fit | None) -> Value:
        if self.given is not None:
            return self.given
        automatic = fit and self.parameter.default is None
        return fit.parameters[self.parameter.name] if fit and automatic else self.parameter.default


class Switch(Control):
    def __init__(self, document: Document, method: str, parameter: Parameter) -> None:
        super().__init__(document, method, parameter)
        self.box = QCheckBox(parameter.label)
        self.box.clicked.connect(self.set)
        self.setLayout(row(self.box))

    def show_value(self, fit: Fit | None, ranges: Ranges) -> None:
        self.box.setChecked(bool(self.value_in_use(fit)))


class Menu(Control):
    def __init__(self, document: Document, method: str, parameter: Parameter) -> None:
        super().__init__(document, method, parameter)
        self.box = choice(parameter.label, self.set)
        self.setLayout(row(plain_label(parameter.label), None, self.box))

    def show_value(self, fit: Fit | None, ranges: Ranges) -> None:
        offer(
            self.box, ((each.capitalize(), each) for each in self.parameter.choices), self.value_in_use(fit)
        )


class Dial(Control):
    """A slider and a typed value, with a button that hands the value back to the method."""

    def __init__(self, document: Document, method: str, parameter: Parameter) -> None:
        super().__init__(document, method, parameter)
        self._low = self._high = 1.0
        self._value: Value = None
        self._look: object = None
        self.slider = configured(Slider(Qt.Orientation.Horizontal), accessibleName=parameter.label)
        self.slider.valueChanged.connect(self._slide)
        self.field = configured(
            QLineEdit(alignment=Qt.AlignmentFlag.AlignRight), accessibleName=f"{parameter.label}, typed"
        )
        self.field.editingFinished.connect(self._type)
        self.unset = configured(
            QToolButton(),
            text=parameter.unset,
            checkable=True,
            accessibleName=f"{parameter.label}: {parameter.unset}",
        )
        self.unset.clicked.connect(self._switch)
        heading = row(plain_label(parameter.label), None, self.unset, self.field)
        layout = column(heading, self.slider)
        layout.setSpacing(1)
        heading.setSpacing(4)
        self.setLayout(layout)
        self.unset.setVisible(parameter.default is None)

    def show_value(self, fit: Fit | None, ranges: Ranges) -> None:
        self._value = value = self.value_in_use(fit)
        if self._look != (self.given is None, self.palette()):
            self._show_whether_set()
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 9))
        text = (
            "" if value is None else describe.number(float(value)) if self.given is None else f"{value:.12g}"
        )
        if not self.field.isModified() and text != self.field.text():
            self.field.setText(text)
            self.field.setCursorPosition(0)
        self.slider.setEnabled(self.parameter.name in ranges)
        if self.parameter.name in ranges and not self.slider.isSliderDown():
            self._low, self._high = ranges[self.parameter.name]
            position = self._position(value) if isinstance(value, int | float) else 0
            self.slider.blockSignals(True)
            self.slider.setMaximum(round(self._high - self._low) if self._counts_by_ones else STEPS)
            self.slider.setPageStep(max(1, self.slider.maximum() // 10))
            # Several positions may round to one value, and the arrow keys must get past them.
            if value is None or self._value_at(self.slider.value()) != value:
                self.slider.setValue(position)
            self.slider.blockSignals(False)

    def _show_whether_set(self) -> None:
        """A value that the method chose is grey, beside a lit button."""
        self._look, palette, role = (self.given is None, self.palette()), self.palette(), QPalette.ColorRole
        self.unset.setChecked(self.given is None)
        if self.given is None and self.parameter.default is None:
            palette.setColor(role.Text, palette.color(role.PlaceholderText))
            palette.setColor(role.Button, palette.color(role.Highlight))
            palette.setColor(role.ButtonText, palette.color(role.HighlightedText))
        self.field.setPalette(palette)
        self.unset.setPalette(palette)

    @property
    def _counts_by_ones(self) -> bool:
        return self.parameter.kind is int and self._high - self._low <= (40 if self.parameter.log else STEPS)

    def _warp(self, value: float) -> float:
        return math.log(max(value, 1e-300)) if self.parameter.log and not self._counts_by_ones else value

    def _position(self, value: float) -> int:
        low, high = self._warp(self._low), self._warp(self._high)
        share = min(max((self._warp(value) - low) / (high - low), 0), 1) if high > low else 0
        return round(share * (self._high - self._low if self._counts_by_ones else STEPS))

    def _value_at(self, position: int) -> float:
        low, high = self._warp(self._low), self._warp(self._high)
        warped = low + (high - low) * position / max(self.slider.maximum(), 1)
        return self.parameter.nearest(
            math.exp(warped) if self.parameter.log and not self._counts_by_ones else warped
        )

    def _slide(self, position: int) -> None:
        self.field.setModified(False)
        self.set(self._value_at(position))

    def _type(self) -> None:
        if not self.field.isModified():
            return
        text = self.field.text().strip()
        self.field.setModified(False)
        try:
            self.set(None if text in ("", self.parameter.unset) else typed_number(text))
        except Trouble as reason:
            QToolTip.showText(
                self.field.mapToGlobal(self.field.rect().bottomLeft()), plain_tip(str(reason)), self
            )
            self.field.setText("" if self._value is None else describe.setting(self._value))

    def _switch(self, unset: bool) -> None:
        self.set(
            None if unset else self._value_at(self.slider.value()) if self._value is None else self._value
        )


def control_for(document: Document, method: str, parameter: Parameter) -> Control:
    kind = Switch if parameter.kind is bool else Menu if parameter.kind is str else Dial
    return kind(document, method, parameter)
