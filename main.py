"""Regression Lab's entry point: the window, or a command that needs no display."""

import os
import sys


def main(argv: list[str] | None = None) -> int:
    # BLAS's own threads wait for each other, which stalls a fit whenever the window is using a core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
