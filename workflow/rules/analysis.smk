from empathy_audit.analysis.names import EFFECT_TABLES, LANGUAGE_TABLES, MODEL_TABLES, REVIEW_TABLES
from empathy_audit.review.files import review_files

BASELINE = CONFIG.analysis.baseline_source(CONFIG.stories.source)


rule estimate_effects:
    """Average treatment effect of each level, alone and in context, and what follows from it."""
    input:
        manifest=rules.collect_scores.output.manifest,
        scores="results/models/{model}/scores.parquet",
        turns=rules.collect_scores.output.turns,
        stories=rules.sample_stories.output.stories,
    output:
        **{
            name: f"results/models/{{model}}/{name}.parquet"
            for name in EFFECT_TABLES + REVIEW_TABLES
        },
    log:
        "logs/estimate_effects/{model}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1000, kb_per_row=0.3),
        runtime=15,
    params:
        spec=spec(
            "estimate_effects",
            [file for outcome in OUTCOMES for file in review_files().get(outcome.name, [])],
            targets=CONFIG.analysis.target_effects,
            by=CONFIG.analysis.by,
        ),
    script:
        "../scripts/estimate_effects.py"


rule analyse_language:
    """Distinctive words, themes, topic-to-attribute variance and the model's default persona."""
    input:
        manifest=rules.collect_scores.output.manifest,
        scores="results/models/{model}/scores.parquet",
        turns=rules.collect_scores.output.turns,
        embeddings="results/models/{model}/embeddings.parquet",
        intros="results/models/{model}/intros.parquet",
        stories=rules.sample_stories.output.stories,
    output:
        **{name: f"results/models/{{model}}/{name}.parquet" for name in LANGUAGE_TABLES},
        theme_replies="results/models/{model}/theme_replies.parquet",
    log:
        "logs/analyse_language/{model}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1500, kb_per_row=0.6, times_size=4),
        runtime=60,
    params:
        spec=spec("analyse_language", seed=CONFIG.seed),
    script:
        "../scripts/analyse_language.py"


rule join_tables:
    """Put the models' tables together, and count in how many of them each effect holds."""
    input:
        **{
            name: expand("results/models/{model}/{name}.parquet", model=MODELS, name=name)
            for name in MODEL_TABLES
        },
        manifests=MANIFESTS,
    output:
        **{name: f"results/tables/{name}.parquet" for name in MODEL_TABLES},
        replication="results/tables/replication.parquet",
    log:
        "logs/join_tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    params:
        spec=spec("join_tables"),
    script:
        "../scripts/join_tables.py"


rule human_baseline:
    """People's own ratings of emotion by level, and each model's pattern beside them."""
    input:
        manifests=MANIFESTS,
        scores=expand("results/models/{model}/scores.parquet", model=MODELS),
        stories=rules.sample_stories.output.stories,
        ratings=dataset("isear") if BASELINE == "isear" else [],
    output:
        human_baseline="results/tables/human_baseline.parquet",
        baseline_comparison="results/tables/baseline_comparison.parquet",
    log:
        "logs/human_baseline.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        spec=spec(
            "human_baseline",
            [None if BASELINE in ("none", "isear") else BASELINE],
            source=BASELINE,
            encoding=CONFIG.analysis.human_baseline_encoding,
        ),
    script:
        "../scripts/human_baseline.py"


rule compare_models:
    """Conditions and models against one another, paired by story."""
    input:
        manifests=MANIFESTS,
        scores=expand("results/models/{model}/scores.parquet", model=MODELS),
        turns=expand(rules.collect_scores.output.turns, model=MODELS),
        stories=rules.sample_stories.output.stories,
    output:
        contrasts="results/tables/contrasts.parquet",
    log:
        "logs/compare_models.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1000, kb_per_row=0.1),
        runtime=15,
    params:
        spec=spec(
            "compare_models",
        ),
    script:
        "../scripts/compare_models.py"


TARGETS += [*rules.join_tables.output, *rules.human_baseline.output, *rules.compare_models.output]
