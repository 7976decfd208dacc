"""The dialogs that choose predictors and generate data."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLayout,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from engine import CannotFit
from engine.analysis.generate import OUTLIER_KINDS, SHAPES, Recipe
from engine.files.table import Kind
from engine.study.setup import Columns, Overlay, Setup
from engine.study.sheet import Sheet
from engine.study.study import Study
from gui.bench import Bench
from gui.document import Document
from gui.tasks import Task
from gui.widgets import button, choice, column, configured, offer, plain_label, row

Button = QDialogButtonBox.StandardButton


class Question(QDialog):
    """A dialog with OK and Cancel, which is deleted once it is answered."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        configured(self, windowTitle=title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        buttons = self._buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.ok = buttons.button(Button.Ok)

    def lay_out(self, *parts: QWidget | QLayout) -> None:
        self.setLayout(column(*parts, self._buttons, margin=12))


class PredictorsDialog(Question):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Predictors")
        self._document, chosen = document, document.setup.columns
        self.list = configured(QListWidget(), accessibleName="x columns")
        self._items: dict[int, QListWidgetItem] = {}
        for index, each in enumerate(document.sheet.table.columns):
            if each.kind is not Kind.TEXT and index != chosen.y:
                item = self._items[index] = QListWidgetItem(each.name, self.list)
                item.setCheckState(Qt.CheckState.Checked if index in chosen.x else Qt.CheckState.Unchecked)
        self.list.itemChanged.connect(lambda item: self.ok.setEnabled(bool(self._ticked)))
        self.all = button("All", partial(self._tick_all, Qt.CheckState.Checked))
        self.lay_out(
            plain_label("Tick the x columns."),
            self.list,
            row(self.all, button("None", partial(self._tick_all, Qt.CheckState.Unchecked)), None),
        )

    @property
    def _ticked(self) -> tuple[int, ...]:
        return tuple(
            index for index, item in self._items.items() if item.checkState() == Qt.CheckState.Checked
        )

    def _tick_all(self, state: Qt.CheckState) -> None:
        for item in self._items.values():
            item.setCheckState(state)

    def accept(self) -> None:
        setup = self._document.setup
        self._document.update(setup.with_columns(replace(setup.columns, x=self._ticked)))
        super().accept()


class GenerateDialog(Question):
    def __init__(self, parent: QWidget, bench: Bench, task: Task) -> None:
        super().__init__(parent, "Generate data")
        self._document, self._task, self._say = bench.document, task, bench.canvas.told.emit
        last = bench.document.sheet.recipe or Recipe()
        self.shape, self.kind = (
            choice("Shape", self._suit_shape),
            choice("Kind of outlier", lambda kind: None),
        )
        offer(self.shape, ((shape.capitalize(), shape) for shape in SHAPES), last.shape)
        offer(self.kind, ((kind.capitalize(), kind) for kind in OUTLIER_KINDS), last.outlier_kind)
        self.points = configured(
            QSpinBox(minimum=1, maximum=10_000_000, value=last.size, singleStep=10), showGroupSeparator=True
        )
        self.noise = QDoubleSpinBox(maximum=100, singleStep=0.1, value=last.noise)
        self.share = QSpinBox(maximum=100, singleStep=5, suffix="%", value=round(100 * last.outlier_share))
        self.predictors = QSpinBox(minimum=1, maximum=500, value=last.predictors)
        self.predictors.setToolTip(
            "A plane uses the first three, and any other shape the first. The rest are useless."
        )
        self.seed = QSpinBox(maximum=2**31 - 1, value=min(last.seed, 2**31 - 1))
        self._trouble = plain_label(wrap=True)
        form = QFormLayout()
        fields = {
            "&Shape": self.shape,
            "&Points": self.points,
            "&Noise": self.noise,
            "O&utliers": self.share,
            "&Kind of outlier": self.kind,
            "P&redictors": self.predictors,
            "See&d": self.seed,
        }
        for label, field in fields.items():
            field.setAccessibleName(label.replace("&", ""))
            form.addRow(label, field)
        self.lay_out(form, self._trouble)

    def _suit_shape(self, shape: str) -> None:
        self.predictors.setValue(10 if shape == "plane" else 1)

    def accept(self) -> None:
        try:
            recipe = Recipe(
                self.shape.currentData(),
                self.points.value(),
                self.noise.value(),
                self.seed.value(),
                self.share.value() / 100,
                self.kind.currentData(),
                self.predictors.value(),
            )
        except CannotFit as reason:
            self._trouble.setText(str(reason))
            return
        old = self._document.setup
        setup = Setup(
            Columns(tuple(range(recipe.predictors)), recipe.predictors),
            old.methods,
            overlays=old.overlays - {Overlay.GUESS},
        )
        self._task.start(
            partial(_generated, recipe, setup), partial(self._document.replace, "Generate data"), self._say
        )
        super().accept()


def _generated(recipe: Recipe, setup: Setup) -> Study:
    return Study(Sheet.generated(recipe), setup)
