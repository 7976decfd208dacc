"""Coefficient paths."""

from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.methods import METHODS, method_named
from engine.numerics.penalised_path import Geometry, Path

__all__ = ["Geometry", "Path", "path"]


def path(method: str, data: Dataset, /, **parameters: object) -> Path:
    """The coefficients from a penalty that flattens the fit down to one that hardly changes it."""
    chosen = method_named(method)
    if chosen.path is None:
        others = ", ".join(name for name, other in METHODS.items() if other.path)
        raise CannotFit(f"{chosen.title} has no penalty, and so no path. Choose from: {others}.")
    settings = chosen.settings(parameters)
    chosen.check(data)
    return chosen.path(data, settings)
