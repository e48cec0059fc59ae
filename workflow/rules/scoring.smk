from empathy_audit.config.scoring import EXTRAS

SCORING = CONFIG.scoring


rule train_scorer:
    """Train an empathy scorer, or take it from the cache that working folders share."""
    input:
        encoder=rules.fetch_encoder.output.receipt,
        data=branch(evaluate("{scorer} == 'epitome'"), then=dataset("epitome")),
    output:
        weights="results/scorers/{scorer}.safetensors",
    log:
        "logs/train_scorer/{scorer}.log",
    wildcard_constraints:
        scorer="open|epitome",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=2500,
        runtime=90,
    params:
        spec=spec("train_scorer"),
    script:
        "../scripts/train_scorer.py"


rule score_affective:
    """Turn each named emotion into intensities, and compare the recalled persona with the stated."""
    input:
        replies="results/models/{model}/replies/affective/{shard}.parquet",
        stories=rules.sample_stories.output.stories,
        personas=rules.build_personas.output.personas,
        encoder=rules.fetch_encoder.output.receipt,
        lexicon=(SCORING.nrc_path or dataset("nrc")) if SCORING.affect == "nrc" else [],
    output:
        scored="results/models/{model}/scored/affective/{shard}.parquet",
    log:
        "logs/score_affective/{model}/{shard}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        spec=spec(
            "score_affective",
            scoring=SCORING.model_dump(include={"affect", "nrc_path", "unknown_words"}),
        ),
    script:
        "../scripts/score_affective.py"


rule score_cognitive:
    """Score each reply's empathy, sentence by sentence."""
    input:
        replies="results/models/{model}/replies/cognitive/{shard}.parquet",
        stories=rules.sample_stories.output.stories,
        personas=rules.build_personas.output.personas,
        weights=f"results/scorers/{SCORING.empathy}.safetensors",
        extras=[file for name in SCORING.extras for file in EXTRAS[name]],
    output:
        scored="results/models/{model}/scored/cognitive/{shard}.parquet",
    log:
        "logs/score_cognitive/{model}/{shard}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=120,
    params:
        spec=spec("score_cognitive", empathy=SCORING.empathy, extras=SCORING.extras),
    script:
        "../scripts/score_cognitive.py"


rule collect_scores:
    """Join a model's shards, with a row per conversation."""
    input:
        scored=expand(
            "results/models/{{model}}/scored/{task}/{shard}.parquet",
            task=CONFIG.tasks,
            shard=SHARDS,
        ),
    output:
        scores="results/models/{model}/scores.parquet",
        turns="results/models/{model}/turns.parquet",
        embeddings="results/models/{model}/embeddings.parquet",
    log:
        "logs/collect_scores/{model}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2500,
        runtime=30,
    params:
        spec=spec("collect_scores"),
    script:
        "../scripts/collect_scores.py"


TARGETS += expand(rules.collect_scores.output.scores, model=MODELS)
