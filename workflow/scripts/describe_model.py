from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.report.sections.per_model import model_sections
from empathy_audit.run.opening import open_models

start(snakemake)
run, model = open_models(snakemake.input.manifest), snakemake.wildcards.model
write_sections(model_sections(run, model), snakemake.output.sections)
