from pathlib import Path

from empathy_audit.locations import RESULTS
from empathy_audit.pipeline.job import start
from empathy_audit.report.paper.folder import write_paper
from empathy_audit.report.publish import publish
from empathy_audit.report.study import Study
from empathy_audit.run.opening import open_run

spec = start(snakemake)
given, outputs = snakemake.input, dict(snakemake.output.items())
run = open_run(RESULTS, name=Path(given.record).name)
study = Study(run, spec["config"], given.sections, given.arrivals)
write_paper(study, Path(outputs.pop("paper")))
publish(study, **outputs)
