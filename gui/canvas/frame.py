"""Everything that the canvas draws, worked out on the worker from one frozen request."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from engine import METHODS, Fit
from engine.arrays import Bools, Floats, Indices
from engine.parameters import Settings
from engine.parts import Trial
from engine.study.setup import Overlay, Setup
from engine.study.sheet import Mark
from engine.study.split import Snapshot, Split, positions_of
from gui.canvas.outcome import Outcome
from gui.canvas.projection import Projection
from gui.plot.cloud import Cloud, Placement, Role, Styling
from gui.plot.lens import Lens

Part = TypeVar("Part")

NOWHERE: Floats = np.empty(0)


@dataclass(frozen=True)
class Cues:
    """What the mouse and the teaching views ask of the picture. None of it is saved."""

    cursor: float | None = None
    """The x that a local method explains, unless a probe is pinned."""
    hovered_row: int | None = None
    """The row that it explains instead, with several predictors."""
    trial: Trial | None = None
    """Its inliers are shown in place of the final fit's."""
    concealed: bool = False
    stand_in: Snapshot | None = None
    """Data that are shown in place of the user's."""


@dataclass(frozen=True, eq=False)
class Request:
    snapshot: Snapshot
    setup: Setup
    selection: Indices
    lens: Lens
    cues: Cues
    deferred: frozenset[str]
    """Methods too slow to fit here. Their latest outcome is used, even if it is out of date."""


class Curve(NamedTuple):
    x: Floats
    y: Floats
    supported: Bools | None = None


class Bands(NamedTuple):
    x: Floats
    y: Floats
    confidence: Floats
    prediction: Floats
    method: str


class Probe(NamedTuple):
    x: float
    prediction: float
    slope: float | None
    bell: tuple[Floats, Floats] | None


@dataclass(frozen=True, eq=False)
class Frame:
    request: Request
    split: Split
    projection: Projection
    outcomes: dict[str, Outcome]
    pending: frozenset[str]
    """The methods whose outcome is missing or out of date."""
    places: Floats | None
    curves: dict[str, Curve]
    cloud: Cloud
    predictions: Floats | None
    """Of the fit in focus, for each of the cloud's markers, if residual lines are shown."""
    bands: Bands | None
    probe: Probe | None
    ranges: dict[str, tuple[float, float]]
    """The ends of the sliders of the method in focus."""

    @property
    def setup(self) -> Setup:
        return self.request.setup

    @property
    def fits(self) -> dict[str, Fit]:
        """The fits that are up to date, in the order of the list of methods."""
        current = (
            self.outcomes[name] for name in METHODS if name in self.outcomes and name not in self.pending
        )
        return {outcome.method: outcome.fit for outcome in current if outcome.fit}

    def given(self, method: str) -> Settings:
        return self.setup.given(method, self.split.data)

    def cost_of(self, refits: int, method: str) -> float:
        """About how many seconds that many fits would take."""
        return refits * self.outcomes[method].seconds

    @property
    def focus(self) -> Fit | None:
        return self.fits.get(self.setup.focus or "")


class Composer:
    """Makes frames, redoing only the parts whose inputs have changed since the last one."""

    def __init__(self) -> None:
        self.outcomes: dict[str, Outcome] = {}
        """The latest for each method. The GUI thread adds those of the deferred ones."""
        self._kept: dict[Hashable, tuple[object, Any]] = {}

    def compose(self, request: Request) -> Frame:
        split, setup, lens = request.snapshot.split, request.setup, request.lens
        outcomes, pending = self._fit(request)
        shown = {} if request.cues.concealed else {name: o.fit for name, o in outcomes.items() if o.fit}
        focus = shown.get(setup.focus or "")
        in_focus = outcomes.get(setup.focus or "")
        projection = Projection.of(split.data, setup)
        predictor = focus if projection.axis is None else None
        places = self._keep(
            "places", (split, projection, predictor), lambda: projection.places(split, predictor)
        )
        x, y = (NOWHERE, NOWHERE) if places is None else (places, split.drawn.y)
        placement = self._keep(
            "placement", (split, projection, predictor, lens), lambda: Placement.of(x, y, lens)
        )

        query = _query(request, split) if focus and focus.neighbourhood else None
        selected = positions_of(request.selection, split.drawn)[: len(x)]
        probe = (
            _probe(focus, float(query[0])) if focus and query is not None and projection.is_whole else None
        )
        bell = probe.bell if probe and placement.cells is not None else None
        cloud = Cloud.of(placement, _styling(request, focus, query, bell), selected)
        has_curves = projection.axis is not None and len(split.data) > 0
        curves = {
            name: self._keep(name, (fit, projection.axis, lens), partial(_curve, fit, projection, lens))
            for name, fit in shown.items()
            if has_curves
        }
        self._forget_all_but(setup.methods)
        wants_bands = has_curves and setup.overlays & {Overlay.CONFIDENCE, Overlay.PREDICTION}
        banded = (
            next((fit for fit in reversed(shown.values()) if fit.inference), None) if wants_bands else None
        )
        wants_residuals = Overlay.RESIDUALS in setup.overlays and not request.cues.trial
        return Frame(
            request,
            split,
            projection,
            outcomes,
            pending,
            places,
            curves,
            cloud,
            predictions=_predictions(focus, split, cloud.positions) if focus and wants_residuals else None,
            bands=_bands(banded, projection, lens) if banded else None,
            probe=probe,
            ranges=self._keep("ranges", in_focus, in_focus.slider_ranges if in_focus else dict),
        )

    def _fit(self, request: Request) -> tuple[dict[str, Outcome], frozenset[str]]:
        data, outcomes, pending = request.snapshot.split.data, {}, set()
        for name in request.setup.methods:
            given, outcome = request.setup.given(name, data), self.outcomes.get(name)
            if outcome is None or not outcome.answers(data, given):
                if name in request.deferred:
                    pending.add(name)
                else:
                    outcome = self.outcomes[name] = Outcome.of(name, data, given)
            if outcome:
                outcomes[name] = outcome
        return outcomes, frozenset(pending)

    def _keep(self, slot: Hashable, inputs: object, make: Callable[[], Part]) -> Part:
        if slot not in self._kept or self._kept[slot][0] != inputs:
            self._kept[slot] = (inputs, make())
        return self._kept[slot][1]

    def _forget_all_but(self, methods: tuple[str, ...]) -> None:
        """An unticked method's fit would keep a whole old Dataset alive."""
        for name in set(self.outcomes) - set(methods):
            self.outcomes.pop(name, None)
            self._kept.pop(name, None)


