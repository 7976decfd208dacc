"""Locally weighted linear regression."""

from engine.dataset import Dataset
from engine.method import Group, Method
from engine.numerics.kernels import KERNELS, deviation
from engine.numerics.local_lines import LocalLines, Smoother
from engine.numerics.local_planes import LocalPlanes, Planes
from engine.numerics.smoothness import bandwidth_range, gaussian_bandwidth
from engine.numerics.sorted_rows import SortedRows
from engine.numerics.space import STANDARDIZE_DISTANCES, Space, flat_notes
from engine.parameters import INTERCEPT, Parameter, Settings
from engine.result import Fit


def compute(
    data: Dataset, *, bandwidth: float | None, kernel: str, intercept: bool, standardize: bool
) -> Fit:
    shape = KERNELS[kernel]
    if bandwidth is None:
        bandwidth = gaussian_bandwidth(data, standardize) / deviation(shape, data.width)
    model: LocalLines | LocalPlanes
    if data.width == 1:
        smoother = data.cached("smoother", lambda: Smoother(SortedRows.of(data)))
        model = LocalLines(smoother, shape, bandwidth=bandwidth, intercept=intercept)
    else:
        space = Space.of(data, standardize)
        planes = data.cached(("planes", standardize, intercept), lambda: Planes(space, data.y, intercept))
        model = LocalPlanes(planes, shape, bandwidth)
    notes = flat_notes(data) if intercept else ()
    return Fit(data=data, model=model, neighbourhood=model, parameters={"bandwidth": bandwidth}, notes=notes)


def bandwidths(data: Dataset, settings: Settings) -> tuple[float, float]:
    low, high = bandwidth_range(data, bool(settings["standardize"]))
    spread = deviation(KERNELS[str(settings["kernel"])], data.width)
    return low / spread, high / spread


def caution(data: Dataset) -> str | None:
    if data.width == 1 or len(data) ** 2 * (200 + data.width**2) < 3e10:
        return None
    return (
        f"With several predictors, each of the {len(data):,} rows gets its own fit to all the others, "
        "so twice the rows take four times as long."
    )


METHOD = Method(
    name="lwlr",
    title="Locally weighted",
    group=Group.LOCAL,
    rank=3,
    summary="Fits a new line at every x, in which nearby points count the most.",
    formula="at x₀, minimise Σ w·(y − ŷ)², w = kernel(|x − x₀| / bandwidth)",
    parameters=(
        Parameter(
            "bandwidth",
            "Bandwidth",
            "How far a point's influence reaches. Narrow follows every wiggle; wide gives a straight line.",
            float,
            above_least=True,
            span=bandwidths,
            in_x_units=True,
            log=True,
            tunable=True,
        ),
        Parameter(
            "kernel", "Kernel", "How weight falls with distance.", str, "gaussian", choices=(*KERNELS,)
        ),
        INTERCEPT,
        STANDARDIZE_DISTANCES,
    ),
    compute=compute,
    fewest_rows=1,
    caution=caution,
)
