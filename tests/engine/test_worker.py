import threading

from engine.progress import checkpoint, tracked, watched
from engine.worker import Job, Worker


def test_the_running_job_finishes_and_only_the_newest_waits():
    delivered, started, go_on = [], threading.Event(), threading.Event()
    worker = Worker(lambda job: delivered.append(job.result))
    worker.submit(Job(lambda: started.set() or (go_on.wait() and "first")))
    started.wait()
    for name in ("second", "third"):
        worker.submit(Job(lambda name=name: name))
    go_on.set()
    assert worker.wait(10) and delivered == ["first", "third"]


def test_a_cancelled_job_stops_and_an_error_is_delivered():
    delivered, started = [], threading.Event()

    def endless():
        while True:
            started.set()
            checkpoint()

    worker = Worker(delivered.append)
    worker.submit(Job(endless))
    started.wait()
    worker.cancel()
    worker.submit(Job(lambda: 1 / 0))
    assert worker.wait(10) and [type(job.error) for job in delivered] == [ZeroDivisionError]


def test_nested_loops_share_out_the_progress():
    reports = []
    with watched(reports.append):
        for _ in tracked(range(2)):
            list(tracked(range(2)))
    assert sorted(set(reports)) == [0, 0.25, 0.5, 0.75]
