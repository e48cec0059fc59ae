from pathlib import Path

from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.run.opening import open_models
from empathy_audit.studies.ratings.section import ratings_sections
from empathy_audit.studies.ratings.table import read_ratings

spec = start(snakemake)
chosen = spec["ratings"]
ratings = read_ratings(Path(chosen["path"]), chosen["encoding"])
run = open_models(*snakemake.input.manifests)
sections = ratings_sections(
    ratings, run.outcomes, chosen["baseline"], chosen["by"], run, spec["seed"]
)
write_sections(sections, snakemake.output.sections)
