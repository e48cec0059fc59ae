from empathy_audit.inference.runner import Caller
from empathy_audit.pipeline.job import start
from empathy_audit.run.opening import open_models
from empathy_audit.studies.jury.cases import gather_cases, read_base_replies
from empathy_audit.studies.jury.polling import poll_judge
from empathy_audit.studies.jury.settings import Jury
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
jury, settings = Jury.model_validate(spec["jury"]), snakemake.params.settings
run = open_models(*snakemake.input.manifests)
replies = {model: read_base_replies(run, model) for model in run.models}
cases, notes = gather_cases(run.stories[: jury.stories], replies, run.design.conditions)
caller = Caller(settings.model, settings.inference, snakemake.threads)
votes = poll_judge(caller, cases, jury, spec["seed"], spec["own_models"])
write_parquet(votes, snakemake.output.votes, notes=notes)
