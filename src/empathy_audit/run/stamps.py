"""A stamp for each job: its spec, and the content of what it read and wrote.

Snakemake decides what to rerun by dates, and by records that are not copied with `results/`. Stamps
decide by content: a job whose stamp no longer holds is forced to run. The manifest sums up the
stamps, so the gate calls stale exactly what the workflow would make again.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from empathy_audit.downloads.receipts import receipt_holds
from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_code, of_content
from empathy_audit.hashing import digest
from empathy_audit.locations import RESULTS, script_path


class Stamp(BaseModel):
    spec: str
    code: dict[str, str]
    read: dict[str, str]
    wrote: dict[str, str]

    def changed(self) -> list[str]:
        then = self.read | self.wrote
        return [file for file, now in contents(then).items() if now != then[file]]


def contents(files: Iterable[str]) -> dict[str, str]:
    return {str(file): of_content(file) for file in files if Path(file).exists()}


def code_digest(code: str) -> str | None:
    """The digest of `code`, a script's name and any `module:name`s. None if the script is gone."""
    script, *functions = code.split(" ")
    return of_code(path, *functions) if (path := script_path(script)).is_file() else None


def write_stamp(spec: Mapping[str, Any], read: dict[str, str], outputs: Iterable[str]) -> None:
    for output, content in contents(outputs).items():
        stamp = Stamp(spec=digest(spec), code=spec["code"], read=read, wrote={output: content})
        _path(output).parent.mkdir(parents=True, exist_ok=True)
        _path(output).write_text(stamp.model_dump_json(), "utf-8")


def force_outdated(workflow: Any) -> None:
    """Force each job whose stamp no longer holds. `--forcerun` would also make it a target."""

    def check(rule: Any, wildcards: Any) -> list[str]:
        spec = rule.params.spec(wildcards) if callable(rule.params.spec) else rule.params.spec
        for output in (file.apply_wildcards(wildcards) for file in rule.output):
            # Check a deleted output's stamp too: files made from it may be stale.
            if (Path(output).exists() or _path(output).exists()) and not _holds(
                output, digest(spec)
            ):
                workflow.dag.forcefiles.add(output)
        return []

    for rule in workflow.rules:
        if workflow.is_main_process and rule.params.get("spec") is not None:
            rule.set_input(partial(check, rule))


def stamps_behind(outputs: Iterable[str]) -> dict[str, Stamp]:
    """The stamps of these outputs and of all their inputs. Raises if any file has changed since."""
    waiting, found = list(map(str, outputs)), {}
    while waiting:
        if (output := waiting.pop()) not in found and (stamp := _read(output)):
            found[output] = stamp
            waiting += stamp.read
            if changed := stamp.changed():
                raise AuditError(
                    f"{changed[0]} changed during the run. Run again: replies are reused."
                )
    return found


def is_receipt(output: str) -> bool:
    return Path(output).is_relative_to(RESULTS / "inputs")


def _holds(output: str, spec: str) -> bool:
    stamp = _read(output)
    if not stamp or stamp.spec != spec or stamp.changed():
        return False
    return not (is_receipt(output) and Path(output).exists()) or receipt_holds(Path(output))


def _read(output: str) -> Stamp | None:
    try:
        return Stamp.model_validate_json(_path(output).read_bytes())
    except (OSError, ValueError):
        return None


def _path(output: str) -> Path:
    return RESULTS / "stamps" / digest(str(output))
