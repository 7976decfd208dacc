"""One small file for each rule of docs/files.md."""

from datetime import UTC, datetime
from math import nan

import numpy as np
import pytest

import engine
from engine.files.table import Kind

XY = {"x": [1, 2, 4], "y": [3.5, 5, 9.25]}
UNNAMED = {"column 1": XY["x"], "column 2": XY["y"]}
ROWS = "1,3.5\n2,5\n4,9.25\n"
NAMED_ROWS = "name,x,y\na,1,3.5\nb,2,5\nc,4,9.25\n"

# text, the numeric columns, and words that the notes must have (None: no notes at all)
CASES = {
    "clean": ("x,y\n" + ROWS, XY, None),
    "no header": ("7\t8\n9\t12", {"column 1": [7, 9], "column 2": [8, 12]}, None),
    "zeros": ("0\t7\n1\t3\n2\t0\n", {"column 1": [0, 1, 2], "column 2": [7, 3, 0]}, None),
    "old Mac lines": ("x,y\r1,3.5\r2,5\r4,9.25\r", XY, None),
    "doubled returns": ("x,y\r\r\n1,3.5\r\r\n2,5\r\r\n4,9.25\r\r\n", XY, None),
    "blank lines": ("\n\nx,y\n\n1,3.5\n  \n2,5\n4,9.25\n,\n\n", XY, None),
    "padding": (' x , y \n 1 , "3.5"\n"2" ,5\n4,\xa09.25 \n', XY, None),
    "trailing separators": ("x;y;\n1;3,5;\n2;5;\n4;9,25;\n", XY, None),
    "trailing separators on data only": ("x,y\n1,3.5,\n2,5,,\n4,9.25,\n", XY, None),
    "markdown": ("| x | y |\n|---|--:|\n| 1 | 3.5 |\n| 2 | 5 |\n| 4 | 9.25 |\n", XY, "line 2"),
    "spaces and tabs": ("  x   y\n  1 \t3.5\n  2   5  \n  4\t9.25\n", XY, None),
    "spaces and decimal commas": ("1 3,5\n2 5,0\n4 9,25\n", UNNAMED, None),
    "quoted words": ('name x y\n"a b" 1 3.5\n"c 7" 2 5\nd 4 9.25\n', XY, None),
    "aligned words": ("city      x  y\nNew York  1  3.5\nRome      2  5\nArea 51   4  9.25\n", XY, None),
    "aligned names": (
        "Body mass  Brain\n        1    3.5\n        2    5\n",
        {"Body mass": [1, 2], "Brain": [3.5, 5]},
        None,
    ),
    "aligned gap": (
        "a  b  c\n1  2  3\n4     6\n7  8  9\n",
        {"a": [1, 4, 7], "b": [2, nan, 8], "c": [3, 6, 9]},
        None,
    ),
    "unaligned gap": ("x y\n1 3.5\n33\n2 5\n4 9.25\n", XY, "line 3"),
    "title": ("Trial 7, in 2020\n\nx,y\n" + ROWS, XY, "line 1"),
    "title as wide as the table": ("My data\nx y\n1 3.5\n2 5\n4 9.25\n", XY, "line 1"),
    "title and no header": ("My data\n" + ROWS, UNNAMED, "line 1"),
    "long prose": ("Run 3 of 4 was 20 cm\n" * 30 + "x,y\n" + ROWS, XY, "lines 1, 2"),
    "details": ("Author,Ann\nRows,3\nDate,2024-01-02\nx,y\n" + ROWS, XY, "lines 1, 2, 3"),
    "numbers above the header": ("3,2\nx,y\n" + ROWS, XY, "line 1"),
    "separator hint": ("sep=;\nx;y\n1;3,5\n2;5\n4;9,25\n", XY, "line 1"),
    "comments": ("# 1,2\nx,y\n1,3.5\n#3,7\n2,5\n# a, b, c\n4,9.25\n", XY, "lines 4, 6"),
    "commented header": ("# x y\n1 3.5\n2 5\n4 9.25\n", XY, "Line 1"),
    "hash as a name": ("#,x,y\n#1,1,3.5\n#2,2,5\n#3,4,9.25\n", XY, ""),
    "units": ("x,y\nm,kg\n" + ROWS, XY, "line 2"),
    "group names": (",Measured,\n" + NAMED_ROWS, XY, "line 1"),
    "repeated header": ("x,y\n1,3.5\nx,y\n2,5\n4,9.25\n", XY, "line 3"),
    "header one short": ("x\ty\na\t1\t3.5\nb\t2\t5\nc\t4\t9.25\n", XY, "name the rows"),
    "years as names": (
        "land,2000,2010\na,1,3.5\nb,2,5\nc,4,9.25\n",
        {"2000": XY["x"], "2010": XY["y"]},
        "Line 1",
    ),
    "repeated names": ("x,x\n" + ROWS, {"x": XY["x"], "x (2)": XY["y"]}, None),
    "footer": (NAMED_ROWS + "\nSource: a, b, c, d\nn = 3\n", XY, "lines 6, 7"),
    "total": (NAMED_ROWS + "Total,41.5,97\n", XY, "line 5"),
    "total in a numeric column": ("x,y\n" + ROWS + "Total,17.75\n", XY, "line 5"),
    "summaries": (NAMED_ROWS + "Mean,2.3,5.9\nSD,1.5,3\n", XY, "lines 5, 6"),
    "subtotal": ("name,x,y\na,1,3.5\nb,2,5\nSubtotal,3,8.5\nc,4,9.25\n", XY, "line 4"),
    "unlabelled total": (NAMED_ROWS + ",7,17.75\n", XY, "line 5"),
    "total named at the end": ("x,y,name\n1,3.5,a\n2,5,b\n4,9.25,c\n41,97,Total\n", XY, "line 5"),
    "total of something": (NAMED_ROWS + "Total sales,41,97\n", XY, "line 5"),
    "a film called Total": (NAMED_ROWS.replace("c,", "Total Recall,"), XY, None),
    "a grade called Average": (NAMED_ROWS.replace("c,", "Average,"), XY, None),
    "unquoted comma in a name": (NAMED_ROWS.replace("b,", "Lee, Ann,"), XY, "line 3"),
    "unquoted words": ("name x y\nAl 1 3.5\nAnn Lee 2 5\nCy 4 9.25\n", XY, "line 3"),
    "remark after a row": ("x,y\n1,3.5\n2,5,check\n4,9.25\n", XY, "line 3"),
    "unknown units": ("x,y\nbushels,acres\n" + ROWS, XY, "line 2"),
    "one detail": ("Author,Ann\nx,y\n" + ROWS, XY, "line 1"),
    "units in spaced names": ("t (s) y [m]\n1 3.5\n20 5\n", {"t (s)": [1, 20], "y [m]": [3.5, 5]}, None),
    "counted names": ("0,1,2\n.5,1.5,2.5\n", {"0": [0.5], "1": [1.5], "2": [2.5]}, "Line 1"),
    "sum by chance": ("x,y\n1,3\n2,6\n3,9\n6,18\n", {"x": [1, 2, 3, 6], "y": [3, 6, 9, 18]}, None),
    "a person called Max": (NAMED_ROWS.replace("c,", "Max,"), XY, None),
    "too many cells": ("x,y\n1,3.5\n3,7,5\n2,5\n4,9.25\n", XY, "line 3"),
    "too few cells": ("x,y\n1,3.5\n2\n4,9.25\n", XY | {"y": [3.5, nan, 9.25]}, "line 3"),
    "line break in a cell": (NAMED_ROWS.replace("b,", '"b\nb",'), XY, "line 3"),
    "inch marks": ('name,x,y\n5" a,1,3.5\nb,2,5\n7" c,4,9.25\n', XY, None),
    "ditto marks": ('x,y,name\n1,3.5,"\n2,5,"\n4,9.25,c\n', XY, None),
    "unclosed quote": (NAMED_ROWS.replace("a,1", '"a,1'), XY, None),
    "missing marks": (
        "x,y\n1,NA\n#N/A,5\n?,-\n4,inf\n",
        {"x": [1, nan, nan, 4], "y": [nan, 5, nan, nan]},
        None,
    ),
    "missing in the first row": ("NA,3.5\n2,5\n", {"column 1": [nan, 2], "column 2": [3.5, 5]}, None),
    "typo": ("x,y\n1,3.5\n2,5o\n4,9.25\n", XY | {"y": [3.5, nan, 9.25]}, "line 3"),
    "typo in the first row": ("x,y\nl,3.5\n2,5\n4,9.25\n", XY | {"x": [nan, 2, 4]}, "line 2"),
    "mostly text": ("x,y,z\n1,3.5,<1\n2,5,2\n4,9.25,<1\n", XY, '"z" is read as text'),
    "dashes for units": ("x,y\n-,-\n" + ROWS, XY, "line 2"),
    "empty column": ("x,y,z\n1,3.5,\n2,5,\n4,9.25,\n", XY, 'column "z"'),
    "overflow": ("x,y\n1,3.5\n2,1e999\n4,9.25\n", XY | {"y": [3.5, nan, 9.25]}, "line 3"),
    "decimal comma by column": ("a;b\n0,125;2,5\n1,250;3,75\n", {"a": [0.125, 1.25], "b": [2.5, 3.75]}, None),
    "a mark for each column": ("x;y\n1.5;2,5\n2.25;3,75\n", {"x": [1.5, 2.25], "y": [2.5, 3.75]}, None),
    "two marks in a column": ("x;y\n1;3,5\n2;5.5\n4;9,25\n", XY | {"y": [3.5, nan, 9.25]}, "line 3"),
    "thousands": (
        "a\tb\tc\td\n1,234.5\t1.234,5\t1\u202f234,5\t1'234\n12,34,567\t2.000\t7\t8\n",
        {"a": [1234.5, 1234567], "b": [1234.5, 2000], "c": [1234.5, 7], "d": [1234, 8]},
        None,
    ),
    "doubtful commas": (
        "x\ty\n1\t1,234\n2\t5,678\n",
        {"x": [1, 2], "y": [1234, 5678]},
        "read as 1234 because",
    ),
    "doubtful commas, semicolons": ("x;y\n1;1,234\n2;5,678\n", {"x": [1, 2], "y": [1.234, 5.678]}, "because"),
    "doubtful points": ("x;y\n1,5;1.234\n2;5.678\n", {"x": [1.5, 2], "y": [1234, 5678]}, "because"),
    "three decimals": ("x\ty\n1\t1.234\n2\t5.678\n", {"x": [1, 2], "y": [1.234, 5.678]}, None),
    "one column of decimals": ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}, None),
    "signs": ("x,y\n−1,+.5\n–2e−1,１２\n3.,1D+02\n", {"x": [-1, -0.2, 3], "y": [0.5, 12, 100]}, None),
    "accountants": ("x,y\n(1.5),2-\n2,3\n", {"x": [-1.5, 2], "y": [-2, 3]}, "negative"),
    "money and percent": (
        'x,y\n"$1,200.50",5%\n-$3,7.5 %\n',
        {"x": [1200.5, -3], "y": [5, 7.5]},
        "without its %",
    ),
    "placeholder": ("x,y\n1,3.5\n2,-999\n4,9.25\n", XY | {"y": [3.5, -999, 9.25]}, "line 3"),
}


