"""How the lines of a text divide into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from engine.files.reading.cells import Row
from engine.files.reading.decoding import LONGEST_CELL_LINES, lines_of
from engine.files.reading.parsing import PADDING
from engine.progress import checkpoint

# Several numbers in one cell, which the wrong separator leaves behind.
_RUN_TOGETHER = re.compile(r"[-−+.,\deE]+(?: +[-−+.,\deE]+)+")
_DATE_THEN_CLOCK = re.compile(r"(?<!\S)(\d{1,4}[-/.]\d\d?[-/.]\d{1,4} \d\d?:\d\d\S*)")


@dataclass(frozen=True)
class Dialect:
    separator: str
    cuts: tuple[int, ...] = ()
    """For aligned text with spaces or gaps inside its columns: the places that are blank on every line."""
    stamped: bool = False
    """The space between a date and a time of day separates nothing."""

    @property
    def spaced(self) -> bool:
        """Runs of spaces separate the cells, so an empty one leaves no trace."""
        return self.separator == " " and not self.cuts

    @property
    def mark(self) -> str:
        """What separates the cells once the text is `delimited`."""
        return "\t" if self.cuts else self.separator

    def delimited(self, block: bytes) -> bytes:
        """The same lines, with exactly one `mark` between cells."""
        if self.cuts:
            return "".join(self._cut(line) + "\n" for line in lines_of(block)).encode()
        if self.stamped:
            block = "".join(_DATE_THEN_CLOCK.sub(r'"\1"', line) + "\n" for line in lines_of(block)).encode()
        return _single_spaced(block) if self.spaced else block

    def rows(self, block: bytes, first_line: int) -> Iterator[Row]:
        """The rows of text that is `delimited`."""
        lines, at = lines_of(block), 0
        while at < len(lines):
            cells, span = _split(lines, at, self.mark)
            yield Row(first_line + at, [cell.strip(PADDING) for cell in cells], span)
            at += span

    def _cut(self, line: str) -> str:
        line = line.expandtabs()
        if any(line[cut : cut + 1].strip() for cut in self.cuts):
            return re.sub(" +", "\t", line.strip())
        return "\t".join(line[start:end].strip() for start, end in pairwise([0, *self.cuts, None]))


def find_dialect(sample: bytes, separator: str | None) -> Dialect:
    if separator is None:
        separator = _find_separator(sample)
    return _spacing(sample) if separator == " " else Dialect(separator)


def _find_separator(sample: bytes) -> str:
    """The first of tab, semicolon, bar, comma and space that divides the lines into values."""
    splits = {mark: _content(Dialect(mark), sample) for mark in "\t;|, " if mark.encode() in sample}
    data = {
        mark: [row for row in rows if len(row.cells) > 1 and "v" in row.looks]
        for mark, rows in splits.items()
    }
    sizes = {mark: _commonest_width(rows)[1] if mark == " " else len(rows) for mark, rows in data.items()}
    likely = [mark for mark, size in sizes.items() if size and size >= max(sizes.values()) / 2]
    # Prose above a short table also has spaces and numbers, but no header that agrees with it.
    for mark, rows in data.items():
        if mark != " " and _has_header(splits[mark], rows) and (mark in likely or likely == [" "]):
            return mark
    if "," in likely and _is_one_column_of_decimals(splits[","]):
        return "\t"
    for mark in likely:
        if not _spaces_do_better(mark, data[mark], data.get(" ", [])):
            return mark
    return "\t"


def _content(dialect: Dialect, sample: bytes) -> list[Row]:
    checkpoint()
    return [row for row in dialect.rows(dialect.delimited(sample), 1) if row.reach and not row.is_comment]


def _commonest_width(rows: Sequence[Row]) -> tuple[int, int]:
    """The number of cells, and of the rows that have it."""
    return Counter(len(row.cells) for row in rows).most_common(1)[0] if rows else (0, 0)


def _has_header(rows: list[Row], data: list[Row]) -> bool:
    """Whether a name for each column comes before the data."""
    width = _commonest_width(data)[0]
    start = next((row.line for row in data if len(row.cells) == width), 0)
    above = [row for row in rows if row.line < start and len(row.cells) == width and "v" not in row.looks]
    return bool(above) and not re.search(r'\d[\s;"]+[-−]?\d', "\0".join(above[-1].cells))


def _is_one_column_of_decimals(rows: list[Row]) -> bool:
    """A one-word name above cells such as 1,5."""
    named = len(rows[0].cells) == 1 and rows[0].looks == "t" and " " not in rows[0].cells[0]
    return named and all(re.fullmatch(r"-?\d+(?:,\d+)?", ",".join(row.cells)) for row in rows[1:])


def _spaces_do_better(mark: str, data: list[Row], spaced: list[Row]) -> bool:
    """A comma may be a decimal mark, and a tab may be just one more kind of space."""
    if mark == " ":
        return False
    spaced = [row for row in spaced if row.looks.count("v") > 1]
    if mark == ",":
        return 2 * len(spaced) > len(data) and _digits_read(spaced) > _digits_read(data)
    alike = _commonest_width(spaced)[0] == _commonest_width(data)[0]
    if alike and {row.line for row in data} < {row.line for row in spaced}:
        return True
    mashed = sum(any(_RUN_TOGETHER.fullmatch(cell[:60]) for cell in row.of_look("t")) for row in data)
    return mark == "\t" and bool(spaced) and 2 * mashed > len(data)


def _digits_read(rows: list[Row]) -> int:
    """Between commas, "5 200" is no number but the end of one decimal and the start of the next."""
    cells = (cell for row in rows for cell in row.of_look("v") if not re.fullmatch(r"\d+ \d+", cell))
    return sum(map(str.isdecimal, "".join(cells)))


def _spacing(sample: bytes) -> Dialect:
    """Any run of spaces separates, unless that leaves the table ragged and another reading does not."""
    plain = Dialect(" ")
    rows = _table_in(_content(plain, sample))
    if _is_even(rows):
        return plain
    stamped = Dialect(" ", stamped=True)
    if _is_even(_table_in(_content(stamped, sample))):
        return stamped
    lines = lines_of(sample)
    # The line above the values may be a title, which need not line up.
    for part in (rows, [row for row in rows if "v" in row.looks]):
        if part is not rows and _is_even(part):
            break
        aligned = Dialect(" ", _blank_places([lines[row.line - 1].expandtabs() for row in part]))
        numbers = {row.line for row in part}
        cut = [row for row in _content(aligned, sample) if row.line in numbers]
        if aligned.cuts and _keeps_values(cut, part):
            return aligned
    return plain


def _table_in(rows: list[Row]) -> list[Row]:
    """The longest run of rows that are rich in values, with the row above it."""
    rows = [row for row in rows if not row.is_rule]
    counts = [row.looks.count("v") for row in rows]
    enough = max(1.0, float(np.median([count for count in counts if count] or [0])) / 2)
    runs = [list(run) for rich, run in groupby(range(len(rows)), lambda at: counts[at] >= enough) if rich]
    longest = max(runs, key=len, default=[0])
    return rows[max(longest[0] - 1, 0) : longest[-1] + 1]


def _is_even(rows: list[Row]) -> bool:
    return len({row.reach for row in rows}) <= 1


def _blank_places(lines: list[str]) -> tuple[int, ...]:
    """The last place of each gap that runs down through all the lines, but for those inside a name."""
    inked = np.zeros(max(map(len, lines), default=0), bool)
    for line in reversed(lines):
        below_first = inked.copy()
        inked[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), "<u4") != ord(" ")
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False)).tolist()
    words = [slice(*ends) for ends in zip(edges[::2], edges[1::2], strict=True)]
    return tuple(
        right.start - 1
        for left, right in pairwise(words)
        if right.start - left.stop > 1 or (below_first[left].any() and below_first[right].any())
    )


def _keeps_values(cut: list[Row], spaced: list[Row]) -> bool:
    """Cutting may join words, and a number to a name, but never two values, nor leave a column unnamed."""
    if not cut or (cut[0].line == spaced[0].line and "v" not in cut[0].looks and " " in cut[0].looks[1:]):
        return False
    cells = [cell for row in cut for cell in row.cells if " " in cell and ":" not in cell]
    return all("t" in Row(0, cell.split()).looks for cell in cells) and any("v" in row.looks for row in cut)


def _single_spaced(block: bytes) -> bytes:
    """With one space for each run of spaces and tabs, and none at the ends of a line."""
    codes = np.frombuffer(block.replace(b"\t", b" ").replace(b"\r", b" "), np.uint8)
    blank = codes == ord(" ")
    blank[:-1] &= (codes[1:] == ord(" ")) | (codes[1:] == ord("\n"))
    codes = codes[~blank]
    leading = codes == ord(" ")
    leading[1:] &= codes[:-1] == ord("\n")
    return (codes[~leading] if leading.any() else codes).tobytes()


def _split(lines: list[str], at: int, mark: str) -> tuple[list[str], int]:
    """The cells of the row that starts on a line, and how many lines it takes."""
    line = lines[at]
    if '"' not in line:
        return line.split(mark), 1
    ahead = (lines[index] + "\n" for index in range(at, min(at + LONGEST_CELL_LINES, len(lines))))
    # Spaces between a closing quote and a separator are padding, not a fault.
    padding = re.compile(f'" +(?=[{re.escape(mark)}\n])')
    reader = csv.reader(
        (text if mark == " " else padding.sub('"', text) for text in ahead),
        delimiter=mark,
        skipinitialspace=True,
        strict=True,
    )
    try:
        cells = next(reader)
    except csv.Error:
        return line.split(mark), 1
    spanned = lines[at : at + reader.line_num]
    # A stray quote or a ditto mark must not swallow lines that are whole rows themselves.
    if len(spanned) > 1 and mark != " " and all(text.count(mark) >= len(cells) - 1 for text in spanned):
        return line.split(mark), 1
    return cells, len(spanned)
