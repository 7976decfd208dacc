"""A short Python script that reproduces the current fits."""

import textwrap
from pathlib import Path

from engine.arrays import Floats
from engine.study.setup import Setup
from engine.study.split import Snapshot

MOST_CELLS_INLINE = 2000


def python_script(
    snapshot: Snapshot, setup: Setup, document_path: Path | None, table_path: Path | None
) -> str | None:
    """Small data go into the script. Larger data are read from the saved document or the unedited table.

    None if the data are large and neither file holds them.
    """
    data = snapshot.split.data
    if data.x.size + len(data) <= MOST_CELLS_INLINE and len(data):
        x = _listed(data.x[:, 0]) if data.width == 1 else _listed(data.x)
        loading = [
            f"x = {x}",
            f"y = {_listed(data.y)}",
            f"data = engine.Dataset(x, y, x_names={list(data.x_names)!r}, y_name={data.y_name!r})",
        ]
    elif table_path and snapshot.split.fitted is None:
        loading = _reading(snapshot, str(table_path))
    elif document_path:
        loading = [f"data = engine.open_document({str(document_path)!r}).dataset"]
    else:
        return None
    fits = [
        ", ".join(
            [
                repr(method),
                "data",
                *(f"{name}={value!r}" for name, value in setup.given(method, data).items()),
            ]
        )
        for method in setup.methods
    ]
    report = "    print(fit.method, fit.parameters, fit.intercept, fit.coefficients, 'RMSE', fit.rmse)"
    listed = [f"    engine.fit({arguments})," for arguments in fits]
    return "\n".join(
        ["import engine", "", *loading, "", "fits = [", *listed, "]", "for fit in fits:", report, ""]
    )


def _reading(snapshot: Snapshot, path: str) -> list[str]:
    table, columns = snapshot.sheet.table, snapshot.columns
    options = vars(table.source.options) if table.source else {}
    given = "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)
    logs = ", log_x=True" * columns.log_x + ", log_y=True" * columns.log_y
    x, y = [table.columns[index].name for index in columns.x], table.columns[columns.y].name
    return [f"table = engine.read_table({path!r}{given})", f"data = table.dataset(x={x!r}, y={y!r}{logs})"]


def _listed(values: Floats) -> str:
    return "\n    ".join(textwrap.wrap(repr(values.tolist()), 100, break_on_hyphens=False))
