"""Runs the examples in the README and the docs, and follows their links."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import engine
from main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def run_python(page):
    names = {}
    for example in examples(page, "python"):
        exec(compile(example, page.name, "exec"), names)
    return names


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "resources" / "samples", tmp_path / "resources" / "samples")
    cars = "".join(f"{1000 + 37 * n}\t{90 + n * n % 17}\t{40 - n / 3 + n % 5:.1f}\n" for n in range(60))
    (tmp_path / "cars.tsv").write_text("weight\tpower\tmpg\n" + cars)
    (tmp_path / "new_cars.tsv").write_text("weight\tpower\n1500\t95\n2000\t100\n")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page):
    assert len(run_python(page)) > 1


def test_the_readme_prints_what_it_says(capsys):
    run_python(ROOT / "README.md")
    assert f"# {capsys.readouterr().out}" in examples(ROOT / "README.md", "python")[0]


def test_the_example_method_works():
    method = run_python(ROOT / "docs" / "architecture.md")["METHOD"]
    fit = method.fit(engine.Dataset(range(10), [0, 1, 2, 3, 40, 5, 6, 7, 8, 9]), {})
    assert fit.coefficients == pytest.approx([1]) and fit.inliers.sum() == 9


COMMANDS = [
    line
    for page in PAGES
    for example in examples(page, "sh")
    for line in example.splitlines()
    if line.startswith("regression-lab ")
]


@pytest.mark.parametrize("command", COMMANDS)
def test_commands_run(command, capsys):
    assert main(shlex.split(command, comments=True)[1:]) == 0
    assert capsys.readouterr().out


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            linked = page.parent / target if target else page
            assert linked.is_file(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
