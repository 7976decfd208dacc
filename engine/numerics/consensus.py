"""RANSAC's search: the trials, made in batches but judged in order, and the refit that follows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from engine.arrays import BLOCK_CELLS, Bools, Floats, Indices, blocks
from engine.dataset import Dataset
from engine.numerics.least_squares import Solution, least_squares
from engine.numerics.linear import LinearModel
from engine.numerics.panel import Panel
from engine.numerics.sampling import samples, trials_needed
from engine.parts import Trace, Trial
from engine.progress import checkpoint

CONFIDENCE = 0.999
FIRST_BATCH = 32
MOST_REFITS = 50
# Refits on more rows than the panel's may visit this many rows in all, though one is always made.
REFIT_BUDGET = 100_000


@dataclass(frozen=True, eq=False)
class Trials(Sequence[Trial]):
    """Held as arrays. A `Trial` is made only when it is read."""

    panel: Panel
    threshold: float
    samples: Indices
    fits: Floats
    counts: Indices
    scores: Floats

    def __len__(self) -> int:
        return len(self.counts)

    @overload
    def __getitem__(self, number: int) -> Trial: ...
    @overload
    def __getitem__(self, number: slice) -> list[Trial]: ...
    def __getitem__(self, number: int | slice) -> Trial | list[Trial]:
        chosen = range(len(self))[number]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        fit = self.fits[chosen]
        return Trial(
            sample=self.panel.rows[self.samples[chosen]],
            model=self.panel.model(fit) if np.isfinite(fit).all() else None,
            threshold=self.threshold,
            inlier_count=int(self.counts[chosen]),
            best=int(self.scores[: chosen + 1].argmax()),
        )


def search(
    panel: Panel, threshold: float, enough: int | None, max_trials: int, seed: int
) -> tuple[Floats, Trace]:
    """The best trial's fit. The search stops at `enough` inliers, or else once it is confident."""
    batches = []
    made, most, stop = 0, 0, None
    while stop is None and made < max_trials:
        checkpoint()
        batch = min(max(FIRST_BATCH, 2 * made), max(1, BLOCK_CELLS // len(panel)), max_trials - made)
        drawn = samples(len(panel), panel.size, seed, made, made + batch)
        if not len(drawn):
            break
        fits = panel.through(drawn)
        counts, scores = _score(panel, fits, threshold)
        batches.append((drawn, fits, counts, scores))
        leading = np.maximum.accumulate(np.maximum(counts, most))
        if enough is None:
            clean = (leading / len(panel)) ** panel.size
            done = (1 - clean) ** np.arange(made + 1, made + len(drawn) + 1) <= 1 - CONFIDENCE
        else:
            done = leading >= enough
        if done.any():
            stop = made + int(done.argmax()) + 1
        made, most = made + len(drawn), leading[-1]
    drawn, fits, counts, scores = (np.concatenate(parts)[:stop] for parts in zip(*batches, strict=True))
    trials = Trials(panel, threshold, drawn, fits, counts, scores)
    reason = _stop_reason(trials, enough, stop is not None)
    return fits[scores.argmax()], Trace(trials, reason, panel.size, CONFIDENCE, len(panel))


def refit(data: Dataset, panel: Panel, fit: Floats, threshold: float) -> tuple[Solution, Bools]:
    """Least squares on the inliers, again until they stay the same, and the inliers of the result."""
    residuals = panel.residuals(fit)
    inliers = np.abs(residuals) <= threshold
    for _ in range(MOST_REFITS):
        fit = fit + panel.correction(residuals, inliers)
        residuals = panel.residuals(fit)
        inliers, before = np.abs(residuals) <= threshold, inliers
        if (inliers == before).all():
            break
    if len(panel) < len(data):
        inliers = rows_within(data, panel.model(fit), threshold)
    for _ in range(min(max(1, REFIT_BUDGET // len(data)), MOST_REFITS)):
        solution = least_squares(panel.basis, data.x, data.y, inliers if inliers.any() else None)
        inliers, before = rows_within(data, solution.model, threshold), inliers
        if np.array_equal(inliers, before):
            break
    return solution, inliers


def rows_within(data: Dataset, model: LinearModel, threshold: float) -> Bools:
    within = np.empty(len(data), dtype=bool)
    for block in blocks(len(data), model.basis.size + 1):
        gaps = model.predict_into(np.empty(block.stop - block.start), data.x[block])
        gaps -= data.y[block]
        np.less_equal(np.abs(gaps, out=gaps), threshold, out=within[block])
    return within


def _score(panel: Panel, fits: Floats, threshold: float) -> tuple[Indices, Floats]:
    """Each fit's inlier count, and that count less a fraction that favours the closer of equals."""
    distances = panel.distances(fits)
    counts = np.count_nonzero(distances <= threshold, axis=1)
    spread = np.fmin(distances, threshold, out=distances).sum(axis=1) / threshold
    return counts, counts - np.round(spread / (len(panel) + 1), 9)


def _stop_reason(trials: Trials, enough: int | None, satisfied: bool) -> str:
    panel, made, most = trials.panel, len(trials), int(trials.counts.max())
    found = f"{most:,} of {len(panel):,} points"
    if satisfied and enough is not None:
        return f"Trial {made:,} gathered {found}, and {enough:,} are enough."
    needed = trials_needed(1 - most / len(panel), panel.size, CONFIDENCE)
    if satisfied and most == len(panel):
        return f"Trial {made:,} gathered every point, so no other can gather more."
    if satisfied:
        return (
            f"The best trial gathered {found}. With that share of inliers, {needed:,} trials make it "
            f"{CONFIDENCE:.1%} sure that some sample held no outlier."
        )
    ending = (
        "Every possible sample was tried"
        if made == math.comb(len(panel), panel.size)
        else f"The limit of {made:,} trials was reached"
    )
    return f"{ending}. The best gathered {found}."
