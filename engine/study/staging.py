"""Arranges a Study as a lesson's step, or a sample's entry, describes it. The keys are in docs/lessons.md."""

from dataclasses import replace

import numpy as np

from engine.arrays import Indices, frozen
from engine.errors import CannotRead
from engine.files.table import Table
from engine.methods import METHODS, method_named
from engine.study.edits import Append, SetMarks
from engine.study.entries import COLUMN, FLAG, NUMBER, SETTING, TABLE, TEXT, WHOLE, Entries, one_of
from engine.study.setup import Columns, Overlay, Setup, View
from engine.study.sheet import Mark, Sheet
from engine.study.study import Study

STAGING_KEYS = (
    *("x", "y", "log_x", "log_y", "hold_out", "label", "against", "outliers", "leave_out"),
    *("methods", "parameters", "overlays", "probe", "view"),
)


def staged(sheet: Sheet, entries: Entries) -> Study:
    setup = _with_parameters(_setup(sheet.table, entries), Entries(entries.get("parameters", TABLE, {})))
    study = Study(sheet, setup, _view(entries)).checked()
    return replace(study, sheet=_marked(sheet, setup.columns, entries))


def listed_rows(entries: Entries, key: str, sheet: Sheet) -> Indices:
    """Table rows from 0, given the numbers from 1 that people see."""
    numbers = entries.several(key, WHOLE)
    for number in numbers:
        if not 1 <= number <= len(sheet):
            raise CannotRead(f"{key} names row {number}, but the rows run from 1 to {len(sheet)}.")
    return frozen(np.unique(np.array(numbers, dtype=np.intp)) - 1)


def _setup(table: Table, entries: Entries) -> Setup:
    wanted = entries.several("x", COLUMN)
    x, y = table.chosen_columns(wanted, entries.get("y", COLUMN))
    columns = Columns(
        x if wanted else x[:1],
        y,
        log_x=entries.get("log_x", FLAG, False),
        log_y=entries.get("log_y", FLAG, False),
        hold_out=float(entries.get("hold_out", NUMBER, 0)),
    )
    methods = entries.several("methods", TEXT) if "methods" in entries else Setup().methods
    overlays = entries.several("overlays", TEXT)
    named = {key: table.index(entries.get(key, COLUMN)) for key in ("against", "label") if key in entries}
    return Setup(
        columns,
        methods=tuple(one_of(METHODS, name, "method") for name in methods),
        overlays=frozenset(Overlay(one_of(list(Overlay), name, "overlay")) for name in overlays),
        against=named.get("against"),
        label=named.get("label", Setup.for_table(table).label),
        probe=float(entries.get("probe", NUMBER)) if "probe" in entries else None,
    )


def _with_parameters(setup: Setup, parameters: Entries) -> Setup:
    for method in parameters.values:
        declared = method_named(one_of(METHODS, method, "method"))
        given = Entries(parameters.get(method, TABLE))
        for name in given.values:
            if (rival := declared.parameter(name).excludes) in given.values:
                raise CannotRead(f"{method} takes {name} or {rival}, not both.")
            setup = setup.with_value(method, name, given.get(name, SETTING))
    return setup


def _view(entries: Entries) -> View | None:
    edges = entries.several("view", NUMBER)
    if len(edges) not in (0, 4):
        raise CannotRead("view must be [left, right, bottom, top], or [] to fit the data.")
    return View(*map(float, edges)) if edges else None


def _marked(sheet: Sheet, columns: Columns, entries: Entries) -> Sheet:
    used = (*columns.x, columns.y)
    if outliers := entries.rows_of_numbers("outliers", len(used)):
        values = dict(zip(used, np.array(outliers, dtype=np.float64).T, strict=True))
        sheet, _ = Append(values, Mark.PLANTED).apply(sheet)
    return SetMarks.switching(sheet, listed_rows(entries, "leave_out", sheet), Mark.LEFT_OUT).apply(sheet)[0]
