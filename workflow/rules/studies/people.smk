rule describe_people:
    """Models against people's replies to the same stories. Empty where no model is human."""
    input:
        manifests=MANIFESTS,
        scores=expand(rules.collect_scores.output.scores, model=MODELS),
        stories=rules.sample_stories.output.stories,
    output:
        people="results/tables/people.parquet",
        sections=directory("results/sections/people"),
    log:
        "logs/describe_people.log",
    conda:
        STUDY_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1000, kb_per_row=0.1),
        runtime=15,
    params:
        spec=spec(
            "describe_people",
            humans=CONFIG.analysis.human_models,
        ),
    script:
        "../../scripts/describe_people.py"


add_study(rules.describe_people)
