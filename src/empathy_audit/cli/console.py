"""The console of `empathy-audit run`: progress, warnings and errors. All else goes to a log."""

import io
import logging
import os
import re
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text
from snakemake.logging import logger

from empathy_audit.cli.invocation import Invocation, Stopped
from empathy_audit.cli.job_state import FOLDER, read_state, state_path
from empathy_audit.cli.tally import Job, Tally
from empathy_audit.findings.screen import END_OF_SCREEN
from empathy_audit.inference.progress import duration
from empathy_audit.locations import RESULTS
from empathy_audit.prose import shortened
from empathy_audit.secrecy import Hider

LOG = Path("logs/run.log")

_REFRESH_SECONDS = 0.5
_MAX_ROWS, _MAX_NOTES, _MAX_ERRORS = 4, 5, 2
# Outside a terminal, progress is printed after 20 seconds, then 60, then 180, and so on.
_FIRST_SECONDS, _LATER = 20, 3
# Snakemake's generic messages about a failed job. The job's own error is shown instead.
_ECHOES = re.compile(r"CalledProcessError|^Exiting because a job|^Error in group")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class QuietConsole:
    """Shows the passes of one command, with one count of time and calls over them all."""

    def __init__(self, invocation: Invocation) -> None:
        self._invocation, self._history = invocation, _History()

    @contextmanager
    def showing(self, workflow: Any) -> Iterator[None]:
        """Show a pass's progress, and then print the workflow's findings on standard output."""
        with (
            tempfile.TemporaryDirectory("", "console-", _made(Path(".snakemake")), True) as folder,
            _output_to(LOG) as terminal,
            redirect_stdout(printed := io.StringIO()),
        ):
            os.environ[FOLDER] = str(Path(folder).resolve())
            screen = _Screen(terminal, Path(folder), self._invocation, self._history)
            try:
                with screen.showing():
                    yield
            except Stopped:
                screen.say(f"Stopped {screen.so_far()}. {self._to_resume()}")
                raise
            except Exception:
                if not screen.errors:
                    raise
                screen.say(f"Failed {screen.so_far()}. {LOG} has the details.")
                if self._invocation.fresh:
                    screen.say(self._to_resume())
                raise SystemExit(1) from None
            if self._invocation.last_pass and screen.tally.planned:
                screen.say(f"Finished {screen.so_far()}.")
            elif self._invocation.last_pass:
                screen.say("Nothing to be done: the results are up to date.")
                if any(job.rule.name == "write_report" for job in workflow.dag.jobs):
                    print_findings(gated=workflow.globals.get("GATED", False))
        sys.stdout.write(printed.getvalue())

    def _to_resume(self) -> str:
        if self._invocation.fresh:
            return "To resume, leave out --fresh, which would ask everything anew once more."
        return "Run the same command to resume."


def print_findings(gated: bool) -> None:
    summary = (RESULTS / "summary.txt").read_text("utf-8")
    print("", summary.partition(END_OF_SCREEN)[0], sep="\n")
    if gated:
        print("      For the verdict on your limits, run `empathy-audit gate` on this config.")


