"""What `empathy-audit check` asks of one pass of the workflow."""

from typing import Any

from pydantic import BaseModel

from empathy_audit.config.schema import CoreConfig

KEY = "for_check"
"""The key in Snakemake's `--config` that holds the `Pass`, so that cluster jobs get it too."""


class Pass(BaseModel):
    run: str
    """An id that all the passes of one command share."""
    stage: int | None = None
    """The stage to ask, or None for the whole study."""
    whole_rules: bool = False

    def draw(self, config: CoreConfig) -> dict[str, Any]:
        """What this pass adds to the stories' spec: nothing for the whole study, as in a
        plain run.
        """
        rules = [rule.where for rule in config.gate.require]
        drawn = {"rules": rules, "seed": config.seed, "whole_rules": self.whole_rules}
        return {} if self.stage is None else {"stage": {"number": self.stage, **drawn}}
