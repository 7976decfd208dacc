"""Every feature, from 20 rows to a million, and on awkward inputs."""

import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from time import perf_counter

import numpy as np

import engine
from engine.analysis.breakdown import breakdown
from engine.analysis.comparison import compare
from engine.analysis.diagnostics import diagnose
from engine.analysis.influence import influence_map
from engine.analysis.variability import fan
from engine.files.document import save_document
from engine.files.export import write_table
from engine.numerics.kernels import KERNELS
from engine.progress import Cancelled, watched
from engine.study.sheet import numeric_table
from engine.study.study import Study
from tests.benchmarks import scenes
from tests.benchmarks.timing import Report, best_of, milliseconds, times

SIZES = (20, 10_000, 100_000, 1_000_000)
# In seconds. A job is cancelled after this long, and is then not tried on more rows.
PATIENCE = 3.0
LONGEST_SILENCE = 0.15
# Sorting and outgrowing the cache can double the tenfold time of a linear job.
STEEPEST_GROWTH = 20
TUNED = {
    "ols": "degree",
    "ridge": "penalty",
    "lasso": "penalty",
    "lwlr": "bandwidth",
    "knn": "neighbours",
    "lowess": "span",
}
MAIN = Path(__file__).parents[2] / "main.py"

# From a number of rows: the call to time, with its input ready.
Job = Callable[[int], Callable[[], object]]


@dataclass
class Stopwatch:
    """Listens to a job's checkpoints as the window does."""

    silence: float = 0.0
    done: float = 0.0
    cancelled: bool = False

    def run(self, call: Callable[[], object]) -> "Stopwatch":
        self.start = self.last = perf_counter()
        with suppress(Cancelled), watched(self.hear):
            call()
        self.silence = max(self.silence, perf_counter() - self.last)
        return self

    def hear(self, done: float) -> None:
        now = perf_counter()
        self.silence, self.last, self.done = max(self.silence, now - self.last), now, done
        if now - self.start > PATIENCE:
            self.cancelled = True
            raise Cancelled


@cache
def wave(rows, shape="even"):
    return scenes.wave(rows, shape, outliers=0.1)


@cache
def plane(rows, width):
    return scenes.plane(rows, width, outliers=0.1)


def run() -> None:
    print(
        "\nSurvey, in ms. A fit includes its Dataset, curve and RMSE. Growth is for the last tenfold step,\n"
        "and silence is the longest wait for a chance to cancel. A job is cancelled after "
        f"{PATIENCE:g} s: ~ marks\na time estimated from its progress."
    )
    table("Methods", methods())
    table("Degrees, kernels and extreme settings", settings())
    table("Awkward x", awkward_inputs(), SIZES[2:])
    table("5 predictors", several_predictors(5))
    table("50 predictors", several_predictors(50), SIZES[:3])
    table("Analyses", analyses())
    with tempfile.TemporaryDirectory() as folder:
        table("Files", files(Path(folder)))
        table("Command line, with start-up", commands(Path(folder)), cancellable=False)
    memory()


def table(title: str, jobs: Iterator[tuple[str, Job]], sizes=SIZES, cancellable=True) -> None:
    columns = {"rows": "<34"} | {f"{rows:,}": ">9" for rows in sizes}
    report = Report(title, columns | {"growth": ">6", "silence": ">7", "": ""})
    for name, job in jobs:
        cells, seconds, silence = measure(job, sizes)
        growth = seconds[-1] / seconds[-2] if len(seconds) > 1 and sizes[len(seconds) - 2] > 20 else 0
        faults = {"STEEP": growth > STEEPEST_GROWTH, "SILENT": cancellable and silence > LONGEST_SILENCE}
        report.row(
            name,
            *cells,
            times(growth) if growth else "",
            milliseconds(silence) if cancellable else "",
            " ".join(fault for fault, found in faults.items() if found),
        )


def measure(job: Job, sizes) -> tuple[list[str], list[float], float]:
    """A cell for each size, the times of the runs that finished, and the longest silence."""
    cells, seconds, silence = [], [], 0.0
    for rows in sizes:
        call, watches = job(rows), []
        timed = best_of(lambda call=call, watches=watches: watches.append(Stopwatch().run(call)), 5, 0.15)
        silence, last = max(silence, min(watch.silence for watch in watches)), watches[-1]
        if last.cancelled:
            estimate = "~" + milliseconds(timed.seconds / last.done) if last.done else None
            cells.append(estimate or ">" + milliseconds(PATIENCE))
            break
        cells.append(milliseconds(timed.seconds))
        seconds.append(timed.seconds)
    return cells + [""] * (len(sizes) - len(cells)), seconds, silence


