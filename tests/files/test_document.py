import json
import os
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.analysis.generate import Recipe
from engine.files.document import save_document
from engine.progress import Cancelled, watched
from engine.study.setup import Columns, Overlay, Setup, View
from engine.study.sheet import Sheet, numeric_table
from engine.study.study import Study

# Saved by the first release. It is never written again: every later release must open it.
FORMAT_1 = Path(__file__).with_name("format-1.rlab")


def rewritten(folder, change):
    with zipfile.ZipFile(FORMAT_1) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["document.json"])
    change(manifest)
    with zipfile.ZipFile(folder / "changed.rlab", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {"document.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return folder / "changed.rlab"


def test_a_document_of_format_1_opens_whole():
    study = engine.open_document(FORMAT_1)
    day, site, dose, response = study.sheet.table.columns
    assert study.sheet.table.names == ["day", "site", "dose<LOD", "<b>R&D</b>"]
    assert day.kind.value == "time" and day.values.tolist() == [1709251200 + 86400 * n for n in range(8)]
    assert site.text.to_list() == ["Zürich", "=1+1", None, "東京", "Lima", "Oslo", "Pune", "Nuuk"]
    np.testing.assert_array_equal(dose.values, [0.1, 0.2, 0.1 + 0.2, np.nan, 0.5, 0.6, 0.7, 0.8])
    assert response.values.tolist() == [1.5, 2.5, 40, 4.5, 5.5, 6.5, 7.25, 8.5]
    assert study.sheet.marks.tolist() == [0, 0, 1, 0, 2, 4, 0, 0]
    assert (study.sheet.title, study.sheet.caption) == ("Doses", "Made-up figures.")
    assert study.view == View(0, 1, -0.25, 1 / 3 + 2)
    assert study.setup == Setup(
        Columns((0, 2), 3, log_y=True, hold_out=0.2),
        ("ols", "lwlr", "ransac"),
        {"ransac": {"threshold": 0.1 + 0.2, "seed": 7}, "lwlr": {"kernel": "tricube", "intercept": False}},
        frozenset({Overlay.RESIDUALS, Overlay.FAN}),
        against=2,
        label=1,
        probe=0.45,
    )
    assert study.dataset.rows.tolist() == [0, 1, 2, 7]


@given(
    st.lists(st.tuples(st.floats(), st.floats()), max_size=6),
    st.text(st.characters(codec="utf-8"), min_size=2),
)
def test_values_and_names_come_back_bit_for_bit(tmp_path_factory, rows, name):
    path, values = tmp_path_factory.mktemp("saved") / "a.rlab", np.array(rows).reshape(-1, 2)
    save_document(path, Study(Sheet.of(numeric_table({name: values[:, 0], "y": values[:, 1]}))))
    table = engine.open_document(path).sheet.table
    assert table.names == [name, "y"]
    assert [column.values.tobytes() for column in table.columns] == [each.tobytes() for each in values.T]


def test_generated_data_keep_their_recipe(tmp_path):
    recipe = Recipe("sine", 9, 0.25, 3, 0.2, "leverage")
    save_document(tmp_path / "a.rlab", Study(Sheet.generated(recipe)))
    assert engine.open_document(tmp_path / "a.rlab").sheet.recipe == recipe


def test_a_save_that_fails_midway_leaves_the_old_file(tmp_path, monkeypatch):
    path, study = tmp_path / "work.rlab", Study(Sheet.generated(Recipe()))
    path.write_bytes(FORMAT_1.read_bytes())

    def cancel_halfway(done):
        if done >= 0.5:
            raise Cancelled

    def fill_the_disk(descriptor):
        raise OSError(28, "No space left on device")

    with pytest.raises(Cancelled), watched(cancel_halfway):
        save_document(path, study)
    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(engine.CannotWrite, match="No space left"):
        save_document(path, study)
    assert path.read_bytes() == FORMAT_1.read_bytes() and list(tmp_path.iterdir()) == [path]


def test_a_truncated_document_is_refused(tmp_path):
    whole = FORMAT_1.read_bytes()
    for length in range(0, len(whole), 37):
        (tmp_path / "cut.rlab").write_bytes(whole[:length])
        with pytest.raises(engine.CannotRead, match=r"cut\.rlab is damaged"):
            engine.open_document(tmp_path / "cut.rlab")


def test_a_newer_format_is_refused_by_name(tmp_path):
    with pytest.raises(engine.CannotRead, match=r"newer Regression Lab, in format 2"):
        engine.open_document(rewritten(tmp_path, lambda manifest: manifest.update(version=2, rows=None)))


def test_flipped_bytes_give_a_refusal_or_the_same_data(tmp_path):
    rng, original = random.Random(0), engine.open_document(FORMAT_1)
    for _ in range(400):
        content = bytearray(FORMAT_1.read_bytes())
        content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        (tmp_path / "flipped.rlab").write_bytes(content)
        try:
            study = engine.open_document(tmp_path / "flipped.rlab")
        except engine.CannotRead:
            continue
        assert study.setup == original.setup and np.array_equal(study.dataset.x, original.dataset.x)


ODD = [
    None,
    True,
    -1,
    2,
    10**30,
    10**400,
    0.5,
    float("nan"),
    "",
    "ols",
    [],
    [0],
    [[1]],
    ["ols"],
    [0, 0, 0, 0],
    {},
    {"ols": 1},
    {"ols": {"degree": 99}},
    {"size": 1e9},
]


@pytest.mark.parametrize("odd", ODD, ids=lambda odd: repr(odd)[:12])
def test_any_odd_field_gives_a_refusal_or_a_usable_study(tmp_path, odd):
    for key in json.loads(zipfile.ZipFile(FORMAT_1).read("document.json")):
        try:
            study = engine.open_document(
                rewritten(tmp_path, lambda manifest, key=key: manifest.update({key: odd}))
            )
        except engine.CannotRead as reason:
            assert "changed.rlab" in str(reason)
        else:
            assert len(study.dataset) <= 8
