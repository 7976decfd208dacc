import threading

import numpy as np
import pytest

from engine.study.setup import Overlay
from tests.gui.driver import wait_until
from tests.gui.monkey import Monkey


@pytest.mark.parametrize("seed", range(3))
def test_a_random_user_breaks_nothing(lab, seed, tmp_path):
    monkey = Monkey(lab, seed, tmp_path)
    for _ in range(2):
        monkey.run(200)


def big_table(folder):
    (folder / "big.tsv").write_text("x\ty\n" + "1.25\t2.5\n3.5\t1.75\n" * 1_000_000)
    return folder / "big.tsv"


LONG_JOBS = {
    "read": lambda lab, folder: lab.window.open(big_table(folder)),
    "fit": lambda lab, folder: lab.window.show_methods("theil-sen", "lowess", "mm"),
    "save": lambda lab, folder: lab.window.filing.save(folder / "work.rlab"),
    "export": lambda lab, folder: lab.window.exporting.table(folder / "out.tsv"),
    "influence": lambda lab, folder: lab.document.show(Overlay.INFLUENCE, True),
    "fan": lambda lab, folder: lab.document.show(Overlay.FAN, True),
    "ghost": lambda lab, folder: lab.document.select(np.arange(9)),
} | {
    name: lambda lab, folder, name=name: lab.window.drawer.open_panel(name)
    for name in ("breakdown", "tuning", "variance", "diagnostics", "results")
}


@pytest.mark.parametrize("job", LONG_JOBS)
def test_quitting_in_the_middle_of_a_long_job(lab, job, tmp_path):
    lab.generate("huber", size=200_000, outlier_share=0.1)
    LONG_JOBS[job](lab, tmp_path)
    wait_until(lambda: [task for task in lab.bench.tasks.busy if task is not lab.bench.tasks.urgent])
    assert lab.window.close()
    wait_until(
        lambda: not [thread for thread in threading.enumerate() if thread.name == "worker"], seconds=10
    )
    assert not list(tmp_path.glob("*.part")) and not list(tmp_path.glob(".*.part"))
