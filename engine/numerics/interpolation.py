"""A smooth function of a query and a radius, at very many queries, from its values at a few.

Ascending queries are cut into pieces that are short beside the radius. Each piece gets a polynomial, which
is used only if its last Chebyshev coefficients show that it has converged. If not, it is cut finer, and the
queries of pieces that have become too small are worked out exactly.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, blocks
from engine.numerics.window_sums import powers

TOLERANCE = 3e-8
# The radius strays from a straight line across a piece, and is sampled at these multiples of how far.
STRAYS = np.array([-1.0, 0.0, 1.0])

Exact = Callable[[Floats, Floats], Floats]


class Grain(NamedTuple):
    width: float
    """Of a piece, in radii."""
    nodes: int
    fewest_queries: int
    """With fewer than this in a piece, exact values are quicker."""


class Piece:
    def __init__(self, part: slice, queries: Floats, radii: Floats) -> None:
        self.part, self._queries, self._radii = part, queries[part], radii[part]
        self.low, self.width = self._queries[0], self._queries[-1] - self._queries[0]
        self.radius, self.growth = self._radii[0], self._radii[-1] - self._radii[0]
        self.stray = 0.0
        # One radius for all the queries comes as a broadcast array.
        if radii.strides[0]:
            _, strays = self._coordinates(slice(None, None, len(self._queries) // 512 + 1))
            self.stray = max(np.abs(strays).max(), 1e-12 * self.radius)

    def fill(self, values: Floats, coefficients: Floats) -> None:
        """Writes its part of `values`, from coefficients (powers of the stray, powers of the place)."""
        for block in blocks(len(self._queries), coefficients.shape[1]):
            places, strays = self._coordinates(block)
            terms = coefficients @ powers(places, coefficients.shape[1])
            if self.stray:
                strays *= 1 / self.stray
                terms[0] += strays * (terms[1] + strays * terms[2])
            values[self.part][block] = terms[0]

    def _coordinates(self, block: slice) -> tuple[Floats, Floats]:
        """Each query's place from -1 to 1, and how far its radius is off the line between the ends."""
        places = (self._queries[block] - self.low) * (2 / max(self.width, 1e-300)) - 1
        return places, self._radii[block] - (self.radius + self.growth / 2) - places * (self.growth / 2)


def interpolated(exact: Exact, queries: Floats, radii: Floats, grain: Grain, scale: float) -> Floats:
    """`exact(queries, radii)`, to within a tiny share of `scale` or of the values themselves."""
    values, missing = np.empty(len(queries)), np.ones(len(queries), bool)
    parts = [slice(0, len(queries))]
    while pieces := [piece for part in parts for piece in _cut(part, queries, radii, grain)]:
        parts = []
        for piece, coefficients in zip(pieces, _polynomials(exact, pieces, grain.nodes, scale), strict=True):
            if coefficients is None:
                edges = np.linspace(piece.part.start, piece.part.stop, 5).astype(np.intp)
                parts += starmap(slice, pairwise(edges.tolist()))
            else:
                piece.fill(values, coefficients)
                missing[piece.part] = False
    rest = np.flatnonzero(missing)
    values[rest] = exact(queries[rest], radii[rest])
    return values


def _cut(part: slice, queries: Floats, radii: Floats, grain: Grain) -> Iterator[Piece]:
    start = part.start
    while start + grain.fewest_queries <= part.stop:
        stop = min(int(queries.searchsorted(queries[start] + grain.width * radii[start], "right")), part.stop)
        if stop - start >= grain.fewest_queries:
            yield Piece(slice(start, stop), queries, radii)
        start = max(stop, start + grain.fewest_queries // 2)


def _polynomials(exact: Exact, pieces: list[Piece], nodes: int, scale: float) -> list[Floats | None]:
    """Each piece's coefficients, or None if it has not converged."""
    shares, to_chebyshev, to_powers = _chebyshev(nodes)
    low, width, radius, growth, stray = np.array(
        [(piece.low, piece.width, piece.radius, piece.growth, piece.stray) for piece in pieces]
    ).T[..., None]
    strays = STRAYS if stray.any() else np.zeros(1)
    queries, radii = low + width * shares, radius + growth * shares
    spread = np.abs(radii[..., None] + stray[..., None] * strays)
    samples = exact(queries.repeat(len(strays)), spread.ravel()).reshape(spread.shape)
    terms = np.linalg.inv(np.vander(strays, increasing=True)) @ samples.swapaxes(1, 2)
    series = terms @ to_chebyshev.T
    # The cubic term in the stray is left out. It is smaller than the square by about stray / radius.
    cubic = (np.abs(terms[:, -1]) * 10 * stray / radii).max(axis=1)
    error = np.abs(series[..., -2:]).sum(axis=(1, 2)) + cubic
    converged = error <= TOLERANCE * (scale + np.abs(series[:, 0, 0]))
    return [found if good else None for found, good in zip(series @ to_powers.T, converged, strict=True)]


@cache
def _chebyshev(nodes: int) -> tuple[Floats, Floats, Floats]:
    """Nodes from 0 to 1, and the matrices from values there to a Chebyshev series, and on to powers."""
    angles = np.linspace(np.pi, 0, nodes)
    places, waves = np.cos(angles), np.cos(np.outer(angles, np.arange(nodes)))
    to_powers = np.linalg.solve(np.vander(places, increasing=True), waves).round()
    return (places + 1) / 2, np.linalg.inv(waves), to_powers
