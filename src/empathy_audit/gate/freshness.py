"""Whether results are whole, and are what the config would make today."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from empathy_audit.downloads.receipts import receipt_holds
from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_content
from empathy_audit.gate.checks import groups
from empathy_audit.gate.opened import changed_files
from empathy_audit.gate.record import RECORD, describe_run, receipts_used
from empathy_audit.gate.sheets import Grid
from empathy_audit.prose import listing
from empathy_audit.studies.schema import Config

RUN_AGAIN = "Run `empathy-audit run` with this config: stored replies are reused."


def read_record(results: Path, remedy: str) -> dict[str, Any]:
    """The record of a finished run, all of whose tables are still as it left them."""
    try:
        record: dict[str, Any] = json.loads((results / RECORD).read_bytes())
        tables = dict(record["results"])
        if not {"version", "settings", "inputs"} <= record.keys():
            raise ValueError
    except FileNotFoundError:
        raise AuditError(
            f"{results} holds no finished run: it has no {RECORD}, which a run writes last of all. "
            f"{remedy}"
        ) from None
    except (ValueError, KeyError, TypeError):
        raise AuditError(f"{results / RECORD} is damaged: delete it. {remedy}") from None
    for name, sha256 in tables.items():
        if not (results / name).is_file():
            raise AuditError(f"The results are incomplete: {results / name} is gone. {remedy}")
        if of_content(results / name) != sha256:
            raise AuditError(
                f"The results are stale: {results / name} changed after the run ended. {remedy}"
            )
    return record


def require_fresh(config: Config, results: Path) -> dict[str, Any]:
    """Returns the record."""
    record, run = read_record(results, RUN_AGAIN), describe_run(config)
    if record["version"] != run["version"]:
        raise AuditError(
            f"The results are stale: version {record['version']} made them, and this is "
            f"{run['version']}. {RUN_AGAIN}"
        )
    if changed := _differing(record["settings"], run["settings"]):
        raise AuditError(
            f"The results are stale: they come from a config that differs in "
            f"{listing(changed, 4)}. {RUN_AGAIN}"
        )
    inputs = {key: of_content(file) for key, file in run["inputs"].items()}
    if changed := _differing(record["inputs"], inputs):
        files = listing(run["inputs"].get(key, key) for key in changed)
        raise AuditError(f"The results are stale: {files} changed after the run. {RUN_AGAIN}")
    if record.get("code") != run["code"]:
        raise AuditError(f"The results are stale: other code made them. {RUN_AGAIN}")
    opened = [record["opened"], *(each.get("opened", {}) for each in record["heard"].values())]
    if files := listing(dict.fromkeys(file for each in opened for file in changed_files(each)), 4):
        raise AuditError(
            f"The results are stale: {files} changed after the run. Run `empathy-audit run` with "
            "this config."
        )
    for receipt in (results / name for name in receipts_used(config)):
        if receipt.exists() and not receipt_holds(receipt):
            raise AuditError(
                f"The results are stale: what {receipt} stands for has changed. {RUN_AGAIN}"
            )
    return record


def _differing(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [key for key in {**now, **then} if then.get(key) != now.get(key)]


def require_complete(grid: Grid, tasks: Iterable[str], max_missing: float) -> None:
    """`tasks` are those that a check rests on."""
    for task in tasks:
        rows = grid.rows[grid.rows["task"] == task]
        missing = rows["status"] == "missing"
        if missing.mean() > max_missing:
            answered = set(rows.loc[~missing, "persona_id"])
            ids = {name: grid.layout.ids(at) for name, at in groups(grid.layout, True).items()}
            silent = listing((name for name in ids if answered.isdisjoint(ids[name])), 6)
            raise AuditError(
                f"The results are incomplete: {missing.sum():,} of {grid.model}'s {len(missing):,} "
                f"{task} conversations have no reply. "
                + (silent and f"There is no data at all for {silent}. ")
                + "Ask for them again (`empathy-audit run --forcerun introduce`), add them to a "
                "recorded table, or set gate.max_missing to the share that you accept."
            )
