"""How far each ticked method strays as ever more of the data become outliers."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSpinBox

from engine import METHODS
from engine.analysis.breakdown import SHARES, Breakdown, breakdown, breakdown_refits, contaminated
from engine.analysis.generate import OUTLIER_KINDS
from engine.study.edits import SetMarks, SetValues
from engine.study.lesson import Step
from engine.study.sheet import Mark
from engine.study.split import Snapshot
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.panels.chart import Series, draw_marker, draw_series, frame_series
from gui.panels.panel import Panel, Side
from gui.plot.plot import Gesture, Plot, Pointer
from gui.plot.stage import Stage
from gui.widgets import button, choice, configured, plain_label, row

PERCENTS = [round(100 * share) for share in SHARES]
FEWEST_ROWS = 5


class BreakdownPanel(Panel):
    def __init__(self, bench: Bench, title: str) -> None:
        super().__init__(bench, title)
        self.result: Breakdown | None = None
        self._previewed: Snapshot | None = None
        """The user's data, while contaminated ones stand in for them."""
        self._preview_task = bench.tasks.new("Preview")
        self.plot = Plot(bench.appearance, "Breakdown")
        self.plot.start_gesture = self._drag_share
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.kind = choice(
            "Kind of outlier",
            self._change_kind,
            [(f"{kind.capitalize()} outliers", kind) for kind in OUTLIER_KINDS],
        )
        self.share = configured(
            QSpinBox(maximum=PERCENTS[-1], singleStep=PERCENTS[1], suffix="%"),
            accessibleName="Share to preview",
            keyboardTracking=False,
        )
        self.share.valueChanged.connect(self._preview)
        self.back = button("Back to my data", lambda: self.share.setValue(0))
        self.back.setEnabled(False)
        hint = plain_label("Click the chart to see those data.", wrap=True, muted=True)
        self.setLayout(
            row(Side(self.kind, row(plain_label("Preview"), self.share), self.back, hint, None), self.plot)
        )
        self.setFocusProxy(self.kind)
        bench.document.changed.connect(self._end_stale_preview)
        bench.canvas.overlays.append(self._draw_banner)

    def prepare_for(self, step: Step) -> None:
        self.kind.setCurrentIndex(max(0, self.kind.findData(step.outlier_kind)))

    def say(self, message: str) -> None:
        self.result = None
        self.plot.show_message(message)

    def follow(self, frame: Frame) -> None:
        if not self.bench.fitter.is_current or self.fit_in_focus(frame) is None:
            return
        data, kind = self.bench.document.snapshot.split.data, self.kind.currentData()
        methods = {name: frame.given(name) for name in METHODS if name in frame.setup.methods}
        if len(data) < FEWEST_ROWS:
            self.explain(f"Breakdown needs at least {FEWEST_ROWS} points.")
        elif self.task.is_new((data, methods, kind)):
            seconds = sum(frame.cost_of(breakdown_refits(), name) for name in methods)
            self.compute(partial(breakdown, methods, data, kind), self._show, seconds)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.share.setValue(0)

    def _change_kind(self, kind: str) -> None:
        self.refresh()
        self._preview()

    def _show(self, result: Breakdown) -> None:
        self.result = result
        series = [
            Series(METHODS[name].title, result.shares * 100, result.curve(name), list(METHODS).index(name))
            for name in result.distances
        ]
        highest = max((np.nanmax(each.y[np.isfinite(each.y)], initial=0) for each in series), default=0)
        top = 1.15 * min(max(highest, 0.5), 20)

        def draw(stage: Stage) -> None:
            draw_series(stage, series)
            if self.share.value():
                draw_marker(stage, PERCENTS[self._step], f"{PERCENTS[self._step]}%")

        self.plot.x_axis.describe("Outliers, % of the points")
        self.plot.y_axis.describe("Shift, in SDs of y")
        frame_series(self.plot, result.shares * 100, -0.04 * top, top)
        self.plot.show_layers(draw)

    @property
    def _step(self) -> int:
        return round(self.share.value() / PERCENTS[1])

    def _drag_share(self, now: Pointer) -> Gesture:
        while now.held:
            self.share.setValue(round(now.x / PERCENTS[1]) * PERCENTS[1])
            now = yield

    def _preview(self) -> None:
        document, step, result = self.bench.document, self._step, self.result
        self.back.setEnabled(step > 0)
        self.plot.redraw()
        if step == 0:
            self._preview_task.stop()
            self._stand_in(None)
            return
        focus = document.setup.focus or ""
        repeat = result.typical_repeat(focus, step) if result and focus in result.distances else 0
        self._previewed = document.snapshot
        work = partial(_contaminated, document.snapshot, SHARES[step], self.kind.currentData(), repeat)
        self._preview_task.start(work, self._stand_in, self.say, patience=0.3)

    def _stand_in(self, snapshot: Snapshot | None) -> None:
        fitter, canvas = self.bench.fitter, self.bench.canvas
        was_previewing = fitter.cues.stand_in is not None
        fitter.cue(stand_in=snapshot)
        if snapshot:
            canvas.fit_view()
            return
        self._previewed = None
        if was_previewing and self.bench.document.view:
            canvas.show_view(self.bench.document.view)

    def _end_stale_preview(self) -> None:
        if self._previewed and self._previewed is not self.bench.document.snapshot:
            self.share.setValue(0)

    def _draw_banner(self, stage: Stage) -> None:
        if self.bench.fitter.cues.stand_in:
            text = f"Preview with {PERCENTS[self._step]}% outliers. Your own data are untouched."
            stage.label(text, QPointF(stage.lens.width / 2, 0), (0.5, 0), stage.theme.warning, framed=True)


def _contaminated(snapshot: Snapshot, share: float, kind: str, repeat: int) -> Snapshot:
    """The same table, with the fitted rows as the experiment changed them."""
    data, columns = snapshot.split.data, snapshot.columns
    changed, planted = contaminated(data, share, kind, repeat)
    rows = data.rows[planted]
    values = {columns.x[0]: changed.x[planted, 0], columns.y: changed.y[planted]}
    sheet, _ = SetValues(rows, {index: snapshot.stored(index, new) for index, new in values.items()}).apply(
        snapshot.sheet
    )
    sheet, _ = SetMarks.switching(sheet, rows, Mark.PLANTED).apply(sheet)
    return Snapshot(sheet, columns)
