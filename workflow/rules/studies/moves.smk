from empathy_audit.studies.moves.taxonomy import TRAINING_DATA


rule train_labeller:
    """Fine-tune a labeller, or take it from the cache that working folders share."""
    input:
        encoders=ENCODERS,
        data=lambda wildcards: [dataset(name) for name in TRAINING_DATA[wildcards.labeller]],
        start=branch(
            evaluate("{labeller} == 'movie-dialogues'"),
            then="results/scorers/intents.safetensors",
        ),
    output:
        weights="results/scorers/{labeller}.safetensors",
    log:
        "logs/train_labeller/{labeller}.log",
    wildcard_constraints:
        labeller="|".join(TRAINING_DATA),
    conda:
        STUDY_ENVIRONMENT
    threads: 2
    resources:
        mem_mb=4000,
        runtime=240,
    params:
        spec=spec("train_labeller"),
    script:
        "../../scripts/train_labeller.py"


rule train_writer:
    """Fine-tune the rephraser or the model that replies by intent, or take it from the cache."""
    input:
        model=rules.fetch_writer.output.receipt,
        data=branch(
            evaluate("{writer} == 'rephraser'"),
            then=dataset("mi-rephrasing"),
            otherwise=dataset("intent-dialogues"),
        ),
    output:
        receipt="results/inputs/trained/{writer}.json",
    log:
        "logs/train_writer/{writer}.log",
    wildcard_constraints:
        writer="rephraser|replier",
    conda:
        STUDY_ENVIRONMENT
    threads: 2
    resources:
        mem_mb=3000,
        runtime=120,
    params:
        spec=spec("train_writer"),
    script:
        "../../scripts/train_writer.py"


rule rephrase_replies:
    """Turn unasked advice into offers, in a block's replies under the conditions that say so."""
    input:
        replies=DEALT.replace("{task}", "cognitive"),
        stories=rules.sample_stories.output.stories,
        rephraser="results/inputs/trained/rephraser.json",
        encoders=ENCODERS,
    output:
        replies=REPHRASED,
    log:
        "logs/rephrase_replies/{model}/{block}.log",
    conda:
        STUDY_ENVIRONMENT
    threads: max(1, 4 // len(BLOCKS))
    resources:
        mem_mb=growing(2500, times_size=10),
        runtime=600,
    params:
        spec=spec("rephrase_replies", arms=DESIGN.rephrased),
    script:
        "../../scripts/rephrase_replies.py"


rule describe_moves:
    """How a model's intents follow one another, its stock phrases, and whether remedies work."""
    input:
        manifest=rules.collect_scores.output.manifest,
        scores=rules.collect_scores.output.scores,
        embeddings=rules.collect_scores.output.embeddings,
    output:
        transitions="results/models/{model}/intent_transitions.parquet",
        remedies="results/models/{model}/remedies.parquet",
        sections=directory("results/models/{model}/moves"),
    log:
        "logs/describe_moves/{model}.log",
    conda:
        STUDY_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=15,
    params:
        spec=spec("describe_moves"),
    script:
        "../../scripts/describe_moves.py"


if "cognitive" in CONFIG.tasks and (
    {"intents", "style"} & set(SCORING.extras) or any(c.is_remedy for c in CONFIG.conditions)
):
    SECTIONS += expand(rules.describe_moves.output.sections, model=MODELS)
