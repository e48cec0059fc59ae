"""The GitHub Actions workflow that `empathy-audit init chatbot` writes."""

import json
from pathlib import Path

from empathy_audit.locations import DEFAULT_CONFIG

WORKFLOW = Path(".github/workflows/empathy-audit.yml")

_TEMPLATE = Path(__file__).parent / "data" / "github-workflow.yml"


def write_workflow(config: Path) -> str:
    """Write the workflow for this config unless the file exists. Returns a message for the user."""
    if WORKFLOW.exists():
        return f"{WORKFLOW} already exists, and is left as it is."
    if config.resolve().is_relative_to(Path.cwd()):
        config = config.resolve().relative_to(Path.cwd())
    default, named = (
        json.dumps(p.as_posix(), ensure_ascii=False) for p in (DEFAULT_CONFIG, config)
    )
    WORKFLOW.parent.mkdir(parents=True, exist_ok=True)
    WORKFLOW.write_text(_TEMPLATE.read_text("utf-8").replace(default, named), "utf-8")
    return f"Wrote {WORKFLOW}, which posts the verdict on each pull request."
