from empathy_audit.pipeline.job import start
from empathy_audit.report.section import write_sections
from empathy_audit.run.opening import open_models
from empathy_audit.studies.moves.remedies import remedy_effects
from empathy_audit.studies.moves.section import moves_section
from empathy_audit.studies.moves.transitions import intent_transitions
from empathy_audit.tables.parquet import write_parquet

start(snakemake)
run, model = open_models(snakemake.input.manifest), snakemake.wildcards.model
scores, output = snakemake.input.scores, snakemake.output
transitions = intent_transitions(scores)
remedies, notes = remedy_effects(run, model)
write_parquet(transitions, output.transitions)
write_parquet(remedies, output.remedies, notes=notes)
write_sections([moves_section(run, model, transitions, remedies, notes)], output.sections)
