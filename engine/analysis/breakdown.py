"""How far each method strays from its clean fit as more and more rows become outliers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.analysis.generate import check_contamination, contaminate
from engine.analysis.refitting import Given, check_count, distance_of_refit, uncounted
from engine.arrays import Bools, Floats
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.methods import method_named
from engine.progress import tracked
from engine.result import Fit

SHARES = tuple(percent / 100 for percent in range(0, 61, 5))
REPEATS = 5


@dataclass(frozen=True, eq=False)
class Breakdown:
    """A distance is the RMS move of the fit over the clean x, in standard deviations of the clean y."""

    kind: str
    shares: Floats
    distances: dict[str, Floats]
    """For each method, (shares, repeats). NaN where the contaminated data cannot be fitted."""
    reasons: dict[str, str]
    """Why a method that was asked for is not in `distances`: it cannot fit the clean data."""

    def curve(self, method: str) -> Floats:
        """The distance of the typical repeat at each share."""
        picks = [self.typical_repeat(method, step) for step in range(len(self.shares))]
        return self.distances[method][np.arange(len(picks)), picks]

    def typical_repeat(self, method: str, step: int) -> int:
        """The repeat with the median distance at `shares[step]`. A failed fit counts as the furthest."""
        order = np.argsort(self.distances[method][step], kind="stable")
        return int(order[(len(order) - 1) // 2])


def breakdown(
    methods: Mapping[str, Given],
    data: Dataset,
    kind: str = "vertical",
    shares: Sequence[float] = SHARES,
    repeats: int = REPEATS,
) -> Breakdown:
    """`methods` maps each name to its given parameters. All of them face the same contaminated data."""
    check_count("repeats", repeats)
    for share in shares:
        check_contamination(share, kind)
    chosen = {name: method_named(name) for name in methods}
    clean: dict[str, Fit] = {}
    reasons: dict[str, str] = {}
    for name, method in chosen.items():
        try:
            with uncounted():
                clean[name] = method.fit(data, methods[name])
        except CannotFit as reason:
            reasons[name] = str(reason)
    distances = {name: np.zeros((len(shares), repeats)) for name in clean}
    for step in tracked([step for step, share in enumerate(shares) if share > 0 and clean]):
        for repeat in tracked(range(repeats)):
            changed, _ = contaminated(data, shares[step], kind, repeat)
            for name in tracked(clean):
                moved = distance_of_refit(chosen[name], methods[name], clean[name], changed)
                distances[name][step, repeat] = moved
    return Breakdown(kind, np.array(shares, dtype=np.float64), distances, reasons)


def contaminated(
    data: Dataset, share: float, kind: str = "vertical", repeat: int = 0
) -> tuple[Dataset, Bools]:
    """The very data that `breakdown` fits at one share and repeat, and which of its rows are outliers."""
    check_count("repeat", repeat, least=0)
    x, y, planted = contaminate(data.x, data.y, share, kind, np.random.default_rng(repeat))
    return data.with_points(x, y), planted


def breakdown_refits(shares: Sequence[float] = SHARES, repeats: int = REPEATS) -> int:
    """How many fits `breakdown` would cost for each method."""
    return 1 + repeats * int(np.count_nonzero(shares))
