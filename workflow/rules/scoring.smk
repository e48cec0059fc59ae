from dataclasses import replace

from empathy_audit.downloads.hub import MULTILINGUAL
from empathy_audit.pipeline.inference import weights
from empathy_audit.pipeline.scoring import empathy_needs
from empathy_audit.run.recipe import public_design

SCORING = CONFIG.scoring
EMPATHY = empathy_needs(CONFIG, LOCAL)
AFFECT = SCORING.model_dump(include={"affect", "nrc_path", "unknown_words", "language"})
FOREIGN = SCORING.language != "en"
LEXICON = dataset("nrc") if SCORING.affect == "nrc" and not SCORING.nrc_path else []
OWN_FILES = [file for own in CONFIG.outcomes for file in own.files]
AFFECTIVE = [outcome for outcome in OUTCOMES if "affective" in outcome.tasks]
ACROSS_STORIES = [o for o in OUTCOMES if o.across_stories and "cognitive" in CONFIG.tasks]
COGNITIVE = [o for o in OUTCOMES if "cognitive" in o.tasks and not o.across_stories]
BLOCKS = range(len(SHARDS))
DEALT = "results/models/{model}/blocks/{task}/{block}.parquet"
REPHRASED = "results/models/{model}/rephrased/{block}.parquet"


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


use rule fetch_encoder as fetch_multilingual with:
    output:
        receipt="results/inputs/multilingual.json",
    log:
        "logs/fetch_multilingual.log",
    params:
        spec=spec("fetch_model", model=MULTILINGUAL, revision=None),


rule deal_replies:
    """Set boilerplate aside, and deal one task's replies into blocks of stories."""
    input:
        replies=expand(REPLIES, shard=SHARDS, allow_missing=True),
        personas=rules.build_personas.output.personas,
        encoders=ENCODERS,
    output:
        blocks=expand(DEALT, block=BLOCKS, allow_missing=True),
    log:
        "logs/deal_replies/{model}/{task}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1500, times_size=10),
        runtime=60,
    params:
        spec=spec("deal_replies", footers=SCORING.footers, language=SCORING.language, shards=SHARDS),
    script:
        "../scripts/deal_replies.py"


rule score_affective:
    """Turn each named emotion into intensities, and compare the recalled persona with the stated."""
    input:
        replies="results/models/{model}/blocks/affective/{block}.parquet",
        stories=rules.sample_stories.output.stories,
        personas=rules.build_personas.output.personas,
        encoders=ENCODERS,
        lexicon=LEXICON,
        multilingual=rules.fetch_multilingual.output.receipt if FOREIGN else [],
    output:
        scored="results/models/{model}/scored/affective/{block}.parquet",
    log:
        "logs/score_affective/{model}/{block}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2500 if FOREIGN else 1500,
        runtime=30,
    params:
        spec=spec(
            "score_affective",
            [SCORING.nrc_path],
            AFFECTIVE,
            scoring=AFFECT,
        ),
    script:
        "../scripts/score_affective.py"


