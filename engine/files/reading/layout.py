"""Where the table starts among a file's first rows, and what its columns are called."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median_low

from engine.errors import CannotRead
from engine.files.reading.cells import Row
from engine.files.reading.parsing import PADDING
from engine.files.wording import places, quoted

MOST_COLUMNS = 10_000
_UNIT = re.compile(
    r"[(\[<].*[)\]>]|\S*[/%°$€£µ²³]\S*|deg.*|in \S+"
    r"|[kcmnμu]?(?:m|g|s|l|L|V|A|W|J|N|Pa|Hz|mol)[23]?|[CFKh]|hPa|kWh|ppm"
    r"|(?i:sec|min|hr|yr|ft|in|lb|oz|mph|rpm|bar|psi|usd|eur|units?|avg|percent"
    r"|years|days|hours|minutes|seconds|met(?:er|re)s|grams|pounds|inches|dollars"
    r"|continuous|discrete|string|numeric|float|int|text)"
)
_KEY = re.compile(r"(?i).*:|author|source|title|subject|operator|instrument|project|(?:creat|export)ed.*")
_YEAR = re.compile(r"(?:1[6-9]|2[01])\d\d")


@dataclass(frozen=True)
class Layout:
    header: int
    """Its line, or 0."""
    start: int
    """The line of the first row of data."""
    names: list[str]
    """One for each column: empty where the file gives none."""
    valued: list[int]
    """The columns that hold numbers or dates in the first rows."""
    notes: list[str]
    row_names: bool = False
    """The header is one short, because the first column names the rows."""


def find_layout(rows: list[Row], header: int | None, separator: str | None, spaced: bool) -> Layout:
    rows = [_with_units_joined(row) for row in rows] if spaced else rows
    content = [row for row in rows if row.reach and not row.is_comment and not row.is_rule]
    if header and not any(row.line == header and row.reach for row in rows):
        raise CannotRead(f"line {header} has no column names, so it cannot be the header.")
    shape = _Shape([row for row in content if row.line > (header or 0)], spaced)
    if header is None:
        heading = shape.heading(content) or shape.commented_heading(rows)
    else:
        heading = next((shape.uncommented(row) for row in rows if row.line == header), None)
    start = shape.first_row(content, heading)
    data = [row for row in shape.rows if row.line >= start.line] or [start]
    names, remarks, row_names = _names(heading, data, separator, spaced)
    if len(names) > MOST_COLUMNS:
        raise CannotRead(f"it has {len(names):,} columns, and the limit is {MOST_COLUMNS:,}.")
    if heading and header is None and ("v" in heading.looks or heading.line not in [r.line for r in content]):
        remarks.append(f"Line {heading.line} is taken as the header: {quoted(heading.text)}.")
    top = heading.line if heading else start.line
    above = [row for row in rows if row.reach and row.line < top]
    between = [row for row in rows if row.reach and top < row.line < start.line]
    notes = [
        f"Skipped {places([row.line for row in skipped])}, {where}: {quoted(skipped[0].text)}."
        for skipped, where in ((above, "above the table"), (between, "between the header and the data"))
        if skipped
    ]
    valued = [column for column in shape.valued if column < len(names)]
    return Layout(heading.line if heading else 0, start.line, names, valued, notes + remarks, row_names)


class _Shape:
    """What the rows of data look like, against which the rows above them are judged."""

    def __init__(self, content: list[Row], spaced: bool) -> None:
        rows = [row for row in content if "v" in row.looks]
        if not rows:
            raise CannotRead("it has no numbers, only text." if content else "it has no rows of data.")
        widths = Counter[int]()
        for row in rows:
            widths[len(row.cells)] += row.looks.count("v") ** 2
        self.spaced, self.width = spaced, widths.most_common(1)[0][0]
        self.rows = rows
        typical = [row.looks for row in rows if len(row.cells) == self.width]
        columns = ["".join(looks) for looks in zip(*typical, strict=True)]
        self.valued = [at for at, looks in enumerate(columns) if looks.count("v") >= max(looks.count("t"), 1)]
        self.valued = self.valued or [at for at, looks in enumerate(columns) if "v" in looks]
        self.solid = self._first_solid(content)

    def heading(self, content: list[Row]) -> Row | None:
        """The fullest row of names in the last paragraph above the data."""
        named = [row for row in content if row.line < self.solid.line and self._could_name(row)]
        if (self._lists_years(self.solid) or self._counts_columns(self.solid)) and not (
            named and self._fullness(named[-1]) == 2 * len(self.valued)
        ):
            return self.solid
        named = [row for row in named if "v" not in self._looks(row)] or named
        if not named:
            return None
        lines = {line for row in content for line in range(row.line, row.line + row.span)}
        gap = next(line for line in range(named[-1].line, -1, -1) if line not in lines)
        ranks = {row.line: (not _is_aside(row), self._fullness(row)) for row in named if row.line > gap}
        best = [row for row in named if ranks.get(row.line) == max(ranks.values())]
        # A title or a "key, value" line can pass for a header only where cells are this easy to come by.
        return best[-1] if self.spaced or (self.width <= 2 and len(ranks) > 2) else best[0]

    def commented_heading(self, rows: list[Row]) -> Row | None:
        """A comment just above the data with a name for each column, as numpy writes."""
        above = [row for row in rows if row.line < self.rows[0].line and row.reach and not row.is_rule]
        if not above or not above[-1].is_comment:
            return None
        heading = self.uncommented(above[-1])
        return heading if heading.reach == self.solid.reach and "t" in heading.looks else None

    def uncommented(self, row: Row) -> Row:
        first = row.cells[0].lstrip("#%/" + PADDING) if row.is_comment else row.cells[0]
        if first:
            return Row(row.line, [first, *row.cells[1:]], row.span)
        return Row(row.line, row.cells[1:], row.span) if self.spaced and row.reach > self.width else row

    def first_row(self, content: list[Row], heading: Row | None) -> Row:
        if heading:
            below = [row for row in content if row.line > heading.line]
            rows = [row for row in below if "v" in self._looks(row) or "t" not in self._looks(row)]
            # Dashes just below the header say that the columns have no units.
            rows = [row for row in rows if not set(row.cells) <= {"", "-"}]
            if not rows:
                raise CannotRead(f"it has no rows of data below the header on line {heading.line}.")
            return rows[0]
        first = self.solid
        for row in reversed([row for row in content if row.line < first.line]):
            looks = self._looks(row)
            fits = len(row.cells) == self.width and ("v" in looks or "m" in looks)
            if not (fits or ("v" in looks and "t" not in row.looks)):
                break
            first = row
        return first

    def _looks(self, row: Row) -> str:
        """Of the cells in the columns of values. A header one short belongs to the right."""
        looks = row.looks
        if len(looks) == self.width - 1 and "v" not in looks and len(looks) > 1:
            looks = "t" + looks
        return "".join(looks[column : column + 1] for column in self.valued)

    def _first_solid(self, content: list[Row]) -> Row:
        """The first row with as many values as most have, and no text in place of one."""
        usual = median_low(self._looks(row).count("v") for row in self.rows if len(row.cells) == self.width)
        fitting = [row for row in self.rows if len(row.cells) == self.width or not self.spaced]
        full = [row for row in fitting if self._looks(row).count("v") >= usual]
        solid = [row for row in full if "t" not in self._looks(row)] or full
        # A line or two of settings, in numbers, may come before the header.
        names = next((row for row in content if row.looks.count("t") == row.reach == self.width), None)
        later = [row for row in solid if names and row.line > names.line]
        before = len(solid) - len(later)
        titled = any(
            self._could_name(row) and "v" not in row.looks for row in content if row.line < solid[0].line
        )
        return later[0] if before <= 2 and len(later) > 2 * before and not titled else solid[0]

    def _could_name(self, row: Row) -> bool:
        looks, filled = self._looks(row), len(row.looks.replace(" ", ""))
        if self.spaced and len(row.cells) not in (self.width, self.width - 1):
            return False
        if filled < 2 and not (len(row.cells) == self.width <= 2 and row.reach == self.width):
            return False
        values = row.of_look("v")
        plausible = looks.count("t") > looks.count("v") or all(map(str.isdecimal, values))
        return "t" in looks and plausible and 2 * len(looks.replace(" ", "")) >= len(self.valued)

    def _fullness(self, row: Row) -> int:
        """Counts a repeated name for half."""
        cells = [""] * (len(row.cells) == self.width - 1) + row.cells
        names = [cells[column] for column in self.valued if column < len(cells) and cells[column]]
        return len(names) + len(set(names))

    def _counts_columns(self, row: Row) -> bool:
        """Names such as 0, 1, 2, as pandas writes, above decimals."""
        found = row.of_look("v")
        if len(found) < (2 if row.looks[0] == " " else 3) or found[0] not in ("0", "1"):
            return False
        below = [
            cell for other in self.rows if other.line > row.line for cell in other.of_look("v")[-len(found) :]
        ]
        whole = sum(cell.lstrip("-").isdecimal() for cell in below)
        return found == [str(int(found[0]) + at) for at in range(len(found))] and whole < len(below) / 10

    def _lists_years(self, row: Row) -> bool:
        def years(row: Row) -> list[str]:
            values = row.of_look("v")
            return values if all(map(_YEAR.fullmatch, values)) else []

        found, others = years(row), [other for other in self.rows if other.line > row.line]
        if len(found) < (3 if row.looks[0] == "v" else 2) or not others:
            return False
        in_order = found in (sorted(set(found)), sorted(set(found), reverse=True))
        return in_order and sum(len(years(other)) > 1 for other in others) <= len(others) / 10


def _with_units_joined(row: Row) -> Row:
    """Between spaces, "Time (s)" is still one name."""
    cells: list[str] = []
    for cell, look in zip(row.cells, row.looks, strict=True):
        if cells and look == "t" and re.fullmatch(r"[(\[].*[)\]]", cell) and cells[-1][-1:].isalnum():
            cells[-1] += " " + cell
        else:
            cells.append(cell)
    return row if "v" in row.looks else Row(row.line, cells, row.span)


def _is_aside(row: Row) -> bool:
    """A row of units, or a detail such as "Author, Ann"."""
    if row.reach == 2 and _KEY.fullmatch(row.cells[0][:40]):
        return True
    cells = [cell for cell in row.cells if cell]
    return 2 * sum(bool(_UNIT.fullmatch(cell[:40])) or cell == "-" for cell in cells) > len(cells)


def _names(
    heading: Row | None, data: list[Row], separator: str | None, spaced: bool
) -> tuple[list[str], list[str], bool]:
    """The columns' names, notes on them, and whether the first column was found to name the rows."""
    fields = Counter(len(row.cells) for row in data).most_common(1)[0][0]
    if heading is None:
        return [""] * fields, [], False
    names = [" ".join(cell.split()) for cell in heading.cells]
    reach = max(Counter(row.reach for row in data).most_common(), key=lambda pair: (pair[1], -pair[0]))[0]
    if reach <= len(names):
        width = reach if spaced else max(reach, heading.reach, min(fields, len(names)))
        return names[:width], [], False
    sample = next(row for row in data if row.reach == reach)
    counts = f"line {sample.line} has {reach} cells but the header on line {heading.line} has {len(names)}"
    split_numbers = all(re.fullmatch(r"-?\d*", cell) for row in data for cell in row.cells[-2:])
    first = [row.cells[0] for row in data]
    labels = all(row.looks[0] == "t" or not re.search(r"^-?\d*[.,]\d+$", row.cells[0]) for row in data)
    names_rows = reach == len(names) + 1 and labels and len(set(first)) == len(first)
    if separator == "," and split_numbers and not names_rows:
        raise CannotRead(f"{counts}: if its numbers have decimal commas, separate its cells with semicolons.")
    if names_rows:
        return ["", *names], [f"The first column is taken to name the rows, as {counts}."], True
    return names + [""] * (reach - len(names)), [f"The last columns have no names, as {counts}."], False
