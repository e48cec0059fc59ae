"""Receipts: small records of what was fetched, which stand for it in the workflow.

The fetched files are never a rule's output, or `--forceall` would delete one placed by hand.
"""

import json
import logging
from pathlib import Path

from empathy_audit.files.datasets import DATASETS, dataset_files
from empathy_audit.files.hub import model_folder
from empathy_audit.hashing import file_sha256

log = logging.getLogger(__name__)


def fetch_dataset(name: str, receipt: Path) -> None:
    dataset = DATASETS[name]
    log.info("Using %s. Terms: %s.", dataset.credit, dataset.terms)
    hashes = {file: file_sha256(path) for file, path in dataset_files(name).items()}
    record = {"name": name, "credit": dataset.credit, "terms": dataset.terms, "sha256": hashes}
    receipt.write_text(json.dumps(record, indent=2), encoding="utf-8")


def fetch_model(model: str, revision: str | None, receipt: Path) -> None:
    record = {"name": model, "revision": model_folder(model, revision).name}
    receipt.write_text(json.dumps(record, indent=2), encoding="utf-8")
