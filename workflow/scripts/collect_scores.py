import pandas as pd

from empathy_audit.locations import RESULTS
from empathy_audit.pipeline.job import start
from empathy_audit.run.manifest import Manifest, ModelManifest
from empathy_audit.run.run import Run
from empathy_audit.run.timing import note_times
from empathy_audit.scoring.account import BlockAccount
from empathy_audit.scoring.collect import collect_scores
from empathy_audit.tables.parquet import read_header, write_parquet

spec = start(snakemake)
model, output = snakemake.wildcards.model, snakemake.output
blocks = snakemake.input.scored
accounts = [read_header(path, BlockAccount) for path in blocks]
*tables, account = collect_scores(model, map(pd.read_parquet, blocks), accounts, spec["outcomes"])
for table, path in zip(tables, [output.scores, output.turns, output.embeddings], strict=True):
    write_parquet(table, path)
models = {model: ModelManifest(**dict(account))}
manifest = Manifest(
    design=spec["design"], tasks=spec["tasks"], outcomes=spec["declared"], models=models
)
note_times(Run(RESULTS, manifest), model, map(pd.read_feather, snakemake.input.times))
manifest.write(output.manifest)
