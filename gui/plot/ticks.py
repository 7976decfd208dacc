"""Where the ticks of an axis of numbers, logs or dates go, and what they say."""

import math
from enum import Enum, auto
from functools import lru_cache

import numpy as np

from engine import describe

Ticks = dict[float, str]

MINUTE, HOUR, DAY, MONTH = 60, 3600, 86400, 2_629_800
CLOCK_STEPS = (
    *(1, 2, 5, 10, 15, 30),
    *(MINUTE * count for count in (1, 2, 5, 10, 15, 30)),
    *(HOUR * count for count in (1, 2, 3, 6, 12)),
    *(DAY * count for count in (1, 2, 7, 14)),
)
# The years 1 to 9999.
EARLIEST, LATEST = -6.2e10, 2.5e11


class Scale(Enum):
    LINEAR = auto()
    WHOLE = auto()
    LOG = auto()
    """The plotted values are base-10 logs, and the ticks show what they are logs of."""
    FALLING_LOG = auto()
    """The same, negated, so that the values fall to the right."""
    TIME = auto()

    def text(self, plotted: float, step: float) -> str:
        """A plotted value as the user knows it, told apart from a neighbour `step` away."""
        if self is Scale.TIME:
            unit = next((unit for unit in (DAY, MINUTE, 1) if step >= unit), 1e-6)
            return describe.moment(round(plotted / unit) * unit)
        if self is Scale.FALLING_LOG:
            return Scale.LOG.text(-plotted, step)
        if self is Scale.LOG:
            value = 10.0 ** min(plotted, 300)
            return describe.resolved(value, value * min(step, 0.1))
        return describe.resolved(plotted, step)


@lru_cache(maxsize=64)
def ticks_for(scale: Scale, low: float, high: float, room: float) -> Ticks:
    """`room` is how many short labels the axis can hold."""
    gap = (high - low) / max(room, 5)
    if scale is Scale.TIME and low > EARLIEST and high < LATEST:
        return _dates(low, high, (high - low) / max(room, 3))
    if scale is Scale.LOG and high - low <= 0.8 and abs(high) < 300:
        step = _round_step((10**high - 10**low) * gap / (high - low))
        return {math.log10(v): Scale.LINEAR.text(v, step) for v in _multiples(step, 10**low, 10**high)}
    if scale is Scale.LOG and gap < 0.5:
        decades = range(math.floor(low), math.ceil(high))
        places = (decade + math.log10(lead) for decade in decades for lead in (1, 2, 5))
        return {place: scale.text(place, 1) for place in places if low <= place <= high}
    step = _round_step(gap if scale is Scale.LINEAR else max(gap, 1))
    return {place: scale.text(place, step) for place in _multiples(step, low, high)}


def _dates(low: float, high: float, gap: float) -> Ticks:
    """`gap` suits a year. Longer labels get more."""
    if gap * 2 < 1:
        step = _round_step(max(gap * 2.5, 1e-6))
    else:
        step = next((step for step in CLOCK_STEPS if step >= gap * (1.2 if step >= DAY else 1.8)), 0)
    if step:
        return {place: Scale.TIME.text(place, step) for place in _multiples(step, low, high)}
    months = next((count for count in (1, 2, 3, 6) if count * MONTH >= gap), 0)
    months = months or 12 * round(_round_step(max(gap / 12 / MONTH, 1)))
    since_year_0 = _multiples(months, low / MONTH + 1970 * 12 - 1, high / MONTH + 1970 * 12 + 1)
    starts = (np.array(since_year_0, dtype=np.int64) - 1970 * 12).astype("datetime64[M]")
    places = starts.astype("datetime64[s]").astype(np.float64).tolist()
    labels = np.datetime_as_string(starts, "Y" if months >= 12 else "M").tolist()
    return {place: label for place, label in zip(places, labels, strict=True) if low <= place <= high}


def _round_step(least: float) -> float:
    """The least of 1, 2, 5, 10, 20, ... that reaches `least`."""
    power = 10.0 ** math.floor(math.log10(max(least, 1e-300)))
    return next((lead * power for lead in (1, 2, 5) if lead * power >= least), 10 * power)


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)[:200]]
