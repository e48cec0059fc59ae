"""What `empathy-audit check` asks of one pass of the workflow."""

from typing import Any

from pydantic import BaseModel

from empathy_audit.config.schema import CoreConfig

KEY = "for_check"
"""It travels in Snakemake's `--config`, so that a job on a cluster has it too."""


class Pass(BaseModel):
    run: str
    """The same for all the passes of one command."""
    stage: int | None = None
    """None is the whole study."""
    whole_rules: bool = False

    def draw(self, config: CoreConfig) -> dict[str, Any]:
        """What it adds to the spec of the stories. The whole study's is that of a plain run."""
        rules = [rule.where for rule in config.gate.require]
        drawn = {"rules": rules, "seed": config.seed, "whole_rules": self.whole_rules}
        return {} if self.stage is None else {"stage": {"number": self.stage, **drawn}}
