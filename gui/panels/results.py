"""The ticked methods side by side."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFontMetricsF, QGuiApplication, Qt

from engine import METHODS, Fit, describe
from engine.analysis.comparison import Comparison, Figure, compare
from engine.analysis.scores import OUTLIER_RULE
from engine.files.export import rows_as_text
from engine.study.lesson import Step
from engine.study.setup import View
from engine.study.sheet import Mark
from engine.study.split import Snapshot
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.panels.grid import Grid
from gui.panels.panel import Panel
from gui.plot.lens import padded
from gui.plot.plot import Plot
from gui.plot.stage import Stage
from gui.widgets import button, choice, column, plain_label, plain_tip, row

MOST_COLUMNS = 60
"""On screen. The copy has them all."""


class ResultsPanel(Panel):
    def __init__(self, bench: Bench, title: str) -> None:
        super().__init__(bench, title)
        self.comparison: Comparison | None = None
        self.grid, self.bars = Grid("Results"), Plot(bench.appearance, "Coefficients")
        self.bars.y_axis.describe("y per SD of x")
        self.bars.x_axis.hide()
        self.copy = button("Copy", self._copy, "Copy the table as text, with every digit")
        self.form = choice("Form", lambda bars: self._choose_form(), [("Table", False), ("Bar chart", True)])
        self.note = plain_label(muted=True)
        self.note.setToolTip(plain_tip(OUTLIER_RULE))
        footer = row(self.copy, self.form, self.note, margin=3)
        footer.setStretch(2, 1)
        layout = column(self.grid, self.bars, footer)
        layout.setSpacing(0)
        footer.setSpacing(6)
        self.setLayout(layout)
        self.setFocusProxy(self.grid)
        self._choose_form()
        bench.appearance.changed.connect(self.task.stop)
        bench.appearance.changed.connect(self.refresh)

    def prepare_for(self, step: Step) -> None:
        """A lesson with several predictors is about their coefficients, unless it holds points out."""
        self.form.setCurrentIndex(self.form.findData(not step.study.setup.columns.hold_out))

    def say(self, message: str) -> None:
        self.comparison = None
        self.grid.show_message(message)
        self._choose_form()

    def follow(self, frame: Frame) -> None:
        fits = frame.fits
        if not fits or frame.request.cues.concealed:
            self.fit_in_focus(frame)
        elif self.task.is_new(fits):
            self.compute(
                partial(_compare, fits, frame.request.snapshot), partial(self._show, frame.split.data.x_names)
            )

    def _show(self, names: tuple[str, ...], comparison: Comparison) -> None:
        self.comparison, theme = comparison, self.bench.appearance.theme
        rows = [
            [line.title if line.method else f"    {line.title}", *map(_text, line.figures[:MOST_COLUMNS])]
            for line in comparison.lines
        ]
        colours = [theme.colour_of(line.method) if line.method else theme.muted for line in comparison.lines]
        self.grid.show_rows(
            ["Method", *(name[:60] for name in comparison.heading[:MOST_COLUMNS])], rows, colours
        )
        self.note.setText("Caught and missed count the planted outliers." * ("Caught" in comparison.heading))
        if comparison.effects:
            low, high = padded(np.append(list(comparison.effects.values()), 0))
            self.bars.show_view(
                View(-0.5, len(names) - 0.5, low - 0.16 * (high - low), high + 0.14 * (high - low))
            )
            self.bars.show_layers(partial(_draw_bars, names, comparison))
        self._choose_form()

    def _choose_form(self) -> None:
        has_bars = bool(self.comparison and self.comparison.effects)
        as_bars = has_bars and bool(self.form.currentData())
        self.form.setVisible(has_bars)
        self.grid.setVisible(not as_bars)
        self.bars.setVisible(as_bars)
        self.copy.setEnabled(self.comparison is not None)

    def _copy(self) -> None:
        if comparison := self.comparison:
            lines = [[line.title, *line.figures] for line in comparison.lines]
            width = 1 + len(comparison.heading)
            table: list[Sequence[object]] = [
                ["Method", *comparison.heading],
                *(line + [None] * (width - len(line)) for line in lines),
            ]
            QGuiApplication.clipboard().setText(rows_as_text(table))


def _compare(fits: dict[str, Fit], snapshot: Snapshot) -> Comparison:
    planted = snapshot.sheet.marked(Mark.PLANTED)[snapshot.split.data.rows]
    return compare(fits, snapshot.split.held_out, planted if planted.any() else None)


def _text(figure: Figure) -> str:
    return "" if figure is None else f"{figure:,}" if isinstance(figure, int) else describe.number(figure)


def _draw_bars(names: tuple[str, ...], comparison: Comparison, stage: Stage) -> None:
    theme, width = stage.theme, 0.8 / len(comparison.effects)
    key = QPointF(6, 0)
    for number, (method, effects) in enumerate(comparison.effects.items()):
        colour = theme.colour_of(method)
        for term, effect in enumerate(effects):
            left = term - 0.4 + number * width
            if effect:
                stage.box(stage.at(left, 0), stage.at(left + width, effect), colour, theme.pen(theme.paper))
            else:
                stage.dot(stage.at(left + width / 2, 0), 2.5, theme.paper, theme.pen(colour, 1.2))
        key = stage.label(f"■ {METHODS[method].title}", key, colour=colour).topRight() + QPointF(8, 0)
    stage.horizontal(0, theme.pen(theme.muted, 0.8))
    metrics = QFontMetricsF(theme.font(0.95))
    for term, name in enumerate(names):
        if short := metrics.elidedText(
            name[:80], Qt.TextElideMode.ElideRight, stage.lens.width / len(names) - 6
        ):
            stage.label(short, QPointF(stage.lens.across(float(term)), stage.lens.height), (0.5, 1))
