import threading
from types import SimpleNamespace

from snakemake.scheduling.job_scheduler import JobScheduler

from empathy_audit.pipeline.controller import one_timer


def test_the_scheduler_is_woken_once_however_many_jobs_asked_and_no_timer_outlives_the_run():
    scheduler = SimpleNamespace(_open_jobs=threading.Semaphore(0))
    before = set(threading.enumerate())
    with one_timer():
        for delay in (60, 60, 0):
            JobScheduler._schedule_reevalutation(scheduler, delay)
        assert scheduler._open_jobs.acquire(timeout=30)
        JobScheduler._schedule_reevalutation(scheduler, 60)
    for timer in set(threading.enumerate()) - before:
        timer.join()
    assert not scheduler._open_jobs.acquire(blocking=False)
