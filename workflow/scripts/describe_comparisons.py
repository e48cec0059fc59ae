from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.report.sections.baseline import baseline_sections
from empathy_audit.report.sections.contrasts import comparison_sections
from empathy_audit.report.sections.models import side_by_side_sections
from empathy_audit.report.sections.replication import replication_sections
from empathy_audit.run.opening import open_models

spec = start(snakemake)
run = open_models(*snakemake.input.manifests)
sections = side_by_side_sections(run, run.table("effects"))
sections += comparison_sections(run, run.table("contrasts"), spec["humans"])
sections += replication_sections(run, run.table("replication"))
sections += baseline_sections(run, run.table("baseline_comparison"))
write_sections(sections, snakemake.output.sections)
