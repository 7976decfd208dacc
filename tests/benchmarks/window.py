"""The window: from a mouse move to the repainted fits, stalls of the GUI thread, start-up and memory.

It draws offscreen unless QT_QPA_PLATFORM says otherwise.
"""

import compileall
import gc
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import polars as pl
from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication

from gui.app import SWITCH_SECONDS
from gui.docks.drawer import PANELS
from tests.benchmarks.timing import Report, milliseconds, times, verdict
from tests.gui.driver import MOVE, NONE, PRESS, RELEASE, RIGHT, Driver, pause, wait_until

ROOT = Path(__file__).parents[2]
BASIC = ("ols", "ridge", "lasso", "knn", "lwlr", "ransac")
MOVES = 40
STARTS = {
    "ours": "import sys, main, PySide6.QtWidgets as w; w.QApplication.exec = {shown}; main.main([])",
    "bare": "import PySide6.QtWidgets as w, pyqtgraph as pg; pg.mkQApp(); p = pg.plot([1, 2]); ({shown})()",
}
SHOWN = "lambda *_: [w.QApplication.processEvents() for _ in range(3)] and __import__('os')._exit(0)"
RELAY = "import subprocess, sys; subprocess.run([sys.executable, '-c', *sys.argv[1:]], check=True)"
OPEN_AND_FIT = """
import resource, sys
from PySide6.QtWidgets import QApplication
from tests.gui.driver import Driver
app = QApplication([])
lab = Driver()
lab.window.show_methods("ols", "ransac")
assert len(lab.open(sys.argv[1]).window.fits) == 2
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def scene(rows):
    """A noisy line with 30% outliers. The last point stands alone, to be dragged."""
    rng = np.random.default_rng(rows)
    x = rng.uniform(0, 10, rows)
    y = 1 + 2 * x + rng.normal(0, 0.5, rows)
    y[: rows * 3 // 10] = rng.uniform(-10, 30, rows * 3 // 10)
    x[-1], y[-1] = 5, 40
    return x, y


def repaint_times(lab, act):
    """The median time from `act(step)` until the frame that it causes has been painted."""
    loop, durations = QEventLoop(), []

    def finish(stage):
        if lab.frame is not before and lab.bench.fitter.is_current and lab.bench.fitter.is_idle:
            loop.quit()

    lab.canvas.overlays.append(finish)
    for step in range(1, MOVES + 1):
        before, start = lab.frame, perf_counter()
        act(step)
        loop.exec()
        durations.append(perf_counter() - start)
    lab.canvas.overlays.remove(finish)
    return statistics.median(durations)


def while_held(lab, place, **how):
    lab.send(PRESS, place, **how)
    seconds = repaint_times(lab, lambda step: lab.send(MOVE, place + QPointF(6 + step, step), **how))
    lab.send(RELEASE, place, **how)
    lab.settle()
    return seconds


def plain_scatter(x, y, size):
    import pyqtgraph as pg

    plot, durations = pg.PlotWidget(), []
    points, line = pg.ScatterPlotItem(pen=None, size=5), plot.plot()
    plot.addItem(points)
    plot.setRange(xRange=(-1, 11), yRange=(-15, 45))
    plot.resize(size)
    plot.show()
    for step in range(3 if len(x) > 100_000 else 9):
        start, y[-1] = perf_counter(), 40 - step
        points.setData(x, y)
        line.setData([0, 10], np.polyval(np.polyfit(x, y, 1), [0, 10]))
        QApplication.processEvents()
        QApplication.processEvents()
        durations.append(perf_counter() - start)
    plot.close()
    return statistics.median(durations)


def time_gestures(lab):
    columns = {
        "gesture": "<40",
        "ms": ">6",
        "target": ">6",
        "": "<6",
        "plain, ms": ">9",
        "ratio": ">6",
        " ": "<12",
    }
    report = Report("From a mouse move to the repainted fits (median of 40)", columns)
    for rows, methods, target, ratio in (
        (20, BASIC, 16, 0),
        (1000, BASIC, 16, 0),
        (100_000, BASIC[::5], 25, 5),
        (1_000_000, BASIC[::5], 80, 20),
    ):
        x, y = scene(rows)
        ours = while_held(lab.load(x, y, *methods), lab.pixel(5, 40))
        plain = plain_scatter(x, y, lab.canvas.size())
        beside = (
            (milliseconds(plain), times(plain / ours), f"{ratio}x {verdict(plain / ours >= ratio)}")
            if ratio
            else ()
        )
        report.row(
            f"drag, {rows:,} rows, {len(methods)} methods",
            milliseconds(ours),
            target,
            verdict(ours < target / 1000),
            *beside,
        )
    centre = QPointF(lab.canvas.rect().center())
    gestures = {
        "pan": lambda: while_held(lab, lab.pixel(2, 38), button=RIGHT),
        "zoom": lambda: repaint_times(lab, lambda step: lab.scroll(centre, step % 2 * 2 - 1)),
        "LWLR hover": lambda: repaint_times(
            lab.load(x, y, "ols", "lwlr"), lambda step: lab.send(MOVE, centre + QPointF(3 * step, 0), NONE)
        ),
    }
    for name, gesture in gestures.items():
        seconds = gesture()
        report.row(f"{name}, 1,000,000 rows", milliseconds(seconds), 33, verdict(seconds < 1 / 30))


def longest_stall(act):
    beats, heart = [perf_counter()], QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(perf_counter()))
    heart.start()
    act()
    pause(20)
    return np.diff(beats).max()


def watch_panel(lab, name):
    """Until its work is done, or for five seconds."""
    deadline = perf_counter() + 5
    pause(5)
    lab.window.drawer.open_panel(name)
    wait_until(lambda: not lab.bench.tasks.busy or perf_counter() > deadline)


def time_stalls(lab, table, folder):
    report = Report(
        "The GUI thread at 1,000,000 rows",
        {"while": "<28", "longest stall, ms": ">17", "target": ">6", "": "<6"},
    )
    lab.window.show_methods("ransac", "ols")
    jobs = {
        "loading": lambda: lab.open(table),
        "fitting all twelve": lambda: (
            lab.window.show_methods(*lab.window.methods.list.items_by_name) or lab.settle()
        ),
        "going back to two": lambda: lab.window.show_methods("ransac", "ols") or lab.settle(),
        "selecting all": lambda: lab.command("Select all"),
        "deleting all": lambda: lab.command("Delete"),
        "undoing": lambda: lab.command("Undo"),
        "saving": lambda: lab.window.save(folder / "big.rlab"),
        "exporting the table": lambda: lab.window.exporting.table(folder / "out.tsv") or lab.settle(),
        "exporting the figure": lambda: lab.window.export_figure(folder / "out.png"),
    } | {f"in the {name} panel": lambda name=name: watch_panel(lab, name) for name in PANELS}
    for name, job in jobs.items():
        stall = longest_stall(job)
        report.row(name, milliseconds(stall), 50, verdict(stall < 0.05))
    report = Report(
        "From the click until the work has stopped", {"button": "<28", "ms": ">6", "target": ">6", "": "<6"}
    )
    for name, stop in (("Cancel", lab.window.status.cancel_all), ("Quit", lab.window.close_without_asking)):
        lab.window.drawer.open_panel(None)
        lab.window.show_methods("theil-sen", "lowess", "huber")
        lab.window.drawer.open_panel("breakdown")
        pause(500)
        start = perf_counter()
        stop()
        for task in lab.bench.tasks.all:
            task.join(10)
        report.row(name, milliseconds(seconds := perf_counter() - start), 300, verdict(seconds < 0.3))
        lab.window.show_methods("ols")
        wait_until(lambda: not lab.bench.tasks.busy)


def in_new_process(*arguments):
    start = perf_counter()
    output = subprocess.run(
        [sys.executable, "-c", *arguments], cwd=ROOT, capture_output=True, check=True
    ).stdout
    return perf_counter() - start, output


def time_start_and_memory(table):
    # An installed program starts from compiled bytecode, as the libraries do.
    for package in ("engine", "gui"):
        compileall.compile_dir(ROOT / package, quiet=1)
    runs = [
        {name: in_new_process(code.format(shown=SHOWN))[0] for name, code in STARTS.items()} for _ in range(7)
    ]
    ours, bare = (min(run[name] for run in runs) for name in STARTS)
    print(
        f"\nStart-up: {milliseconds(ours)} ms, against {milliseconds(bare)} ms for a bare pyqtgraph window: ",
        end="",
    )
    print(f"{times(ours / bare)}, target 1.5x, {verdict(ours <= 1.5 * bare)}")
    # A child's peak memory starts at its parent's, so a small process stands between.
    seconds, peak = in_new_process(RELAY, OPEN_AND_FIT, str(table))
    print(
        f"Opening and fitting 10,000,000 rows: {seconds:.1f} s and {int(peak) / 1e9:.2f} GB at the peak, ",
        end="",
    )
    print(f"target 2 GB, {verdict(int(peak) < 2e9)}")


def written(rows, path):
    pl.DataFrame(dict(zip("xy", scene(rows), strict=True))).write_csv(path, separator="\t", float_precision=6)
    return path


def run():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.setswitchinterval(SWITCH_SECONDS)
    with tempfile.TemporaryDirectory() as name:
        os.environ["REGRESSION_LAB_HOME"], folder = name, Path(name)
        time_start_and_memory(written(10_000_000, folder / "huge.tsv"))
        app = QApplication([])
        lab = Driver()
        gc.freeze()
        time_gestures(lab)
        time_stalls(lab, written(1_000_000, folder / "big.tsv"), folder)
        lab.close()
        app.quit()
        gc.enable()
