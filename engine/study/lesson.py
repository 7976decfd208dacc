"""Lessons: TOML files whose steps each set up the window. The format is in docs/lessons.md."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.analysis.generate import OUTLIER_KINDS
from engine.arrays import Indices
from engine.errors import CannotRead, Trouble
from engine.files.wording import quoted
from engine.methods import method_named
from engine.progress import checkpoint
from engine.study.entries import TEXT, Entries, Expected
from engine.study.lesson_data import DATA_KEYS, cells_in, step_data
from engine.study.setup import Setup
from engine.study.sheet import Sheet
from engine.study.staging import STAGING_KEYS, listed_rows, staged
from engine.study.study import Study
from resources import FOLDER

SUFFIX = ".toml"
PANELS = ("data", "results", "diagnostics", "breakdown", "tuning", "paths", "variance", "predict")
TOOLS = ("point", "outlier", "spray", "erase", "select")
OWN_KEYS = ("title", "text", "task", "panel", "tool", "select", "tune", "outlier_kind")
LARGEST_FILE = 2**20
MOST_STEPS = 100
MOST_CELLS_IN_ALL = 20_000_000
# tomllib's time and memory grow with the square of the number of parts in a dotted key.
ENDLESS_KEY = re.compile(rb"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){20}""")
STEP = Expected((dict,), "a table under its own [[step]] line")


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    text: str
    """Plain text, with a blank line between paragraphs."""
    task: str
    """The thing to try. It may be empty."""
    study: Study
    """Complete, so that any step can be jumped to."""
    panel: str | None
    tool: str
    selection: Indices
    """Table rows, from 0."""
    tune: str | None
    """The parameter, of the method in focus, for the tuning and variance panels."""
    outlier_kind: str | None
    """For the breakdown panel."""


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]


def bundled_lessons() -> list[tuple[str, Path]]:
    """Titles and paths, in teaching order. Builds no step."""
    paths = sorted((FOLDER / "lessons").glob(f"*{SUFFIX}"))
    return [(_read(path).required_text("title"), path) for path in paths]


def open_lesson(path: str | os.PathLike[str]) -> Lesson:
    path = Path(path)
    try:
        entries = _read(path)
        entries.allow_only(("title", "step"))
        title, steps = entries.required_text("title"), entries.several("step", STEP)
        if not 1 <= len(steps) <= MOST_STEPS:
            raise CannotRead(f"A lesson has 1 to {MOST_STEPS} steps, each under its own [[step]] line.")
        return Lesson(title, tuple(_steps(steps, path.parent)))
    except OSError as error:
        raise CannotRead(f"Cannot read {path.name}: {error.strerror or error}.") from error
    except Trouble as error:
        raise CannotRead(f"{path.name} cannot be opened. {error}") from error


def _read(path: Path) -> Entries:
    with path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise CannotRead(f"A lesson is at most {LARGEST_FILE // 2**20} MB: keep large data in a table file.")
    if ENDLESS_KEY.search(content):
        raise CannotRead("It holds a key with too many dots.")
    try:
        return Entries(tomllib.loads(content.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        raise CannotRead("It is not UTF-8 text: save it again with the encoding UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise CannotRead(f"It is not valid TOML: {error}.") from error
    except (ValueError, RecursionError) as error:
        raise CannotRead("It holds a number that is too long, or brackets nested too deep.") from error


def _steps(tables: list[dict[str, Any]], folder: Path) -> Iterator[Step]:
    sheet, cells = Sheet.blank(), 0
    inherited: Mapping[str, Any] = {}
    for number, own in enumerate(tables, 1):
        checkpoint()
        try:
            Entries(own).allow_only((*OWN_KEYS, *DATA_KEYS, *STAGING_KEYS))
            sheet, inherited = step_data(Entries(own), folder) or (sheet, inherited)
            inherited = _overridden(inherited, own)
            step = _step(Entries(own), staged(sheet, Entries(inherited)))
            cells += cells_in(step.study.sheet)
            if cells > MOST_CELLS_IN_ALL:
                raise CannotRead(f"The steps together hold more than {MOST_CELLS_IN_ALL:,} cells of data.")
        except Trouble as error:
            name = f" ({quoted(own['title'])})" if TEXT.admits(own.get("title")) else ""
            raise CannotRead(f"Step {number}{name}: {error}") from error
        yield step


def _overridden(inherited: Mapping[str, Any], own: Mapping[str, Any]) -> Mapping[str, Any]:
    """TOML has no null, so [] hands a key back to its default. For methods, it ticks none."""
    merged = {**inherited, **{key: own[key] for key in STAGING_KEYS if key in own}}
    return {key: value for key, value in merged.items() if value != [] or key == "methods"}


def _step(entries: Entries, study: Study) -> Step:
    return Step(
        title=entries.required_text("title"),
        text=_reflowed(entries.required_text("text")),
        task=_reflowed(entries.get("task", TEXT, "")),
        study=study,
        panel=entries.choice("panel", PANELS),
        tool=entries.choice("tool", TOOLS, "point"),
        selection=listed_rows(entries, "select", study.sheet),
        tune=_tuned(entries, study.setup),
        outlier_kind=entries.choice("outlier_kind", OUTLIER_KINDS),
    )


def _tuned(entries: Entries, setup: Setup) -> str | None:
    name = entries.get("tune", TEXT)
    declared = method_named(setup.focus).parameters if setup.focus else ()
    tunable = [parameter.name for parameter in declared if parameter.tunable]
    if name is None or name in tunable:
        return name
    known = ", ".join(tunable) or "none"
    raise CannotRead(f"The last method listed has no parameter {quoted(name)} to tune. It has: {known}.")


def _reflowed(text: str) -> str:
    """Joins each paragraph's lines, since the panel wraps them to its own width."""
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text.strip()))
