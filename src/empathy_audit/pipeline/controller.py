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

from empathy_audit.cli.watchers import KEPT, MORE_PASSES, RECEIVED, WATCHERS, Stopped
from empathy_audit.config.design import Design
from empathy_audit.config.renames import note_names
from empathy_audit.locations import RESULTS
from empathy_audit.pipeline.forks.hook import forked_jobs
from empathy_audit.pipeline.locks import holding, why_locked
from empathy_audit.pipeline.stops import CONTROLLER, on_stop, stop_jobs
from empathy_audit.pipeline.submissions import group_shards, modest_requests


def take_charge(workflow: Any, design: Design) -> None:
    """Wrap the run itself. `onstart` comes after the lock is taken, and a module's is ignored."""
    if "execute" in vars(workflow):
        return
    execute = workflow.execute

    def in_charge(executor_plugin: Any, **settings: Any) -> Any:
        # Making a half-written output again is always safe, and needs no profile this way.
        workflow.dag_settings.force_incomplete = True
        executor = executor_plugin.common_settings
        require_writable(".snakemake", *([] if executor.dryrun_exec else [str(RESULTS), "logs"]))
        group_shards(workflow)
        with ExitStack() as stack:
            stack.enter_context(modest_requests(workflow))
            if workflow.is_main_process and not executor.dryrun_exec:
                note_names(design.personas, design.seed)
                for watcher in WATCHERS:
                    stack.enter_context(watcher(workflow))
                if workflow.execution_settings.lock:
                    stack.enter_context(_locked(workflow, on_cluster=not executor.local_exec))
            # Only the main thread takes signals, and a user of Snakemake's API may be in another.
            if threading.current_thread() is threading.main_thread():
                stack.enter_context(_stoppable())
            os.environ[CONTROLLER] = str(os.getpid())
            if workflow.is_main_process and executor.local_exec and not executor.dryrun_exec:
                (KEPT if MORE_PASSES.is_set() else stack).enter_context(forked_jobs())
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
def _locked(workflow: Any, on_cluster: bool) -> Iterator[None]:
    try:
        with holding(on_cluster, workflow.unlock):
            yield
    except LockException:
        raise SystemExit(f"Error: {why_locked()}") from None


@contextmanager
def _stoppable() -> Iterator[None]:
    """Treat every stop as Snakemake treats Ctrl-C, at which it cancels a cluster's jobs."""
    RECEIVED.clear()
    over = threading.Event()

    def stop(number: int, _: object) -> None:
        if not RECEIVED:
            RECEIVED.append(number)
            threading.Thread(target=stop_jobs, args=[over], daemon=True).start()
            raise KeyboardInterrupt

    before, graceful = on_stop(stop), JobScheduler.exit_gracefully
    # The scheduler makes this its handler of SIGTERM, and would wait for the running jobs.
    JobScheduler.exit_gracefully = staticmethod(stop)
    try:
        yield
    except BaseException:
        if RECEIVED:
            raise Stopped(128 + RECEIVED[0]) from None
        raise
    finally:
        over.set()
        JobScheduler.exit_gracefully = graceful
        for number, handler in before.items():
            signal.signal(number, handler)
