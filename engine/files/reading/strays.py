"""The rows below the header that are not data: blanks, comments, prose, totals and broken rows."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from engine.arrays import Bools, Floats, Indices
from engine.files.reading.cells import COMMENT, HASH_LABEL, MISSING
from engine.files.reading.columns import Reading
from engine.files.reading.grid import Grid, as_array
from engine.files.reading.parsing import PADDING, rows_where
from engine.files.table import Kind
from engine.files.wording import places, quoted
from engine.progress import checkpoint

_TOTAL = (
    r"(?:grand |sub-? ?)?totals?|totale|totaal|sum|summe|somme|suma|gesamt|insgesamt|итого|всего|合計|合计"
)
_CENTRE = r"mean|average|avg|median|mittelwert|moyenne|overall"
# These are also names and categories, so they count only beside a total or in place of a number.
_OTHER = r"min|max|minimum|maximum|count|n|sd|se|std|std\.? ?dev|stdev|standard deviation|variance|range|all"
_ENDING = r"[\s.:=]*(?:\(.*\))?[\s:]*$"
TAIL_ROWS = 12


class Strays:
    """`keep` marks the rows of data, and `notes` account for every other line that is not blank."""

    def __init__(self, grid: Grid, columns: list[Reading], spaced: bool) -> None:
        self.grid, self.columns = grid, columns
        self.valued = [column for column in columns if column.kind is not Kind.TEXT]
        self.keep: Bools = np.ones(len(grid.cells), bool)
        self.notes: list[str] = []
        empty = np.ones(len(grid.cells), bool)
        for column in self.valued:
            checkpoint()
            empty &= np.isnan(column.values)
        long, short = self._rows_on(grid.long), self._rows_on(grid.short)
        self._skip(self._comments(), "commented out")
        self._skip_prose(empty, np.concatenate([long, short]))
        self._skip(np.concatenate([self._subtotals(), self._summary()]), "holding totals or other summaries")
        self._remark(long, f"Skipped {{}}, with more cells than the table's {len(columns)} columns.")
        self.keep[long] = False
        if spaced:
            self._skip(short, f"with fewer than {len(columns)} cells and no telling which are missing")
        self._remark(self._rows_on(grid.mended), "Extra words on {} are not taken for cells of their own.")
        self._remark(short, "Too few cells on {}: the last ones count as missing.")
        self._remark(self._rows_on(grid.wrapped), "A quoted cell runs over several lines from {}.")

    def where(self, rows: Indices) -> str:
        return places([int(self.grid.lines[row]) for row in rows[:20]], total=len(rows))

    def _rows_on(self, lines: list[int]) -> Indices:
        return np.searchsorted(as_array(self.grid.lines), lines) if lines else np.empty(0, np.intp)

    def _cells(self, row: int) -> list[str]:
        return ["" if cell is None else str(cell).strip(PADDING) for cell in self.grid.cells.row(int(row))]

    def _skip(self, rows: Indices, reason: str) -> None:
        rows = np.unique(rows[self.keep[rows]])
        if len(rows):
            self.keep[rows] = False
            self.notes.append(
                f"Skipped {self.where(rows)}, {reason}: {quoted(' '.join(self._cells(rows[0])))}."
            )

    def _remark(self, rows: Indices, sentence: str) -> None:
        if len(rows := rows[self.keep[rows]]):
            self.notes.append(sentence.format(self.where(rows)))

    def _first_cells(self, pattern: str) -> Indices:
        """The rows whose first cell is text that starts with the pattern."""
        first, pattern = self.columns[0], rf"(?i)^ *{pattern}"
        if first.kind is Kind.TEXT:
            return rows_where(first.cells.cast(pl.String).str.contains(pattern))
        return first.unread[
            rows_where(first.cells.gather(first.unread).cast(pl.String).str.contains(pattern))
        ]

    def _comments(self) -> Indices:
        rows = self._first_cells(COMMENT)
        if self.columns[0].kind is not Kind.TEXT:
            return rows
        cells = self.columns[0].cells.gather(rows).cast(pl.String)
        return rows[rows_where(~cells.str.contains(HASH_LABEL) & ~cells.str.contains(MISSING))]

    def _skip_prose(self, empty: Bools, ragged: Indices) -> None:
        """A row with no value stays only if it looks like a row whose values are missing."""
        rows = np.flatnonzero(empty)
        if len(rows) == 0:
            return
        texts = self.grid.cells[rows].select(
            pl.all().cast(pl.String).str.strip_chars(PADDING).ne_missing("") & pl.all().is_not_null()
        )
        filled = texts.sum_horizontal().to_numpy()
        self.keep[rows[filled == 0]] = False
        odd = np.zeros(len(empty), bool)
        odd[ragged] = True
        for column in self.valued:
            odd[column.unread] = True
        last = len(empty) - int(np.argmin(empty[::-1]))
        odd[rows[(filled == 1) & (rows >= last)]] = True
        self._skip(np.flatnonzero(odd & empty), "with no numbers")

    def _subtotals(self) -> Indices:
        """Rows called a total, unless so many are that it must be a category."""
        rows = self._first_cells(f"(?:{_TOTAL}){_ENDING}")
        return rows if len(rows) <= max(1, len(self.keep) / 3) else rows[:0]

    def _summary(self) -> Indices:
        """The run of rows at the foot that sum up those above."""
        rows = np.flatnonzero(self.keep[-1000:]) + max(len(self.keep) - 1000, 0)
        run = list(self._labelled(rows[1:][-TAIL_ROWS:][::-1]))
        if any(sure for _, sure in run):
            return np.array([row for row, _ in run])
        return rows[-1:] if len(rows) > 3 and self._adds_up(rows[-1]) else rows[:0]

    def _labelled(self, rows: Indices) -> Iterator[tuple[int, bool]]:
        """Each row up to the first without a summary's name, and whether that name is proof enough."""
        for row in rows:
            cells = self._cells(row)
            labels = (at for at, cell in enumerate(cells) if cell and np.isnan(self.columns[at].values[row]))
            at = next(labels, 0)
            if not _is_one_of(cells[at], _TOTAL, _CENTRE, _OTHER):
                return
            column = self.columns[at]
            if column.kind is not Kind.TEXT:
                yield row, True
            elif (column.cells == column.cells[int(row)]).sum() > 1:
                return
            elif _is_one_of(cells[at], _CENTRE):
                yield row, all(above.min() <= value <= above.max() for value, above in self._numbers(row))
            else:
                yield row, _is_one_of(cells[at], _TOTAL)

    def _numbers(self, row: int) -> Iterator[tuple[float, Floats]]:
        """Each number in a row, with those above it if there are any."""
        for column in self.valued:
            if column.kind is Kind.NUMBER and np.isfinite(column.values[row]):
                usable = self.keep[:row] & np.isfinite(column.values[:row])
                if usable.any():
                    yield (
                        column.values[row],
                        column.values[:row] if usable.all() else column.values[:row][usable],
                    )

    def _adds_up(self, row: int) -> bool:
        """Whether a row's numbers are the sums of those above, beyond what chance would give."""
        cells, count = self._cells(row), np.count_nonzero(self.keep[:row])
        if any(re.search(rf"(?i)\b(?:{_TOTAL})\b", cell) for cell in cells):
            return any(
                _is_sum(value, above) or value > 2 * above.max() > 0 for value, above in self._numbers(row)
            )
        if any(column.kind is Kind.TIME and np.isfinite(column.values[row]) for column in self.valued):
            return False
        sums = 0
        for value, above in self._numbers(row):
            if not _is_sum(value, above):
                return False
            sums += bool(value != 0 and np.count_nonzero(above != 0) > 2)
        if not cells[0] or any(np.isnan(column.values[row]) for column in self.valued):
            return sums >= (1 if count >= 5 else 2)
        return bool(sums >= 2 and count >= 6)


def _is_one_of(cell: str, *names: str) -> bool:
    return bool(re.match(f"(?i)(?:{'|'.join(names)}){_ENDING}", cell[:80]))


def _is_sum(value: float, parts: Floats) -> bool:
    with np.errstate(all="ignore"):
        return bool(abs(parts.sum() - value) <= 1e-9 * abs(value))
