"""What `fit` and `tune` do. Each gives back the text to print."""

import os
from argparse import Namespace
from contextlib import suppress

import numpy as np

import engine
from engine.arrays import Floats
from engine.command_line import as_json, as_text
from engine.command_line.arguments import UsageError, parameters_by_method, reading_options, typed
from engine.command_line.outcome import Outcome, Predictions
from engine.errors import CannotRead, CannotWrite
from engine.files.document import SUFFIX
from engine.files.export import write_table
from engine.files.table import Table, as_fitted
from engine.files.wording import quoted
from engine.method import Method
from engine.parameters import Parameter
from engine.result import Fit


def fit(given: Namespace, methods: list[str]) -> str:
    parameters = parameters_by_method(given, methods)
    for source in (given.file, given.predict):
        with suppress(OSError, TypeError):
            if os.path.samefile(source, given.output):  # noqa: PTH121
                raise CannotWrite(f"Cannot write {given.output}: that would replace the data being read.")
    table, x_indices, data = _read(given)
    fits = {method: engine.fit(method, data, **parameters[method]) for method in methods}
    predictions = None if given.predict is None else _predict(given, table, x_indices, fits)
    if given.output is not None and predictions:
        write_table(given.output, predictions.table, {}, extra=predictions.columns)
    elif given.output is not None:
        write_table(given.output, table, fits)
    outcome = Outcome(data, (*table.notes, *data.notes), fits, predictions, given.output)
    return as_json.fits(outcome) if given.json else as_text.fits(outcome)


def tune(given: Namespace, methods: list[str]) -> str:
    if len(methods) > 1:
        raise UsageError("tune takes one --method.")
    parameter = _to_vary(engine.METHODS[methods[0]], given.parameter)
    fixed = parameters_by_method(given, methods)[methods[0]]
    if parameter.name in fixed:
        raise UsageError(f"{parameter.name} cannot be both set and tuned: give its values with --values.")
    words = [word for text in given.values or () for word in text.split(",") if word]
    values = np.array([typed(parameter, word) for word in words]) if given.values else None
    table, _, data = _read(given)
    tuning = engine.tune(methods[0], data, parameter.name, values, given.folds, **fixed)  # type: ignore[arg-type]
    outcome = Outcome(data, (*table.notes, *data.notes))
    return as_json.tuning(outcome, tuning) if given.json else as_text.tuning(outcome, tuning)


def _to_vary(method: Method, name: str | None) -> Parameter:
    if name is not None:
        return method.parameter(name.lower().replace("-", "_"))
    for parameter in method.parameters:
        if parameter.tunable:
            return parameter
    raise UsageError(f"{method.name} has no main parameter to tune: name one with --parameter.")


def _read(given: Namespace) -> tuple[Table, tuple[int, ...], engine.Dataset]:
    if given.file.lower().endswith(SUFFIX):
        raise CannotRead(
            f"{given.file} is a document: open it in the window, and export its table to fit here."
        )
    table = engine.read_table(given.file, **reading_options(given))
    x_indices, y_index = table.chosen_columns(given.x, given.y)
    data = table.dataset_at(x_indices, y_index, log_x=given.log_x, log_y=given.log_y)
    if len(data) < 2 and data.notes:
        raise CannotRead(f"Too little to fit, with {data.notes[0]}")
    return table, x_indices, data


def _predict(given: Namespace, table: Table, x_indices: tuple[int, ...], fits: dict[str, Fit]) -> Predictions:
    order = table.source.options.date_order if table.source else None
    options = reading_options(given) | {"header": None, "sheet": None, "date_order": order}
    new = engine.read_table(given.predict, **options)
    indices = _matching(table, x_indices, new, given.predict)
    x: Floats = np.column_stack([as_fitted(new.columns[at], given.log_x).values for at in indices])
    notes = [f"In {given.predict}: {note}" for note in new.notes]
    if len(gaps := np.flatnonzero(~np.isfinite(x).all(axis=1))):
        notes.append(f"In {given.predict}: no prediction for {new.where(gaps)}, for want of a usable x.")
    return Predictions(new, indices, {method: fit.predict(x) for method, fit in fits.items()}, tuple(notes))


def _matching(table: Table, x_indices: tuple[int, ...], new: Table, path: str) -> tuple[int, ...]:
    """The new table's columns for x: by name if both tables have names, and otherwise by position."""
    wanted = [table.columns[at] for at in x_indices]
    if all(part.source and part.source.options.header for part in (table, new)):
        for column in wanted:
            if new.index_named(column.name) is None:
                raise CannotRead(f"{path} has no column {quoted(column.name)}, which the fit needs.")
        indices = tuple(new.index(column.name) for column in wanted)
    elif len(new.columns) == len(wanted):
        indices = tuple(range(len(wanted)))
    elif len(new.columns) in (len(table.columns), max(x_indices) + 1):
        indices = x_indices
    else:
        raise CannotRead(
            f"{path} must have a column for each x ({len(wanted)}), or all the fitted file's columns."
        )
    for column, at in zip(wanted, indices, strict=True):
        if new.columns[at].kind is not column.kind:
            raise CannotRead(f"In {path}, column {quoted(new.names[at])} must hold {column.kind.value}s.")
    return indices
