from empathy_audit.pipeline.job import start
from empathy_audit.report.publish import publish
from empathy_audit.report.study import load_study

spec = start(snakemake)
study = load_study(spec["config"], snakemake.input.files, snakemake.input.sections)
publish(study, **dict(snakemake.output.items()))
