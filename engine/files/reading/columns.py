"""What each column holds: numbers, times or text."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from engine.arrays import Floats, Indices, sample_rows
from engine.describe import number
from engine.files.options import ReadOptions
from engine.files.reading.cells import MISSING, VALUE
from engine.files.reading.dates import DATE_LIKE, as_times
from engine.files.reading.numbers import (
    ACCOUNTANTS_MINUS,
    MARK_NAMES,
    NUMBER_LIKE,
    Evidence,
    as_numbers,
    decimal_mark,
    evidence_in,
    units_in,
)
from engine.files.reading.parsing import BLOCK_ROWS, PADDING
from engine.files.table import Kind
from engine.files.wording import quoted
from engine.progress import checkpoint, tracked

SAMPLE_ROWS = 1000


@dataclass
class Reading:
    """A column as read, before any row is left out."""

    cells: pl.Series
    kind: Kind
    values: Floats
    decimal: str | None = None
    """None if the mark makes no difference."""
    date_order: str | None = None
    remarks: list[str] = field(default_factory=list)
    """Each continues a sentence that starts with the column's name."""
    unread: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    """The rows with something else in place of a value, marks for a missing one aside."""


def read_columns(cells: pl.DataFrame, valued: list[int], options: ReadOptions) -> list[Reading]:
    samples = _samples(cells, valued)
    kinds = [_kind(sample) for sample in samples]
    evidence = {
        at: _evidence(cells[:, at], samples[at]) for at, kind in enumerate(kinds) if kind is Kind.NUMBER
    }
    proven = {found.proven for found in evidence.values() if found.proven}
    readings = []
    for at in tracked(range(cells.width)):
        column = cells.to_series(at)
        if kinds[at] is Kind.NUMBER:
            reading = _numbers(column, samples[at], evidence[at], proven, options)
        elif kinds[at] is Kind.TIME:
            times = as_times(column, options.date_order, "," in proven or options.separator == ";")
            reading = Reading(column, Kind.TIME, times.values, None, times.order, list(times.remarks))
        if kinds[at] is Kind.TEXT or np.isnan(reading.values).all():
            reading = Reading(column, Kind.TEXT, np.broadcast_to(np.nan, len(column)))
            reading.remarks = _why_text(samples[at].cast(pl.String))
        elif column.dtype == pl.String:
            gaps = np.flatnonzero(np.isnan(reading.values))
            reading.unread = gaps[_is_present(column.gather(gaps)).to_numpy()]
        readings.append(reading)
    return readings


def _is_present(cells: pl.Series) -> pl.Series:
    return ~cells.str.strip_chars(PADDING).str.contains(MISSING).fill_null(True)


def _samples(cells: pl.DataFrame, valued: list[int]) -> list[pl.Series]:
    """Of each column, cells from all over the file, leaving out the rows of prose."""
    picked = cells[sample_rows(len(cells), SAMPLE_ROWS)]
    telling = [picked.to_series(at) for at in valued[:20]]
    if telling and all(column.dtype == pl.String for column in telling):
        has_value = (column.str.strip_chars(PADDING).str.contains(VALUE) for column in telling)
        picked = picked.filter(pl.select(pl.any_horizontal(has_value)).to_series())
    samples = []
    for some, whole in zip(picked, cells, strict=True):
        checkpoint()
        if some.dtype == pl.String:
            some = some.filter(_is_present(some))
            if some.is_empty() and len(whole) > SAMPLE_ROWS:
                some = whole.filter(_is_present(whole)).head(SAMPLE_ROWS)
            some = some.str.strip_chars(PADDING)
        samples.append(some)
    return samples


def _kind(sample: pl.Series) -> Kind:
    checkpoint()
    if sample.dtype != pl.String:
        return Kind.NUMBER
    for kind, pattern in ((Kind.NUMBER, NUMBER_LIKE), (Kind.TIME, DATE_LIKE)):
        if 2 * sample.str.contains(f"^(?:{pattern})$").sum() >= max(len(sample), 1):
            return kind
    return Kind.TEXT


def _why_text(sample: pl.Series) -> list[str]:
    """Speaks up for a column that was probably meant as numbers."""
    nearly = sample.str.contains(rf"^[<>~≤≥]? ?(?:{NUMBER_LIKE})(?: ?°.?| \D{{1,4}})?$")
    others = sample.filter(~sample.str.contains(f"^(?:{NUMBER_LIKE})$"))
    if others.is_empty() or 3 * nearly.sum() < len(sample):
        return []
    return [f"is read as text, because most of its cells, such as {quoted(others[0])}, are not numbers"]


def _evidence(cells: pl.Series, sample: pl.Series) -> Evidence:
    """From the sample if that settles it, and otherwise from every cell with a mark."""
    checkpoint()
    if cells.dtype != pl.String:
        return Evidence(proven=None if (sample == sample.floor()).all() else ".")
    found = evidence_in(sample)
    for start in range(0, len(cells) if len(cells) > SAMPLE_ROWS else 0, BLOCK_ROWS):
        if found.proven:
            break
        checkpoint()
        block = cells.slice(start, BLOCK_ROWS)
        marked = block.filter(block.str.contains("[.,]"))
        telling = marked.filter(~marked.str.contains(r"^-?[1-9][0-9]{0,2}[.,][0-9]{3}$"))
        sample = pl.concat([sample, telling.head(SAMPLE_ROWS), marked.head(1)])
        found = evidence_in(sample)
    return found


def _numbers(
    cells: pl.Series, sample: pl.Series, evidence: Evidence, proven: set[str], options: ReadOptions
) -> Reading:
    if cells.dtype != pl.String:
        values = cells.to_numpy()
        return Reading(cells, Kind.NUMBER, values, evidence.proven)
    mark, reason = decimal_mark(evidence, proven, options.separator)
    if options.decimal:
        mark, reason = options.decimal, None
    reading = Reading(cells, Kind.NUMBER, as_numbers(cells, mark), mark if evidence != Evidence() else None)
    if reason and evidence.doubtful:
        value = as_numbers(pl.Series([evidence.doubtful]), mark)[0]
        other = MARK_NAMES[",.".replace(mark, "")]
        reading.remarks.append(
            f'has numbers such as "{evidence.doubtful}", read as {number(value, 15)} because {reason}; '
            f"set the decimal mark to a {other} if that is wrong"
        )
    numbers = sample.filter(sample.str.contains(f"^(?:{NUMBER_LIKE})$"))
    if units := units_in(numbers):
        reading.remarks.append(f"is read without its {' and '.join(units)} signs")
    if len(negative := numbers.filter(numbers.str.contains(ACCOUNTANTS_MINUS))):
        reading.remarks.append(f'has numbers such as "{negative[0]}", read as negative')
    return reading
