import json
import re
import tomllib
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.analysis.generate import OUTLIER_KINDS, SHAPES, Recipe
from engine.errors import CannotRead
from engine.study.lesson import OWN_KEYS, PANELS, TOOLS, bundled_lessons, open_lesson
from engine.study.lesson_data import DATA_KEYS
from engine.study.samples import samples
from engine.study.setup import Columns, Overlay, Setup
from engine.study.sheet import Mark
from engine.study.staging import STAGING_KEYS
from resources import FOLDER

MANUAL = (FOLDER.parent / "docs" / "lessons.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
POINTS = "points = [[1, 2], [2, 4], [3, 5]]"


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Opens text or bytes as a lesson, in a folder with a few tables."""
    folder = tmp_path_factory.mktemp("class") / "lesson"
    folder.mkdir()
    for path in (folder / "plants.tsv", folder.parent / "outside.tsv"):
        path.write_text("Name\tWater\tSun\tHeight\nFern\t1\t5\t2\nRose\t2\t3\t5\nMoss\t4\t9\t6\n")
    (folder / "empty.tsv").touch()
    with (folder / "huge.tsv").open("wb") as file:
        file.truncate(21 * 2**20)

    def open_content(content):
        (folder / "spring.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return open_lesson(folder / "spring.toml")

    return open_content


def lesson_of(*steps):
    return 'title = "L"\n' + "".join(f'[[step]]\ntitle = "S"\ntext = "T"\n{step}\n' for step in steps)


def test_bundled_lessons_are_short_and_every_step_can_be_shown(lessons, scenes):
    assert [title for title, _ in bundled_lessons()] == [lesson.title for lesson in lessons]
    assert all(3 <= len(lesson.steps) <= 6 and f"| {lesson.title} |" in MANUAL for lesson in lessons)
    assert len(scenes) == sum(len(lesson.steps) for lesson in lessons)
    for scene in scenes.values():
        assert len(scene.step.text) <= 260 and 0 < len(scene.step.task) <= 130
        assert all(np.isfinite(scene.fit(method).fitted).all() for method in scene.setup.methods)
        for method, values in scene.setup.parameters.items():
            for name, value in values.items():
                least, most = scene.slider(method, name)
                assert least <= value <= most


def test_the_manual_names_every_key_and_choice():
    words = [
        *OWN_KEYS,
        *DATA_KEYS,
        *STAGING_KEYS,
        *PANELS,
        *TOOLS,
        *Overlay,
        *SHAPES,
        *OUTLIER_KINDS,
        *samples(),
    ]
    assert [word for word in words if f"`{word}`" not in MANUAL] == []
    defaults = re.search(r"The defaults are `(.*?)`", MANUAL)[1]
    assert tomllib.loads(f"recipe = {defaults}")["recipe"] == asdict(Recipe())


@pytest.mark.parametrize(
    "content", [EXAMPLE, "\ufeff" + EXAMPLE.replace("\n", "\r\n")], ids=["plain", "notepad"]
)
def test_the_manuals_example(opened, content):
    lesson = opened(content)
    first, second, third = lesson.steps
    assert lesson.title == "A stretched spring" and first.text.count("\n") == 2
    assert (first.panel, first.tool, first.tune, first.outlier_kind) == (None, "point", None, None)
    assert second.study.view == first.study.view == (0, 8, 0, 40)
    assert list(second.selection) == list(np.flatnonzero(second.study.sheet.marked(Mark.PLANTED))) == [6]
    data = second.study.dataset
    assert list(engine.fit("ransac", data, **second.study.setup.given("ransac", data)).inliers) == [1] * 6 + [
        0
    ]
    assert (third.study.setup, third.study.view) == (samples()["phone-calls"].study().setup, None)
    assert (third.task, third.panel) == ("", "diagnostics")


def test_the_manuals_mistake(opened):
    with pytest.raises(CannotRead) as refusal:
        opened(EXAMPLE.replace("overlays", "overlay"))
    assert f"\n{refusal.value}\n" in MANUAL


def test_a_step_can_set_everything(opened):
    (step,) = opened(
        lesson_of("""
            table = "plants.tsv"
            x = ["water", 4]
            y = "Sun"
            log_x = true
            log_y = true
            hold_out = 0.25
            against = "Height"
            label = "Name"
            outliers = [[10, 20, 30]]
            leave_out = [2, 4]
            methods = ["knn", "ridge"]
            parameters.ridge = { penalty = 2, standardize = false }
            overlays = "fan"
            probe = 1
            tune = "penalty"
            tool = "erase"
            outlier_kind = "leverage"
        """)
    ).steps
    assert step.study.setup == Setup(
        Columns((1, 3), 2, log_x=True, log_y=True, hold_out=0.25),
        methods=("knn", "ridge"),
        parameters={"ridge": {"penalty": 2.0, "standardize": False}},
        overlays=frozenset([Overlay.FAN]),
        against=3,
        label=0,
        probe=1.0,
    )
    assert [column.values[3] for column in step.study.sheet.table.columns[1:]] == [10, 30, 20]
    assert list(step.study.sheet.marks) == [0, Mark.LEFT_OUT, 0, Mark.LEFT_OUT | Mark.PLANTED]
    assert (step.tune, step.tool, step.outlier_kind) == ("penalty", "erase", "leverage")


def test_the_set_up_carries_over_until_it_is_cleared_or_the_data_change(opened):
    dressed = f'{POINTS}\noutliers = [[9, 9]]\nprobe = 2\nmethods = ["knn"]\npanel = "data"\nselect = 1'
    cleared = "outliers = []\nprobe = []\nmethods = []"
    steps = opened(lesson_of("", dressed, "", cleared, dressed, POINTS)).steps
    assert [len(step.study.sheet) for step in steps] == [0, 4, 4, 3, 4, 3]
    assert steps[2].study.setup == steps[1].study.setup == Setup(methods=("knn",), probe=2)
    assert (steps[2].panel, len(steps[2].selection)) == (None, 0)
    assert (steps[3].study.setup, steps[5].study.setup) == (Setup(methods=()), Setup())


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("colour = 1", 'no key "colour". Choose from: title,'),
        ("task = 3", "task must be text"),
        ('log_x = "true"', "log_x must be true or false"),
        ('methods = ["RANSAK"]', "Did you mean ransac?"),
        ('methods = ["ols", "ols"]', "listed twice"),
        ("methods = [1]", "Each item of methods"),
        ('overlays = ["bands"]', 'no overlay "bands"'),
        ('panel = "chart"', 'no panel "chart"'),
        ('tool = "pen"', 'no tool "pen"'),
        ('outlier_kind = "odd"', "vertical, scattered, leverage"),
        ('tune = "penalty"', "It has: degree."),
        ('x = "weight"', 'no column "weight"'),
        ('x = "y"\ny = "y"', "different columns"),
        ('label = "x"', "column of text"),
        ("hold_out = 25", "from 0 to 0.9"),
        ("probe = nan", "probe must be a number"),
        ("view = [0, 1]", "[left, right, bottom, top]"),
        ("view = [1, 0, 0, 1]", "each pair rising"),
        ("select = [0]", "select names row 0, but the rows run from 1 to 3"),
        ("leave_out = [4]", "leave_out names row 4"),
        ("outliers = [1, 2]", "in its own brackets"),
        ("points = [[1, 2], [3]]", "Item 2 of points"),
        ("points = [[1, inf]]", "Item 1 of points"),
        (f"points = [{'[1, 2],' * 10_001}]", "at most 10,000"),
        ("parameters.degree = 2", 'no method "degree"'),
        ("parameters.ols = 2", "ols must be a table"),
        ("parameters.ols.power = 2", "no parameter 'power'"),
        ("parameters.ols.degree = 99", "from 1 to 15"),
        (f"parameters.ols.degree = 0x{'f' * 5000}", "degree must be"),
        ("parameters.lasso = { penalty = 1, budget = 1 }", "not both"),
        ('sample = "star"', "Did you mean stars?"),
        (f'sample = "stars"\n{POINTS}', "both sample and points"),
        ("generate.rows = 9", 'no key "rows"'),
        ('generate.noise = "lots"', "noise must be a number"),
        ('generate.shape = "spiral"', "shape must be one of"),
        ("generate.size = 1_000_001", "at most 2,000,000"),
        ('table = "absent.tsv"', 'no file "absent.tsv"'),
        ('table = "../outside.tsv"', "the lesson's own folder"),
        ('table = "empty.tsv"', "empty"),
        ('table = "huge.tsv"', "limit of 20 MB"),
        ('table = "plants.tsv"\nx = "Name"', "columns of numbers"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_names_its_step_and_cause(opened, mistake, cause):
    with pytest.raises(
        CannotRead, match=r'^spring.toml cannot be opened. Step 2 \("S"\): .*' + re.escape(cause)
    ):
        opened(lesson_of(POINTS, mistake))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", 'title = "..."'),
        (lesson_of(), "1 to 100 steps"),
        (lesson_of(*[""] * 101), "1 to 100 steps"),
        (lesson_of("").replace("step", "steps"), "Did you mean step?"),
        ('title = "L"\n[[step]]\ntitle = "S"', 'text = "..."'),
        ('title = "L"\nstep = [1]', "[[step]]"),
        ('title = "L"\nx = “curly”', "line 2"),
        (lesson_of("").encode("utf-16"), "UTF-8"),
        ('title = "Café"'.encode("cp1252"), "UTF-8"),
        ("#" * (2**20 + 1), "at most 1 MB"),
        ("x = " + "[" * 100_000, "too deep"),
        ("x = " + "9" * 5000, "too long"),
        ("a . 'b'.\"c\"." * 50_000 + "d = 1", "too many dots"),
        (lesson_of("generate.size = 1_000_000", *[""] * 10), "Step 11"),
    ],
    ids=lambda text: repr(text[:30]),
)
def test_a_bad_file_is_refused(opened, content, cause):
    with pytest.raises(CannotRead, match=re.escape(cause)):
        opened(content)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(CannotRead, match=r"Cannot read absent\.toml"):
        open_lesson(tmp_path / "absent.toml")


def opens_or_is_refused(opened, content):
    try:
        steps = opened(content).steps
    except CannotRead as refusal:
        assert str(refusal).startswith("spring.toml cannot be opened. ") and "\n" not in str(refusal)
    else:
        assert all(len(step.study.checked().dataset) <= len(step.study.sheet) for step in steps)


KEYS = [*OWN_KEYS[2:], *DATA_KEYS, *STAGING_KEYS]
KEYS += [f"generate.{name}" for name in asdict(Recipe())]
KEYS += [f"parameters.{name}.{p.name}" for name, method in engine.METHODS.items() for p in method.parameters]
WORDS = [
    *engine.METHODS,
    *Overlay,
    *SHAPES,
    "stars",
    "cars",
    "x",
    "y",
    "plants.tsv",
    "degree",
    "",
    "\0",
    "a\nb",
]
ATOMS = st.one_of(
    st.sampled_from(WORDS).map(json.dumps),
    st.integers(-1, 4).map(str),
    st.floats().map(str),
    st.sampled_from(["true", "1979-05-27", "{}", "{ a = 1 }", "9" * 99, "9" * 400]),
)
VALUES = st.recursive(
    ATOMS, lambda items: st.lists(items, max_size=4).map(lambda v: f"[{', '.join(v)}]"), max_leaves=6
)


@settings(max_examples=200)
@given(
    st.sampled_from(["", POINTS, 'table = "plants.tsv"']),
    st.dictionaries(st.sampled_from(KEYS), VALUES, min_size=1, max_size=2),
)
def test_any_value_for_any_key(opened, data, entries):
    opens_or_is_refused(
        opened, lesson_of(data, "\n".join(f"{key} = {value}" for key, value in entries.items()))
    )


@pytest.mark.parametrize("seed", range(2))
def test_damaged_copies_of_the_bundled_lessons(opened, seed):
    rng = np.random.default_rng(seed)
    for _, path in bundled_lessons() * 5:
        content = bytearray(path.read_bytes())
        start, source = rng.integers(len(content), size=2)
        content[start : start + rng.integers(8)] = content[source : source + rng.integers(8)]
        opens_or_is_refused(opened, bytes(content))
