"""What may be typed. The flags for parameters come from the methods' own declarations."""

import argparse
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from typing import Any, NoReturn

from engine.describe import setting
from engine.files.options import DATE_ORDERS, DECIMALS, SEPARATORS, ReadOptions
from engine.methods import METHODS
from engine.parameters import Parameter, Value
from engine.version import VERSION

PROGRAM = "regression-lab"
_BOOLEANS = dict.fromkeys(["true", "t", "yes", "y", "on", "1"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "off", "0"], False
)
_WINDOW_HELP = f"""Opens the window. Two commands need no display:

  {PROGRAM} fit FILE    fit methods to a table and print the results
  {PROGRAM} tune FILE   find a parameter's best value by cross-validation

Add --help to either for its options."""
_EXAMPLES = {
    "fit": [
        "cars.tsv --x weight --y mpg",
        "cars.tsv --x weight --y mpg --method ols --method ransac --output fitted.csv",
        "cars.tsv --y mpg --method lasso --penalty 50 --json",
    ],
    "tune": ["cars.tsv --x weight --y mpg --method knn --parameter neighbours --values 1 5 20 50"],
}


class UsageError(Exception):
    """What was typed makes no sense."""


class Answered(Exception):
    """Carries the help or the version, which is all that was asked for."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **settings)
        self.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[:1].upper()}{message[1:]}. See {self.prog} --help.")

    def print_help(self, file: object = None) -> NoReturn:
        raise Answered(self.format_help())


class _Version(argparse.Action):
    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise Answered(f"{PROGRAM} {VERSION}")


def parse(argv: list[str]) -> argparse.Namespace:
    """`command` is None for the window."""
    if argv and argv[0] in _EXAMPLES:
        return _command_parser(argv[0]).parse_args(argv[1:], argparse.Namespace(command=argv[0]))
    parser = _Parser(prog=PROGRAM, description=_WINDOW_HELP, epilog=_method_list())
    parser.add_argument("file", nargs="?", metavar="FILE", help="a table, an .rlab document or a lesson")
    _add_method(parser, "a method to show; may be repeated")
    return parser.parse_args(argv, argparse.Namespace(command=None))


def reading_options(given: argparse.Namespace) -> dict[str, Any]:
    return {option.name: getattr(given, option.name) for option in fields(ReadOptions)}


def parameters_by_method(given: argparse.Namespace, methods: list[str]) -> dict[str, dict[str, Value]]:
    """Gives each typed parameter to those of the methods that have it."""
    chosen: dict[str, dict[str, Value]] = {method: {} for method in methods}
    for name, owners in _declared().items():
        if (text := getattr(given, f"parameter {name}")) is None:
            continue
        if not (takers := [method for method in methods if method in owners]):
            raise UsageError(f"{_flag(name)} is for {', '.join(owners)}, not for {', '.join(methods)}.")
        for method in takers:
            chosen[method][name] = typed(owners[method], text)
    return chosen


def typed(parameter: Parameter, text: str) -> Value:
    """Text that is no such value goes to the parameter as it is, which says what it allows."""
    word = text.strip().lower().replace("−", "-")
    if parameter.default is None and word in ("auto", parameter.unset):
        return None
    if parameter.kind is bool:
        return parameter.checked(_BOOLEANS.get(word, text))
    value: object = text
    if parameter.kind is not str:
        with suppress(ValueError):
            value = int(word) if re.fullmatch(r"[-+]?[0-9]+", word) else float(word)
    return parameter.checked(value)


def _command_parser(command: str) -> _Parser:
    examples = "".join(f"\n  {PROGRAM} {command} {example}" for example in _EXAMPLES[command])
    parser = _Parser(
        prog=f"{PROGRAM} {command}",
        usage="%(prog)s FILE [--method NAME] [--x COLUMN]... [--y COLUMN] [--PARAMETER VALUE]... [options]",
        description=(
            "Fits one or more methods to a table."
            if command == "fit"
            else "Finds the value of a parameter that best predicts rows left out of the fit."
        ),
        epilog=f"{_method_list()}\n\nexamples:{examples}",
    )
    parser.add_argument("file", metavar="FILE", help="a TSV, CSV, space-aligned text or xlsx file")
    _add_method(parser, "default: ols" + "; may be repeated" * (command == "fit"))
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    if command == "fit":
        parser.add_argument("--output", metavar="FILE", help="write the rows and their fits, as .csv or .tsv")
        parser.add_argument(
            "--predict",
            metavar="FILE",
            help="predict for this file's rows; --output then writes those instead",
        )
    else:
        parser.add_argument(
            "--parameter", metavar="NAME", help="the one to vary; default: the method's main one"
        )
        parser.add_argument(
            "--values", nargs="+", metavar="VALUE", help="default: a range that suits the data"
        )
        parser.add_argument("--folds", type=int, default=10, metavar="N", help="default: 10")
    _add_columns(parser)
    _add_parameters(parser)
    _add_reading(parser)
    return parser


def _add_method(parser: _Parser, help_text: str) -> None:
    parser.add_argument(
        "--method", action="append", default=[], type=str.lower, metavar="NAME", help=help_text
    )


def _add_columns(parser: _Parser) -> None:
    add = parser.add_argument_group("columns", "A column is a name, or a position from 1.").add_argument
    add("--x", action="append", metavar="COLUMN", help="may be repeated; default: each other numeric column")
    add("--y", metavar="COLUMN", help="default: the last numeric column")
    add("--log-x", action="store_true", help="fit on the base-10 logs of x")
    add("--log-y", action="store_true", help="fit on the base-10 logs of y")


def _add_parameters(parser: _Parser) -> None:
    add = parser.add_argument_group(
        "parameters", "Each goes to every chosen method that has it."
    ).add_argument
    for name, owners in _declared().items():
        first, dest = next(iter(owners.values())), f"parameter {name}"
        default = setting(first.unset if first.default is None else first.default)
        default = f"{first.default:.4g}" if isinstance(first.default, float) else default
        text = f"{first.help} For {', '.join(owners)}; default: {default}.".replace("%", "%%")
        if first.kind is bool:
            add(_flag(name), dest=dest, nargs="?", const="on", metavar="on|off", help=text)
            add(_flag(f"no_{name}"), dest=dest, action="store_const", const="off", help=argparse.SUPPRESS)
        else:
            add(_flag(name), dest=dest, metavar="|".join(first.choices) or "VALUE", help=text)
        if "_" in name:
            add(f"--{name}", dest=dest, help=argparse.SUPPRESS)


def _add_reading(parser: _Parser) -> None:
    add = parser.add_argument_group("reading", "Each is worked out from the file unless given.").add_argument
    separators = {label.lower(): mark for label, mark in SEPARATORS.items()}
    decimals = {label.lower(): mark for label, mark in DECIMALS.items()}
    add(
        "--separator",
        type=_mark(separators | {"\\t": "\t", "pipe": "|"}),
        metavar="MARK",
        help=f"{', '.join(separators)}, or the character itself",
    )
    add("--decimal", type=_mark(decimals | {"dot": "."}), metavar="|".join(decimals), help="the decimal mark")
    add("--header", type=int, metavar="LINE", help="the line that names the columns, or 0 if none does")
    add("--encoding", metavar="NAME", help="such as utf-8, cp1250 or cp1251")
    add("--sheet", metavar="SHEET", help="a workbook's sheet: a name, or a position from 1")
    add("--date-order", choices=list(DATE_ORDERS.values()), help="for dates such as 03/04/2020")


def _mark(names: dict[str, str]) -> Callable[[str], str]:
    return lambda text: names.get(text.lower(), text)


def _declared() -> dict[str, dict[str, Parameter]]:
    """Each parameter's name, with its declaration in each method that has it."""
    declared: dict[str, dict[str, Parameter]] = defaultdict(dict)
    for method in METHODS.values():
        for parameter in method.parameters:
            declared[parameter.name][method.name] = parameter
    return declared


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _method_list() -> str:
    return "methods:" + "".join(f"\n  {method.name:<12}{method.title}" for method in METHODS.values())