def _query(request: Request, split: Split) -> Floats | None:
    cues = request.cues
    if split.data.width == 1:
        x = cues.cursor if request.setup.probe is None else request.setup.probe
        return None if x is None else np.array([x])
    rows = request.selection[:2] if cues.hovered_row is None else np.array([cues.hovered_row])
    found = positions_of(rows, split.drawn)
    return split.drawn.x[found[0]] if len(found) == 1 else None


def _styling(
    request: Request, focus: Fit | None, query: Floats | None, bell: tuple[Floats, Floats] | None
) -> Styling:
    split, sheet = request.snapshot.split, request.snapshot.sheet
    role, emphasis = Role.PLAIN, None
    if focus and len(focus.data) == len(split.data):
        role, emphasis = (Role.LIT, focus.weights) if bell else _emphasis(focus, query, request.cues.trial)
    if emphasis is not None and split.fitted is not None:
        spread = np.zeros(len(split.drawn))
        spread[split.fitted] = emphasis
        emphasis = spread
    rows = split.drawn.rows if split.drawn.is_renumbered else None
    return Styling(
        role, emphasis, bell, rows, sheet.marked(Mark.PLANTED), sheet.marked(Mark.LEFT_OUT), split.fitted
    )


def _emphasis(fit: Fit, query: Floats | None, trial: Trial | None) -> tuple[Role, Floats | Bools | None]:
    if trial and trial.model:
        return Role.INLIER, np.abs(fit.data.y - trial.model.predict(fit.data.x)) <= trial.threshold
    if trial:
        return Role.PLAIN, None
    if fit.neighbourhood and query is not None:
        weights = fit.neighbourhood.weights_at(query)
        heaviest = weights.max()
        return Role.LIT, weights / heaviest if 0 < heaviest < 1 else weights
    if fit.inliers is not None:
        return Role.INLIER, fit.inliers
    return (Role.PLAIN, None) if fit.weights is None else (Role.WEIGHTED, fit.weights)


def _curve(fit: Fit, projection: Projection, lens: Lens) -> Curve:
    x, y = projection.curve(fit.model, lens)
    if fit.neighbourhood is None or not projection.is_whole:
        return Curve(x, y)
    supported = fit.neighbourhood.supported(x) >= 0.5
    return Curve(x, y, None if supported.all() else supported)


def _predictions(fit: Fit, split: Split, positions: Indices) -> Floats:
    if fit.data is split.drawn and fit.neighbourhood:
        return fit.fitted[positions]
    return fit.predict(split.drawn.x[positions])


def _bands(fit: Fit, projection: Projection, lens: Lens) -> Bands | None:
    x, y = projection.trace(fit.model.predict, lens)
    with np.errstate(all="ignore"):
        widths = fit.inference.half_widths(projection.rows_at(x)) if fit.inference else None
    return None if widths is None else Bands(x, y, *widths, fit.method)


def _probe(fit: Fit, x: float) -> Probe | None:
    local = fit.neighbourhood
    return Probe(x, float(fit.predict(x)[0]), local.slope_at(x), local.bell_at(x)) if local else None
