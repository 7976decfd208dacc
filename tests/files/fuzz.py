"""Damages files at random. Each must give a result or a refusal: python -m tests.files.fuzz CASES [SEED]"""

import io
import random
import signal
import sys
import tempfile
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import xlsxwriter

import engine
from engine.study.lesson import bundled_lessons, open_lesson

MOST_BYTES, MOST_SECONDS = 2 * 2**30, 20
TABLES = [
    "Survey\n\nname;day;dose;response\nÄ;01.02.2024;1,5;1.203,5\nB;13.02.2024;2,25;−15,5\n"
    "C;14.02.2024;n/a;7\nTotal;;3,75;1.195\n",
    '"x","y"\r\n"a\nb",1e3\r\n2,"3,000.5"\r\n4,5\r\n',
    "# t  y\n2020-01-01 10:00   1.5\n2020-01-01 11:00   2.5\n2020-01-01 12:00   ?\n",
]
SCRAPS = [
    b"\0",
    b'"',
    b"\n",
    b"\r",
    b"\t",
    b",",
    b";",
    b"-",
    b"9" * 400,
    b"1e999",
    b"nan",
    b"[",
    b"{}",
    b"\xff\xfe",
    b"=",
    b"true",
]


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for line, cells in enumerate([("x", "y", "name"), (1, 2.5, "a"), (2, 4.5, "b"), (3, 7, "c")]):
            sheet.write_row(line, 0, cells)
    return content.getvalue()


def damaged(content, rng):
    """Half the time an archive is damaged inside, where its checksums cannot give that away."""
    if content.startswith(b"PK") and rng.random() < 0.5:
        repacked = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(repacked, "w") as target:
            victim = rng.choice(source.namelist())
            for name in source.namelist():
                target.writestr(
                    name, damaged(source.read(name), rng) if name == victim else source.read(name)
                )
        return repacked.getvalue()
    for _ in range(rng.choice([1, 1, 2, 6])):
        start = rng.randrange(len(content) + 1)
        stop = start + rng.choice([0, 1, 1, 8, 200])
        patch = rng.choice(
            [b"", rng.choice(SCRAPS), rng.randbytes(2), content[start:stop] * 50, b"%d" % rng.randrange(999)]
        )
        content = content[:start] + patch + content[stop:]
    return content


def fuzz(cases, seed=0):
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    warnings.simplefilter("error", RuntimeWarning)
    rng, outcomes = random.Random(seed), Counter()
    kinds = {
        "table.csv": (
            lambda path: engine.read_table(path).dataset(),
            [t.encode(e, "replace") for t in TABLES for e in ("utf-8", "utf-16", "cp1252")],
        ),
        "table.xlsx": (lambda path: engine.read_table(path).dataset(), [workbook()]),
        "work.rlab": (
            lambda path: engine.open_document(path).dataset,
            [Path(__file__).with_name("format-1.rlab").read_bytes()],
        ),
        "lesson.toml": (open_lesson, [path.read_bytes() for _, path in bundled_lessons()]),
    }
    with tempfile.TemporaryDirectory() as folder:
        for case in range(cases):
            name, (load, originals) = rng.choice(list(kinds.items()))
            (path := Path(folder, name)).write_bytes(damaged(rng.choice(originals), rng))
            signal.alarm(MOST_SECONDS)
            try:
                load(path)
                outcomes[name, "read"] += 1
            except (engine.CannotRead, engine.CannotFit):
                outcomes[name, "refused"] += 1
            except BaseException as fault:
                fault.add_note(f"case {case} of seed {seed}: {name} holds {path.read_bytes()[:600]}")
                raise
    signal.alarm(0)
    for (name, outcome), count in sorted(outcomes.items()):
        print(name, outcome, count)


if __name__ == "__main__":
    fuzz(*map(int, sys.argv[1:]))
