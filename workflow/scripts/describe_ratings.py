from pathlib import Path

from empathy_audit.config.schema import Design
from empathy_audit.locations import RESULTS
from empathy_audit.pipeline.job import start
from empathy_audit.ratings.audit import Audit
from empathy_audit.ratings.section import ratings_sections
from empathy_audit.ratings.table import read_ratings
from empathy_audit.report.section import write_sections

spec = start(snakemake)
ratings, chosen = read_ratings(Path(snakemake.input.ratings)), spec["ratings"]
audit = Audit(RESULTS, spec["models"], Design.model_validate(spec["design"]))
sections = ratings_sections(ratings, chosen["baseline"], chosen["by"], audit, spec["seed"])
write_sections(sections, snakemake.output.sections)
