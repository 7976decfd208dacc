"""What a cell looks like. The patterns serve both Python's `re` and polars."""

import re
from dataclasses import dataclass
from functools import cached_property

from engine.files.reading.dates import DATE_LIKE
from engine.files.reading.numbers import NUMBER_LIKE

VALUE = f"^(?:{NUMBER_LIKE}|{DATE_LIKE})$"
MISSING = (
    r"(?i)^(?:|[-–—−.?*_/…:]+|<?n[./]?[ad]\.?>?|[+-]?nan|nat|null|nil|none|missing|unknown|no data|\\N|k\.a\."
    r"|[+-]?inf(?:inity)?|#(?:n/a|nv|div/0!|value!|ref!|num!|name\?|null!|#+))$"
)
COMMENT = r"(?:#|//|%[ %])"
# Such as "#12" or "#ff8800", which may be a row's name.
HASH_LABEL = r"^#\w+$"

_value, _missing = re.compile(VALUE), re.compile(MISSING)
_rule = re.compile(r"[-=_+:|─ ]*(?:---|===|───)[-=_+:|─ ]*")
_LONGEST_VALUE = 400


@dataclass(frozen=True)
class Row:
    """One of a file's first rows, from which its layout is worked out."""

    line: int
    cells: list[str]
    span: int = 1
    """The number of lines that it takes."""

    @cached_property
    def looks(self) -> str:
        """A letter a cell: v for a number or date, t for text, m for a mark of no value, a space for none."""
        return "".join(map(_look, self.cells))

    def of_look(self, wanted: str) -> list[str]:
        return [cell for cell, look in zip(self.cells, self.looks, strict=True) if look == wanted]

    @property
    def reach(self) -> int:
        """The number of cells up to the last that is not empty."""
        return len(self.looks.rstrip())

    @property
    def is_comment(self) -> bool:
        if not self.cells or not re.match(COMMENT, self.cells[0]) or self.looks[0] == "m":
            return False
        return not (re.match(HASH_LABEL, self.cells[0]) and "v" in self.looks)

    @property
    def is_rule(self) -> bool:
        """A line of dashes, as under a header."""
        return "v" not in self.looks and bool(_rule.fullmatch(" ".join(self.cells)[:_LONGEST_VALUE]))

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.cells))


def _look(cell: str) -> str:
    if not cell:
        return " "
    if len(cell) > _LONGEST_VALUE:
        return "t"
    return "v" if _value.match(cell) else "m" if _missing.match(cell) else "t"
