from empathy_audit.pipeline.job import start
from empathy_audit.run.freshness import vouch
from empathy_audit.run.opening import open_models
from empathy_audit.run.recipe import Recipe

spec = start(snakemake)
run = open_models(*snakemake.input.manifests)
given = snakemake.input
vouch(run, Recipe(**spec["recipe"]), given.results, given.others).write(snakemake.output.record)
