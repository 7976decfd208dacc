"""A table from lines of text."""

import re
from dataclasses import replace

from engine.errors import CannotRead
from engine.files.options import ReadOptions
from engine.files.reading.assembly import assemble
from engine.files.reading.cells import Row
from engine.files.reading.decoding import lines_of, occurrences
from engine.files.reading.dialect import find_dialect
from engine.files.reading.grid import Splitter
from engine.files.reading.layout import Layout, find_layout
from engine.files.table import Table
from engine.files.wording import places
from engine.progress import tracked

PREVIEW_LINES, PREVIEW_LETTERS = 40, 1000
SAMPLE_LINES, FEWEST_SAMPLE_LINES, SAMPLE_BYTES = 100, 12, 200_000
LONGEST_PREAMBLE = 5000
_MARKUP = re.compile(rb'\s*(?:\[?\s*\{\s*"[^"\n]*"\s*:|\[\s*\[|<(?i:\?xml|!doctype|html|table))')
_BARE_NUMBER = re.compile(r"(?:[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)?")
_STARTS_WITH_VALUES = re.compile(rb'[^#]*?(?:^|[\s,;|"])[-+]?[.,]?\d[\d.,eE+-]*"?\s*(?:$|[,;|\t]|\s[-+\d])')


def from_blocks(blocks: list[bytes], options: ReadOptions) -> Table:
    """Empties `blocks`, which are whole lines in UTF-8."""
    sample = _sample(blocks, options.header or 0)
    if _MARKUP.match(sample):
        raise CannotRead("it holds JSON, XML or HTML, not a table: save it as CSV or xlsx.")
    preview = tuple(line[:PREVIEW_LETTERS] for line in lines_of(sample, PREVIEW_LINES))
    dialect = find_dialect(_from_line([sample], options.header or 1)[0], options.separator)
    options = replace(options, separator=dialect.separator)
    rows = list(dialect.rows(dialect.delimited(sample), 1))
    layout = find_layout(rows, options.header, dialect.separator, dialect.spaced)
    layout.notes.extend(_damage(blocks))
    width, data = len(layout.names), [row for row in rows if row.line >= layout.start]
    fields = max([width, *(len(row.cells) for row in data if row.reach <= width and "v" in row.looks)])
    plain = _plain_columns(data, layout, options) if len(sample) < len(blocks[0]) else []
    blocks[:] = _from_line(blocks, layout.start)
    for stage in tracked(("split", "parse")):
        if stage == "split":
            grid = Splitter(dialect, width, layout.valued, fields).grid(blocks, layout.start, plain)
        else:
            table = assemble(grid, layout, options, dialect.spaced)
    return replace(table, source=table.source and replace(table.source, preview=preview))


def _sample(blocks: list[bytes], header: int) -> bytes:
    """The lines up to and including the first hundred that may hold values."""
    lines: list[bytes] = []
    count = size = 0
    for block in blocks:
        start = 0
        while end := block.find(b"\n", start) + 1:
            lines.append(block[start:end])
            size += end - start
            count += len(lines) > header and bool(_STARTS_WITH_VALUES.match(lines[-1][:300]))
            enough = count >= (FEWEST_SAMPLE_LINES if size > SAMPLE_BYTES else SAMPLE_LINES)
            if (
                enough
                or len(lines) > header + LONGEST_PREAMBLE
                or (size > 20 * SAMPLE_BYTES and len(lines) > header + 2)
            ):
                return b"".join(lines)
            start = end
    return b"".join(lines)


def _from_line(blocks: list[bytes], line: int) -> list[bytes]:
    blocks, start = list(blocks), 0
    for _ in range(line - 1):
        start = blocks[0].find(b"\n", start) + 1
        if start == len(blocks[0]):
            blocks, start = blocks[1:], 0
            if not blocks:
                return [b"\n"]
    return [blocks[0][start:], *blocks[1:]]


def _plain_columns(data: list[Row], layout: Layout, options: ReadOptions) -> list[int]:
    """The columns that start with bare numbers, unless something hints that points may mark thousands."""
    values = (cell for row in data for cell in row.of_look("v"))
    # A point after the last comma shows that the commas mark thousands.
    hints = (cell.rfind(",") > cell.rfind(".") for cell in values)
    if options.separator == ";" or options.decimal == "," or any(hints):
        return []
    whole = [row.cells for row in data if len(row.cells) >= len(layout.names)]
    return [at for at in layout.valued if all(_BARE_NUMBER.fullmatch(cells[at]) for cells in whole)]


def _damage(blocks: list[bytes]) -> list[str]:
    """A note on the first line with bytes that meant nothing in the encoding."""
    lost = "\ufffd".encode()
    for at, block in enumerate(blocks):
        if lost[:1] in block and (place := block.find(lost)) >= 0:
            line = 1 + sum(occurrences(text, "\n") for text in [*blocks[:at], block[:place]])
            return [f"Some letters cannot be decoded, first on {places([line])}: try another encoding."]
    return []
