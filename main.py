"""Regression Lab's entry point: the window, or a command that needs no display."""

import sys


def main(argv: list[str] | None = None) -> int:
    try:
        # Imported here so that Ctrl-C is handled while the libraries load, too.
        from engine.command_line import run

        return run(sys.argv[1:] if argv is None else argv, open_window)
    except KeyboardInterrupt:
        print("regression-lab: Interrupted.", file=sys.stderr)
        return 130


def open_window(path: str | None, methods: list[str]) -> int:
    from gui.app import run

    return run(path, methods)


if __name__ == "__main__":
    sys.exit(main())
