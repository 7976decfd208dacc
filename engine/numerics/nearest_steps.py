"""The mean of the nearest rows, for one predictor: a staircase."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Indices, blocks
from engine.model import Model
from engine.numerics.sorted_rows import SortedRows, tie_slack
from engine.parts import Neighbourhood


@dataclass(frozen=True, eq=False)
class NearestSteps(Model, Neighbourhood):
    rows: SortedRows
    count: int

    def predict(self, x: Floats) -> Floats:
        means = self.rows.evaluate(lambda queries: nearest_means(self.rows, queries, self.count), x)
        means += self.rows.level
        return means

    def curve(self, low: float, high: float, points: int) -> tuple[Floats, Floats]:
        """Both corners of every step, unless there are more steps than `points`."""
        handovers = self.rows.handovers(self.count)
        steps = handovers[handovers.searchsorted(low, "right") : handovers.searchsorted(high)]
        # A sample of the steps usually shows that they are too many.
        for some in (steps[:: len(steps) // (2 * points) + 1], steps):
            steps = np.concatenate([some[:1], some[1:][some[1:] > some[:-1]]])
            if len(steps) > points:
                return super().curve(low, high, points)
        edges = np.concatenate([[low], steps, [high]])
        return edges.repeat(2)[1:-1], self.predict((edges[:-1, None] + edges[1:, None]) / 2).repeat(2)

    def weights_at(self, query: Floats) -> Floats:
        return nearest_shares(self.rows, float(query[0]), self.count)


def nearest_means(rows: SortedRows, queries: Floats, count: int) -> Floats:
    """The mean of `rows.y` over the `count` nearest rows, for ascending queries."""
    x = rows.x
    # Beyond the data the neighbours no longer change, and a huge distance would blur them into ties.
    queries = queries.clip(x[0], x[-1])
    starts, radii = rows.nearest(queries, count)
    means = np.empty(len(queries))
    for block in blocks(len(queries), 6):
        some, start, radius = queries[block], starts[block], radii[block]
        stop = start + count
        sums = rows.sum_between(start, stop)
        reach = radius + tie_slack(radius, np.abs(some))
        tied = (start > 0) & (x.take(start - 1, mode="clip") >= some - reach)
        tied |= (stop < len(x)) & (x.take(stop, mode="clip") <= some + reach)
        if tied.any():
            outer, inner, share = _rim(x, some[tied], radius[tied], count)
            sums[tied] = share * rows.sum_between(*outer) + (1 - share) * rows.sum_between(*inner)
        means[block] = sums / count
    return means


def nearest_shares(rows: SortedRows, query: float, count: int) -> Floats:
    """Each row's share of the mean at `query`, in the Dataset's order."""
    queries = np.array([query]).clip(rows.x[0], rows.x[-1])
    outer, inner, share = _rim(rows.x, queries, rows.nearest(queries, count)[1], count)
    shares = np.zeros(len(rows.x))
    shares[rows.order[outer[0, 0] : outer[1, 0]]] = share[0] / count
    shares[rows.order[inner[0, 0] : inner[1, 0]]] = 1 / count
    return shares


def _rim(x: Floats, queries: Floats, radius: Floats, count: int) -> tuple[Indices, Indices, Floats]:
    """The slices (2, m) with and without the rows at the last distance, and how much each of those counts."""
    slack = tie_slack(radius, np.abs(queries))
    far, near = radius + slack, radius - slack
    outer = np.array([x.searchsorted(queries - far), x.searchsorted(queries + far, "right")])
    inner = np.array([x.searchsorted(queries - near, "right"), x.searchsorted(queries + near)])
    inner[1] = inner.max(axis=0)
    inside = inner[1] - inner[0]
    return outer, inner, (count - inside) / np.maximum(outer[1] - outer[0] - inside, 1)
