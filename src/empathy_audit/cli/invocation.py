"""The state that one `empathy-audit run` or `check` shares with the workflow that it starts."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Invocation:
    """`run` makes one pass of the workflow, and `check` makes several with the same object."""

    fresh: bool = False
    """Whether `--fresh` was given."""
    renewed: bool = False
    """Whether `--fresh` has taken effect, so that a later pass does not start anew again."""
    last_pass: bool = True
    console: Callable[[Any], AbstractContextManager[object]] | None = None
    """Given Snakemake's workflow, and entered while its jobs run. None leaves its own output."""
    stop_signal: int | None = None
    """The signal that is stopping the run."""
    kept: ExitStack = field(default_factory=ExitStack)
    """What stays open between passes. `check` closes it."""
    keeps_job_server: bool = False
    """Whether an earlier pass left the server that forks jobs in `kept`."""

    @contextmanager
    def handed_over(self) -> Iterator[None]:
        """Let the Snakefile find this object. Snakemake has no way to pass it as an argument."""
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


_CURRENT: ContextVar[Invocation] = ContextVar("invocation")


def current_invocation() -> Invocation:
    """For the Snakefile. Under plain `snakemake`, and in a cluster's job, it has the defaults."""
    return _CURRENT.get(Invocation())


class Stopped(SystemExit):
    """A signal stopped the run."""
