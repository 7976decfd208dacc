"""Reading tables as people really have them. The rules are in docs/files.md."""

import os
from pathlib import Path
from typing import Any

from engine.files.options import ReadOptions
from engine.files.table import Table


def read_table(path: str | os.PathLike[str], **options: Any) -> Table:
    """Reads a text file or a workbook. The options are the fields of `ReadOptions`."""
    # Imported here because polars would slow every start-up.
    from engine.files.reading.sources import from_file

    return from_file(Path(path), ReadOptions(**options))


def read_text(text: str, **options: Any) -> Table:
    """Reads a table from text, such as the clipboard's."""
    from engine.files.reading.sources import from_text

    return from_text(text, ReadOptions(**options))
