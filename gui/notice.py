"""The slim bar above the canvas, for news that needs no dialog."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.theme import Appearance, mixed
from gui.widgets import button, close_button, configured, plain_label, plain_tip, row

LONGEST = 420


class Notice(QWidget):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        configured(self, accessibleName="Notice")
        self._appearance = appearance
        self.is_trouble = False
        self.label = plain_label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._buttons = row()
        dismiss = close_button("Dismiss", self.hide)
        layout = row(self.label, self._buttons, dismiss)
        layout.setStretch(0, 1)
        layout.setContentsMargins(10, 3, 3, 3)
        layout.setSpacing(6)
        self.setLayout(layout)
        self.hide()

    def tell(
        self, text: str, actions: Mapping[str, Callable[[], object]] | None = None, trouble: bool = False
    ) -> None:
        self.is_trouble = trouble
        self.label.setText(text if len(text) <= LONGEST else text[:LONGEST] + "…")
        self.setToolTip(plain_tip(text))
        self.setAccessibleDescription(text)
        while (item := self._buttons.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        for name, action in (actions or {}).items():
            self._buttons.addWidget(button(name, action))
        self.setVisible(bool(text))
        self.update()

    def warn(self, text: str) -> None:
        self.tell(text, trouble=True)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._appearance.theme
        with QPainter(self) as painter:
            painter.fillRect(
                self.rect(), mixed(theme.paper, theme.warning if self.is_trouble else theme.accent, 0.11)
            )
