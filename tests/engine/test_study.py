import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.study.edits import Append, SetMarks, SetValues
from engine.study.setup import Columns, Setup
from engine.study.sheet import Mark, Sheet, numeric_table
from engine.study.split import Split


def contents(sheet):
    columns = [c.values.tobytes() if c.text is None else c.text.to_list() for c in sheet.table.columns]
    return columns, sheet.marks.tolist()


@given(st.integers(0, 2**32 - 1))
def test_inverses_undo_and_redo_any_run_of_edits(seed):
    rng, sheet = np.random.default_rng(seed), Sheet.of(engine.read_text("name,x,y\na,1,2\nb,3,4\nc,5,7\n"))
    history = []
    for _ in range(8):
        rows = np.flatnonzero(rng.random(len(sheet)) < 0.5)
        edits = [
            SetValues(rows, {2: rng.random(len(rows))}),
            SetMarks.switching(sheet, rows, rng.choice(list(Mark))),
            Append({1: rng.random(2)}, Mark.PLANTED),
        ]
        before = contents(sheet)
        sheet, inverse = edits[rng.integers(3)].apply(sheet)
        history.append((before, inverse, contents(sheet)))
    for before, inverse, after in reversed(history):
        sheet, again = inverse.apply(sheet)
        assert contents(sheet) == before and contents(again.apply(sheet)[0]) == after


def test_an_inverse_holds_only_the_edited_cells():
    sheet = Sheet.of(numeric_table({"x": np.arange(100_000), "y": np.arange(100_000)}))
    _, inverse = SetValues(np.array([7]), {1: np.array([0.5])}).apply(sheet)
    assert inverse.values[1].tolist() == [7] and inverse.values[1].base is None


@pytest.mark.parametrize("share", [0.1, 0.25, 0.5, 0.9])
def test_the_held_out_share_is_exact_steady_and_blind_to_cycles(share):
    def held_out(rows):
        sheet = Sheet.of(numeric_table({"x": np.arange(rows), "y": np.arange(rows)}))
        return Split.of(sheet, Columns(hold_out=share)).held_out.rows

    rows = held_out(400)
    assert len(rows) == 400 * share
    assert np.array_equal(held_out(437)[: len(rows)], rows)
    assert np.bincount(rows % 4).min() > len(rows) / 8


def test_other_columns_drop_values_in_the_old_units():
    setup = Setup().with_value("ransac", "threshold", 5).with_value("ransac", "degree", 2)
    assert setup.with_columns(Columns(log_y=True)).parameters == {"ransac": {"degree": 2}}
    assert setup.with_columns(Columns(hold_out=0.5)).parameters == setup.parameters
