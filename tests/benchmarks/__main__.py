"""The benchmark: `./run bench [SECTION...]`. It exits with 1 if an answer disagrees with a peer's."""

import argparse
import os
import platform
import sys
from importlib import import_module, metadata
from pathlib import Path

from tests.benchmarks import timing

SECTIONS = ("fits", "reading", "window", "survey")
PACKAGES = (
    "numpy",
    "scipy",
    "polars",
    "PySide6-Essentials",
    "pyqtgraph",
    "scikit-learn",
    "statsmodels",
    "pandas",
    "fastlowess",
)


def processor() -> str:
    """On Linux, `platform.processor()` gives only the architecture."""
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor())


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description="Times Regression Lab and its peers.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"default: {' '.join(SECTIONS)}")
    chosen = parser.parse_args().sections or SECTIONS
    if unknown := [name for name in chosen if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}: choose from {', '.join(SECTIONS)}")
    print(f"{processor()}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}")
    print(", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES))
    # BLAS's threads wait for each other, so another busy program can slow a fit fifty times.
    print(
        f"OPENBLAS_NUM_THREADS is {os.environ.get('OPENBLAS_NUM_THREADS', 'not set')}. Keep the machine idle."
    )
    for name in chosen:
        import_module(f"tests.benchmarks.{name}").run()
    if timing.disagreements:
        print(f"\nThe answers differ: {'; '.join(timing.disagreements)}.")
    return 1 if timing.disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
