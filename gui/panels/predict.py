"""Each ticked method's prediction at a typed or pinned x."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QFormLayout, QFrame, QLineEdit, QScrollArea, QWidget

from engine import METHODS, CannotRead, Fit, describe
from engine.arrays import Floats
from engine.study.split import Snapshot
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.entry import typed_value
from gui.panels.grid import Grid
from gui.panels.panel import Panel
from gui.widgets import configured, plain_label, row

Prediction = tuple[float, float | None]
"""The value and, where theory gives one, half the width of its 95% prediction interval."""


class PredictPanel(Panel):
    def __init__(self, bench: Bench, title: str) -> None:
        super().__init__(bench, title)
        self.fields: list[QLineEdit] = []
        self.grid = Grid("Predictions")
        self._names: tuple[str, ...] = ()
        self._pinned: float | None = None
        self._form = configured(QScrollArea(widgetResizable=True), frameShape=QFrame.Shape.NoFrame)
        layout = row(self._form, self.grid)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self.setLayout(layout)

    def say(self, message: str) -> None:
        self.grid.show_message(message)

    def follow(self, frame: Frame) -> None:
        snapshot, fits = frame.request.snapshot, frame.fits
        self._lay_out(snapshot)
        if not fits or frame.request.cues.concealed:
            self.fit_in_focus(frame)
            return
        means = frame.split.data.x_mean
        for field, index, mean in zip(self.fields, snapshot.columns.x, means, strict=True):
            field.setPlaceholderText(f"{_text(snapshot, index, mean)} (the mean)")
        probe = self.bench.document.setup.probe
        if probe != self._pinned and len(self.fields) == 1:
            self._pinned = probe
            self.fields[0].setText("" if probe is None else _text(snapshot, snapshot.columns.x[0], probe))
        query = self._query(snapshot, means)
        if query is not None and self.task.is_new((fits, query.tolist())):
            self.compute(partial(_predict, fits, query), partial(self._show, snapshot))

    def _lay_out(self, snapshot: Snapshot) -> None:
        names = tuple(snapshot.sheet.table.columns[index].name for index in snapshot.columns.x)
        if names == self._names:
            return
        self._names, self._pinned, page = names, None, QWidget()
        form = QFormLayout(page)
        self.fields = [configured(QLineEdit(), accessibleName=name) for name in names]
        for name, field in zip(names, self.fields, strict=True):
            form.addRow(plain_label(name[:32]), field)
            field.textEdited.connect(self._type)
        self._form.setWidget(page)
        self.setFocusProxy(self.fields[0])

    def _type(self) -> None:
        document = self.bench.document
        if len(self.fields) == 1:
            query = self._query(document.snapshot, np.array([np.nan]))
            self._pinned = None if query is None or np.isnan(query[0]) else float(query[0])
            document.update(replace(document.setup, probe=self._pinned))
        self.refresh()

    def _query(self, snapshot: Snapshot, means: Floats) -> Floats | None:
        """The typed row in plotted units, with means for the blanks. If there is none, the panel says why."""
        query = means.copy()
        for place, (field, index) in enumerate(zip(self.fields, snapshot.columns.x, strict=False)):
            if text := field.text().strip():
                try:
                    value, logged = typed_value(text, snapshot.is_time(index)), snapshot.is_logged(index)
                except CannotRead as reason:
                    self.explain(str(reason))
                    return None
                if logged and value <= 0:
                    self.explain(f"{self._names[place]} must be above 0, since it is logged.")
                    return None
                query[place] = np.log10(value) if logged else value
        if self._pinned is not None and self.fields[0].text() == _text(
            snapshot, snapshot.columns.x[0], self._pinned
        ):
            query[0] = self._pinned
        return query

    def _show(self, snapshot: Snapshot, predictions: dict[str, Prediction]) -> None:
        text = partial(_text, snapshot, snapshot.columns.y)
        rows = [
            [
                METHODS[name].title,
                text(value),
                "" if reach is None else f"{text(value - reach)} to {text(value + reach)}",
            ]
            for name, (value, reach) in predictions.items()
        ]
        heading = [
            "Method",
            snapshot.sheet.table.columns[snapshot.columns.y].name[:40],
            "95% prediction interval",
        ]
        self.grid.show_rows(
            heading, rows, [self.bench.appearance.theme.colour_of(name) for name in predictions]
        )


def _text(snapshot: Snapshot, index: int, plotted: float) -> str:
    return describe.cell(float(snapshot.stored(index, np.array(plotted))), snapshot.is_time(index), 7)


@np.errstate(all="ignore")
def _predict(fits: dict[str, Fit], query: Floats) -> dict[str, Prediction]:
    predictions = {}
    for name, fit in fits.items():
        widths = fit.inference.half_widths(query[None]) if fit.inference else None
        predictions[name] = float(fit.predict(query[None])[0]), float(widths[1][0]) if widths else None
    return predictions
