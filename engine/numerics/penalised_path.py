"""The coefficients of a penalised method at every penalty, ready to draw."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.numerics.penalised import Problem
from engine.parameters import Settings
from engine.result import Fit

PATH_POINTS = 100
# A multiple of four steps, so that the diamond's corners are among them.
TURN = np.linspace(0, 2 * np.pi, 361)
# The fixed contours, as shares of the way from least squares to the origin.
CONTOUR_REACHES = (0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True, eq=False)
class Geometry:
    """The plane of two penalised terms. A polyline is (k, 2), and a point is (2,)."""

    point: Floats
    """The fit."""
    best: Floats
    """Least squares."""
    outline: Floats
    """The weights that spend the same budget as the fit: a diamond or a circle."""
    touching: list[Floats]
    """The RSS contour through the fit: an ellipse, or two lines if the terms are dependent."""
    contours: list[Floats]
    """Other RSS contours, which stay put as the penalty moves."""


class Path:
    """One row for each penalty, from the largest to the smallest. The budget is a norm of order `norm`."""

    def __init__(
        self, data: Dataset, problem: Problem, penalties: Floats, weights: Floats, norm: int
    ) -> None:
        self._problem, self._norm = problem, norm
        equations = problem.equations(weights)
        self.penalties = penalties
        self.intercepts: Floats = equations[:, 0]
        self.coefficients: Floats = equations[:, 1:]
        """In the data's own units, as `Fit.coefficients`."""
        self.names = problem.names(data)
        self.terms = weights
        """The coefficients as the penalty sees them, as `Fit.penalised_terms`: one column for each name."""
        self.budgets = self._budget(weights)
        self.budget_formula = "Σ |w|" if norm == 1 else "√Σ w²"
        self.rss = problem.rss(weights)

    def __repr__(self) -> str:
        return f"<Path: {len(self.names)} terms at {len(self.penalties)} penalties>"

    def position(self, fit: Fit) -> tuple[float, float]:
        """The penalty and the budget of a fit by the same method, with the same other settings."""
        return float(fit.parameters["penalty"] or 0), float(self._budget(_weights_of(fit)))

    def penalty_for(self, budget: float) -> float:
        """About the penalty that spends `budget`: for a marker that is dragged along a budget axis."""
        return float(np.interp(budget, self.budgets, self.penalties))

    def geometry(self, fit: Fit) -> Geometry | None:
        """Why such a fit lies where it does. None unless there are exactly two terms."""
        problem, point = self._problem, _weights_of(fit)
        if not len(self.names) == len(point) == 2:
            return None
        best = (problem.reach / problem.singular) @ problem.right
        directions = np.column_stack([np.cos(TURN), np.sin(TURN)]).round(15)
        return Geometry(
            point=point,
            best=best,
            outline=directions * (self._budget(point) / self._budget(directions))[:, None],
            touching=self._contour(best, point),
            contours=[line for reach in CONTOUR_REACHES for line in self._contour(best, best * (1 - reach))],
        )

    def _contour(self, best: Floats, through: Floats) -> list[Floats]:
        singular, right = self._problem.singular, self._problem.right
        gap = right @ (through - best)
        if len(singular) == 2:
            across, up = gap * singular
            angles = np.arctan2(up, across) + TURN
            circle = np.hypot(across, up) * np.column_stack([np.cos(angles), np.sin(angles)])
            return [best + (circle / singular) @ right]
        if len(singular) == 0:
            return []
        along = np.outer([-2, 2], [-right[0, 1], right[0, 0]]) * np.abs(best).sum()
        return [best + side * gap @ right + along for side in (1, -1)]

    def _budget(self, weights: Floats) -> Floats:
        return (np.add if self._norm == 1 else np.hypot).reduce(np.abs(weights), axis=-1)


def path_penalties(span: tuple[float, float], settings: Settings) -> Floats:
    """Falling evenly on a log scale through `span`, widened to take in a given penalty."""
    low, high = span
    given = float(settings["penalty"] or low)
    return np.geomspace(max(high, given), min(low, given), PATH_POINTS)


def _weights_of(fit: Fit) -> Floats:
    return np.array(list((fit.penalised_terms or {}).values()))
