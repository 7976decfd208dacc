"""The classic data sets that ship with the program."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from engine.files.reading import read_table
from engine.study.entries import Entries
from engine.study.sheet import Sheet
from engine.study.staging import staged
from engine.study.study import Study
from resources import FOLDER

SAMPLES = FOLDER / "samples"


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    summary: str
    credit: str
    staging: Mapping[str, Any]
    """Its starting columns and methods, under the keys of a lesson's step."""

    def sheet(self) -> Sheet:
        # With no source, it is not taken for a file of the user's, to be read again with other options.
        table = replace(read_table(SAMPLES / f"{self.name}.tsv"), source=None)
        return Sheet.of(table, self.title, f"{self.summary} Data: {self.credit}")

    def study(self) -> Study:
        return staged(self.sheet(), Entries(self.staging))


def samples() -> dict[str, Sample]:
    """By name, in the order of the menu. Reads no table."""
    described = tomllib.loads((SAMPLES / "samples.toml").read_text(encoding="utf-8"))
    return {
        name: Sample(name, entry.pop("title"), entry.pop("summary"), entry.pop("credit"), entry)
        for name, entry in described.items()
    }
