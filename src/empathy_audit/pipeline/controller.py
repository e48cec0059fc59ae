"""What Snakemake's own process does around a run, under any command, profile and executor."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from snakemake.exceptions import LockException
from snakemake.scheduling.job_scheduler import JobScheduler

from empathy_audit.cli.invocation import Invocation, Stopped
from empathy_audit.config.design import Design
from empathy_audit.config.renames import note_names
from empathy_audit.locations import RESULTS
from empathy_audit.pipeline.forks.hook import forked_jobs
from empathy_audit.pipeline.locks import holding, why_locked
from empathy_audit.pipeline.stops import CONTROLLER, on_stop, stop_jobs
from empathy_audit.pipeline.submissions import group_shards, modest_requests


def take_charge(workflow: Any, design: Design, invocation: Invocation) -> None:
    """Wrap `workflow.execute` with the console, the lock, signal handling and forked jobs.

    An `onstart` hook would not do: it runs after the lock is taken, and is ignored in a module.
    """
    if "execute" in vars(workflow):
        return
    execute = workflow.execute

    def in_charge(executor_plugin: Any, **settings: Any) -> Any:
        # Remaking a half-written output is always safe. Set here, it holds under any profile.
        workflow.dag_settings.force_incomplete = True
        executor = executor_plugin.common_settings
        require_writable(".snakemake", *([] if executor.dryrun_exec else [str(RESULTS), "logs"]))
        group_shards(workflow)
        with ExitStack() as stack:
            stack.enter_context(modest_requests(workflow))
            stack.enter_context(one_timer())
            if workflow.is_main_process and not executor.dryrun_exec:
                note_names(design.personas, design.seed)
                if invocation.console:
                    stack.enter_context(invocation.console(workflow))
                if workflow.execution_settings.lock:
                    stack.enter_context(_locked(workflow, on_cluster=not executor.local_exec))
            # Only the main thread can handle signals, and Snakemake's API may be called from
            # another.
            if threading.current_thread() is threading.main_thread():
                stack.enter_context(_stoppable(invocation))
            os.environ[CONTROLLER] = str(os.getpid())
            runs_here = executor.local_exec and not executor.dryrun_exec
            if workflow.is_main_process and runs_here and not invocation.keeps_job_server:
                # One server does for all the passes of `check`, so it imports each library once.
                invocation.keeps_job_server = not invocation.last_pass
                (stack if invocation.last_pass else invocation.kept).enter_context(forked_jobs())
            return execute(executor_plugin=executor_plugin, **settings)

    workflow.execute = in_charge


def require_writable(*folders: str) -> None:
    for folder in (Path(name) if Path(name).exists() else Path.cwd() for name in folders):
        if not os.access(folder, os.W_OK | os.X_OK):
            raise SystemExit(
                f"Error: {folder.absolute()} is read-only, and a run writes there. Allow writing, "
                "or run the command in another folder, with --configfile."
            )


@contextmanager
def one_timer() -> Iterator[None]:
    """Let each request to look at the waiting jobs again replace the one before.

    Snakemake makes one after every job, and each renews itself every second while jobs wait. Left
    to pile up, they take a growing share of a core.
    """
    timers: list[threading.Timer] = []

    def cancel() -> None:
        while timers:
            timers.pop().cancel()

    def look_again(scheduler: Any, delay: float) -> None:
        cancel()
        timers.append(threading.Timer(delay, scheduler._open_jobs.release))
        timers[0].start()

    usual, JobScheduler._schedule_reevalutation = JobScheduler._schedule_reevalutation, look_again
    try:
        yield
    finally:
        JobScheduler._schedule_reevalutation = usual
        cancel()


@contextmanager
def _locked(workflow: Any, on_cluster: bool) -> Iterator[None]:
    try:
        with holding(on_cluster, workflow.unlock):
            yield
    except LockException:
        raise SystemExit(f"Error: {why_locked()}") from None


@contextmanager
def _stoppable(invocation: Invocation) -> Iterator[None]:
    """Turn every stop signal into Ctrl-C, at which Snakemake cancels a cluster's jobs."""
    over = threading.Event()

    def stop(number: int, _: object) -> None:
        if not invocation.stop_signal:
            invocation.stop_signal = number
            threading.Thread(target=stop_jobs, args=[over], daemon=True).start()
            raise KeyboardInterrupt

    before, graceful = on_stop(stop), JobScheduler.exit_gracefully
    # The scheduler installs this method for SIGTERM. Its own would wait for the running jobs.
    JobScheduler.exit_gracefully = staticmethod(stop)
    try:
        yield
    except BaseException:
        if invocation.stop_signal:
            raise Stopped(128 + invocation.stop_signal) from None
        raise
    finally:
        over.set()
        JobScheduler.exit_gracefully = graceful
        for number, handler in before.items():
            signal.signal(number, handler)
