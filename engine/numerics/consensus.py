"""RANSAC's search: the trials, made in batches but judged in order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from engine.arrays import BLOCK_CELLS, Floats, Indices
from engine.numerics.panel import Panel
from engine.numerics.sampling import samples, trials_needed
from engine.numerics.simplex import least_absolute
from engine.parts import Trace, Trial
from engine.progress import checkpoint

CONFIDENCE = 0.999
FIRST_BATCH = 32


@dataclass(frozen=True, eq=False)
class Trials(Sequence[Trial]):
    """Held as arrays. A `Trial` is made only when it is read."""

    panel: Panel
    threshold: float
    enough: int | None
    satisfied: bool
    """The search stopped by its own rule, and did not just run out of trials."""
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

    @property
    def best_fit(self) -> Floats:
        """The least absolute deviations stand in if no sample settled a fit."""
        fit = self.fits[self.scores.argmax()]
        return fit if np.isfinite(fit).all() else least_absolute(self.panel)

    @property
    def trace(self) -> Trace:
        return Trace(self, self._stop_reason, self.panel.size, CONFIDENCE, len(self.panel))

    @property
    def notes(self) -> tuple[str, ...]:
        if self.satisfied or (self.enough is None and self._exhausted):
            return ()
        if self.enough is not None:
            return ("No sample gathered enough inliers, so the best one was used.",)
        return (f"The trials ran out before RANSAC was {CONFIDENCE:.1%} sure, so a better fit may exist.",)

    @property
    def _exhausted(self) -> bool:
        return len(self) == math.comb(len(self.panel), self.panel.size)

    @property
    def _stop_reason(self) -> str:
        rows, most = len(self.panel), int(self.counts.max())
        points = "sampled points" if self.panel.rows[-1] >= rows else "points"
        found = f"{most:,} of {rows:,} {points}"
        if not self.satisfied and self._exhausted:
            return f"Every possible sample was tried, and the best gathered {found}."
        if not self.satisfied:
            return f"Trial {len(self):,} was the last one allowed, and the best gathered {found}."
        if self.enough is not None:
            return f"Trial {len(self):,} gathered {found}, and it takes only {self.enough:,} to stop."
        if most == rows:
            return f"Trial {len(self):,} gathered every point, so no other can gather more."
        needed = trials_needed(1 - most / rows, self.panel.size, CONFIDENCE)
        tries = "one trial makes" if needed == 1 else f"{needed:,} trials make"
        return (
            f"The best trial gathered {found}. With that share of inliers, {tries} it "
            f"{CONFIDENCE:.1%} sure that some sample held no outlier."
        )


def search(panel: Panel, threshold: float, enough: int | None, max_trials: int, seed: int) -> Trials:
    """Stops at the first trial with `enough` inliers, or else once a clean sample is near certain."""
    batches = []
    made, useful, most, stop = 0, 0, 0, None
    while stop is None and made < max_trials:
        checkpoint()
        room = BLOCK_CELLS // max(len(panel), panel.size**2) + 1
        batch = min(max(FIRST_BATCH, 2 * made), room, max_trials - made)
        drawn = samples(len(panel), panel.size, seed, made, made + batch)
        if not len(drawn):
            break
        fits = panel.through(drawn)
        counts, scores = _score(panel, fits, threshold)
        batches.append((drawn, fits, counts, scores))
        leading = np.maximum.accumulate(np.maximum(counts, most))
        # A sample that settles no fit adds nothing to the confidence.
        tried = useful + np.isfinite(fits[:, 0]).cumsum()
        all_spoilt = (1 - (leading / len(panel)) ** panel.size) ** tried
        done = all_spoilt <= 1 - CONFIDENCE if enough is None else leading >= enough
        if done.any():
            stop = made + int(done.argmax()) + 1
        made, useful, most = made + len(drawn), tried[-1], leading[-1]
    arrays = (np.concatenate(parts)[:stop] for parts in zip(*batches, strict=True))
    return Trials(panel, threshold, enough, stop is not None, *arrays)


def _score(panel: Panel, fits: Floats, threshold: float) -> tuple[Indices, Floats]:
    """Each fit's inlier count, and that count less a fraction that favours the closer of equals."""
    distances = panel.distances(fits)
    counts = (distances <= threshold).sum(axis=1)
    spread = np.fmin(distances, threshold, out=distances).sum(axis=1) / threshold
    return counts, counts - np.round(spread / (len(panel) + 1), 9)
