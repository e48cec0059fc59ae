"""What every script does before its one library call."""

import atexit
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import TracebackType
from typing import Any

from pydantic import TypeAdapter

from empathy_audit.cli.hiding import HidingFormatter, hide_in_streams
from empathy_audit.cli.job_state import tell_console
from empathy_audit.config.hosted_model import PythonModel
from empathy_audit.errors import AuditError
from empathy_audit.inference.editions import Editions, changed_midway
from empathy_audit.outcomes import Outcome
from empathy_audit.pipeline.inference import Settings
from empathy_audit.pipeline.stops import stop_with_controller
from empathy_audit.run.opened import write_opened
from empathy_audit.run.stamps import contents, write_stamp
from empathy_audit.secrecy import LEARNED, in_settings
from empathy_audit.user_code.notes import OPENED


def start(snakemake: Any) -> dict[str, Any]:
    """Log to the console and the job's log file, show errors plainly, and return the spec."""
    stop_with_controller()
    # Snakemake limits the BLAS libraries to the job's threads, but not these two pools.
    os.environ["RAYON_NUM_THREADS"] = str(snakemake.threads)
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.set_cpu_count(snakemake.threads)

    settings = list(_settings(snakemake.params))
    users = [each.user for each in settings if each.user]
    called = [*(each.model for each in settings), *users]
    LEARNED.update(in_settings([model.model_dump() for model in called]))
    hide_in_streams()
    log = logging.getLogger("empathy_audit")
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(logging.StreamHandler())
    log.addHandler(file := logging.FileHandler(Path(snakemake.log[0]), "w", encoding="utf-8"))
    file.setFormatter(HidingFormatter())
    tell_console(log, snakemake.log[0])

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, AuditError):
            log.error("\nError: %s\n", error)
        elif isinstance(error, KeyboardInterrupt):
            log.error("Error: %s was stopped by a signal.", snakemake.rule)
        else:
            log.error("%s stopped.", snakemake.rule, exc_info=(kind, error, trace))

    sys.excepthook = report
    spec: dict[str, Any] = snakemake.params.spec
    read = contents([*snakemake.input, *spec["files"]])
    if "edition" in spec:
        model = snakemake.params.settings.model
        if Editions(model).about != spec["edition"]:
            raise changed_midway(model.name)
    # An audited bot's edition tracks its files. Those of judges and simulated users go in the
    # stamp.
    others = users if "edition" in spec else called
    judges = [each for each in others if isinstance(each, PythonModel)]

    def stamp() -> None:
        opened = OPENED | {each.function: Editions(each).current.notes for each in judges}
        notes = contents(write_opened(snakemake.log[0], opened))
        write_stamp(spec, read | notes, snakemake.output)

    # A failed job is stamped too. That is harmless, since Snakemake deletes its outputs.
    atexit.register(stamp)
    outcomes = TypeAdapter(list[Outcome]).validate_python(spec.get("outcomes", []))
    return spec | {"outcomes": outcomes}


def _settings(params: Iterable[Any]) -> Iterator[Settings]:
    for param in params:
        values = param.values() if isinstance(param, dict) else [param]
        yield from (value for value in values if isinstance(value, Settings))