def _made(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    return folder


@contextmanager
def _output_to(log: Path) -> Iterator[TextIO]:
    """Redirect the output of this process and its jobs to a file. Yields the real stderr."""
    _made(log.parent)
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with log.open("ab") as file:
        for descriptor in saved:
            os.dup2(file.fileno(), descriptor)
    raw = io.FileIO(saved[2], "w", closefd=False)
    try:
        yield io.TextIOWrapper(raw, sys.stderr.encoding, "replace", write_through=True)
    finally:
        sys.stderr.flush()
        for descriptor, copy in saved.items():
            os.dup2(copy, descriptor)
            os.close(copy)


@dataclass
class _History:
    """What one pass's screen hands on to the next."""

    tally: Tally = field(default_factory=Tally)
    notes: set[str] = field(default_factory=set)
    """The kinds of warning that have been seen."""
    hushed: bool = False
    """Whether the user has been told that further warnings go to the log alone."""
    began: float = field(default_factory=time.monotonic)
    due: float = _FIRST_SECONDS
    """Outside a terminal: the elapsed seconds at which to print the next line of progress."""


class _Screen(logging.Handler):
    """Shows one pass, from Snakemake's log records and the jobs' state files."""

    def __init__(
        self, terminal: TextIO, folder: Path, invocation: Invocation, history: _History
    ) -> None:
        super().__init__()
        self.tally = history.tally
        self.errors: list[str] = []
        self._folder, self._terminal = folder, terminal
        self._invocation, self._history = invocation, history
        self._by_id: dict[int, Job] = {}
        self._console = Console(file=terminal, soft_wrap=False)
        # A closed pipe, as after `| head`, must not end the run.
        self._console.on_broken_pipe = lambda: None  # type: ignore[method-assign]
        self._live = Live(
            console=self._console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    @contextmanager
    def showing(self) -> Iterator[None]:
        over = threading.Event()

        def keep_refreshing() -> None:
            while not over.wait(_REFRESH_SECONDS):
                self._refresh()

        for handler in logger.handlers:
            # Snakemake turned colours on for the terminal, and now writes to the log file.
            vars(handler)["nocolor"] = True
        logger.addHandler(self)
        if self._terminal.isatty():
            self._live.start()
            # Rich hides the cursor, and could not restore it after `kill -9`.
            self._console.show_cursor(True)
        (refresher := threading.Thread(target=keep_refreshing, daemon=True)).start()
        try:
            yield
        finally:
            logger.removeHandler(self)
            over.set()
            refresher.join()
            with suppress(OSError):
                self._live.stop()
            for job in self.tally.jobs:
                self._read(job)

    def say(self, text: str, style: str = "") -> None:
        # A closed terminal cannot be written to.
        with suppress(OSError):
            self._console.print(Text(_CONTROL.sub("", Hider().lines(text)), style), soft_wrap=True)

    def so_far(self) -> str:
        calls = self.tally.calls
        made = (
            f", with {calls:,} new {'reply' if calls == 1 else 'replies'} stored" if calls else ""
        )
        spent = f" and {spend}" if (spend := self.tally.spend()) else ""
        return f"after {duration(time.monotonic() - self._history.began)}{made}{spent}"

    def emit(self, record: logging.LogRecord) -> None:
        told = vars(record)
        match str(told.get("event")):
            case "run_info":
                self.tally.planned.update(told["stats"])
                del self.tally.planned["total"]
            case "job_info":
                self._begin(told)
            case "job_finished":
                self.tally.steps_done += 1
                self._end(told["job_id"])
            case "job_error":
                if job := self._end(told["jobid"]):
                    self._fail(job.state.error or _silent_failure(job, told))
            case _ if record.levelno >= logging.ERROR and not _ECHOES.search(str(record.msg)):
                self._fail(f"Error: {str(record.msg).strip()}")
            case _ if record.levelno == logging.WARNING:
                # Always show the workflow's warnings: some, such as asking anew, cost money.
                self._note(text := str(record.msg).strip(), text, always=True)

    def _begin(self, told: dict[str, Any]) -> None:
        rule, log = told["rule_name"], next(iter(told["log"]), "")
        wildcards = told["wildcards"].items()
        label = " ".join([rule.replace("_", " "), *(v for k, v in wildcards if k != "blocks")])
        job = self._by_id[told["jobid"]] = Job(rule, label, log, state_path(self._folder, log))
        self.tally.jobs.append(job)

    def _end(self, jobid: int) -> Job | None:
        if job := self._by_id.get(jobid):
            self._read(job)
            job.running = False
        return job

    def _read(self, job: Job) -> None:
        job.state = read_state(job.file) or job.state
        for kind, text in job.state.notes.items():
            self._note(kind, text)

    def _note(self, kind: str, text: str, always: bool = False) -> None:
        if kind not in self._history.notes:
            self._history.notes.add(kind)
            if always or len(self._history.notes) <= _MAX_NOTES:
                # Show only the first and the last line, which sum up a traceback.
                first, *rest = text.splitlines() or [""]
                self.say(shortened(" ".join([first, *rest[-1:]]), 500), "yellow")
            elif not self._history.hushed:
                self._history.hushed = True
                self.say(f"Further warnings are in {LOG}.", "yellow")

    def _fail(self, text: str) -> None:
        if text not in self.errors and not self._invocation.stop_signal:
            self.errors.append(text)
            if len(self.errors) <= _MAX_ERRORS:
                self.say(text, "red")

    def _refresh(self) -> None:
        with self.lock, suppress(OSError):  # type: ignore[union-attr]
            running = [job for job in self.tally.jobs if job.running]
            for job in running:
                self._read(job)
            now, steps = time.monotonic(), self.tally.planned.total()
            line = self.tally.line(now) if steps else "Working out what to do"
            elapsed = now - self._history.began
            if self._console.is_interactive and self._live.is_started:
                rows = [Text(line), *(Text(f"  {_doing(job)}", "dim") for job in running)]
                for row in rows:
                    row.no_wrap, row.overflow = True, "ellipsis"
                bar = ProgressBar(steps or None, self.tally.steps_done, width=40)
                self._live.update(Group(bar, Text(), *rows[: 1 + _MAX_ROWS]), refresh=True)
            elif elapsed >= self._history.due:
                self._history.due = _LATER * elapsed
                self.say(f"[{duration(elapsed)}] {line}")


def _doing(job: Job) -> str:
    state = job.state
    calling = 0 < state.calls < state.total_calls
    detail = f"{state.calls:,} of {state.total_calls:,} calls" if calling else state.doing
    return _CONTROL.sub("", f"{job.label}: {detail}" if detail else job.label).partition("\n")[0]


def _silent_failure(job: Job, told: dict[str, Any]) -> str:
    logs = ", ".join(told["log"]).strip()
    return (
        f"Error: the step `{job.label}` ended without saying why. It may have been cancelled, or "
        f"run out of memory or time. Its log: {logs}"
    )
