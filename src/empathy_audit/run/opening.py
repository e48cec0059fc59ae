"""Opening a run: finished, still under way, or as an earlier release left it."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from empathy_audit.errors import AuditError
from empathy_audit.fingerprints import of_content
from empathy_audit.outcomes import BUILT_IN, Outcome
from empathy_audit.run.earlier import earlier_manifest, from_record
from empathy_audit.run.manifest import MANIFEST, MODEL_MANIFEST, Manifest
from empathy_audit.run.run import Run

_RUN_AGAIN = "Run `empathy-audit run` with this config: stored replies are reused."


def open_run(folder: Path, remedy: str = _RUN_AGAIN, name: str = MANIFEST) -> Run:
    """Open a finished run of any release. Raises if a table has changed or is gone."""
    try:
        record = json.loads((folder / name).read_bytes())
        tables = dict(record["results"])
        manifest = Manifest.model_validate(record) if "design" in record else None
    except FileNotFoundError:
        raise AuditError(
            f"{folder} holds no finished run: it has no {name}, which a run writes last of all. "
            f"{remedy}"
        ) from None
    except (ValueError, KeyError, TypeError):
        raise AuditError(f"{folder / name} is damaged: delete it. {remedy}") from None
    for file, sha256 in tables.items():
        if not (folder / file).is_file():
            raise AuditError(f"The results are incomplete: {folder / file} is gone. {remedy}")
        if of_content(folder / file) != sha256:
            raise AuditError(
                f"The results are stale: {folder / file} changed after the run ended. {remedy}"
            )
    return Run(folder, manifest or from_record(folder, record))


def open_models(*manifests: str | Path) -> Run:
    """Open a run that has got as far as its scores, from the manifests of some of its models."""
    parts = [_read(Path(path)) for path in manifests]
    models = {name: own for part in parts for name, own in part.models.items()}
    return Run(Path(manifests[0]).parents[2], parts[0].model_copy(update={"models": models}))


def open_tables(folder: Path, models: Sequence[str], known: Iterable[Outcome] = BUILT_IN) -> Run:
    """Open some models' results of any release, unchecked. `known` serves if no manifest does."""
    paths = [folder / "models" / model / MODEL_MANIFEST for model in models]
    if all(path.is_file() for path in paths):
        return open_models(*paths)
    return Run(folder, earlier_manifest(folder, models, known))


def _read(path: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except ValueError:
        raise AuditError(f"{path} is damaged: delete it, and run the study again.") from None
