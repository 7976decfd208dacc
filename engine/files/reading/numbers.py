"""Numbers as people write them. The decimal mark is decided for a whole column, never for a cell."""

import re
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from engine.arrays import Floats
from engine.files.reading.parsing import PADDING, parsed

MARK_NAMES = {".": "point", ",": "comma"}
UNITS = "$€£¥₹%"
PLAIN_FORMS = {
    **dict.fromkeys("−–‐‑－", "-"),
    **dict.fromkeys("\xa0\u2009\u202f", " "),
    **dict(zip("０１２３４５６７８９．，＋’", "0123456789.,+'", strict=True)),
    "D+": "e+",
    "D-": "e-",
}


def _digits(decimal: str) -> str:
    """An unsigned number. Thousands come in threes, or in India's twos before a last three."""
    other, space = ",.".replace(decimal, ""), "[ '’\xa0\u2009\u202f]"
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{other}]\d{{3}})+|(?:{space}\d{{3}})+)"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if other == "," else ""
    mark = "[.．]" if decimal == "." else ","
    return rf"(?:(?:\d+|{grouped}{indian})(?:{mark}\d*)?|{mark}\d+)(?:(?:[eE][-+−]?|D[-+])\d+)?"


_SIGN, _UNIT = "[-+−–‐‑－＋]", f"[{UNITS}]"
_AMOUNT = rf"(?:{_UNIT}\s?{_SIGN}?)?(?:{_digits('.')}|{_digits(',')})(?:\s?{_UNIT})?"
NUMBER_LIKE = rf"(?:{_SIGN}\s?)?{_AMOUNT}-?|\({_AMOUNT}\)"
_VALID = {mark: f"^[-+]?{_digits(mark)}$" for mark in MARK_NAMES}
ACCOUNTANTS_MINUS = r"^\(([^-+]+)\)$|^([^-+]+)-$"


@dataclass(frozen=True)
class Evidence:
    """What a column's cells say about its decimal mark."""

    proven: str | None = None
    doubtful: str | None = None
    """Without proof: a cell, such as 1,234, that means one thing with each mark."""
    padded: bool = False
    """Some cells are bare whole numbers, while others end in a zero that decimals would have dropped."""


def evidence_in(cells: pl.Series) -> Evidence:
    cells = _plain(cells)
    point, comma = (cells.str.contains(_VALID[mark]) for mark in ".,")
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    if points or commas:
        return Evidence(proven="." if points >= commas else ",")
    either = cells.filter(point)
    marked = either.filter(either.str.contains("[.,]"))
    if marked.is_empty():
        return Evidence()
    return Evidence(doubtful=marked[0], padded=len(marked) < len(either) and marked.str.ends_with("0").any())


def decimal_mark(evidence: Evidence, others: set[str], separator: str | None) -> tuple[str, str | None]:
    """A column's mark, given those proven in other columns, and the reason if the reader should hear it."""
    if evidence.doubtful is None:
        return evidence.proven or ".", None
    seen, other = (",", ".") if "," in evidence.doubtful else (".", ",")
    if seen == "." and "," not in others and (others or separator != ";"):
        return ".", None
    if others == {seen}:
        return seen, f"other columns have decimal {MARK_NAMES[seen]}s"
    if evidence.padded:
        return other, "the column's smaller numbers have no decimals"
    if separator == ",":
        return ".", "comma-separated files mostly have decimal points"
    if others == {other}:
        return other, f"other columns have decimal {MARK_NAMES[other]}s"
    if seen == ".":
        return ".", "nothing shows that the point marks thousands"
    if separator == ";":
        return ",", "files with semicolons mostly have decimal commas"
    return ".", "every comma has three digits after it"


def as_numbers(cells: pl.Series, decimal: str) -> Floats:
    """NaN where a cell is no number with this mark. Each slower reading sees only what is still unread."""
    return parsed(cells, [partial(reading, decimal=decimal) for reading in (_bare, _grouped, _decorated)])


def units_in(cells: pl.Series) -> list[str]:
    """The currency and percent signs that `as_numbers` drops."""
    return sorted(cells.str.extract(f"({_UNIT})").drop_nulls().unique())


def placeholder(values: Floats) -> float | None:
    """A value such as -999, far below all others, which instruments write for no reading."""
    least = float(np.fmin.reduce(values, initial=0.0))
    if not re.fullmatch(r"-99+\.(?:0|9+)", str(least)):
        return None
    return least if least / 2 < values.min(where=values > least, initial=np.inf) < np.inf else None


def _bare(cells: pl.Series, decimal: str) -> pl.Series:
    if decimal == ",":
        # One search of all the text is much quicker than one in each cell.
        if cells.str.join("").str.contains(".", literal=True).any():
            cells = cells.set(cells.str.contains(".", literal=True), None)
        cells = cells.str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False)


def _grouped(cells: pl.Series, decimal: str) -> pl.Series:
    """The usual thousands mark alone, since dropping one known letter is quick."""
    thousands = ",.".replace(decimal, "")
    digits = cells.str.replace_all(thousands, "", literal=True)
    digits = digits if decimal == "." else digits.str.replace(",", ".", literal=True)
    return digits.cast(pl.Float64, strict=False).set(~cells.str.contains(_VALID[decimal]), None)


def _decorated(cells: pl.Series, decimal: str) -> pl.Series:
    cells = _plain(cells)
    digits = cells.str.replace_many(dict.fromkeys(" '.,", "") | {decimal: "."})
    return digits.cast(pl.Float64, strict=False).set(~cells.str.contains(_VALID[decimal]), None)


def _plain(cells: pl.Series) -> pl.Series:
    """With ASCII digits and signs, no unit, and any minus in front."""
    cells = cells.str.replace_many(PLAIN_FORMS).str.replace(f" ?{_UNIT} ?", "").str.strip_chars(PADDING)
    return cells.str.replace(ACCOUNTANTS_MINUS, "-${1}${2}").str.replace(r"^([-+]) ", "${1}")
