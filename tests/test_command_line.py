import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import engine
import main
from engine import command_line

X, Y = [1, 2, 3, 4, 5, 6], [2.5, 4, 6.5, 8, 11, 12]
SLOPE, INTERCEPT = np.polyfit(X, Y, 1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{x}\t{y}\n" for x, y in zip(X, Y, strict=True))
    Path("d.tsv").write_text(f"Größe\ty\n{rows}\t7\n", "utf-8")


@pytest.fixture
def run(capsys):
    def run(command):
        status = main.main(command.split())
        out, err = capsys.readouterr()
        assert (status, err) == (0, "")
        return json.loads(out, parse_constant=pytest.fail) if "--json" in command else out

    return run


def process(*arguments, **settings):
    return subprocess.run(
        [sys.executable, *arguments], stderr=subprocess.PIPE, text=True, check=False, **settings
    )


def test_json(run):
    result = run("fit d.tsv --json")
    assert [result[key] for key in ("method", "x", "y", "rows_used", "rows_skipped")] == [
        "ols",
        ["Größe"],
        "y",
        6,
        1,
    ]
    assert [result["intercept"], *result["coefficients"]] == pytest.approx([INTERCEPT, SLOPE])
    assert result["r_squared"] == pytest.approx(np.corrcoef(X, Y)[0, 1] ** 2)
    assert "line 8" in result["notes"][0]


@pytest.mark.parametrize("method", engine.METHODS)
def test_every_method_prints_in_both_forms(run, method):
    Path("flat.tsv").write_text("1\t3\n2\t3\n3\t3\n4\t3\n")
    assert run(f"fit flat.tsv --method {method} --json")["r_squared"] is None
    assert engine.METHODS[method].title in run(f"fit d.tsv --method {method}")


def test_each_parameter_goes_to_the_methods_that_have_it(run):
    ols, ransac = run(
        "fit d.tsv --method ols --method RANSAC --degree 2 --min-inliers 4 --threshold auto --json"
    )["fits"]
    assert ols["parameters"] == {"degree": 2, "intercept": True}
    assert (ransac["parameters"]["degree"], ransac["parameters"]["min_inliers"]) == (2, 4)


@pytest.mark.parametrize("flag", ["--intercept False", "--intercept no", "--intercept=0", "--no-intercept"])
def test_booleans(run, flag):
    assert run(f"fit d.tsv {flag} --json")["coefficients"] == pytest.approx([np.dot(X, Y) / np.dot(X, X)])


def test_logs_and_reading_options(run):
    Path("odd.txt").write_text("10:20\n1,000:1\n10,000:100\n100,000:10000\n")
    result = run("fit odd.txt --separator : --decimal comma --header 1 --log-x --log-y --json")
    assert (result["y"], result["equation"]) == ("log₁₀(20)", "log₁₀(20) = 2·log₁₀(10)")


@pytest.mark.parametrize("content", ["z,größe\n1,10\n2,NA\n3,0\n", "10\nNA\n0\n", "10,1\nNA,2\n0,3\n"])
def test_predicting_a_second_file(run, content):
    Path("new.csv").write_text(content, "utf-8")
    expected = [pytest.approx(INTERCEPT + 10 * SLOPE), None, pytest.approx(INTERCEPT)]
    assert run("fit d.tsv --predict new.csv --json")["predictions"] == expected
    assert f"{INTERCEPT + 10 * SLOPE:.6g}" in run("fit d.tsv --predict new.csv")


def test_output_holds_the_fits_or_the_predictions(run):
    run("fit d.tsv --output fitted.csv")
    run("fit d.tsv --predict d.tsv --output predicted.csv")
    for path, name in (("fitted.csv", "ols fitted"), ("predicted.csv", "ols predicted")):
        assert engine.read_table(path).dataset(x=1, y=name).y == pytest.approx(
            np.polyval([SLOPE, INTERCEPT], X)
        )


def test_tune(run):
    result = run("tune d.tsv --method ols --parameter degree --values 1 2,3 --folds 6 --json")
    left_out = [
        np.mean(
            [
                (np.polyval(np.polyfit(np.delete(X, at), np.delete(Y, at), degree), X[at]) - Y[at]) ** 2
                for at in range(6)
            ]
        )
        for degree in (1, 2, 3)
    ]
    assert (result["values"], result["best"]) == ([1, 2, 3], 1 + np.argmin(left_out))
    assert result["test_error"] == pytest.approx(left_out)
    assert "Best neighbours" in run("tune d.tsv --method knn --folds 3")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fit", "FILE"),
        ("fit absent.tsv", "absent.tsv"),
        ("fit d.tsv --x size", "Größe"),
        ("fit d.tsv --method magic", "ransac"),
        ("fit d.tsv --penalty 1", "ridge"),
        ("fit d.tsv --degree two", "whole number"),
        ("fit d.tsv --method ridge --penalty nan", "number"),
        ("fit d.tsv --intercept maybe", "true or false"),
        ("fit d.tsv --colour red", "--colour"),
        ("fit d.tsv --output d.tsv", "replace"),
        ("tune d.tsv --method knn --values 0", "whole number"),
        ("tune d.tsv --method theil-sen", "parameter"),
        ("d.tsv --method magic", "magic"),
    ],
)
def test_trouble_is_one_line(capsys, command, cause):
    assert main.main(command.split()) in (1, 2)
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_ctrl_c_is_one_line(capsys, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(engine, "fit", interrupt)
    assert main.main(["fit", "d.tsv"]) == 130
    assert capsys.readouterr().err.count("\n") == 1


def test_help_lists_every_method_and_parameter(run):
    text = run("fit --help")
    for method in engine.METHODS.values():
        assert method.name in text
        assert all(f"--{parameter.name.replace('_', '-')}" in text for parameter in method.parameters)
    assert run("--version").startswith("regression-lab")


def test_without_a_command_the_window_opens():
    opened = []
    assert command_line.run(["d.tsv", "--method", "knn"], lambda *given: opened.append(given) or 7) == 7
    assert opened == [("d.tsv", ["knn"])]


def test_an_ascii_terminal_and_no_qt():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = process("-X", "importtime", main.__file__, "fit", "d.tsv", stdout=subprocess.PIPE, env=environment)
    assert (done.returncode, "R^2" in done.stdout, "PySide6" in done.stderr) == (0, True, False)


def test_a_closed_pipe_is_one_line():
    reader, writer = os.pipe()
    os.close(reader)
    done = process(main.__file__, "fit", "d.tsv", "--json", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
