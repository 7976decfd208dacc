"""Which columns and methods are in use, and what is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from engine.dataset import Dataset
from engine.files.table import Kind, Table
from engine.methods import method_named
from engine.parameters import Settings, Value


class Overlay(StrEnum):
    RESIDUALS = "residuals"
    CONFIDENCE = "confidence"
    PREDICTION = "prediction"
    INFLUENCE = "influence"
    FAN = "fan"
    TRUTH = "truth"
    PLAYER = "player"
    GUESS = "guess"


class View(NamedTuple):
    """The edges of the canvas, in plotted units: logs where an axis is logged."""

    left: float
    right: float
    bottom: float
    top: float


@dataclass(frozen=True)
class Columns:
    """Which rows and columns make the Dataset. Columns are indices into the table."""

    x: tuple[int, ...] = (0,)
    y: int = 1
    log_x: bool = False
    log_y: bool = False
    hold_out: float = 0.0
    """The share of the rows that no fit sees."""


@dataclass(frozen=True)
class Setup:
    columns: Columns = Columns()
    methods: tuple[str, ...] = ("ols",)
    """The ticked methods. The last is in focus."""
    parameters: Mapping[str, Settings] = field(default_factory=dict)
    """By method, only the values that the user has set."""
    overlays: frozenset[Overlay] = frozenset()
    against: int | None = None
    """With several predictors: the column along the canvas, or None for the predicted value."""
    label: int | None = None
    """The text column that names a point on hover."""
    probe: float | None = None
    """The pinned x, in plotted units."""

    @classmethod
    def for_table(cls, table: Table) -> "Setup":
        """Starts on the table's first predictor."""
        x, y = table.default_columns()
        texts = [index for index, column in enumerate(table.columns) if column.kind is Kind.TEXT]
        return cls(Columns((x[0],), y), label=texts[0] if texts else None)

    @property
    def focus(self) -> str | None:
        return self.methods[-1] if self.methods else None

    def given(self, method: str, data: Dataset) -> Settings:
        """The user's values that have an effect on these data."""
        declared, values = method_named(method), self.parameters.get(method, {})
        return {name: value for name, value in values.items() if declared.parameter(name).matters(data)}

    def focused_on(self, method: str) -> "Setup":
        return replace(self, methods=(*self.without(method).methods, method))

    def without(self, method: str) -> "Setup":
        return replace(self, methods=tuple(name for name in self.methods if name != method))

    def with_value(self, method: str, name: str, value: Value) -> "Setup":
        """Sets one parameter. None hands it back to its default."""
        parameter = method_named(method).parameter(name)
        values = dict(self.parameters.get(method, {}))
        values.pop(name, None)
        if value is not None:
            values.pop(parameter.excludes or "", None)
            values[name] = parameter.checked(value)
        return replace(self, parameters={**self.parameters, method: values})

    def with_overlay(self, overlay: Overlay, shown: bool) -> "Setup":
        return replace(self, overlays=self.overlays | {overlay} if shown else self.overlays - {overlay})

    def with_columns(self, columns: Columns) -> "Setup":
        """Drops what was set in the units of the old columns."""
        if replace(columns, hold_out=0) == replace(self.columns, hold_out=0):
            return replace(self, columns=columns)
        parameters = {
            method: {
                name: v for name, v in values.items() if not method_named(method).parameter(name).has_units
            }
            for method, values in self.parameters.items()
        }
        against = self.against if self.against in columns.x else None
        return replace(self, columns=columns, parameters=parameters, against=against, probe=None)
