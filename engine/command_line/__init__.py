"""The `regression-lab` command. See docs/command-line.md."""

from collections.abc import Callable

from engine.command_line import arguments, commands, terminal
from engine.errors import Trouble
from engine.methods import method_named

OpenWindow = Callable[[str | None, list[str]], int]


def run(argv: list[str], open_window: OpenWindow) -> int:
    """Gives the exit status. All trouble becomes one line on standard error."""
    try:
        return _dispatch(argv, open_window)
    except arguments.UsageError as error:
        return terminal.complain(str(error), 2)
    except Trouble as error:
        return terminal.complain(str(error), 1)
    except MemoryError:
        return terminal.complain("There is not enough free memory.", 1)
    except Exception as error:
        return terminal.complain(f"Unexpected {type(error).__name__}: {error}", 70)


def _dispatch(argv: list[str], open_window: OpenWindow) -> int:
    try:
        given = arguments.parse(argv)
    except arguments.Answered as answer:
        terminal.show(str(answer))
        return 0
    methods = [method_named(name).name for name in dict.fromkeys(given.method)]
    if given.command is None:
        return open_window(given.file, methods)
    command = commands.fit if given.command == "fit" else commands.tune
    terminal.show(command(given, methods or ["ols"]))
    return 0
