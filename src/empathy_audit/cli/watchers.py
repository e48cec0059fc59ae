"""How the command follows a run, of which the Snakefile is in charge."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any

WATCHERS: list[Callable[[Any], AbstractContextManager[object]]] = []
"""Each is given Snakemake's workflow, and is entered for as long as that runs jobs."""
FRESH = threading.Event()
"""Set by `run --fresh`."""
RENEWED = threading.Event()
"""Set once `--fresh` has taken effect, since `check` makes several passes of the workflow."""
MORE_PASSES = threading.Event()
"""Set while `check` makes a pass that is not its last."""
KEPT = ExitStack()
"""What such a pass leaves for the next ones. The command closes it."""
RECEIVED: list[int] = []
"""The signal that is stopping the run, if there is one."""


class Stopped(SystemExit):
    """The run ended at a signal."""
