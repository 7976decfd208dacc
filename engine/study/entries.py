"""Typed values from a TOML table that a person wrote. Each mistake gets a sentence that names its key."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple

from engine.errors import CannotRead
from engine.files.wording import quoted

LARGEST_NUMBER = 1e100
MOST_ITEMS = 10_000


class Expected(NamedTuple):
    types: tuple[type, ...]
    wording: str

    def admits(self, value: object) -> bool:
        if type(value) not in self.types:
            return False
        return abs(value) <= LARGEST_NUMBER if isinstance(value, int | float) else True


TEXT = Expected((str,), "text in quotes")
FLAG = Expected((bool,), "true or false, without quotes")
WHOLE = Expected((int,), "a whole number")
NUMBER = Expected((int, float), f"a number from -{LARGEST_NUMBER:g} to {LARGEST_NUMBER:g}")
COLUMN = Expected((str, int), "a column's name in quotes, or its position from 1")
SETTING = Expected((bool, int, float, str), "a number, true, false, or text in quotes")
TABLE = Expected((dict,), "a table, such as { name = value }")


@dataclass(frozen=True)
class Entries:
    values: Mapping[str, Any]

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.values:
            one_of(keys, key, "key")

    def get(self, key: str, expected: Expected, default: Any = None) -> Any:
        if key not in self:
            return default
        if not expected.admits(self.values[key]):
            raise CannotRead(f"{key} must be {expected.wording}.")
        return self.values[key]

    def required_text(self, key: str) -> str:
        if text := self.get(key, TEXT, "").strip():
            return text
        raise CannotRead(f'It needs a line such as {key} = "...".')

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> Any:
        return one_of(choices, self.get(key, TEXT), key) if key in self else default

    def several(self, key: str, expected: Expected) -> list[Any]:
        """A list, empty if the key is absent. A lone item needs no brackets."""
        given = self.values.get(key, [])
        items = given if isinstance(given, list) else [given]
        if len(items) > MOST_ITEMS:
            raise CannotRead(f"{key} has {len(items):,} items, and a list holds at most {MOST_ITEMS:,}.")
        if not all(map(expected.admits, items)):
            raise CannotRead(f"Each item of {key} must be {expected.wording}.")
        return items

    def rows_of_numbers(self, key: str, width: int) -> list[list[float]]:
        example = "[x, y]" if width == 2 else f"[{width - 1} values of x, then y]"
        rows = self.several(key, Expected((list,), f"a point in its own brackets, as in [{example}]"))
        for number, row in enumerate(rows, 1):
            if len(row) != width or not all(map(NUMBER.admits, row)):
                raise CannotRead(f"Item {number} of {key} must be {example}, each {NUMBER.wording}.")
        return rows


def one_of(choices: Collection[str], word: str, noun: str) -> str:
    if word in choices:
        return word
    close = get_close_matches(word[:80].lower(), choices, n=1, cutoff=0.75)
    advice = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(choices)}."
    raise CannotRead(f"There is no {noun} {quoted(word)}. {advice}")
