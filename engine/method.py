"""What a file in `engine/methods/` declares."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.folds import Folds, Sweep
from engine.numerics.penalised_path import Path
from engine.parameters import Parameter, Settings, Value
from engine.result import Fit


class Group(Enum):
    CLASSICAL = "Classical"
    PENALISED = "Penalised"
    LOCAL = "Local"
    ROBUST = "Robust"


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    title: str
    group: Group
    summary: str
    """One plain sentence on what it does."""
    formula: str
    """Plain Unicode text."""
    compute: Callable[..., Fit]
    """Takes a Dataset, and every parameter by keyword. Its Fit reports the values that it chose itself."""
    parameters: tuple[Parameter, ...] = ()
    rank: int = 100
    """Its place in lists, which also picks its colour."""
    several_predictors: bool = True
    fewest_rows: int = 2
    has_trials: bool = False
    """Its Fit has a `trace`."""
    caution: Callable[[Dataset], str | None] = lambda data: None
    """A sentence to show beforehand if fitting and predicting every row will be slow by nature."""
    path: Callable[[Dataset, Settings], Path] | None = None
    """For a penalised method: its coefficients at every penalty."""
    sweep: Callable[[Dataset, Settings, str, Floats, Folds], Sweep | None] | None = None
    """A shortcut for cross-validating the named parameter's values, with the same result as refitting."""

    def parameter(self, name: str) -> Parameter:
        for parameter in self.parameters:
            if parameter.name == name:
                return parameter
        known = ", ".join(parameter.name for parameter in self.parameters) or "none"
        raise CannotFit(f"{self.name} has no parameter {name!r}. It takes: {known}.")

    def settings(self, given: Mapping[str, object]) -> dict[str, Value]:
        """Every parameter's value: the given ones, checked, and the defaults of the rest."""
        defaults = {parameter.name: parameter.default for parameter in self.parameters}
        return defaults | {name: self.parameter(name).checked(value) for name, value in given.items()}

    def check(self, data: Dataset) -> None:
        """Raises `CannotFit` if no settings could fit these data."""
        if data.width > 1 and not self.several_predictors:
            raise CannotFit(f"{self.title} takes one predictor, not {data.width}: choose a single x column.")
        if len(data) < self.fewest_rows:
            points = "a point" if self.fewest_rows == 1 else f"at least {self.fewest_rows} points"
            raise CannotFit(f"{self.title} needs {points}.")

    def fit(self, data: Dataset, given: Mapping[str, object]) -> Fit:
        settings = self.settings(given)
        self.check(data)
        fit = self.compute(data, **settings)
        return replace(fit, method=self.name, parameters=settings | dict(fit.parameters))
