"""From a Sheet and a choice of columns to the rows that are drawn, fitted and held out."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.generate import Recipe
from engine.arrays import Bools, Floats, Indices
from engine.dataset import Dataset
from engine.files.table import Kind
from engine.study.setup import Columns
from engine.study.sheet import Mark, Sheet

GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Split:
    drawn: Dataset
    """Every row that has a place on the canvas, left-out and held-out ones too."""
    data: Dataset
    """The rows that fits see."""
    held_out: Dataset | None
    fitted: Bools | None
    """Which of the drawn rows are in `data`. None if all are."""

    @classmethod
    def of(cls, sheet: Sheet, columns: Columns) -> "Split":
        present = int(np.bitwise_or.reduce(sheet.marks))
        keep = ~sheet.marked(Mark.DELETED) if present & Mark.DELETED else None
        drawn = sheet.table.dataset_at(
            columns.x, columns.y, log_x=columns.log_x, log_y=columns.log_y, keep=keep
        )
        if not (present & Mark.LEFT_OUT or columns.hold_out):
            return cls(drawn, drawn, None, None)
        fitted, held_out = ~sheet.marked(Mark.LEFT_OUT)[drawn.rows], None
        if columns.hold_out:
            held = fitted & _held_out(len(sheet), columns.hold_out)[drawn.rows]
            fitted &= ~held
            held_out = drawn.subset(np.flatnonzero(held)) if held.any() else None
        return cls(drawn, drawn.subset(np.flatnonzero(fitted)), held_out, fitted)


class Snapshot:
    """One state of the data, split by whichever thread needs it first. Compared by identity."""

    def __init__(self, sheet: Sheet, columns: Columns) -> None:
        self.sheet = sheet
        self.columns = columns
        self._split: list[Split] = []

    @property
    def split(self) -> Split:
        if not self._split:
            self._split.append(Split.of(self.sheet, self.columns))
        return self._split[0]

    def is_time(self, index: int) -> bool:
        return self.sheet.table.columns[index].kind is Kind.TIME

    def is_logged(self, index: int) -> bool:
        asked = self.columns.log_y if index == self.columns.y else self.columns.log_x
        return asked and not self.is_time(index)

    @property
    def recipe(self) -> Recipe | None:
        """How the data were generated, if the chosen columns are the recipe's own x and y."""
        recipe = self.sheet.recipe
        own = recipe and Columns(
            tuple(range(recipe.predictors)), recipe.predictors, hold_out=self.columns.hold_out
        )
        return recipe if own == self.columns else None

    def stored(self, index: int, plotted: Floats) -> Floats:
        """A column's values from their places on the canvas."""
        return 10.0 ** np.clip(plotted, -130, 130) if self.is_logged(index) else plotted


def positions_of(rows: Indices, data: Dataset) -> Indices:
    """Where these table rows lie in `data`, whose rows are in rising order. Absent ones are dropped."""
    if len(data) == 0:
        return rows[:0]
    if not data.is_renumbered:
        return rows[rows < len(data)]
    if len(rows) > 1000:
        return np.flatnonzero(np.isin(data.rows, rows, kind="table"))
    positions = np.searchsorted(data.rows, rows).clip(max=len(data) - 1)
    return positions[data.rows[positions] == rows]


def _held_out(rows: int, share: float) -> Bools:
    """One row from each stretch of 1 / share, at a shifting place that no cycle in the data can match.

    It depends on the row's number alone, so no edit moves a row from one side to the other.
    """
    stretches = np.arange(int(rows * share) + 2)
    edges = np.ceil(stretches / max(share, 1e-12) - 1e-9)
    turns = (stretches[1:] * GOLDEN_RATIO) % 1
    picks = edges[:-1] + np.floor(turns * np.diff(edges))
    held = np.zeros(rows, dtype=bool)
    held[picks[picks < rows].astype(np.intp)] = True
    return held
