"""What `empathy-audit check` asks of one pass of the workflow."""

from pydantic import BaseModel

KEY = "for_check"
"""It travels in Snakemake's `--config`, so that a job on a cluster has it too."""


class Pass(BaseModel):
    run: str
    """The same for all the passes of one command."""
    stage: int | None = None
    """None is the whole study."""
    whole_rules: bool = False
