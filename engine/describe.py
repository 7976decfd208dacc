"""Numbers, times and fits in words, the same in the window and on the command line."""

import math
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np

from engine.arrays import EPSILON, Floats
from engine.files.wording import LOG
from engine.methods import METHODS
from engine.numerics.linear import LinearModel, term_names
from engine.parameters import Value
from engine.result import Fit

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TIME_UNITS = {"years": 365.25 * 86400, "days": 86400.0, "hours": 3600.0, "minutes": 60.0, "seconds": 1.0}
FAR_FROM_ZERO = 2000
"""In ranges of x."""


def number(value: float, digits: int = 4) -> str:
    """To `digits` significant figures, though never rounding a modest whole part away."""
    if 1 <= abs(value) < 1e7:
        digits = max(digits, len(str(round(abs(value)))))
    text = f"{value + 0.0:.{digits}g}"
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def resolved(value: float, step: float) -> str:
    """With just the digits that tell `value` from a neighbour `step` away."""
    if not (math.isfinite(value) and 0 < step < math.inf):
        return number(value)
    if abs(value) < step / 2:
        return "0"
    return number(
        value, min(17, max(1, math.floor(math.log10(abs(value))) - math.floor(math.log10(step)) + 1))
    )


def moment(seconds: float) -> str:
    """An ISO date, with as much of the time of day as there is."""
    try:
        when = EPOCH + timedelta(seconds=round(seconds, 6))
    except (OverflowError, ValueError):
        return number(seconds)
    text = when.replace(tzinfo=None).isoformat(sep=" ")
    return text.rstrip("0") if when.microsecond else text.removesuffix(":00").removesuffix(" 00:00")


def cell(value: float, is_time: bool, digits: int = 11) -> str:
    """A table's number or time. A missing one is blank."""
    return "" if math.isnan(value) else moment(value) if is_time else number(value, digits)


def share(value: float) -> str:
    """A figure such as R², to three decimals, which is called 1 only if it is."""
    nines = math.ceil(-math.log10(1 - value)) if 0.999 < value < 1 - 1e-9 else 2
    return number(round(value, nines + 1), nines + 1)


def duration(seconds: float) -> str:
    unit = _unit_for(seconds)
    return f"{number(seconds / TIME_UNITS[unit], 2)} {unit}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def setting(value: Value) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return number(value, 3) if isinstance(value, float) else str(value)


def settings(fit: Fit) -> str:
    """The values that set how flexible the fit is, where the equation does not show them."""
    shown, along_time = [], fit.data.width == 1 and fit.data.x_names[0] in fit.data.time_names
    for parameter in METHODS[fit.method].parameters:
        value = fit.parameters[parameter.name]
        if parameter.tunable and parameter.default != 1 and value is not None:
            text = duration(float(value)) if parameter.in_x_units and along_time else setting(value)
            shown.append(f"{parameter.label.lower()} {text}")
    return ", ".join(shown)


def equation(fit: Fit, digits: int = 4, brief: bool = False) -> str | None:
    """Such as "y = 1.92 + 0.33x". None for a method that has no equation.

    A `brief` one says x and y in place of the columns' names, where it can.
    """
    if not isinstance(fit.model, LinearModel):
        return None
    data, degree = fit.data, fit.model.basis.degree
    values, names = without_rounding_noise(fit.model), data.x_names
    if data.width == 1:
        values, name = _from_nearby_origin(fit, fit.model, _letter("x", names[0]) if brief else names[0])
        names = (name,)
    response = _letter("y", data.y_name) if brief else data.y_name
    return f"{response} = {sum_of_terms(values, term_names(names, degree), digits)}"


def sum_of_terms(values: Floats, names: list[str], digits: int = 4) -> str:
    """The first value plus each other times its name, leaving out the zeros."""
    text = ""
    for value, name in zip(values, ["", *names], strict=True):
        if value:
            size = number(abs(value), digits)
            close = len(name.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹")) <= 1 and "e" not in size and not name[:1].isdecimal()
            term = (
                name
                if size == "1" and name[:1].isalpha()
                else size + ("" if close else "·" * bool(name)) + name
            )
            text += (" − " if value < 0 else " + ") + term if text else "−" * bool(value < 0) + term
    return text or "0"


def without_rounding_noise(model: LinearModel) -> Floats:
    """The equation, with zero for each entry that is no larger than its own rounding error."""
    values = model.equation
    return np.where(np.abs(values) <= 16 * EPSILON * model.equation_scale, 0.0, values)


def _unit_for(seconds: float) -> str:
    return next((name for name, length in TIME_UNITS.items() if seconds >= 3 * length), "seconds")


def _letter(letter: str, name: str) -> str:
    return f"{LOG}({letter})" if name.startswith(f"{LOG}(") else letter


def _from_nearby_origin(fit: Fit, model: LinearModel, name: str) -> tuple[Floats, str]:
    """Far from zero, the leading digits of an intercept say nothing about the data, so x is shifted.

    Time is also counted in a fitting unit, not in seconds since 1970.
    """
    basis, length = model.basis, 1.0
    is_time = fit.data.x_names[0] in fit.data.time_names
    if not is_time and abs(basis.centre[0]) < FAR_FROM_ZERO * basis.scale[0]:
        return without_rounding_noise(model), name
    low, high = (float(end[0]) for end in fit.data.x_range)
    if is_time:
        length = TIME_UNITS[unit := _unit_for(high - low)]
        start = low // min(86400.0, length) * min(86400.0, length)
        name = f"({unit} since {moment(start)})"
    else:
        places = -math.ceil(math.log10(high - low or 1.0))
        start = round(low, places)
        name = f"({name} {'−' if start > 0 else '+'} {resolved(abs(start), 10.0**-places)})"
    moved = replace(basis, centre=(basis.centre - start) / length, scale=basis.scale / length)
    return without_rounding_noise(LinearModel(moved, model.weights)), name
