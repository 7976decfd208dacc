import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

import engine
from tests.files.fuzz import workbook


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_damaged_files_give_a_result_or_a_refusal():
    command = [sys.executable, "-m", "tests.files.fuzz", "400"]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    assert run.stdout.count("read") == run.stdout.count("refused") == 4


def test_a_cell_far_outside_a_sheets_declared_size_is_refused(tmp_path):
    with (
        zipfile.ZipFile(io.BytesIO(workbook())) as source,
        zipfile.ZipFile(tmp_path / "a.xlsx", "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'<c r="B3"', b'<c r="XFD999999"'))
    with pytest.raises(engine.CannotRead, match="999,999 rows of 16,384 cells"):
        engine.read_table(tmp_path / "a.xlsx")


def test_a_far_cell_that_only_holds_a_format_is_no_obstacle(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", [1, 2, 3])
        sheet.write_column("B1", [2, 4, 7])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert len(engine.read_table(tmp_path / "a.xlsx")) == 3
