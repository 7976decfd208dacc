"""A method's parameters, declared once for the dock, the command line, documents and validation."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from engine.dataset import Dataset
from engine.errors import CannotFit

Value = bool | int | float | str | None
Settings = Mapping[str, Value]


@dataclass(frozen=True)
class Parameter:
    name: str
    label: str
    help: str
    kind: type[bool] | type[int] | type[float] | type[str]
    default: Value = None
    """None leaves the value to the method, in the way that `unset` names."""
    unset: str = "auto"
    least: float = 0
    most: float = math.inf
    above_least: bool = False
    """The value must exceed `least`, not merely reach it."""
    choices: tuple[str, ...] = ()
    span: Callable[[Dataset, Settings], tuple[float, float]] | None = None
    """The range worth exploring on some data, given the other settings. Default: `least` to `most`."""
    log: bool = False
    tunable: bool = False
    """It trades bias for variance, so it can be tuned and the legend shows it."""
    excludes: str | None = None
    """The parameter that setting this one replaces."""
    matters: Callable[[Dataset], bool] = lambda data: True
    """Whether it has an effect on some data, and so earns a control."""
    advanced: bool = False
    in_x_units: bool = False

    def checked(self, value: object) -> Value:
        """The value as a plain Python one of this parameter's kind, or a `CannotFit` that says why not."""
        if value is None:
            return self.default
        if self.kind is bool:
            if isinstance(value, bool | np.bool_) or (isinstance(value, int) and value in (0, 1)):
                return bool(value)
        elif self.kind is str:
            if isinstance(value, str) and value.lower() in self.choices:
                return value.lower()
        elif isinstance(value, int | float | np.integer | np.floating) and -1e300 < value < 1e300:
            number = float(value)
            high_enough = number > self.least if self.above_least else number >= self.least
            right_kind = not isinstance(value, bool) and (self.kind is float or number.is_integer())
            if right_kind and high_enough and number <= self.most:
                return number if self.kind is float else int(value)
        raise CannotFit(f"{self.name} must be {self.allowed}, not {value!r}.")

    @property
    def allowed(self) -> str:
        if self.kind is bool:
            return "true or false"
        if self.kind is str:
            return "one of " + ", ".join(self.choices)
        number = "a whole number" if self.kind is int else "a number"
        if self.most == math.inf:
            return (
                f"{number} above {self.least:g}" if self.above_least else f"{number}, {self.least:g} or more"
            )
        start = f"above {self.least:g}, up" if self.above_least else f"from {self.least:g}"
        return f"{number} {start} to {self.most:g}"

    @property
    def has_units(self) -> bool:
        """Whether a value chosen for one column may be senseless for another."""
        return self.kind is float and self.span is not None

    def nearest(self, number: float) -> float:
        """A tidy allowed value close to `number`, for one that comes from a slider or the mouse."""
        tidy = round(number) if self.kind is int else float(f"{number:.3g}")
        least = self.least + 1e-300 if self.above_least else self.least
        return min(max(tidy, least), self.most)

    def range_for(self, data: Dataset, settings: Settings) -> tuple[float, float]:
        """The ends of the slider, and of a tuning sweep. `data` has at least one row."""
        return self.span(data, settings) if self.span else (self.least, self.most)


def has_one_predictor(data: Dataset) -> bool:
    return data.width == 1


DEGREE = Parameter(
    "degree",
    "Degree",
    "The highest power of x: 1 is a line, 2 a parabola.",
    int,
    default=1,
    least=1,
    most=15,
    tunable=True,
    matters=has_one_predictor,
)
INTERCEPT = Parameter(
    "intercept", "Intercept", "Without one, the fit passes through the origin.", bool, True, advanced=True
)
STANDARDIZE = Parameter(
    "standardize",
    "Standardize",
    "Scale each predictor to a standard deviation of 1 first, so that its units do not matter.",
    bool,
    True,
    advanced=True,
)
SEED = Parameter(
    "seed",
    "Seed",
    "Chooses the random draws. The same seed gives the same fit.",
    int,
    default=0,
    span=lambda data, settings: (0, 99),
    advanced=True,
)
