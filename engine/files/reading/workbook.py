"""A table from a sheet of a workbook."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import IO

import fastexcel
import polars as pl

from engine.errors import CannotRead
from engine.files.options import ReadOptions
from engine.files.reading.assembly import assemble
from engine.files.reading.cells import Row
from engine.files.reading.grid import Grid
from engine.files.reading.layout import find_layout
from engine.files.reading.numbers import evidence_in
from engine.files.reading.parsing import PADDING
from engine.files.reading.text import PREVIEW_LETTERS, PREVIEW_LINES, SAMPLE_LINES
from engine.files.table import Kind, Table
from engine.files.wording import listed, quoted
from engine.progress import checkpoint

MOST_UNPACKED_BYTES = 2 * 10**9
MOST_CELLS = 50_000_000
SCANNED_BYTES = 500_000
# The place of a cell or a row, unless its tag is an empty one that only holds a format.
_FILLED_PLACE = re.compile(
    rb"""\br\s*=\s*["']([A-Za-z]{0,9})[A-Za-z]*+(\d{1,20}+)(?!"(?: [\w:]+="[\w:. ]*")* ?/>)"""
)
_DAMAGE = (
    fastexcel.FastExcelError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


def from_workbook(data: bytes, options: ReadOptions) -> Table:
    try:
        _check_extent(data)
        book = fastexcel.read_excel(data)
        names = book.sheet_names
        table = _best_sheet(book, names if options.sheet is None else [_named(options.sheet, names)], options)
    except _DAMAGE as error:
        raise CannotRead("it is not a workbook, or it is damaged or locked with a password.") from error
    assert table.source
    notes, sheet = table.notes, str(table.source.options.sheet)
    if options.sheet is None and len(names) > 1:
        others = listed([quoted(name) for name in names if name != sheet])
        notes = (f"Read the sheet {quoted(sheet)}. The workbook also has {others}.", *notes)
    return Table(table.columns, notes, replace(table.source, sheets=tuple(names)))


def _check_extent(data: bytes) -> None:
    """A small file can unpack to a huge one, and one stray cell far away makes a sheet vast."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise CannotRead(f"it unpacks to over {MOST_UNPACKED_BYTES // 10**9} GB, which is the limit.")
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    _check_corner(sheet)


def _check_corner(sheet: IO[bytes]) -> None:
    """Goes by the cells themselves: the size that a sheet declares may be wrong, and calamine would abort."""
    rows, width, tail = 1, 1, b""
    while chunk := sheet.read(SCANNED_BYTES):
        checkpoint()
        whole_tags, end, tail = (tail[-SCANNED_BYTES:] + chunk).rpartition(b">")
        if places := _FILLED_PLACE.findall(whole_tags + end):
            columns, lines = map(set, zip(*places, strict=True))
            rows, width = max(rows, *map(int, lines)), max(width, *map(_column_number, columns))
    if rows * width > MOST_CELLS:
        raise CannotRead(
            f"a sheet spans {rows:,} rows of {width:,} cells, and the limit is {MOST_CELLS:,} cells."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _named(sheet: str | int, names: list[str]) -> str:
    by_position = {str(at + 1): name for at, name in enumerate(names)}
    by_name = {name.strip().casefold(): name for name in names}
    choices = by_position | by_name if isinstance(sheet, str) else by_name | by_position
    if (key := str(sheet).strip().casefold()) not in choices:
        raise CannotRead(f"it has no sheet {quoted(str(sheet))}, only {listed([quoted(n) for n in names])}.")
    return choices[key]


def _best_sheet(book: fastexcel.ExcelReader, names: list[str], options: ReadOptions) -> Table:
    """The first with something to fit or, failing that, the first with any numbers."""
    tables, troubles = [], []
    for name in names:
        try:
            tables.append(_from_cells(_cells(book, name), replace(options, sheet=name)))
        except CannotRead as trouble:
            troubles.append(trouble)
            continue
        if sum(column.kind is not Kind.TEXT for column in tables[-1].columns) > 1 and len(tables[-1]) > 1:
            return tables[-1]
    if tables:
        return tables[0]
    raise troubles[0] if troubles else CannotRead("it has no sheets.")


def _from_cells(cells: pl.DataFrame, options: ReadOptions) -> Table:
    head = cells.head((options.header or 0) + 4 * SAMPLE_LINES).iter_rows()
    rows = [Row(at + 1, [(cell or "").strip(PADDING) for cell in row]) for at, row in enumerate(head)]
    layout = find_layout(rows, options.header, None, spaced=False)
    grid = Grid(cells.slice(layout.start - 1), range(layout.start, len(cells) + 1))
    table = assemble(grid, layout, replace(options, separator=None, encoding=None))
    preview = tuple("\t".join(row.cells)[:PREVIEW_LETTERS] for row in rows[:PREVIEW_LINES])
    return replace(table, source=table.source and replace(table.source, preview=preview))


def _cells(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """Every cell as text from which its exact value can be read."""

    def load(kind: fastexcel.DType) -> pl.DataFrame:
        checkpoint()
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()

    texts = load("string")
    if texts.is_empty():
        return texts
    numbers = load("float")
    # Typed text such as 1.200 is also given as a number, but only a true number as a boolean.
    commas = any(column.str.contains(r"\d,\d").any() for column in texts)
    true_numbers = load("boolean") if commas else numbers
    return pl.DataFrame(map(_exact, texts, numbers, true_numbers))


def _exact(texts: pl.Series, numbers: pl.Series, true_numbers: pl.Series) -> pl.Series:
    """fastexcel rounds a number's text to nine decimals, and puts a time of day on a date in 1899."""
    rounded = texts.cast(pl.Float64, strict=False)
    is_number = true_numbers.is_not_null() & rounded.is_not_null()
    exact = numbers.cast(pl.String).zip_with((rounded != numbers).fill_null(False), texts)
    if true_numbers.dtype == pl.Boolean:
        # A fourth decimal shows that the mark is not one of thousands.
        exact = exact.str.replace(r"\.\d{3}$", "${0}0")
        typed = evidence_in(texts.filter(~is_number))
        if typed.proven == ",":
            exact = exact.str.replace(".", ",", literal=True)
    return exact.zip_with(is_number, texts.str.strip_prefix("1899-12-31 ")).alias(texts.name)
