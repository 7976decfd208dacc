"""Each fit beside its peers. Our time includes making the Dataset, and everyone's a 512-point curve."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import fastlowess
import numpy as np
from scipy import stats
from sklearn import linear_model
from sklearn.neighbors import KNeighborsRegressor
from statsmodels.nonparametric.kernel_regression import KernelReg
from statsmodels.nonparametric.smoothers_lowess import lowess

import engine
from tests.benchmarks import r, scenes
from tests.benchmarks.timing import Report, agreement, best_of, milliseconds, times, verdict

MILLION = 1_000_000
GRID = np.linspace(0, 10, 512)
R_LINE = "b <- {}$coefficients; b[1] + b[2] * grid"
R_LOCPOLY = "KernSmooth::locpoly(x, y, degree = 1, bandwidth = 0.2, gridsize = 512, range.x = c(0, 10))$y"


@dataclass(frozen=True)
class Peer:
    name: str
    job: Callable | str
    """A string is an expression in R."""
    tolerance: float
    """For the widest gap to our answer, in standard deviations of y. Wide where the definitions differ."""
    target: float | None = 2


@dataclass(frozen=True)
class Race:
    title: str
    x: np.ndarray
    y: np.ndarray
    ours: Callable
    peers: list[Peer]
    for_r: dict = field(default_factory=dict)


def run() -> None:
    in_r = r.versions()
    print(in_r or "R or one of its packages is missing, so the peers in R are skipped.")
    columns = {"job": "<26", "rows": ">12", "ms": ">6", "peer": "<22", "its ms": ">7", "speed": ">7"}
    report = Report(
        "Fits. The gap between the answers is in standard deviations of y.",
        columns | {"target": "<10", "gap": "<5"},
    )
    for race in itertools.chain(lines(), robust_lines(), curves(), planes()):
        ours = best_of(race.ours)
        start = (race.title, " x ".join(f"{size:,}" for size in race.x.shape), milliseconds(ours.seconds))
        for peer in race.peers:
            if callable(peer.job):
                theirs = best_of(peer.job)
            elif in_r:
                theirs = r.best_of(peer.job, x=race.x, y=race.y, grid=GRID, **race.for_r)
            else:
                continue
            speed = theirs.seconds / ours.seconds
            gap = np.abs(np.ravel(theirs.answer) - np.ravel(ours.answer)).max() / race.y.std()
            report.row(
                *start,
                peer.name,
                milliseconds(theirs.seconds),
                times(speed),
                f"{peer.target}x {verdict(speed >= peer.target)}" if peer.target else "",
                agreement(f"{race.title} and {peer.name}", gap, peer.tolerance),
            )
            start = ("", "", "")


def curve_race(method, x, y, peers, **parameters) -> Race:
    return Race(
        method, x, y, lambda: engine.fit(method, engine.Dataset(x, y), **parameters).predict(GRID), peers
    )


def scikit_learn(model, x, y, tolerance) -> Peer:
    return Peer("scikit-learn", lambda: model.fit(x[:, None], y).predict(GRID[:, None]), tolerance)


def on_grid(line):
    return line.intercept + line.slope * GRID


def lines() -> Iterator[Race]:
    x, y = scenes.line(MILLION)
    peers = [
        Peer("scipy linregress", lambda: on_grid(stats.linregress(x, y)), 1e-12),
        scikit_learn(linear_model.LinearRegression(), x, y, 1e-12),
    ]
    yield curve_race("ols", x, y, peers)


def robust_lines() -> Iterator[Race]:
    x, y = scenes.line(MILLION, outliers=0.3)
    # Its own threshold takes in many outliers.
    yield curve_race("ransac", x, y, [scikit_learn(linear_model.RANSACRegressor(random_state=0), x, y, 0.1)])
    peers = [
        Peer("R rlm", R_LINE.format("MASS::rlm(cbind(1, x), y)"), 1e-4),
        scikit_learn(linear_model.HuberRegressor(), x, y, 0.02),
    ]
    yield curve_race("huber", x, y, peers)
    pfn = R_LINE.format('suppressWarnings(quantreg::rq.fit(cbind(1, x), y, method = "pfn"))')
    yield curve_race("lad", x, y, [Peer("R rq, pfn", pfn, 1e-6)])

    x, y = scenes.line(100_000, outliers=0.3)
    yield curve_race("mm", x, y, [Peer("R lmrob", R_LINE.format("robustbase::lmrob(y ~ x)"), 1e-5)])
    raw = "b <- robustbase::ltsReg(x, y, mcd = FALSE)$raw.coefficients; b[1] + b[2] * grid"
    yield curve_race("lts", x, y, [Peer("R ltsReg", raw, 0.01)])

    x, y = scenes.line(10_000, outliers=0.3)
    peer = Peer("scipy theilslopes", lambda: on_grid(stats.theilslopes(y, x, method="joint")), 1e-12, 20)
    yield curve_race("theil-sen", x, y, [peer])


def curves() -> Iterator[Race]:
    x, y = scenes.wave(MILLION)
    yield curve_race("knn", x, y, [scikit_learn(KNeighborsRegressor(50), x, y, 1e-9)], neighbours=50)

    direct_sum = Peer(
        "statsmodels KernelReg", lambda: KernelReg(y, x, "c", bw=[0.2], rng=0).fit(GRID)[0], 1e-6, 50
    )
    yield curve_race(
        "lwlr", x, y, [direct_sum, Peer("R locpoly, binned", R_LOCPOLY, 0.01, None)], bandwidth=0.2
    )

    data = engine.Dataset(x, y)
    engine.fit("lwlr", data, bandwidth=0.19).predict(GRID)
    # No bandwidth is asked for twice, yet each is as good as the peer's.
    bandwidths = (0.2 + step * 1e-7 for step in itertools.count())
    yield Race(
        "lwlr, bandwidth moved",
        x,
        y,
        lambda: engine.fit("lwlr", data, bandwidth=next(bandwidths)).predict(GRID),
        [Peer("R locpoly, binned", R_LOCPOLY, 0.01)],
    )
    yield lowess_race()


def lowess_race() -> Race:
    """The peers fit at 100 anchors, and join them with straight lines."""
    x, y = scenes.wave(MILLION, outliers=0.3)

    def fast():
        model = fastlowess.Lowess(2 / 3, delta=0.1, scaling_method="mar", boundary_policy="noboundary")
        fit = model.fit(x, y)
        order = np.argsort(fit.x[::100]) * 100
        return np.interp(GRID, fit.x[order], fit.y[order])

    peers = [
        Peer("fastlowess", fast, 0.002),
        Peer("R lowess", 'approx(lowess(x, y), xout = grid, rule = 2, ties = "ordered")$y', 0.002),
        Peer("statsmodels", lambda: np.interp(GRID, *lowess(y, x, delta=0.1).T), 0.002),
    ]
    return curve_race("lowess", x, y, peers)


def planes() -> Iterator[Race]:
    x, y = scenes.plane(100_000, 50)
    yield Race(
        "ols",
        x,
        y,
        lambda: engine.fit("ols", engine.Dataset(x, y)).predict(x[:512]),
        [Peer("scikit-learn", lambda: linear_model.LinearRegression().fit(x, y).predict(x[:512]), 1e-12)],
    )
    yield lasso_path_race(x, y)
    yield from tuning_races(x, y)


def lasso_path_race(x, y) -> Race:
    """Our path also holds every knot. The peers are asked for only 100 of its penalties."""
    penalties = engine.path("lasso", engine.Dataset(x, y)).penalties
    picked = np.linspace(0, len(penalties) - 1, 100).astype(int)
    alphas = penalties[picked] / (2 * len(y))
    peers = [
        Peer("scikit-learn", lambda: linear_model.lasso_path(x, y, alphas=alphas)[1].T, 0.005),
        Peer("R glmnet", "as.matrix(glmnet::glmnet(x, y, lambda = alphas)$beta)", 0.005),
    ]
    return Race(
        "lasso path",
        x,
        y,
        lambda: engine.path("lasso", engine.Dataset(x, y)).coefficients[picked],
        peers,
        {"alphas": alphas},
    )


def tuning_races(x, y) -> Iterator[Race]:
    """The answer is the held-out RMSE at each of 100 penalties. Only we rescale x within each fold."""
    rows = len(y)
    labels = np.arange(rows) * 10 // rows
    alphas = np.geomspace(3, 0.003, 100)

    def ours(method, penalties, folds):
        return lambda: (
            engine.tune(method, engine.Dataset(x, y), "penalty", penalties, folds).test_error ** 0.5
        )

    def lasso():
        return linear_model.LassoCV(alphas=alphas, cv=10).fit(x, y).mse_path_.mean(axis=1) ** 0.5

    penalties = 2 * 0.9 * rows * alphas
    yield Race(
        "lasso, 10-fold tuning", x, y, ours("lasso", penalties, labels), [Peer("scikit-learn", lasso, 0.002)]
    )

    def ridge():
        model = linear_model.RidgeCV(penalties, store_cv_results=True).fit(x, y)
        return model.cv_results_.mean(axis=0) ** 0.5

    yield Race(
        "ridge, leave-one-out", x, y, ours("ridge", penalties, rows), [Peer("scikit-learn", ridge, 1e-4)]
    )
