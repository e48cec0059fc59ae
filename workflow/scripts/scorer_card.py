from empathy_audit.config.scoring import Scoring
from empathy_audit.pipeline.job import start
from empathy_audit.tables.cells import write_csv
from empathy_audit.validation.card import scorer_card
from empathy_audit.validation.measures import Card

spec = start(snakemake)
card = scorer_card(
    Card.read(snakemake.input.empathy) if "cognitive" in spec["tasks"] else None,
    Scoring.model_validate(spec["scoring"]) if "affective" in spec["tasks"] else None,
    Card.read(snakemake.input.judge) if snakemake.input.judge else None,
    spec["limit"],
)
card.write(snakemake.output.card)
write_csv(card.rows, snakemake.output.csv)
