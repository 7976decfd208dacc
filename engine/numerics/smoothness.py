"""Automatic bandwidths and numbers of neighbours.

Each candidate on a ladder is scored by its estimated error on new rows. The choice is a mean of the
candidates, weighted by how plausible each is, so it glides rather than jumps while a point is dragged.
"""

import numpy as np

from engine.arrays import Floats, blocks, sample_rows
from engine.dataset import Dataset
from engine.numerics.kernels import GAUSSIAN
from engine.numerics.local_planes import Planes
from engine.numerics.nearest_search import Sites
from engine.numerics.sorted_rows import SortedRows
from engine.numerics.space import Space, squared_distances
from engine.progress import checkpoint

RUNGS = np.linspace(0, 1, 10)
# Odd, so that a band can lie evenly about its point.
BAND = 49
MOST_GROUPS = 3000


def gaussian_bandwidth(data: Dataset, standardize: bool) -> float:
    def derive() -> float:
        if data.width == 1:
            return _bandwidth_of_lines(SortedRows.of(data))
        return _bandwidth_of_planes(Space.of(data, standardize), data.y)

    return data.cached(("bandwidth", standardize), derive)


def neighbour_count(data: Dataset, standardize: bool) -> int:
    def derive() -> int:
        if len(data) < 5:
            return (len(data) + 1) // 2
        if data.width == 1:
            return round(_neighbours_in_order(SortedRows.of(data)))
        return round(_neighbours_in_space(Sites.of(data, standardize)))

    return data.cached(("neighbours", standardize), derive)


def bandwidth_range(data: Dataset, standardize: bool) -> tuple[float, float]:
    """From a Gaussian bandwidth that follows single rows to one that gives nearly a straight fit."""
    if data.width > 1:
        typical = _typical_distance(Space.of(data, standardize).points)
        return typical * min(len(data) ** (-1 / data.width), 0.5) / 4, 4 * typical
    x = np.sort(data.x[sample_rows(len(data), 1024), 0])
    width = _main_width(x)
    return width / min(4 * len(data), 4000), 2 * max(width, float(x[-1] - x[0]))


def _main_width(x: Floats) -> float:
    """The width of the bulk of the ascending `x`."""
    trim = len(x) // 10
    return float(x[-1 - trim] - x[trim]) or float(x[-1] - x[0]) or 1.0


def _blend(candidates: Floats, deviances: Floats) -> float:
    plausibility = np.exp((deviances.min() - deviances) / 8)
    return float(np.exp(plausibility @ np.log(candidates) / plausibility.sum()))


def _grouped(rows: SortedRows, groups: int) -> tuple[Floats, Floats]:
    """The middle x and the mean y of equally large groups of rows. Tied rows count as their mean."""
    x, count = rows.x, len(rows.x)
    edges = np.arange(groups + 1) * count / groups
    cut = x.take(edges.astype(np.intp), mode="clip")
    start, stop = x.searchsorted(cut), x.searchsorted(cut, "right")
    partial = rows.sum_between(start, stop) * (edges - start) / (stop - start)
    means = (rows.sum_between(start[:-1], start[1:]) + partial[1:] - partial[:-1]) * (groups / count)
    middles = (edges[1:] + edges[:-1] - 1) / 2
    below = middles.astype(np.intp)
    return x[below] - x[0] + (middles - below) * (x.take(below + 1, mode="clip") - x[below]), means


def _corrected_aic(rows: SortedRows, means: Floats, fits: Floats, freedom: Floats) -> Floats:
    """The criterion of Hurvich, Simonoff and Tsai (1998), for each row of `fits` to the groups' means."""
    count = len(rows.y)
    size, squares, centre = count / len(means), np.einsum("i,i", rows.y, rows.y), means.mean()
    within = max(squares - size * (means @ means), 0) + 1e-8 * abs(squares - count * centre**2) + 1e-300
    gaps = fits - means
    rss = within + size * np.vecdot(gaps, gaps)
    return count * (np.log(rss) + 2 * (freedom + 1) / np.maximum(count - freedom - 2, 1e-2))


def _bandwidth_of_lines(rows: SortedRows, groups: int = BAND, widest: float = 0.5) -> float:
    """Tries bandwidths up to `widest`, as a share of the data's width, on the means of groups of rows."""
    groups = min(groups, len(rows.x))
    x, y = _grouped(rows, groups)
    width = _main_width(x)
    ladder = widest * (0.4 / groups / widest) ** RUNGS
    fits, freedom = _trial_lines(x / width, y, ladder)
    choice = _blend(ladder, _corrected_aic(rows, y, fits, freedom))
    # A choice near the groups' own spacing hints at finer detail, so it fades into that of smaller groups.
    doubt = min(4 * (1 - choice * groups), 1)
    if doubt <= 0 or groups >= min(len(rows.x), MOST_GROUPS):
        return width * choice
    return (width * choice) ** (1 - doubt) * _bandwidth_of_lines(rows, 4 * groups, 2 / groups) ** doubt


