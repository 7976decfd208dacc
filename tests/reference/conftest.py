from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real files with known answers, which is kept beside the project."""
    folder = Path(__file__).resolve().parents[3] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data in ../shared/data are absent")
    return folder
