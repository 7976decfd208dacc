import json

import numpy as np
import pytest

import engine


def test_every_real_file_gives_its_rows_and_its_line(reference_data, subtests):
    folder = reference_data / "wild"
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items():
        with subtests.test(name):
            data = engine.read_table(folder / name).dataset(x=[expected["x"]], y=expected["y"])
            fit = engine.fit("ols", data)
            assert len(data) == expected["rows_used"]
            assert fit.intercept == pytest.approx(expected["intercept"], rel=1e-9)
            assert fit.coefficients[0] == pytest.approx(expected["slope"], rel=1e-9)


def test_the_options_that_were_found_read_each_file_the_same_way(reference_data):
    folder = reference_data / "wild"
    for name in json.loads((folder / "expected.json").read_text("utf-8")):
        table = engine.read_table(folder / name)
        again = engine.read_table(folder / name, **vars(table.source.options))
        assert again.names == table.names
        np.testing.assert_equal(*([column.values for column in read.columns] for read in (again, table)))


def test_the_textbook_layout_needs_no_options(reference_data):
    table = engine.read_table(reference_data / "mlia" / "ex0.txt")
    assert (len(table), table.default_columns(), table.notes) == (200, ((1,), 2), ())


def test_clean_files_have_no_notes(reference_data):
    paths = [*reference_data.glob("classic/*.tsv"), *reference_data.glob("nist/*.tsv")]
    assert paths
    for path in paths:
        table = engine.read_table(path)
        assert (path.name, table.notes) == (path.name, ())
        assert len(table) == len(path.read_text("utf-8").splitlines()) - 1
