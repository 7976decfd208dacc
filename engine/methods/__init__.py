"""The methods. Each module here defines one `METHOD`, and is found by being here."""

import pkgutil
from importlib import import_module

from engine.dataset import Dataset
from engine.errors import CannotFit
from engine.method import Method
from engine.result import Fit

_found: list[Method] = [
    import_module(f"{__name__}.{module.name}").METHOD for module in pkgutil.iter_modules(__path__)
]
METHODS = {method.name: method for method in sorted(_found, key=lambda method: method.rank)}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise CannotFit(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]


def fit(method: str, data: Dataset, /, **parameters: object) -> Fit:
    """Fits the named method. A parameter that is not given takes its default, or follows the data."""
    return method_named(method).fit(data, parameters)
