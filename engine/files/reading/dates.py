"""Dates and times, as UTC seconds since 1970. Day or month first is decided for a whole column."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from engine.arrays import Floats
from engine.files.reading.parsing import PADDING, parsed

_MONTHS = "january february march april may june july august september october november december"
_PARTS = {
    "%Y": "[0-9]{4}",
    "%y": "[0-9]{2}",
    "%m": "[0-9]{1,2}",
    "%d": "[0-9]{1,2}",
    "%B": "(?i:"
    + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS.split()).replace("(?:)?", "")
    + ")",
    "%H": "[0-9]{1,2}",
    "%I": "[0-9]{1,2}",
    "%M": "[0-9]{2}",
    "%S": "[0-9]{2}",
    "%.f": r"(?:\.[0-9]+)?",
    "%p": "[AaPp][Mm]",
    "%#z": "(?:Z|[-+][0-9]{2}(?::?[0-9]{2})?)",
    ".": r"\.",
}
_CLEAR_DAYS = [
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(f"%d{mark}%B{mark}{year}" for mark in (" ", "-", "/", "") for year in ("%Y", "%y")),
    *("%B %d, %Y", "%B %d %Y", "%Y-%B-%d", "%Y年%m月%d日"),
]
_MONTHS_ALONE = ["%Y-%m", "%Y/%m", "%YM%m", "%m/%Y", "%B %Y", "%B-%Y", "%B-%y", "%Y %B"]
_DAYS_BY_ORDER = {
    order: [layout.replace("/", mark) for layout in layouts for mark in "/.-"]
    for order, layouts in {
        "dmy": ["%d/%m/%Y", "%d/%m/%y"],
        "mdy": ["%m/%d/%Y", "%m/%d/%y"],
        "ymd": ["%y/%m/%d"],
    }.items()
}
_CLOCKS = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S%.f %p", "%I:%M%p", "%I:%M:%S%.f%p"]
_JOINS, _ZONES = [" ", "T", ", "], ["", "%#z", " %#z", " UTC", " GMT"]
_QUARTER_STARTS = {"Q1": "-01", "Q2": "-04", "Q3": "-07", "Q4": "-10"}
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def _pattern(*layouts: str) -> str:
    """Matches what any of the strptime layouts describes, strictly: polars would take 24 for a year."""
    patterns = (re.sub(r"%[.#]?\w|\.", lambda part: _PARTS[part[0]], layout) for layout in layouts)
    return "(?:" + "|".join(dict.fromkeys(patterns)) + ")"


_ANY_DAY, _ANY_CLOCK = _pattern(*_CLEAR_DAYS, *_DAYS_BY_ORDER["dmy"]), _pattern(*_CLOCKS)
_ANY_TIME = f"{_pattern(*_JOINS)}{_ANY_CLOCK}{_pattern(*_ZONES)}"
DATE_LIKE = f"{_ANY_DAY}(?:{_ANY_TIME})?|{_pattern(*_MONTHS_ALONE)}|{_ANY_CLOCK}|[0-9]{{4}}[- ]?Q[1-4]"
_TIMES = ["", *(join + clock + zone for join in _JOINS for clock in _CLOCKS for zone in _ZONES)]


@dataclass(frozen=True)
class Times:
    values: Floats
    order: str | None = None
    """Set if the cells needed one."""
    remarks: tuple[str, ...] = ()


def as_times(cells: pl.Series, order: str | None, continental: bool) -> Times:
    """`continental` says that the file has semicolons or decimal commas."""
    cells = cells.str.strip_chars(PADDING)
    if cells.head(1000).str.contains("Q", literal=True).any():
        cells = cells.str.replace("[- ]Q", "Q").str.replace_many(_QUARTER_STARTS)
    examples = _one_of_each_shape(cells)
    layouts = {name: _layouts(examples, days) for name, days in _DAYS_BY_ORDER.items()}
    clear = _layouts(examples, _CLEAR_DAYS) + _matching(examples, _MONTHS_ALONE)
    if not clear and not layouts["dmy"]:
        remark = "has times of day with no date, read as hours and minutes on 1970-01-01"
        clocks = [f"%Y-%m-%d {clock}" for clock in _matching(examples, _CLOCKS)]
        return Times(_read("1970-01-01 " + cells, clocks), remarks=(remark,))
    two_digits = any("%y" in layout for layout in clear + layouts["dmy"])
    remarks = ("has two-digit years, read as 1970 to 2069",) * two_digits
    if not layouts["dmy"]:
        return Times(_read(cells, clear), remarks=remarks)
    readings = {name: _read(cells, clear + layouts[name]) for name in ([order] if order else layouts)}
    chosen, reason = _likeliest(readings, continental or "/" not in layouts["dmy"][0])
    if reason:
        example = cells.filter(cells.str.contains(f"^{_pattern(*layouts['dmy'])}$"))[0]
        remarks += (
            f'has dates such as "{example}", read {_ORDER_NAMES[chosen]} because {reason}; '
            "set the date order if that is wrong",
        )
    return Times(readings[chosen], chosen, remarks)


def _likeliest(readings: dict[str, Floats], continental: bool) -> tuple[str, str | None]:
    """The order that reads the most cells and, if others read as many differently, why it won."""
    counts = {order: np.count_nonzero(np.isfinite(values)) for order, values in readings.items()}
    best = [order for order in readings if counts[order] == max(counts.values())]
    if all(np.array_equal(readings[best[0]], readings[order], equal_nan=True) for order in best):
        return best[0], None
    ordered = [order for order in best if _in_order(readings[order])]
    if len(ordered) == 1 and len(readings[ordered[0]]) > 3:
        return ordered[0], "only that puts them in order"
    if "dmy" in best and (continental or "mdy" not in best):
        return "dmy", "that is usual in files written this way"
    return "mdy", "nothing in the file settles it and that is the US custom"


def _in_order(values: Floats) -> bool:
    steps = np.diff(values[np.isfinite(values)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _one_of_each_shape(cells: pl.Series) -> list[str]:
    """A column may mix layouts, as when midnight is written as a bare date."""
    present = cells.drop_nulls()
    some = present.filter(present.str.len_bytes().is_first_distinct()).append(present.head(200))
    some = some.append(present.gather_every(len(present) // 500 + 1))
    some = some.filter(some.str.contains(f"^(?:{DATE_LIKE})$"))
    return some.filter(some.str.replace_all("[0-9]", "0").is_first_distinct()).head(60).to_list()


def _matching(examples: list[str], layouts: list[str], then: str = "") -> list[str]:
    patterns = {layout: re.compile(_pattern(layout) + then) for layout in layouts}
    return [layout for layout, pattern in patterns.items() if any(map(pattern.fullmatch, examples))]


def _layouts(examples: list[str], days: list[str]) -> list[str]:
    """Those of the days, with whatever time follows, that some example has."""
    found = _matching(examples, days, f"(?:{_ANY_TIME})?")
    times = _TIMES if any(":" in example for example in examples) else [""]
    return _matching(examples, [day + time for day in found for time in times])


def _read(cells: pl.Series, layouts: list[str]) -> Floats:
    return parsed(cells, [partial(_seconds, layout=layout) for layout in layouts])


def _seconds(cells: pl.Series, layout: str) -> pl.Series:
    # polars has a quicker parser for layouts of fixed length.
    quick = layout if cells.str.contains(".", literal=True).any() else layout.replace("%.f", "")
    moments = pl.first().str.to_datetime(quick, time_unit="us", strict=False, cache=False)
    fitting = pl.when(pl.first().str.contains(f"^{_pattern(layout)}$")).then(moments.dt.epoch("us"))
    return pl.Series(cells.to_frame().select(fitting).to_series().to_numpy() / 1e6, nan_to_null=True)
