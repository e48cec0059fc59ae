from pathlib import Path

import pandas as pd

from empathy_audit.analysis.scores import open_scores
from empathy_audit.analysis.timing import find_apart
from empathy_audit.pipeline.job import start
from empathy_audit.scoring.collect import collect_scores
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
model, output = snakemake.wildcards.model, snakemake.output
tables = collect_scores(model, map(pd.read_parquet, snakemake.input.scored), spec["outcomes"])
for table, path in zip(tables, [output.scores, output.turns, output.embeddings], strict=True):
    write_parquet(table, path)
(scores,) = open_scores(
    {model: output.scores}, snakemake.input.stories, spec["design"], spec["tasks"]
)
apart = find_apart(scores, map(pd.read_feather, snakemake.input.times))
Path(output.apart).write_text(apart.model_dump_json(indent=2), encoding="utf-8")
