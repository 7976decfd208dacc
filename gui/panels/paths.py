"""How a penalty shrinks each coefficient and, with two terms, why the fit lies where it does."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt

import engine
from engine import METHODS, Fit, describe
from engine.analysis.paths import Path
from engine.arrays import Floats
from engine.parameters import STANDARDIZE
from gui.bench import Bench
from gui.canvas.frame import Frame
from gui.panels.chart import Series, draw_marker, draw_series, frame_series
from gui.panels.panel import Panel, Side
from gui.plot.lens import padded, view_around
from gui.plot.plot import Gesture, Plot, Pointer
from gui.plot.stage import Stage
from gui.plot.ticks import Scale
from gui.theme import faded
from gui.widgets import choice, plain_label, row

PENALTY, BUDGET = "penalty", "budget"


class PathsPanel(Panel):
    def __init__(self, bench: Bench, title: str) -> None:
        super().__init__(bench, title)
        self.path: Path | None = None
        self._fit: Fit | None = None
        self._charted: tuple[object, ...] = ()
        self.plot, self.plane = (
            Plot(bench.appearance, "Coefficient paths"),
            Plot(bench.appearance, "RSS contours"),
        )
        self.plot.start_gesture = self._drag_marker
        self.plot.setCursor(Qt.CursorShape.SplitHCursor)
        self.plane.box.setAspectLocked(True)
        self.against = choice(
            "Axis", lambda name: self._chart(), [("Against penalty", PENALTY), ("Against budget", BUDGET)]
        )
        self.zeros = plain_label(wrap=True)
        layout = row(Side(self.against, self.zeros, None), self.plot, self.plane)
        layout.setStretch(1, 3)
        layout.setStretch(2, 2)
        self.setLayout(layout)
        self.setFocusProxy(self.against)

    def say(self, message: str) -> None:
        self.path = None
        self.plot.show_message(message)
        self.plane.hide()
        self.zeros.clear()

    def follow(self, frame: Frame) -> None:
        if (fit := self.fit_in_focus(frame)) is None:
            return
        if METHODS[fit.method].path is None:
            having = " or ".join(method.title for method in METHODS.values() if method.path)
            self.explain(f"{METHODS[fit.method].title} has no penalty. Put {having} in focus.")
            return
        others = {
            name: value for name, value in frame.given(fit.method).items() if name not in (PENALTY, BUDGET)
        }
        if self._fit is None or (fit.method, list(fit.penalised_terms or ())) != self._charted:
            self.say("")
        self._fit = fit
        if self.task.is_new((fit.method, fit.data, others)):
            self.compute(
                partial(engine.path, fit.method, fit.data, **others), partial(self._keep, fit.method)
            )
        self._show_fit()

    @property
    def _by_budget(self) -> bool:
        return bool(self.against.currentData() == BUDGET)

    def _keep(self, method: str, path: Path) -> None:
        if self._fit and (method, list(path.names)) == (
            self._fit.method,
            list(self._fit.penalised_terms or ()),
        ):
            self.path, self._charted = path, (method, list(path.names))
            self._chart()

    def _chart(self) -> None:
        if (path := self.path) is None:
            return
        self.plot.x_axis.describe(
            f"Budget, {path.budget_formula}" if self._by_budget else "Penalty, falling to the right",
            Scale.LINEAR if self._by_budget else Scale.FALLING_LOG,
        )
        self.plot.y_axis.describe("Weight")
        self.plot.show_layers(self._draw_paths)
        if len(path.names) == 2:
            self.plane.x_axis.describe(path.names[0])
            self.plane.y_axis.describe(path.names[1])
            reach = float(np.abs(path.terms).max()) * 1.1
            self.plane.show_view(view_around(*np.vstack([path.terms * 1.5, [[-reach] * 2, [reach] * 2]]).T))
            self.plane.show_layers(self._draw_plane)
        self._show_fit()

    def _places(self, path: Path) -> Floats:
        return path.budgets if self._by_budget else -np.log10(path.penalties)

    def _show_fit(self) -> None:
        if self.path and self._fit:
            terms = self._fit.penalised_terms or {}
            zeros = [name[:24] for name, weight in terms.items() if weight == 0]
            listed = ", ".join(zeros[:12]) + "…" * (len(zeros) > 12)
            self.zeros.setText(f"Exactly zero: {len(zeros)} of {len(terms)}\n{listed}")
            self.plane.setVisible(len(terms) == 2)
            # Terms that are alike end in vast weights, which would flatten all the rest of the chart.
            standardized = self._fit.parameters.get(STANDARDIZE.name)
            limit = max(2 * self._fit.data.y_spread, *map(abs, terms.values())) if standardized else np.inf
            heights = padded(np.append(self.path.terms.clip(-limit, limit), 0), 0.2)
            frame_series(self.plot, self._places(self.path), *heights)
            self.plot.redraw()
            self.plane.redraw()

    def _draw_paths(self, stage: Stage) -> None:
        if not (self.path and self._fit):
            return
        path, theme, weights = self.path, stage.theme, list((self._fit.penalised_terms or {}).values())
        x, (penalty, budget) = self._places(path), path.position(self._fit)
        marker = min(max(budget if self._by_budget else -math.log10(max(penalty, 1e-300)), x.min()), x.max())
        stage.horizontal(0, theme.pen(theme.faint))
        # Where there is no room for every name, the largest weights get theirs.
        order = np.argsort(-np.abs(path.terms[-1]))[:60]
        names = [name + " = 0" * (weight == 0) for name, weight in zip(path.names, weights, strict=True)]
        series = [Series(names[term], x, path.terms[:, term], term, 1.7) for term in order]
        draw_series(stage, series, faint=[names[term] for term in order if weights[term] == 0])
        draw_marker(stage, marker, describe.number(budget if self._by_budget else penalty, 3))
        for term in order:
            colour = theme.series(term)
            stage.dot(
                stage.at(marker, weights[term]),
                3.5,
                colour if weights[term] else theme.paper,
                theme.pen(colour if weights[term] else theme.ink, 1.2),
            )

    def _draw_plane(self, stage: Stage) -> None:
        geometry = self.path.geometry(self._fit) if self.path and self._fit else None
        if geometry is None or self._fit is None:
            return
        theme, colour = stage.theme, stage.theme.colour_of(self._fit.method)
        stage.horizontal(0, theme.pen(theme.faint))
        stage.vertical(0, theme.pen(theme.faint))
        stage.shape(
            geometry.outline[:, 0], geometry.outline[:, 1], faded(colour, 0.22), theme.pen(colour, 1.8)
        )
        for line in geometry.contours:
            stage.line(line[:, 0], line[:, 1], theme.pen(theme.faint, 0.9))
        for line in geometry.touching:
            stage.line(line[:, 0], line[:, 1], theme.pen(theme.ink, 1.5))
        stage.dot(stage.at(*geometry.best), 2.5, theme.ink, theme.pen(theme.ink))
        stage.label("least RSS", stage.at(*geometry.best) + QPointF(6, -4), (0, 1), theme.muted)
        stage.dot(stage.at(*geometry.point), 4.5, colour, theme.pen(theme.paper, 1.2))

    def _drag_marker(self, now: Pointer) -> Gesture:
        while self.path and self._fit:
            places, method, document = self._places(self.path), METHODS[self._fit.method], self.bench.document
            x = float(np.clip(now.x, places.min(), places.max()))
            if self._by_budget and BUDGET in self._fit.parameters:
                name, value = BUDGET, x
            else:
                name, value = PENALTY, self.path.penalty_for(x) if self._by_budget else 10**-x
            document.update(
                document.setup.with_value(method.name, name, method.parameter(name).nearest(value))
            )
            if not (now := (yield)).held:
                return
