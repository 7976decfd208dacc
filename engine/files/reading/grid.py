"""The cells below the header, split by polars a block at a time."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import polars as pl

from engine.arrays import Indices
from engine.errors import CannotRead
from engine.files.reading.cells import Row
from engine.files.reading.decoding import occurrences, row_end
from engine.files.reading.dialect import Dialect
from engine.files.reading.parsing import side_by_side
from engine.progress import checkpoint, tracked

MOST_CELLS = 200_000_000
SMALL_BYTES = 16_000


@dataclass
class Grid:
    cells: pl.DataFrame
    """Text, null where empty. A column may be numbers already."""
    lines: range | Indices
    long: list[int] = field(default_factory=list)
    """The lines with more cells than there are columns."""
    short: list[int] = field(default_factory=list)
    """The lines that end before the last column."""
    mended: list[int] = field(default_factory=list)
    """The lines whose extra cells were only words."""
    wrapped: list[int] = field(default_factory=list)
    """The lines on which a cell starts that runs over several."""


def check_size(rows: int, width: int) -> None:
    if rows * width > MOST_CELLS:
        raise CannotRead(f"it has {rows:,} lines of {width:,} cells, and the limit is {MOST_CELLS:,} cells.")


@dataclass(frozen=True)
class Splitter:
    dialect: Dialect
    width: int
    valued: list[int]
    fields: int
    """Exceeds `width` where lines end in separators."""

    def grid(self, blocks: list[bytes], first_line: int, plain: list[int]) -> Grid:
        """Empties `blocks`, to spare memory. `plain` are columns that may hold nothing but bare numbers."""
        sizes = []
        for at, block in enumerate(blocks):
            checkpoint()
            sizes.append(occurrences(block, "\n"))
            blocks[at] = self.dialect.delimited(block)
        check_size(sum(sizes), self.fields)
        starts = (first_line + np.cumsum([0, *sizes])).tolist()
        spans = [range(start, start + size) for start, size in zip(starts, sizes, strict=False)]
        parts = self._all_plain(blocks, spans, plain) if plain else None
        if parts is None:
            parts = [part for span in tracked(spans) for part in self._parts(blocks.pop(0), span)]
        blocks.clear()
        wrapped = [line for part in parts for line in part.wrapped]
        return Grid(
            pl.concat([part.cells for part in parts], rechunk=False),
            np.concatenate([as_array(part.lines) for part in parts])
            if wrapped
            else range(first_line, starts[-1]),
            [line for part in parts for line in part.long],
            [line for part in parts for line in part.short],
            [line for part in parts for line in part.mended],
            wrapped,
        )

    def _all_plain(self, blocks: list[bytes], spans: list[range], plain: list[int]) -> list[Grid] | None:
        """Spares a clean file the text of its numbers. Starts at the end, where a footer would spoil it."""
        if (last := self._regular(blocks[-1], spans[-1], plain)) is None:
            return None
        parts, others = [], range(len(blocks) - 1)
        with closing(side_by_side(lambda at: self._regular(blocks[at], spans[at], plain), others)) as results:
            for _, part in zip(tracked(others), results, strict=True):
                if part is None:
                    return None
                parts.append(part)
        return [*parts, last]

    def _parts(self, block: bytes, lines: range) -> Iterator[Grid]:
        """Cuts up a block that polars refuses, so that only the lines near the trouble take the slow way."""
        checkpoint()
        if part := self._regular(block, lines, []):
            yield part
        elif len(block) > SMALL_BYTES and (cuts := self._cuts(block)):
            for start, stop in pairwise([0, *cuts, len(block)]):
                count = occurrences(piece := block[start:stop], "\n")
                yield from self._parts(piece, lines[:count])
                lines = lines[count:]
        else:
            yield self._irregular(block, lines.start)

    def _cuts(self, block: bytes) -> list[int]:
        """On both sides of each line that is too long, if those are few. Otherwise in the middle."""
        cuts = [row_end(block, len(block) // 2)]
        if b'"' not in block:
            codes = np.frombuffer(block, np.uint8)
            cell_ends = np.flatnonzero((codes == self.dialect.mark.encode()[0]) | (codes == ord("\n")))
            lasts = np.flatnonzero(codes[cell_ends] == ord("\n"))
            long = np.flatnonzero(np.diff(lasts, prepend=-1) > self.fields)
            if 0 < len(long) < len(block) / SMALL_BYTES:
                cuts = (cell_ends[lasts[np.union1d(long[long > 0] - 1, long)]] + 1).tolist()
        return [cut for cut in cuts if 0 < cut < len(block)]

    def _regular(self, block: bytes, lines: range, plain: list[int]) -> Grid | None:
        """None unless each line is one well-quoted row, no wider than the table."""
        mark, at_risk = self.dialect.mark, b'"' in block and b" " in block
        # polars takes a quote after a space for a letter.
        if at_risk and mark != " " and (f'{mark} "'.encode() in block or b'\n "' in b"\n" + block):
            return None
        schema = dict.fromkeys(map(str, range(self.fields)), pl.String()) | dict.fromkeys(
            map(str, plain), pl.Float64()
        )
        try:
            cells = pl.read_csv(
                block, has_header=False, separator=mark, schema=schema, missing_columns="insert"
            )
        except pl.exceptions.PolarsError:
            return None
        spare = (cells.to_series(at) for at in range(self.width, self.fields))
        if len(cells) != len(lines) or any(column.str.strip_chars().ne("").any() for column in spare):
            return None
        part = Grid(cells[:, : self.width], lines)
        if (last := cells.to_series(self.width - 1)).has_nulls():
            marks = pl.read_lines(block).to_series().str.count_matches(mark, literal=True)
            short = last.is_null() & (self.dialect.spaced or marks < self.width - 1)
            part.short = (short.arg_true() + lines.start).to_list()
        return part

    def _irregular(self, block: bytes, first_line: int) -> Grid:
        rows, width = list(self.dialect.rows(block, first_line)), self.width
        long = {row.line: self._mended(row) for row in rows if any(row.cells[width:])}
        padded = (((long.get(row.line) or row.cells) + [""] * width)[:width] for row in rows)
        columns = zip(*padded, strict=True)
        return Grid(
            pl.DataFrame(
                pl.Series(str(at), [cell or None for cell in cells], pl.String)
                for at, cells in enumerate(columns)
            ),
            np.array([row.line for row in rows]),
            [line for line, cells in long.items() if cells is None],
            [row.line for row in rows if len(row.cells) < width],
            [line for line, cells in long.items() if cells],
            [row.line for row in rows if row.span > 1],
        )

    def _mended(self, row: Row) -> list[str] | None:
        """The cells of a row that is too long, if words alone make it so and its values are beyond doubt."""
        extra = row.reach - self.width
        for at in range(self.width):
            if at not in self.valued and "v" not in row.looks[at : at + extra + 1]:
                joined = self.dialect.mark.join(row.cells[at : at + extra + 1])
                cells = [*row.cells[:at], joined, *row.cells[at + extra + 1 : row.reach]]
                if self._is_sound(Row(row.line, cells).looks):
                    return cells
        is_remark = row.cells[self.width].startswith("#") or set(row.looks[self.width :]) <= {"t", " "}
        return row.cells[: self.width] if is_remark and self._is_sound(row.looks[: self.width]) else None

    def _is_sound(self, looks: str) -> bool:
        return [at for at, look in enumerate(looks) if look == "v"] == self.valued


def as_array(lines: range | Indices) -> Indices:
    return np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines
