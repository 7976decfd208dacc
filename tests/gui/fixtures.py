import sys
import warnings

import pytest

from tests.gui.driver import Driver


@pytest.fixture
def no_swallowed_errors():
    """pyqtgraph turns an exception in a handler or a paint into a RuntimeWarning, and carries on."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RuntimeWarning)
        yield caught
    assert [str(each.message) for each in caught if issubclass(each.category, RuntimeWarning)] == []


@pytest.fixture
def new_window(qtbot, no_swallowed_errors, tmp_path, monkeypatch):
    """Opens windows that share a home of their own."""
    monkeypatch.setenv("REGRESSION_LAB_HOME", str(tmp_path / "home"))
    sys.setswitchinterval(0.0005)
    drivers = []

    def open_one():
        drivers.append(Driver())
        return drivers[-1]

    yield open_one
    for driver in drivers:
        driver.close()


@pytest.fixture
def lab(new_window):
    return new_window()


@pytest.fixture
def table_file(tmp_path):
    def write(text, name="table.tsv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write
