from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.report.sections.per_model import model_sections

start(snakemake)
sections = model_sections(snakemake.wildcards.model, dict(snakemake.input.items()))
write_sections(sections, snakemake.output.sections)
