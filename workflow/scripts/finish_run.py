from pathlib import Path

from empathy_audit.gate.record import write_record
from empathy_audit.gate.today import finish_asking
from empathy_audit.pipeline.job import start
from empathy_audit.pipeline.stamps import require_unchanged

spec = start(snakemake)
require_unchanged(snakemake.input)
models = [each.model for each in snakemake.params.called]
heard = finish_asking(models, spec["editions"], snakemake.input.others)
write_record(spec["run"], snakemake.input.results, Path(snakemake.output.record), heard)
