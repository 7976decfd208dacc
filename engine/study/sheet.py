"""A table with the user's marks on its rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.analysis.generate import Recipe
from engine.arrays import Bools, frozen
from engine.files.table import Column, Kind, Table

Marks = NDArray[np.uint8]


class Mark(IntEnum):
    """Bits of a row's mark. A deleted row stays in place, so row numbers hold still and undo is cheap."""

    PLANTED = 1
    LEFT_OUT = 2
    DELETED = 4


@dataclass(frozen=True, eq=False)
class Sheet:
    table: Table
    marks: Marks
    title: str = ""
    caption: str = ""
    """What the data show, and whom to credit."""
    recipe: Recipe | None = None
    """How generated data were made, and so their true curve."""

    def __post_init__(self) -> None:
        frozen(self.marks)

    def __len__(self) -> int:
        return len(self.marks)

    def marked(self, bits: int) -> Bools:
        """Which rows have any of these bits."""
        return (self.marks & np.uint8(bits)) != 0

    @classmethod
    def of(cls, table: Table, title: str = "", caption: str = "") -> "Sheet":
        return cls(table, np.zeros(len(table), dtype=np.uint8), title, caption)

    @classmethod
    def blank(cls) -> "Sheet":
        return cls.of(numeric_table({"x": [], "y": []}))

    @classmethod
    def generated(cls, recipe: Recipe) -> "Sheet":
        x, y, planted = recipe.draw()
        names = ["x"] if recipe.predictors == 1 else [f"x{k + 1}" for k in range(recipe.predictors)]
        table = numeric_table(dict(zip(names, x.T, strict=True)) | {"y": y})
        return cls(table, planted * np.uint8(Mark.PLANTED), f"Generated {recipe.shape}", recipe=recipe)


def numeric_table(columns: Mapping[str, ArrayLike]) -> Table:
    arrays = {name: frozen(np.array(values, dtype=np.float64)) for name, values in columns.items()}
    return Table(tuple(Column(name, Kind.NUMBER, values) for name, values in arrays.items()))
