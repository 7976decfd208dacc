"""Peers written in R. They are timed inside R, so its start-up and the passing of data do not count."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.timing import BUDGET, RUNS, Timed

PACKAGES = 'c("MASS", "robustbase", "quantreg", "KernSmooth", "glmnet")'
SCRIPT = """
for (name in {packages}) loadNamespace(name)
for (name in list.files()) assign(name, readBin(name, "double", file.size(name) / 8))
if (length(x) > length(y)) x <- matrix(x, length(y))
set.seed(1)
now <- function() as.numeric(Sys.time())
best <- Inf
deadline <- now() + {budget}
for (run in 1:{runs}) {{
  start <- now()
  answer <- {{ {expression} }}
  best <- min(best, now() - start)
  if (now() > deadline) break
}}
writeBin(c(best, as.numeric(answer)), "result")
"""


def versions() -> str | None:
    """Of R and its packages, or None if any is missing."""
    if not shutil.which("Rscript"):
        return None
    listing = f'cat("R", format(getRversion())); for (p in {PACKAGES}) cat(",", p, format(packageVersion(p)))'
    done = subprocess.run(["Rscript", "-e", listing], capture_output=True, text=True)
    return None if done.returncode else done.stdout


def best_of(expression: str, **arrays) -> Timed:
    """Each array becomes a variable of the same name. `x` and `y` must be among them."""
    script = SCRIPT.format(packages=PACKAGES, budget=BUDGET, runs=RUNS, expression=expression)
    with tempfile.TemporaryDirectory() as folder:
        for name, values in arrays.items():
            np.asarray(values, dtype=float).ravel(order="F").tofile(Path(folder, name))
        subprocess.run(["Rscript", "-"], input=script, text=True, cwd=folder, check=True)
        result = np.fromfile(Path(folder, "result"))
    return Timed(result[0], result[1:])