@pytest.mark.parametrize(("text", "expected", "noted"), CASES.values(), ids=CASES)
def test_rule(text, expected, noted):
    table = engine.read_text(text)
    np.testing.assert_equal(
        {c.name: c.values.tolist() for c in table.columns if c.kind is Kind.NUMBER}, expected
    )
    assert table.notes == () if noted is None else noted in " ".join(table.notes)


@pytest.mark.parametrize(("text", "expected", "noted"), CASES.values(), ids=CASES)
def test_the_options_that_were_found_give_the_same_table(text, expected, noted):
    table = engine.read_text(text, **vars(engine.read_text(text).source.options))
    np.testing.assert_equal(
        {c.name: c.values.tolist() for c in table.columns if c.kind is Kind.NUMBER}, expected
    )


@pytest.mark.parametrize(
    ("cells", "first", "noted"),
    [
        (["2020-04-03", "2020-04-05 06:00"], (2020, 4, 3), None),
        (["2020-04-03T10:00:00.25+02:00", "2020-04-03T10:00:01Z"], (2020, 4, 3, 8, 0, 0, 250_000), None),
        (["03/04/2020", "25/04/2020"], (2020, 4, 3), None),
        (["4/3/2020 1:05 PM", "4/25/2020 1:05 AM"], (2020, 4, 3, 13, 5), None),
        (["03/04/2020", "05/06/2020"], (2020, 3, 4), "month first"),
        (["03.04.2020", "05.06.2020"], (2020, 4, 3), "day first"),
        (["11/01/2020", "12/01/2020", "01/02/2020", "02/02/2020"], (2020, 1, 11), "in order"),
        (["3-Apr-20", "25-Apr-20"], (2020, 4, 3), "two-digit"),
        (["April 3, 2020", "May 5, 2020"], (2020, 4, 3), None),
        (["2020 Q2", "2020 Q3"], (2020, 4, 1), None),
        (["Apr-20", "May-20"], (2020, 4, 1), "two-digit"),
        (["3-Apr-69", "25-Apr-70"], (2069, 4, 3), "1970 to 2069"),
        (["1850-04", "1850-05"], (1850, 4, 1), None),
        (["10:30:15", "11:00:00"], (1970, 1, 1, 10, 30, 15), "no date"),
        (["2020-04-03", "2020-02-30", "2020-04-05"], (2020, 4, 3), "line 3"),
    ],
)
def test_dates(cells, first, noted):
    table = engine.read_text("when\ty\n" + "".join(f"{cell}\t{row}\n" for row, cell in enumerate(cells)))
    data = table.dataset()
    assert data.time_names == data.x_names == ("when",)
    assert data.x[0, 0] == datetime(*first, tzinfo=UTC).timestamp()
    assert data.skipped == (noted == "line 3")
    assert table.notes == () if noted is None else noted in " ".join(table.notes)


