"""The .rlab document: a ZIP archive of JSON and raw numbers. See docs/document-format.md."""

import io
import json
import os
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from engine.analysis.generate import Recipe
from engine.arrays import frozen
from engine.errors import CannotRead, Trouble
from engine.files.atomic import replacing
from engine.files.table import Column, Kind, Table
from engine.progress import checkpoint, tracked
from engine.study.setup import Columns, Overlay, Setup, View
from engine.study.sheet import Mark, Sheet
from engine.study.study import Study

Field = TypeVar("Field")

SUFFIX = ".rlab"
FORMAT = "regression-lab"
VERSION = 1
MANIFEST = "document.json"
LARGEST_MANIFEST = 16 * 2**20
LARGEST_CONTENT = 8 * 2**30
CHUNK = 4 * 2**20
# What the zipfile and json modules, and a manifest of the wrong shape, can raise.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
    OverflowError,
)


def save_document(path: str | os.PathLike[str], study: Study) -> None:
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        _write(archive, MANIFEST, json.dumps(_manifest(study), indent=1, allow_nan=False).encode())
        _write(archive, "marks.u8", study.sheet.marks.data)
        for index, column in enumerate(tracked(study.sheet.table.columns)):
            if column.text is None:
                _write(
                    archive,
                    f"columns/{index}.f64",
                    np.ascontiguousarray(column.values, "<f8").view("u1").data,
                )
            else:
                lines = io.BytesIO()
                column.text.to_frame("text").write_ndjson(lines)
                _write(archive, f"columns/{index}.jsonl", lines.getbuffer())


def open_document(path: str | os.PathLike[str]) -> Study:
    name = Path(path).name
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _read_manifest(archive)
            if _field(manifest, "version", int) <= VERSION:
                return _study(archive, manifest).checked()
    except OSError as error:
        raise CannotRead(f"Cannot read {name}: {error.strerror or error}.") from error
    except MemoryError as error:
        raise CannotRead(f"Cannot read {name}: there is not enough free memory.") from error
    except Trouble as error:
        raise CannotRead(f"{name} cannot be opened. {error}") from error
    except DAMAGE as error:
        raise CannotRead(f"{name} is damaged, cut short, or not a Regression Lab document.") from error
    raise CannotRead(
        f"{name} was saved by a newer Regression Lab, in format {manifest['version']}. "
        f"This one reads up to format {VERSION}: update it to open the file."
    )


def _manifest(study: Study) -> dict[str, Any]:
    sheet, setup = study.sheet, study.setup
    return {
        "format": FORMAT,
        "version": VERSION,
        "title": sheet.title,
        "caption": sheet.caption,
        "notes": sheet.table.notes,
        "rows": len(sheet),
        "columns": [
            {"name": column.name, "kind": column.kind.value, "names_rows": column.names_rows}
            for column in sheet.table.columns
        ],
        "recipe": sheet.recipe and asdict(sheet.recipe),
        **asdict(setup.columns),
        "methods": setup.methods,
        "parameters": setup.parameters,
        "overlays": sorted(setup.overlays),
        "against": setup.against,
        "label": setup.label,
        "probe": setup.probe,
        "view": study.view,
    }


def _write(archive: zipfile.ZipFile, name: str, content: bytes | memoryview) -> None:
    with archive.open(name, "w", force_zip64=len(content) > 2**30) as member:
        for start in range(0, len(content), CHUNK):
            checkpoint()
            member.write(content[start : start + CHUNK])


def _read_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    members = archive.infolist()
    if sum(member.file_size for member in members) > LARGEST_CONTENT:
        raise CannotRead(f"It holds more than the limit of {LARGEST_CONTENT // 2**30} GB.")
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise ValueError("an unknown compression")
    if archive.getinfo(MANIFEST).file_size > LARGEST_MANIFEST:
        raise ValueError("an oversized manifest")
    manifest: dict[str, Any] = json.loads(archive.read(MANIFEST))
    if manifest["format"] != FORMAT:
        raise ValueError("another program's file")
    return manifest


def _study(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Study:
    rows = _field(manifest, "rows", int)
    marks = _read_array(archive, "marks.u8", "u1", rows)
    described = tracked(_field(manifest, "columns", list))
    notes = tuple(_typed(note, str) for note in _field(manifest, "notes", list))
    table = Table(tuple(_column(archive, index, entry, rows) for index, entry in enumerate(described)), notes)
    if marks.max(initial=0) > sum(Mark) or len({c.name for c in table.columns}) < len(table.columns):
        raise ValueError("unknown marks, or a repeated name")
    recipe = None if manifest["recipe"] is None else Recipe(**manifest["recipe"])
    sheet = Sheet(table, marks, _field(manifest, "title", str), _field(manifest, "caption", str), recipe)
    columns = Columns(
        x=tuple(_typed(index, int) for index in manifest["x"]),
        y=_field(manifest, "y", int),
        log_x=_field(manifest, "log_x", bool),
        log_y=_field(manifest, "log_y", bool),
        hold_out=float(manifest["hold_out"]),
    )
    setup = Setup(
        columns,
        methods=tuple(_field(manifest, "methods", list)),
        parameters={
            name: _typed(given, dict) for name, given in _field(manifest, "parameters", dict).items()
        },
        overlays=frozenset(map(Overlay, manifest["overlays"])),
        against=None if manifest["against"] is None else _field(manifest, "against", int),
        label=None if manifest["label"] is None else _field(manifest, "label", int),
        probe=None if manifest["probe"] is None else float(manifest["probe"]),
    )
    return Study(sheet, setup, None if manifest["view"] is None else View(*map(float, manifest["view"])))


def _column(archive: zipfile.ZipFile, index: int, entry: dict[str, Any], rows: int) -> Column:
    name, kind = _field(entry, "name", str), Kind(entry["kind"])
    if kind is not Kind.TEXT:
        values = _read_array(archive, f"columns/{index}.f64", "<f8", rows)
        return Column(name, kind, values, names_rows=_field(entry, "names_rows", bool))
    import polars as pl

    lines = archive.read(f"columns/{index}.jsonl")
    try:
        text = (
            pl.read_ndjson(lines, schema={"text": pl.String})["text"]
            if rows
            else pl.Series([], dtype=pl.String)
        )
    except pl.exceptions.PolarsError as error:
        raise ValueError("unreadable text") from error
    if len(text) != rows:
        raise ValueError("a column of the wrong length")
    return Column.of_text(name, text)


def _read_array(archive: zipfile.ZipFile, name: str, layout: str, rows: int) -> Any:
    if archive.getinfo(name).file_size != rows * np.dtype(layout).itemsize:
        raise ValueError("a column of the wrong length")
    content = bytearray()
    with archive.open(name) as member:
        while chunk := member.read(CHUNK):
            checkpoint()
            content += chunk
    return frozen(np.frombuffer(content, dtype=layout, count=rows))


def _field(entries: dict[str, Any], key: str, kind: type[Field]) -> Field:
    return _typed(entries[key], kind)


def _typed(value: object, kind: type[Field]) -> Field:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}")
    return value
