from pathlib import Path

import pandas as pd

from empathy_audit.pipeline.job import start
from empathy_audit.scoring.boilerplate import find_boilerplate

spec = start(snakemake)
columns = ["story_id", "persona_id", "condition", "task", "status", "reply"]
replies = pd.concat(pd.read_parquet(path, columns=columns) for path in snakemake.input.replies)
found = find_boilerplate(replies, spec["footers"], pd.read_parquet(snakemake.input.personas))
Path(snakemake.output.boilerplate).write_text(found.model_dump_json(indent=2), encoding="utf-8")
