from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.files.table import Column, Kind, Table

CARS = "Name\tones\tWeight \t1\tmpg\na\t1\t10\t7\t100\nb\t1\t\t8\t10\n\nc\t1\t0\t9\t1\nd\t1\t1000\t6\t0.1\n"


@pytest.fixture
def cars():
    return engine.read_text(CARS)


def made(**columns):
    return Table(
        tuple(Column(name, Kind.NUMBER, np.array(values, float)) for name, values in columns.items())
    )


def test_a_column_is_a_name_or_failing_that_a_position(cars):
    assert [cars.index(column) for column in (" WEIGHT", "1", 1, "5", 5)] == [2, 3, 0, 4, 4]
    for wrong in ("wait", 0, 6, -1):
        with pytest.raises(engine.CannotRead, match='"mpg"'):
            cars.index(wrong)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (CARS, ((2, 3), 4)),
        ("y,day\n1,2020-01-01\n2,2020-01-02\n", ((1,), 0)),
        ("x,y\n3,1\n3,2\n", ((0,), 1)),
        (",x,y\n0,5,1\n1,3,2\n", ((1,), 2)),
        (",y\n0,1\n1,2\n", ((0,), 1)),
    ],
)
def test_default_columns(text, columns):
    assert engine.read_text(text).default_columns() == columns


def test_naming_one_side_leaves_the_rest_to_the_other(cars):
    assert cars.dataset(y="weight").x_names == ("1", "mpg")
    assert cars.dataset(x="mpg").y_name == "1"


def test_columns_that_cannot_be_fitted_are_explained(cars):
    with pytest.raises(engine.CannotRead, match="second column"):
        engine.read_text("name,y\na,1\nb,2\n").dataset()
    with pytest.raises(engine.CannotRead, match='holds text, such as "a"'):
        cars.dataset(x="name")


def test_skipped_rows_are_named_by_line_for_the_columns_in_use(cars):
    data = cars.dataset(x="weight", log_x=True, log_y=True)
    assert data.x_names == ("log₁₀(Weight)",)
    assert (data.x[:, 0].tolist(), data.y.tolist(), data.rows.tolist()) == ([1, 3], [2, -1], [0, 3])
    assert data.skipped == 2
    assert "1 has no Weight (line 3)" in data.notes[0]
    assert "no log (line 5)" in data.notes[0]
    assert cars.dataset(x="1").notes == ()


def test_rows_left_out_are_not_skipped(cars):
    data = cars.dataset(x="weight", keep=np.array([True, False, False, True]))
    assert (data.rows.tolist(), data.skipped, data.notes) == ([0, 3], 0, ())


def test_times_are_never_logged():
    data = engine.read_text("t,y\n1970-01-02,10\n1970-01-03,100\n").dataset(log_x=True, log_y=True)
    assert (data.x_names, data.x[:, 0].tolist(), data.y.tolist()) == (("t",), [86400, 172800], [1, 2])


def test_a_full_pair_of_columns_is_not_copied():
    table = made(x=[1, 2, 3], y=[4, 5, 7])
    data = table.dataset_at([0], 1, keep=np.ones(3, bool))
    assert np.shares_memory(data.x, table.columns[0].values)
    assert np.shares_memory(data.y, table.columns[1].values)


def test_edited_and_empty_tables():
    longer = replace(engine.read_text("x,y\n1,2\n"), columns=made(x=[1, 2], y=[2, np.nan]).columns)
    assert "(row 2)" in longer.dataset().notes[0]
    assert len(made(x=[], y=[]).dataset()) == 0
