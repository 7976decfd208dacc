"""From a file or a piece of text to a table."""

from pathlib import Path

import polars as pl

from engine.errors import CannotRead
from engine.files.options import ReadOptions
from engine.files.table import Column, Kind, Source, Table


def from_file(path: Path, options: ReadOptions) -> Table:
    try:
        return from_text(path.read_text(options.encoding or "utf-8"), options)
    except (OSError, UnicodeError) as error:
        raise CannotRead(f"Cannot read {path}: {error}.") from error


def from_text(text: str, options: ReadOptions) -> Table:
    header = any(letter.isalpha() for letter in text.partition("\n")[0])
    try:
        frame = pl.read_csv(text.encode(), separator=options.separator or "\t", has_header=header)
    except pl.exceptions.PolarsError as error:
        raise CannotRead("This is not a table.") from error
    columns = tuple(
        Column(cells.name, Kind.NUMBER, cells.cast(pl.Float64).to_numpy())
        if cells.dtype.is_numeric()
        else Column.of_text(cells.name, cells.cast(pl.String))
        for cells in frame
    )
    used = ReadOptions(options.separator or "\t", ".", int(header), "utf-8")
    lines = range(1 + header, 1 + header + len(frame))
    return Table(columns, source=Source(used, preview=tuple(text.split("\n", 40)[:40]), lines=lines))
