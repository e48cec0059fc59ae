from empathy_audit.errors import AuditError
from empathy_audit.inference.runner import Caller
from empathy_audit.pipeline.job import start
from empathy_audit.validation.judge import measure_judge

spec = start(snakemake)
if not spec["rubrics"]:
    raise AuditError("There is nothing to measure: list the judge's rubrics in scoring.rubrics.")
settings = snakemake.params.judges[spec["judge"]]
judge = Caller(settings.model, settings.inference, snakemake.threads)
measure_judge(judge, spec["rubrics"], spec["limit"]).write(snakemake.output.card)
