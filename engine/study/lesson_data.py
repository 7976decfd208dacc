"""The four places from which a lesson's step takes its data."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from engine.analysis.generate import Recipe
from engine.errors import CannotRead
from engine.files.reading import read_table
from engine.files.wording import quoted
from engine.study.entries import NUMBER, TABLE, TEXT, WHOLE, Entries
from engine.study.samples import samples
from engine.study.sheet import Sheet, numeric_table

DATA_KEYS = ("sample", "generate", "points", "table")
MOST_CELLS = 2_000_000
LARGEST_TABLE_FILE = 20 * 2**20


def step_data(entries: Entries, folder: Path) -> tuple[Sheet, Mapping[str, Any]] | None:
    """The step's own data and the keys that they start with, or None if it names no data."""
    given = [key for key in DATA_KEYS if key in entries]
    if len(given) > 1:
        raise CannotRead(f"It has both {given[0]} and {given[1]}: give one source of data.")
    if "sample" in entries:
        known = samples()
        sample = known[entries.choice("sample", known)]
        return sample.sheet(), sample.staging
    if "generate" in entries:
        sheet = _generated(Entries(entries.get("generate", TABLE)))
        return sheet, {"x": sheet.table.names[:-1]}
    if "points" in entries:
        x, y = np.array(entries.rows_of_numbers("points", 2), dtype=np.float64).reshape(-1, 2).T
        return Sheet.of(numeric_table({"x": x, "y": y})), {}
    if "table" in entries:
        return _from_file(folder, entries.get("table", TEXT)), {}
    return None


def cells_in(sheet: Sheet) -> int:
    return len(sheet) * len(sheet.table.columns)


def _generated(entries: Entries) -> Sheet:
    by_type = {str: TEXT, int: WHOLE, float: NUMBER}
    expected = {field.name: by_type[type(field.default)] for field in fields(Recipe)}
    entries.allow_only(expected)
    recipe = Recipe(**{key: entries.get(key, expected[key]) for key in entries.values})
    _check_size(recipe.size * (recipe.predictors + 1))
    return Sheet.generated(recipe)


def _from_file(folder: Path, name: str) -> Sheet:
    # Lessons are passed around, so one may name its neighbours but reach no further into the disk.
    path = next((path for path in folder.iterdir() if path.name == name and path.is_file()), None)
    if path is None:
        raise CannotRead(f"There is no file {quoted(name)} in the lesson's own folder.")
    if path.stat().st_size > LARGEST_TABLE_FILE:
        raise CannotRead(
            f"{quoted(name)} is larger than a lesson's limit of {LARGEST_TABLE_FILE // 2**20} MB."
        )
    sheet = Sheet.of(replace(read_table(path), source=None), name)
    _check_size(cells_in(sheet))
    return sheet


def _check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise CannotRead(f"Its data have {cells:,} cells, and a step holds at most {MOST_CELLS:,}.")
