from empathy_audit.config.stories import Stories
from empathy_audit.design.items import require_items
from empathy_audit.design.stages import draw_stage
from empathy_audit.design.stories import prepare_stories
from empathy_audit.design.story_groups import categories
from empathy_audit.design.telling import Telling
from empathy_audit.pipeline.job import start
from empathy_audit.tables.parquet import write_parquet

spec = start(snakemake)
sample = prepare_stories(Stories.model_validate(spec["stories"]), Telling(*spec["telling"]))
if spec["keyed"]:
    require_items(sample.stories)
categories(sample.stories, snakemake.params.analysis.by, snakemake.params.analysis.human_accuracy)
if "stage" in spec:
    sample = draw_stage(sample, **spec["stage"])
write_parquet(sample.stories, snakemake.output.stories, sample.source, notes=sample.notes)
write_parquet(sample.dropped, snakemake.output.dropped, notes=sample.dropped_notes)
