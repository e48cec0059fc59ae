"""What every script does before its one library call."""

import logging
import os
import sys
from pathlib import Path
from types import TracebackType
from typing import Any

from empathy_audit.errors import AuditError


def start(snakemake: Any) -> dict[str, Any]:
    """Log to the console and the job's log file, show errors plainly, and return the spec."""
    # Snakemake limits the BLAS libraries to the job's threads, but not these two pools.
    os.environ["RAYON_NUM_THREADS"] = str(snakemake.threads)
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.set_cpu_count(snakemake.threads)

    log = logging.getLogger("empathy_audit")
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(logging.StreamHandler())
    log.addHandler(logging.FileHandler(Path(snakemake.log[0]), "w", encoding="utf-8"))

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, AuditError):
            log.error("\nError: %s\n", error)
        else:
            log.error("%s stopped.", snakemake.rule, exc_info=(kind, error, trace))

    sys.excepthook = report
    spec: dict[str, Any] = snakemake.params.spec
    return spec
