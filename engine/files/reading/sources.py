"""From a file or a piece of text to a table."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from engine.errors import CannotRead
from engine.files.options import ReadOptions
from engine.files.reading import decoding
from engine.files.reading.text import from_blocks
from engine.files.table import Table
from engine.progress import checkpoint

MOST_BYTES = 2 * 10**9
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def from_file(path: Path, options: ReadOptions) -> Table:
    """The modules below word their refusals to follow the file's name."""
    try:
        return _from_chunks(_chunks(path), options)
    except CannotRead as trouble:
        raise CannotRead(f"Cannot read {path}: {trouble}") from trouble
    except MemoryError as error:
        raise CannotRead(f"Cannot read {path}: there is not enough free memory.") from error


def from_text(text: str, options: ReadOptions) -> Table:
    size = decoding.BLOCK_BYTES
    chunks = (text[start : start + size].encode(errors="replace") for start in range(0, len(text), size))
    try:
        _check_length(len(text))
        return from_blocks(decoding.whole_lines(chunks), replace(options, encoding=None, sheet=None))
    except CannotRead as trouble:
        raise CannotRead(f"Cannot read the text: {trouble}") from trouble


def _check_length(length: int) -> None:
    if length > MOST_BYTES:
        raise CannotRead(f"it is larger than {MOST_BYTES // 10**9} GB, which is the limit.")


def _chunks(path: Path) -> list[bytes]:
    """Each ends with a line, where one ends soon enough."""
    chunks, length = [], 0
    try:
        with path.open("rb") as file:
            _check_length(os.fstat(file.fileno()).st_size)
            while chunk := file.read(decoding.BLOCK_BYTES) + file.readline(decoding.BLOCK_BYTES):
                checkpoint()
                chunks.append(chunk)
                _check_length(length := length + len(chunk))
    except (OSError, ValueError) as error:
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", None) or error  # noqa: PTH112
        raise CannotRead(f"{str(cause).lower()}.") from error
    if not chunks:
        raise CannotRead("it is empty.")
    return chunks


def _from_chunks(chunks: list[bytes], options: ReadOptions) -> Table:
    if chunks[0].startswith(WORKBOOK_SIGNATURES):
        from engine.files.reading.workbook import from_workbook

        return from_workbook(b"".join(chunks), options)
    if options.sheet is not None:
        raise CannotRead("it is text, not a workbook, so it has no sheet to choose.")
    encoding = options.encoding or decoding.encoding_of(chunks)
    # Every byte of it has been seen to be ASCII, so there is nothing to decode.
    if encoding == "ascii" and not options.encoding:
        encoding, blocks = "utf-8", decoding.whole_lines(_drained(chunks))
    else:
        blocks = decoding.whole_lines(decoding.as_utf8(_drained(chunks), encoding))
    table = from_blocks(blocks, replace(options, encoding=encoding))
    if options.encoding or encoding.startswith("utf"):
        return table
    note = f"The text is not Unicode, and is read as {encoding}: set the encoding if its letters look wrong."
    return replace(table, notes=(*table.notes, note))


def _drained(chunks: list[bytes]) -> Iterator[bytes]:
    """Lets go of each chunk as it is used, so that a file is never in memory twice."""
    while chunks:
        yield chunks.pop(0)