rule score_cognitive:
    """Score each reply's empathy, sentence by sentence."""
    input:
        replies=REPHRASED if DESIGN.rephrased else DEALT.replace("{task}", "cognitive"),
        stories=rules.sample_stories.output.stories,
        personas=rules.build_personas.output.personas,
        encoders=ENCODERS,
        scorer=EMPATHY.files,
        trained=expand(
            "results/scorers/{name}.safetensors",
            name=sorted({o.trained_on for o in COGNITIVE if o.trained_on}),
        ),
    output:
        scored="results/models/{model}/scored/cognitive/{block}.parquet",
    log:
        "logs/score_cognitive/{model}/{block}.log",
    conda:
        ENVIRONMENT
    # With few blocks, give each job more threads, so that the slowest step uses every core.
    threads: max(EMPATHY.threads, 1 if EMPATHY.judges else 4 // len(BLOCKS))
    resources:
        **EMPATHY.resources | {"mem_mb": growing(EMPATHY.resources["mem_mb"], times_size=10)},
    params:
        spec=spec("score_cognitive", OWN_FILES, COGNITIVE, **EMPATHY.spec),
        judge=EMPATHY.judge,
        judges=EMPATHY.judges,
    script:
        "../scripts/score_cognitive.py"


rule collect_scores:
    """Join a model's blocks, with a row per conversation."""
    input:
        scored=expand(
            "results/models/{{model}}/scored/{task}/{block}.parquet",
            task=CONFIG.tasks,
            block=BLOCKS,
        ),
        stories=rules.sample_stories.output.stories,
        times=branch(
            lambda wildcards: wildcards.model in EDITIONS,
            then=expand(TIMES, task=CONFIG.tasks, shard=SHARDS, allow_missing=True),
        ),
    output:
        manifest="results/models/{model}/manifest.json",
        scores="results/models/{model}/scores.parquet",
        turns="results/models/{model}/turns.parquet",
        embeddings="results/models/{model}/embeddings.parquet",
    log:
        "logs/collect_scores/{model}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1000, times_size=6),
        runtime=30,
    params:
        spec=spec(
            "collect_scores",
            scored=ACROSS_STORIES,
            declared=[replace(outcome, options={}) for outcome in OUTCOMES],
            design=public_design(DESIGN),
            tasks=CONFIG.tasks,
            shards=SHARDS,
        ),
    script:
        "../scripts/collect_scores.py"


rule measure_empathy:
    """Compare the empathy scorer with people's labels and ratings, and probe its behaviour."""
    input:
        data=[dataset(name) for name in ("epitome", "human-ratings", "resort", "reflections")],
        encoders=ENCODERS,
        scorer=EMPATHY.files,
    output:
        card="results/scorers/empathy_card.parquet",
    log:
        "logs/measure_empathy.log",
    conda:
        ENVIRONMENT
    threads: max(4, EMPATHY.threads)
    resources:
        **EMPATHY.resources | {"mem_mb": EMPATHY.resources["mem_mb"] + 1000, "runtime": 1440},
    params:
        spec=spec("measure_empathy", **EMPATHY.spec, limit=SCORING.card_replies),
        judge=EMPATHY.judge,
    script:
        "../scripts/measure_empathy.py"


rule measure_judge:
    """Compare the judge's verdicts with sealed examples of each fault, and with experts."""
    input:
        weights=[
            file for judge in CONFIG.scoring_judges for file in weights(judge, CONFIG.inference)
        ],
    output:
        card="results/scorers/judge_card.parquet",
    log:
        "logs/measure_judge.log",
    conda:
        ENVIRONMENT
    threads: EMPATHY.threads
    resources:
        **EMPATHY.resources,
    params:
        spec=spec(
            "measure_judge",
            judge=CONFIG.scoring_judge and CONFIG.scoring_judge.name,
            judges=EMPATHY.spec["judges"],
            rubrics=SCORING.rubrics,
            limit=SCORING.card_replies,
        ),
        judges=EMPATHY.judges,
    script:
        "../scripts/measure_judge.py"


rule scorer_card:
    """Measure every configured scorer. Not part of a plain run: it needs research data sets."""
    input:
        empathy=rules.measure_empathy.output.card if "cognitive" in CONFIG.tasks else [],
        judge=rules.measure_judge.output.card if SCORING.rubrics else [],
        encoders=ENCODERS,
        words=dataset("gpt4-emotion-words") if "affective" in CONFIG.tasks else [],
        lexicon=dataset("nrc") if "affective" in CONFIG.tasks and not SCORING.nrc_path else [],
    output:
        card="results/tables/scorer_card.parquet",
        csv="results/tables/scorer_card.csv",
    log:
        "logs/scorer_card.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=2500,
        runtime=60,
    params:
        spec=spec(
            "scorer_card",
            [SCORING.nrc_path],
            scoring=AFFECT,
            tasks=CONFIG.tasks,
            limit=SCORING.card_replies,
        ),
    script:
        "../scripts/scorer_card.py"


MANIFESTS = expand(rules.collect_scores.output.manifest, model=MODELS)
TARGETS += expand(rules.collect_scores.output.scores, model=MODELS)
