"""What a command found, before it is put into words or JSON."""

from dataclasses import dataclass, field

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.files.table import Table
from engine.result import Fit


@dataclass(frozen=True)
class Predictions:
    table: Table
    x_indices: tuple[int, ...]
    values: dict[str, Floats]
    """By method: one for each row of the table, NaN where it has no x."""
    notes: tuple[str, ...]

    @property
    def columns(self) -> dict[str, Floats]:
        return {f"{method} predicted": values for method, values in self.values.items()}


@dataclass(frozen=True)
class Outcome:
    data: Dataset
    reading_notes: tuple[str, ...]
    fits: dict[str, Fit] = field(default_factory=dict)
    predictions: Predictions | None = None
    written: str | None = None
    """The file that the table went to."""

    @property
    def notes(self) -> list[str]:
        times = [f"{name} is in seconds since 1970 (UTC)." for name in self.data.time_names]
        return [*self.reading_notes, *times, *(self.predictions.notes if self.predictions else ())]