def test_a_timestamp_is_one_cell_between_spaces():
    table = engine.read_text("time y\n1970-01-02 00:01 3\n1970-01-02 00:02 15\n")
    assert table.dataset().x[:, 0].tolist() == [86460, 86520]


@pytest.mark.parametrize(
    ("text", "options", "first"),
    [
        ("x\ty\n1,234\t1\n", {"decimal": ","}, 1.234),
        ("x,y\n02/01/1970,1\n", {"date_order": "dmy"}, 86400),
        ("x:y\n5:1\n", {"separator": ":"}, 5),
        ("10,20\n5,1\n", {"header": 1}, 5),
        ("a,2000,2010\nb,5,1\n", {"header": 0}, 2000),
        ("a,b\n1,2\n" * 300 + "x,y\n5,1\n", {"header": 601}, 5),
    ],
)
def test_an_option_overrules_the_guess(text, options, first):
    table = engine.read_text(text, **options)
    assert table.dataset().x[0, 0] == first
    assert not any("because" in note for note in table.notes)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "no rows"),
        ("a,b\nc,d\n", {}, "only text"),
        ('[{"x": 1, "y": 2}]', {}, "JSON"),
        ("x,y\n1,5,2,5\n1,7,3,5\n", {}, "decimal commas"),
        ("x,y\n1,2\n", {"header": 9}, "line 9"),
        ("x,y\n1,2\n", {"separator": "ab"}, "separator"),
        ("1," * 10_001 + "1\n", {}, "limit"),
    ],
)
def test_refusals_name_the_cause(text, options, cause):
    with pytest.raises(engine.CannotRead, match=cause):
        engine.read_text(text, **options)
