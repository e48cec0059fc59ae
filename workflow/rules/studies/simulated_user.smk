rule describe_simulated_user:
    """Count the simulated user's slips and early endings, and where the bot named the persona."""
    input:
        manifests=MANIFESTS,
        turns=expand(rules.collect_scores.output.turns, model=MODELS),
        stories=rules.sample_stories.output.stories,
        personas=rules.build_personas.output.personas,
    output:
        counts="results/tables/simulated_user.parquet",
        sections=directory("results/sections/simulated_user"),
    log:
        "logs/describe_simulated_user.log",
    conda:
        STUDY_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1000, times_size=6),
        runtime=15,
    params:
        spec=spec("describe_simulated_user", user=CONFIG.user_model and CONFIG.user_model.name),
    script:
        "../../scripts/describe_simulated_user.py"


if CONFIG.simulated_user:
    add_study(rules.describe_simulated_user)
