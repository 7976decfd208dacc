"""The lasso's exact path. It is straight between knots, at each of which one term joins or leaves."""

import math
from threading import Lock

import numpy as np

from engine.arrays import Floats
from engine.errors import CannotFit
from engine.numerics.penalised import DUST, Problem
from engine.progress import checkpoint

MOST_KNOTS_A_TERM = 500


class LassoPath:
    """Follows the path from the empty model only as far as it is asked to, and remembers it."""

    def __init__(self, problem: Problem) -> None:
        self._active = _ActiveSet(problem)
        self._lock = Lock()
        self._penalties: list[float] = []
        self._budgets: list[float] = []
        self._weights: list[Floats] = []
        self._add_knot()
        self.emptying_penalty = self._penalties[0]
        """The least penalty that makes every weight zero."""

    def at_penalties(self, penalties: Floats) -> Floats:
        """The weights for each penalty: (m, terms)."""
        knots = self._knots(penalty=penalties.min())
        return _between(-penalties, -knots[:, 0], knots[:, 2:])

    def at_budgets(self, budgets: Floats) -> tuple[Floats, Floats]:
        """The weights for each budget, and the matching penalties."""
        knots = self._knots(budget=budgets.max())
        found = _between(budgets, knots[:, 1], knots)
        return found[:, 2:], found[:, 0]

    def knot_penalties(self, least: float) -> Floats:
        """The penalties above `least` at which the path bends."""
        penalties = self._knots(penalty=least)[:, 0]
        return penalties[penalties > least]

    def _knots(self, penalty: float = 0.0, budget: float = math.inf) -> Floats:
        """Rows of penalty, budget and weights, up to the first that reaches either limit."""
        while True:
            checkpoint()
            with self._lock:
                if self._penalties[-1] <= penalty or self._budgets[-1] >= budget:
                    return np.column_stack([self._penalties, self._budgets, self._weights])
                if len(self._weights) > MOST_KNOTS_A_TERM * len(self._weights[0]):
                    raise CannotFit("The terms are too alike for so small a penalty: raise the penalty.")
                self._add_knot()

    def _add_knot(self) -> None:
        penalty, weights = self._active.advance()
        self._penalties.append(penalty)
        self._budgets.append(max([float(np.abs(weights).sum()), *self._budgets[-1:]]))
        self._weights.append(weights)


class _ActiveSet:
    """The terms in use, with [terms, target] rotated so that their columns form a triangle.

    Rotations, unlike a Gram matrix, keep enough digits for a polynomial of degree 15.
    """

    def __init__(self, problem: Problem) -> None:
        size = len(problem.target)
        self._rotated = np.column_stack([problem.terms, problem.target])
        self._dust = DUST * np.sqrt(np.einsum("ij,ij->j", self._rotated, self._rotated))
        self._rank = problem.rank
        self._inverse = np.zeros((size, size))
        self._members: list[int] = []
        self._signs = np.zeros(size)
        self._level = math.inf  # Half the penalty: the size of each member's product with the residuals.

    def advance(self) -> tuple[float, Floats]:
        """Lowers the penalty to the next knot, and gives it with the weights there."""
        members, count = np.array(self._members, dtype=np.intp), len(self._members)
        inverse, signs = self._inverse[:count, :count], self._signs[members]
        heading = signs @ inverse
        # On this stretch the members' weights are unpenalised − level · drift.
        unpenalised, drift = inverse @ self._rotated[:count, -1], inverse @ heading
        with np.errstate(all="ignore"):
            levels, pulls = self._joining_levels(heading)
            crosses = signs * unpenalised * self._dust[members] < -DUST * self._dust[-1]
            levels[members] = np.where(crosses, np.abs(unpenalised / drift), 0)
        # Tied events are taken in the order of their terms, which rules out cycles.
        levels[levels > self._level * (1 - DUST)] = self._level
        term = int(levels.argmax())
        self._level = float(levels[term])
        weights = np.zeros(len(levels))
        weights[members] = unpenalised - self._level * drift
        weights[weights * self._signs * self._dust[:-1] <= DUST * self._dust[-1]] = 0
        if self._level > 0 and self._signs[term]:
            weights[term] = 0
            self._remove(term)
        elif self._level > 0:
            self._add(term, math.copysign(1, pulls[term]))
        return 2 * self._level, weights

    def _joining_levels(self, heading: Floats) -> tuple[Floats, Floats]:
        """Where each term would join (0 for never), and its product with the unpenalised residuals."""
        count = len(heading)
        rest = self._rotated[count:, :-1]
        pulls = self._rotated[count:, -1] @ rest
        lengths = np.sqrt(np.einsum("ij,ij->j", rest, rest))
        helps = (lengths > self._dust[:-1]) & (np.abs(pulls) > self._dust[-1] * lengths)
        closing = np.maximum(1 - np.sign(pulls) * (heading @ self._rotated[:count, :-1]), 0)
        return np.where(helps & (count < self._rank), np.abs(pulls) / closing, 0), pulls

    def _add(self, term: int, sign: float) -> None:
        """One Householder reflection extends the triangle, and one column extends its inverse."""
        count = len(self._members)
        rest = self._rotated[count:]
        length = math.copysign(math.sqrt(rest[:, term] @ rest[:, term]), rest[0, term])
        mirror = rest[:, term] / length
        mirror[0] += 1
        rest -= mirror[:, None] * (mirror @ rest / mirror[0])
        rest[1:, term] = 0
        self._inverse[:count, count] = self._inverse[:count, :count] @ self._rotated[:count, term] / length
        self._inverse[count, : count + 1] = 0
        self._inverse[count, count] = -1 / length
        self._members.append(term)
        self._signs[term] = sign

    def _remove(self, term: int) -> None:
        first, count = self._members.index(term), len(self._members)
        del self._members[first]
        self._signs[term] = 0
        later = self._members[first:]
        if later:
            turn, corner = np.linalg.qr(self._rotated[first:count, later], mode="complete")
            self._rotated[first:count] = turn.T @ self._rotated[first:count]
            self._rotated[first:count, later] = corner
            self._inverse[: count - 1, : count - 1] = np.linalg.inv(self._rotated[: count - 1, self._members])


def _between(wanted: Floats, keys: Floats, rows: Floats) -> Floats:
    """Interpolates `rows` along rising `keys`. Zero at both ends of a stretch stays exactly zero."""
    wanted = np.minimum(np.maximum(wanted, keys[0]), keys[-1])
    after = keys.searchsorted(wanted)
    before = np.maximum(after - 1, 0)
    gaps = keys[after] - keys[before]
    share = ((keys[after] - wanted) / np.where(gaps > 0, gaps, 1))[:, None]
    return share * rows[before] + (1 - share) * rows[after]
