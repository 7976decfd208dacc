"""Printing to a terminal that may know only ASCII, or to a pipe that may have closed."""

import os
import re
import sys
import unicodedata
from contextlib import suppress
from typing import TextIO

from engine.errors import CannotWrite

_SIGNS = {
    "−": "-",
    "·": "*",
    "×": "x",
    "±": "+/-",
    "–": "-",
    "—": "-",
    "≤": "<=",
    "≥": ">=",
    "…": "...",
    "’": "'",
}
_POWERS = "⁰¹²³⁴⁵⁶⁷⁸⁹"


def show(text: str) -> None:
    try:
        _write(sys.stdout, text)
    except OSError as error:
        # Or Python would fail again, with a traceback, when it flushes at exit.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise CannotWrite(f"Cannot write the output: {(error.strerror or str(error)).lower()}.") from error


def complain(message: str, status: int) -> int:
    with suppress(OSError):
        _write(sys.stderr, "regression-lab: " + printable(" ".join(message.split())))
    return status


def printable(text: str) -> str:
    """Without the control codes by which a file's text could take over the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def spelled(text: str, stream: TextIO | None) -> str:
    """With ASCII in place of any letter that the stream's encoding lacks."""
    if text.isascii():
        return text
    encoding = getattr(stream, "encoding", None) or "utf-8"
    lacking = {letter for letter in set(text) if not letter.encode(encoding, "ignore")}
    return "".join(
        _in_ascii(letter, before) if letter in lacking else letter
        for before, letter in zip(" " + text, text, strict=False)
    )


def _in_ascii(letter: str, before: str) -> str:
    plain = _SIGNS.get(letter) or unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    caret = "^" if letter in _POWERS and before not in _POWERS else ""
    return caret + plain if plain else letter.encode("ascii", "backslashreplace").decode()


def _write(stream: TextIO | None, text: str) -> None:
    if stream is not None:
        stream.write(spelled(text.rstrip("\n"), stream) + "\n")
        stream.flush()
