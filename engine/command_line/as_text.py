"""Results for people: short paragraphs and aligned tables."""

import math
import sys
from collections.abc import Iterable, Sequence

import numpy as np

from engine import describe
from engine.analysis.scores import rmse_beyond_rounding
from engine.analysis.tuning import Tuning
from engine.command_line.outcome import Outcome, Predictions
from engine.command_line.terminal import printable, spelled
from engine.files.table import Kind
from engine.methods import METHODS
from engine.numerics.linear import LinearModel, term_names
from engine.result import Fit

DIGITS = 6


def fits(outcome: Outcome) -> str:
    paragraphs = [_heading(outcome), *map(_fit, outcome.fits.values())]
    if outcome.written:
        paragraphs.append([f"Wrote {outcome.written}."])
    elif outcome.predictions:
        paragraphs.append([f"Predicted {outcome.data.y_name}", *_predictions(outcome.predictions)])
    return _joined(paragraphs)


def tuning(outcome: Outcome, result: Tuning) -> str:
    rows = [
        [_number(value), _number(train), _number(test), "best" if value == result.best else ""]
        for value, train, test in zip(result.values, result.train_error, result.test_error, strict=True)
    ]
    title = f"{METHODS[result.method].title}: mean squared error, with {result.folds:,} folds"
    table = _aligned([[result.parameter, "training", "cross-validated", ""], *rows])
    return _joined([_heading(outcome), [title, *table], [f"Best {result.parameter}: {_number(result.best)}"]])


def _heading(outcome: Outcome) -> list[str]:
    data = outcome.data
    title = f"{data.y_name} on {', '.join(data.x_names)}: {describe.counted(len(data), 'row')}"
    return [title, *_notes(outcome.notes)]


def _fit(fit: Fit) -> list[str]:
    lines = [f"{METHODS[fit.method].title} ({fit.method})"]
    if isinstance(fit.model, LinearModel):
        lines += [f"  {describe.equation(fit)}", "", *_terms(fit, fit.model), ""]
    error = rmse_beyond_rounding(fit)
    scores = {"RMSE": error, "RSS": fit.rss if error else 0.0, "R²": fit.r_squared}
    lines.append(
        "  " + ", ".join(f"{name} {_number(value)}" for name, value in scores.items() if value is not None)
    )
    if fit.inliers is not None:
        lines.append(f"  {np.count_nonzero(fit.inliers):,} of {len(fit.data):,} rows are inliers")
    used = [
        f"{name} {_number(value) if isinstance(value, float) else describe.setting(value)}"
        for name, value in fit.parameters.items()
        if value is not None
    ]
    return lines + [f"  Parameters: {', '.join(used)}"] * bool(used) + _notes(fit.notes)


def _terms(fit: Fit, model: LinearModel) -> list[str]:
    first = 0 if model.basis.intercept else 1
    exact = np.array([fit.intercept, *np.atleast_1d(fit.coefficients)])  # type: ignore[arg-type]
    columns = {"estimate": np.where(describe.without_rounding_noise(model) == 0, 0.0, exact)[first:]}
    if fit.inference and rmse_beyond_rounding(fit) and (tests := fit.inference.t_tests()):
        columns |= {"std. error": np.asarray(fit.standard_errors), "t": tests[0], "p": tests[1]}
    names = ["intercept", *term_names(fit.data.x_names, model.basis.degree)][first:]
    rows = [
        [
            name,
            *(_number(values[at], 3 if label in ("t", "p") else DIGITS) for label, values in columns.items()),
        ]
        for at, name in enumerate(names)
    ]
    return _aligned([["term", *columns], *rows])


def _predictions(predictions: Predictions) -> list[str]:
    x = [predictions.table.columns[at] for at in predictions.x_indices]
    columns = [
        *([_moment(v) if c.kind is Kind.TIME else _number(v, 12) for v in c.values.tolist()] for c in x),
        *([_number(value) for value in values.tolist()] for values in predictions.values.values()),
    ]
    return _aligned([[*(column.name for column in x), *predictions.values], *zip(*columns, strict=True)])


def _moment(seconds: float) -> str:
    return "" if math.isnan(seconds) else describe.moment(seconds)


def _number(value: float, digits: int = DIGITS) -> str:
    """With a plain minus, so that it can be pasted into a command or a program."""
    return "" if math.isnan(value) else describe.number(value, digits).replace("−", "-")


def _notes(notes: Iterable[str]) -> list[str]:
    return [f"  Note: {note}" for note in notes]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, and the rest to the right."""
    rows = [[spelled(cell, sys.stdout) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join(["", row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows]


def _joined(paragraphs: Iterable[list[str]]) -> str:
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs)
