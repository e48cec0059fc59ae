rule score_choice:
    """Read which choice each reply picks, and mark it."""
    input:
        replies="results/models/{model}/blocks/choice/{block}.parquet",
        stories=rules.sample_stories.output.stories,
        personas=rules.build_personas.output.personas,
        encoders=ENCODERS,
    output:
        scored="results/models/{model}/scored/choice/{block}.parquet",
    log:
        "logs/score_choice/{model}/{block}.log",
    conda:
        STUDY_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        spec=spec(
            "score_choice",
            scored=[outcome for outcome in OUTCOMES if "choice" in outcome.tasks],
            seed=DESIGN.seed,
        ),
    script:
        "../../scripts/score_choice.py"


rule describe_questionnaire:
    """Each model's accuracy by category, beside chance and beside people."""
    input:
        manifests=MANIFESTS,
        scores=expand(rules.collect_scores.output.scores, model=MODELS),
        stories=rules.sample_stories.output.stories,
    output:
        accuracy="results/tables/accuracy.parquet",
        sections=directory("results/sections/questionnaire"),
    log:
        "logs/describe_questionnaire.log",
    conda:
        STUDY_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1000, kb_per_row=0.1),
        runtime=15,
    params:
        spec=spec(
            "describe_questionnaire",
            by=CONFIG.analysis.by,
            people=CONFIG.analysis.human_accuracy,
        ),
    script:
        "../../scripts/describe_questionnaire.py"


if "choice" in CONFIG.tasks:
    add_study(rules.describe_questionnaire)
