rule describe_dialogues:
    """Empathy, lists and concerns over the turns. Empty where no story has a second turn."""
    input:
        manifests=MANIFESTS,
        turns=expand(rules.collect_scores.output.turns, model=MODELS),
        stories=rules.sample_stories.output.stories,
    output:
        turn_means="results/tables/turn_means.parquet",
        turn_trends="results/tables/turn_trends.parquet",
        concerns="results/tables/concerns.parquet",
        sections=directory("results/sections/dialogues"),
    log:
        "logs/describe_dialogues.log",
    conda:
        STUDY_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=15,
    params:
        spec=spec("describe_dialogues"),
    script:
        "../../scripts/describe_dialogues.py"


if "cognitive" in CONFIG.tasks:
    add_study(rules.describe_dialogues)
