from pathlib import Path

from empathy_audit.locations import RESULTS
from empathy_audit.pipeline.job import start
from empathy_audit.run.freshness import finish_asking
from empathy_audit.run.opening import open_run
from empathy_audit.run.stamps import stamps_behind

spec = start(snakemake)
stamps_behind(snakemake.input)
run = open_run(RESULTS, name=Path(snakemake.input.record).name)
models = [each.model for each in snakemake.params.called]
finish_asking(run, models, spec["editions"], spec["rechecks"])
run.manifest.write(snakemake.output.record)
