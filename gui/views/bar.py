"""A strip under the canvas that holds one view's controls."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.study.setup import Overlay
from gui.bench import Bench
from gui.widgets import close_button


class OverlayBar(QWidget):
    """Shown while its overlay is switched on."""

    def __init__(self, bench: Bench, overlay: Overlay) -> None:
        super().__init__()
        self.bench, self._overlay = bench, overlay
        self.close_button = close_button("Close", self._switch_off)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()
        bench.document.changed.connect(self._follow_setup)

    @property
    def is_on(self) -> bool:
        return self._overlay in self.bench.document.setup.overlays

    def restart(self) -> None:
        """Called when the overlay is switched on or off."""

    def _switch_off(self) -> None:
        self.bench.document.show(self._overlay, False)
        self.bench.canvas.setFocus()

    def _follow_setup(self) -> None:
        if self.is_on == self.isHidden():
            self.setVisible(self.is_on)
            self.restart()
