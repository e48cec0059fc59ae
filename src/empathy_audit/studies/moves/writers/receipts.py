"""Training a writer ahead of the jobs that use it."""

import json
from pathlib import Path

from empathy_audit.fingerprints import of_content
from empathy_audit.studies.moves.writers.next_intent import predictor_folder
from empathy_audit.studies.moves.writers.rephrasing import rephraser_folder
from empathy_audit.studies.moves.writers.replying import replier_folder


def train_replying() -> Path:
    """Train all that `reply_with_intent` needs, and give the replier's folder."""
    predictor_folder()
    return replier_folder()


def train_writer(name: str, receipt: Path) -> None:
    replies = name == "replier"
    folder = train_replying() if replies else rephraser_folder()
    weights = of_content(folder)
    record = {"name": name, "revision": weights[:12], "folder": str(folder), "weights": weights}
    # Without its weights the replier would train within a call, which has a time limit.
    receipt.write_text(json.dumps({**record, "needed": replies}, indent=2), encoding="utf-8")
