"""The mean of the nearest rows, for several predictors."""

import numpy as np

from engine.arrays import Floats, Indices
from engine.dataset import Dataset
from engine.model import Model
from engine.numerics.space import Space, squared_distances
from engine.parts import Neighbourhood
from engine.progress import tracked

# Distances this close, as a share of their size, differ only by rounding.
TIE = 1e-11


class Sites:
    """The different positions that the rows take, in a k-d tree. Merging copies keeps ties cheap."""

    def __init__(self, space: Space, y: Floats) -> None:
        from scipy.spatial import KDTree

        # Any mixture of the columns brings equal rows together.
        order = (space.points @ np.random.default_rng(0).normal(size=len(space.centre))).argsort()
        points = space.points[order]
        firsts = np.flatnonzero(np.append(True, (points[1:] != points[:-1]).any(axis=1)))
        self.space, self.points, self.level = space, points[firsts], float(np.median(y))
        self.counts = np.diff(firsts, append=len(y))
        self.sums = np.add.reduceat(y[order] - self.level, firsts)
        self._tree = KDTree(self.points, balanced_tree=False)

    @classmethod
    def of(cls, data: Dataset, standardize: bool) -> "Sites":
        return data.cached(("sites", standardize), lambda: cls(Space.of(data, standardize), data.y))

    def nearest(self, queries: Floats, count: int) -> tuple[Floats, Indices]:
        """The distances and numbers of the `count` nearest sites, nearest first: (m, count) each."""
        distances, sites = self._tree.query(queries, count)
        return distances.reshape(len(queries), -1), sites.reshape(len(queries), -1)

    def means(self, queries: Floats, count: int, searched: int) -> Floats:
        """The mean y of the `count` nearest rows, looking first among the `searched` nearest sites."""
        if 8 * searched > len(self.points) == self.counts.sum():
            return shares(squared_distances(queries, self.points), count) @ self.sums + self.level
        searched = min(searched, len(self.points))
        distances, sites = self.nearest(queries, searched)
        weights = shares(distances**2, count, self.counts[sites])
        means = np.vecdot(weights, self.sums[sites]) + self.level
        # If the farthest site found has a share, others may tie with it.
        unsure = weights[:, -1] > 0
        if searched < len(self.points) and unsure.any():
            means[unsure] = self.means(queries[unsure], count, 2 * searched)
        return means


def shares(squares: Floats, count: int, copies: Indices | None = None) -> Floats:
    """The share of one row at each squared distance (m, n). With `copies` at each, distances ascend."""
    if copies is None:
        last = np.partition(squares, count - 1, axis=1)[:, count - 1, None]
    else:
        last = np.take_along_axis(squares, (copies.cumsum(axis=1) < count).sum(axis=1, keepdims=True), 1)
    inside, reached = squares < last * (1 - TIE), squares <= last * (1 + TIE)
    within, up_to = (
        (rows if copies is None else rows * copies).sum(axis=1, keepdims=True) for rows in (inside, reached)
    )
    return np.where(inside, 1 / count, reached * ((count - within) / (up_to - within) / count))


class NearestSearch(Model, Neighbourhood):
    def __init__(self, sites: Sites, count: int) -> None:
        self._sites, self._count = sites, count

    def predict(self, x: Floats) -> Floats:
        sites, count = self._sites, self._count
        # With many predictors a search visits much of the tree, so the steps must be short.
        visits = min(len(sites.points), max(8 * count, 2 ** min(x.shape[1] + 2, 30)))
        size = max(1, 500_000 // visits)
        means = np.empty(len(x))
        for start in tracked(range(0, len(x), size)):
            part = slice(start, start + size)
            means[part] = sites.means(sites.space.place(x[part]), count, count + 1)
        return means

    def weights_at(self, query: Floats) -> Floats:
        space = self._sites.space
        return shares(squared_distances(space.place(query[None]), space.points), self._count)[0]