def on(scene, work) -> Job:
    """Each run gets a new Dataset, so that nothing is remembered from the last."""

    def job(rows):
        x, y = scene(rows)
        return lambda: work(engine.Dataset(x, y))

    return job


def fitting(method, scene=wave, **parameters) -> Job:
    def work(data):
        fit = engine.fit(method, data, **parameters)
        fit.predict(np.linspace(*data.x_range, 512) if data.width == 1 else data.x[:512])
        return fit.rmse

    return on(scene, work)


def methods():
    for name in engine.METHODS:
        yield name, fitting(name)


def settings():
    for name, method in engine.METHODS.items():
        if any(parameter.name == "degree" for parameter in method.parameters):
            for degree in (2, 5, 12) if name == "ols" else (5,):
                yield f"{name}, degree {degree}", fitting(name, degree=degree)
    for kernel in KERNELS:
        for bandwidth in (1e-5, 0.2, 1e4):
            yield f"lwlr, {kernel}, {bandwidth:g}", fitting("lwlr", kernel=kernel, bandwidth=bandwidth)
    for neighbours in (1, 500_000):
        yield f"knn, {neighbours:,} neighbours", fitting("knn", neighbours=neighbours)
    for span in (0.001, 1):
        yield f"lowess, span {span:g}", fitting("lowess", span=span)


def awkward_inputs():
    for name in engine.METHODS:
        for shape in list(scenes.SHAPES)[1:]:
            yield f"{name}, {shape}", fitting(name, partial(wave, shape=shape))


def several_predictors(width):
    for name, method in engine.METHODS.items():
        if method.several_predictors:
            # A method warns if it is slow by nature on so many rows.
            warns = method.caution(engine.Dataset(*plane(100_000, width)))
            yield name + (" (warns first)" if warns else ""), fitting(name, partial(plane, width=width))


def analyses():
    for name in ("ols", "ransac"):
        yield f"influence map, {name}", on(wave, lambda data, m=name: influence_map(m, data, (0, 10), (0, 9)))
        yield f"breakdown, {name}", on(wave, partial(breakdown, {name: {}}))
    for name, parameter in TUNED.items():
        yield f"tuning {name}, {parameter}", on(wave, partial(engine.tune, name, parameter=parameter))
    for name in ("knn", "lwlr"):
        tuning = partial(engine.tune, name, parameter=TUNED[name])
        yield f"tuning {name}, 5 predictors", on(partial(plane, width=5), tuning)
    yield "fan, ols", on(wave, lambda data: fan("ols", data, np.linspace(0, 10, 512)))
    yield "diagnostics, ols", on(wave, lambda data: diagnose(engine.fit("ols", data)))
    yield "comparison, ols and ransac", on(wave, lambda data: compare(two_fits(data)))


def two_fits(data):
    return {name: engine.fit(name, data) for name in ("ols", "ransac")}


def table_of(rows):
    return numeric_table(dict(zip("xy", wave(rows), strict=True)))


def files(folder):
    def saving(rows):
        return partial(save_document, folder / "study.rlab", Study.of_table(table_of(rows), "Wave"))

    def opening(rows):
        saving(rows)()
        return partial(engine.open_document, folder / "study.rlab")

    def exporting(rows):
        return partial(
            write_table, folder / "fits.tsv", table_of(rows), two_fits(engine.Dataset(*wave(rows)))
        )

    yield from {
        "save a document": saving,
        "open it": opening,
        "export a table with two fits": exporting,
    }.items()


def commands(folder):
    def running(line, rows):
        if not (folder / f"{rows}.tsv").exists():
            write_table(folder / f"{rows}.tsv", table_of(rows), {})
        command, *options = line.split()
        arguments = [sys.executable, MAIN, command, f"{rows}.tsv", *options]
        return partial(subprocess.run, arguments, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    for line in ("fit", "fit --method ransac --output o.csv", "tune --method ridge --json"):
        yield line, partial(running, line)


def memory() -> None:
    report = Report("Peak memory, MB", {"rows": "<34", "100,000": ">9", "1,000,000": ">9", "growth": ">6"})
    for name, job in methods():
        peaks = []
        for call in map(job, SIZES[2:]):
            tracemalloc.start()
            call()
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        report.row(name, *(f"{peak:.1f}" for peak in peaks), times(peaks[1] / peaks[0]))