def _trial_lines(x: Floats, y: Floats, bandwidths: Floats) -> tuple[Floats, Floats]:
    """For each bandwidth, the local lines at `x`, each from a band of it, and their degrees of freedom."""
    band = min(len(x), BAND)
    near = (np.arange(len(x)) - band // 2).clip(0, len(x) - band)[:, None] + np.arange(band)
    sums = np.empty((len(x), 5, len(bandwidths)))
    for block in blocks(len(x), 2 * band * len(bandwidths)):
        u, v = (x[near[block]] - x[block, None]).clip(-1e6, 1e6), y[near[block]]
        terms = np.stack([np.ones_like(u), u, u * u, v, u * v], axis=1)
        exponents = np.multiply.outer(-0.5 / bandwidths**2, terms[:, 2])
        weights = np.exp(np.maximum(exponents, -200, out=exponents), out=exponents)
        sums[block] = terms @ weights.transpose(1, 2, 0)
    mass, first, second, total, product = sums.transpose(1, 2, 0)
    second = second + 1e-20
    determinant = mass * second - first**2
    return (second * total - first * product) / determinant, (second / determinant).sum(axis=1)


def _neighbours_in_order(rows: SortedRows) -> float:
    count = len(rows.x)
    groups = min(count, max(256, min(count // 4, MOST_GROUPS)))
    _, y = _grouped(rows, groups)
    sizes = np.unique((groups / 4) ** np.linspace(0, 1, 14) // 1).astype(np.intp)[:, None] * 2 + 1
    starts = (np.arange(groups) - sizes // 2).clip(0, groups - sizes)
    totals = np.append(0, y.cumsum())
    fits = (totals[starts + sizes] - totals[starts]) / sizes
    return _blend(sizes[:, 0] * count / groups, _corrected_aic(rows, y, fits, groups / sizes[:, 0]))


def _typical_distance(points: Floats) -> float:
    """The median distance of the rows from their middle."""
    distances = np.linalg.norm(points[sample_rows(len(points), 1024)], axis=1)
    return float(np.median(distances) or distances.max() or 1.0)


def _left_out_deviance(gaps: Floats, y: Floats) -> Floats:
    """For each row of `gaps`, the errors at rows that were left out of their own fit."""
    return gaps.shape[1] * np.log(np.vecdot(gaps, gaps) + 1e-8 * gaps.shape[1] * y.var() + 1e-300)


def _bandwidth_of_planes(space: Space, y: Floats) -> float:
    count, width = space.points.shape
    typical = _typical_distance(space.points)
    if count <= width + 2:
        return typical
    rows = sample_rows(count, 2048)
    points, y = space.points[rows], y[rows]
    planes = Planes(Space(space.centre, space.scale, points), y, intercept=True)
    left_out = np.arange(len(y))[sample_rows(len(y), 256)]
    squares = squared_distances(points[left_out], points) / typical**2
    squares[np.arange(len(left_out)), left_out] = np.inf
    ladder = 2 * (min(len(y) ** (-1 / width), 0.5) / 3) ** RUNGS
    gaps = np.empty((len(ladder), len(left_out)))
    for gap, bandwidth in zip(gaps, ladder, strict=True):
        checkpoint()
        gap[:] = planes.heights(points[left_out], GAUSSIAN.relative(squares / bandwidth**2)) - y[left_out]
    # The best bandwidth shrinks at this rate as rows are added.
    return typical * _blend(ladder, _left_out_deviance(gaps, y)) * (len(y) / count) ** (1 / (width + 4))


def _neighbours_in_space(sites: Sites) -> float:
    count = len(sites.points)
    most = min(count // 2, max(32, min(int(2 * count**0.5), 512)))
    if most < 2:
        return float(sites.counts.mean())
    y = sites.sums / sites.counts
    # Sites are in an order that depends on their units, so the sample is drawn from the rows.
    queries = sites.space.points[sample_rows(len(sites.space.points), 512)]
    found = np.concatenate([sites.nearest(queries[part], most + 1)[1] for part in blocks(len(queries), 6000)])
    ladder = np.unique((most**RUNGS).round()).astype(np.intp)
    totals, rows = (part[found[:, 1:]].cumsum(axis=1)[:, ladder - 1] for part in (sites.sums, sites.counts))
    return _blend(rows.mean(axis=0), _left_out_deviance((totals / rows).T - y[found[:, 0]], y))
