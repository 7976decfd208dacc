"""A smooth function of a query and a radius, at very many queries, from its values at a few.

Ascending queries are cut into pieces that are short beside the radius. Each piece gets a polynomial, which
is used only if its last Chebyshev coefficients show that it has converged. The other queries are exact.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Indices, blocks

TOLERANCE = 2e-8
# The radius strays from a straight line across a piece, and is sampled at these multiples of how far.
STRAYS = np.array([-1.0, 0.0, 1.0])
FROM_STRAYS = np.linalg.inv(np.vander(STRAYS, increasing=True))

Exact = Callable[[Floats, Floats], Floats]


class Pieces(NamedTuple):
    width: float
    """In radii."""
    nodes: int
    fewest_queries: int
    """With fewer than this in a piece, exact values are quicker."""


class Interpolation:
    """The layout for some queries, which serves any number of functions."""

    def __init__(self, queries: Floats, radius: Floats | float, pieces: Pieces) -> None:
        self._queries, self._radii = queries, np.broadcast_to(radius, queries.shape)
        self._pieces, self._varies = pieces, np.ndim(radius) > 0
        self._edges = self._cut()
        self._counts = np.diff(self._edges)
        self._ends = np.array([self._edges[:-1], self._edges[1:] - 1])
        low, high = queries[self._ends]
        self._low, self._width = low, high - low
        self._places = (queries - low.repeat(self._counts)) * (2 / np.maximum(self._width, 1e-300)).repeat(
            self._counts
        ) - 1
        if self._varies:
            first, last = self._radii[self._ends]
            self._strays = self._radii - self._evaluate(np.array([[last + first, last - first]]) / 2)
            self._stray = np.maximum(np.maximum.reduceat(np.abs(self._strays), self._ends[0]), 1e-9 * first)

    def values(self, exact: Exact, scale: float) -> Floats:
        """`exact(queries, radii)`, to within a tiny share of `scale` or of the values themselves."""
        chosen = np.flatnonzero(self._counts >= self._pieces.fewest_queries)
        if not len(chosen):
            return exact(self._queries, self._radii)
        found, converged = self._polynomials(exact, chosen, scale)
        coefficients = np.zeros((*found.shape[:2], len(self._counts)))
        coefficients[..., chosen] = found
        values = self._evaluate(coefficients)
        missing = np.ones(len(self._counts), bool)
        missing[chosen[converged]] = False
        if missing.any():
            rest = np.flatnonzero(missing.repeat(self._counts))
            values[rest] = exact(self._queries[rest], self._radii[rest])
        return values

    def _cut(self) -> Indices:
        """Cuts wherever the distance walked, in radii, passes a multiple of the width of a piece."""
        stride = self._pieces.fewest_queries // 16
        queries, radii = self._queries[::stride], self._radii[::stride]
        steps = np.minimum((queries[1:] - queries[:-1]) / (radii[1:] * self._pieces.width), 1)
        walked = np.concatenate([[0], steps.cumsum()]).astype(np.intp)
        cuts = np.flatnonzero(walked[1:] != walked[:-1]) + 1
        return np.concatenate([[0], cuts * stride, [len(self._queries)]])

    def _polynomials(self, exact: Exact, chosen: Indices, scale: float) -> tuple[Floats, Floats]:
        """Coefficients (powers of the stray, powers of the place, pieces), and which pieces converged."""
        shares, to_chebyshev, to_powers = _chebyshev(self._pieces.nodes)
        low, width = self._low[chosen, None], self._width[chosen, None]
        first, last = self._radii[self._ends[:, chosen, None]]
        nodes, radii = low + width * shares, first + (last - first) * shares
        if self._varies:
            stray = self._stray[chosen]
            spread = np.abs(radii[..., None] + stray[:, None, None] * STRAYS)
            samples = exact(nodes.repeat(len(STRAYS)), spread.ravel()).reshape(spread.shape)
            terms = (samples @ FROM_STRAYS.T).transpose(2, 1, 0)
        else:
            terms = exact(nodes.ravel(), radii.ravel()).reshape(nodes.shape).T[None]
        series = to_chebyshev @ terms
        error = np.abs(series[:, -2:]).sum(axis=(0, 1))
        coefficients = to_powers @ series
        if self._varies:
            error += np.abs(terms[-1]).max(axis=0) * 10 * stray / radii.min(axis=1)
            coefficients /= stray ** np.arange(len(STRAYS))[:, None, None]
        converged = error <= TOLERANCE * (scale + np.abs(series[0, 0]))
        return coefficients, converged

    def _evaluate(self, coefficients: Floats) -> Floats:
        values = np.empty(len(self._queries))
        for block in blocks(len(values), 8):
            first, last = self._edges.searchsorted([block.start, block.stop - 1], "right")
            counts = np.diff(self._edges[first - 1 : last + 1].clip(block.start, block.stop))
            each = coefficients[..., first - 1 : last].repeat(counts, axis=-1)
            terms = _horner(each.swapaxes(0, 1), self._places[block])
            values[block] = terms[0] if len(terms) == 1 else _horner(terms, self._strays[block])
        return values


def _horner(coefficients: Floats, at: Floats) -> Floats:
    """The polynomial with these coefficients, from the constant up. It overwrites the last of them."""
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total *= at
        total += coefficient
    return total


@cache
def _chebyshev(nodes: int) -> tuple[Floats, Floats, Floats]:
    """Nodes from 0 to 1, and the matrices from values there to a Chebyshev series, and on to powers."""
    angles = np.linspace(np.pi, 0, nodes)
    places, waves = np.cos(angles), np.cos(np.outer(angles, np.arange(nodes)))
    to_powers = np.linalg.solve(np.vander(places, increasing=True), waves).round()
    return (places + 1) / 2, np.linalg.inv(waves), to_powers
