"""Results for programs: one object, with null for whatever is absent or not finite."""

import json
import math
from collections.abc import Mapping

import numpy as np

from engine.analysis.tuning import Tuning
from engine.command_line.outcome import Outcome
from engine.describe import equation
from engine.numerics.linear import LinearModel, term_names
from engine.result import Fit


def fits(outcome: Outcome) -> str:
    records = [_fit(outcome, fit) for fit in outcome.fits.values()]
    return _dumped(records[0] if len(records) == 1 else {"fits": records})


def tuning(outcome: Outcome, result: Tuning) -> str:
    return _dumped(vars(result) | _rows(outcome) | {"notes": outcome.notes})


def _fit(outcome: Outcome, fit: Fit) -> dict[str, object]:
    model, predictions = fit.model, outcome.predictions
    return {
        "method": fit.method,
        "parameters": fit.parameters,
        **_rows(outcome),
        "equation": equation(fit),
        "terms": term_names(fit.data.x_names, model.basis.degree) if isinstance(model, LinearModel) else None,
        "intercept": fit.intercept,
        "coefficients": fit.coefficients,
        "standard_errors": fit.standard_errors,
        "rss": fit.rss,
        "rmse": fit.rmse,
        "r_squared": fit.r_squared,
        "inlier_count": None if fit.inliers is None else np.count_nonzero(fit.inliers),
        "notes": [*outcome.notes, *fit.notes],
        **({"predictions": predictions.values[fit.method]} if predictions else {}),
    }


def _rows(outcome: Outcome) -> dict[str, object]:
    data = outcome.data
    return {"x": data.x_names, "y": data.y_name, "rows_used": len(data), "rows_skipped": data.skipped}


def _dumped(record: Mapping[str, object]) -> str:
    return json.dumps(_plain(record), indent=2, allow_nan=False)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items()}
    return [_plain(entry) for entry in value] if isinstance(value, list | tuple) else value
