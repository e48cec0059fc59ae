"""Receipts: small records of what was fetched, which rules depend on instead of the files.

The fetched files are never a rule's output, or `--forceall` would delete one placed by hand.
"""

import json
import logging
from pathlib import Path

from empathy_audit.downloads.datasets import DATASETS, dataset_files, dataset_places
from empathy_audit.downloads.hub import model_folder
from empathy_audit.fingerprints import of_content

log = logging.getLogger(__name__)


def fetch_dataset(name: str, receipt: Path) -> None:
    dataset = DATASETS[name]
    log.info("Using %s. Terms: %s.", dataset.credit, dataset.terms)
    hashes = {file: of_content(path) for file, path in dataset_files(name).items()}
    record = {"name": name, "credit": dataset.credit, "terms": dataset.terms, "sha256": hashes}
    receipt.write_text(json.dumps(record, indent=2), encoding="utf-8")


def fetch_model(model: str, revision: str | None, receipt: Path) -> None:
    folder = model_folder(model, revision)
    record = {"name": model, "revision": folder.name, "folder": str(folder)}
    record["weights"] = of_content(folder)
    receipt.write_text(json.dumps(record, indent=2), encoding="utf-8")


def receipt_holds(receipt: Path) -> bool:
    """Whether the fetched files still match the receipt.

    Files that this machine lacks are not checked, unless they are `needed`.
    """
    record = json.loads(receipt.read_bytes())
    if "folder" in record:
        then = {Path(record["folder"]): record["weights"]}
    else:
        places = dataset_places(record["name"]).items()
        then = {path: record["sha256"].get(file) for file, path in places}
    found = [path for path in then if path.exists()]
    lost = record.get("needed") and not found
    return not lost and all(of_content(path) == then[path] for path in found)
