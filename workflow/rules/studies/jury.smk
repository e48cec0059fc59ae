from empathy_audit.pipeline.inference import Settings, names_pattern, slot_of_wildcard, weights
from empathy_audit.studies.jury.jurors import juror_slice, jurors

JURORS = [judge.name for judge in jurors(CONFIG)]


rule poll_judge:
    """One judge rates or ranks each story's replies, blinded and shuffled."""
    input:
        manifests=MANIFESTS,
        scores=expand(rules.collect_scores.output.scores, model=MODELS),
        turns=expand(rules.collect_scores.output.turns, model=MODELS),
        stories=rules.sample_stories.output.stories,
        weights=lambda wildcards: weights(CONFIG.model_named(wildcards.model), CONFIG.inference),
    output:
        votes="results/jury/{model}.parquet",
    log:
        "logs/poll_judge/{model}.log",
    wildcard_constraints:
        model=names_pattern(jurors(CONFIG), "http", "litellm", "python"),
    conda:
        STUDY_ENVIRONMENT
    threads: 1
    resources:
        **slot_of_wildcard(jurors(CONFIG)),
        mem_mb=1000,
        runtime=1440,
    params:
        spec=lambda wildcards: spec("poll_judge", **juror_slice(CONFIG, wildcards.model)),
        settings=lambda wildcards: Settings(CONFIG.model_named(wildcards.model), CONFIG.inference),
    script:
        "../../scripts/poll_judge.py"


use rule poll_judge as poll_judge_local with:
    wildcard_constraints:
        model=names_pattern(jurors(CONFIG), "local"),
    threads: LOCAL.threads
    resources:
        **LOCAL.resources,
        mem_mb=lambda wildcards: CONFIG.model_named(wildcards.model).mem_mb,
        runtime=1440,


rule describe_jury:
    """The judges' agreement and biases, and a verdict where they agree."""
    input:
        votes=expand(rules.poll_judge.output.votes, model=JURORS),
    output:
        jury_votes="results/tables/jury_votes.parquet",
        jury_verdicts="results/tables/jury_verdicts.parquet",
        jury_means="results/tables/jury_means.parquet",
        jury_biases="results/tables/jury_biases.parquet",
        sections=directory("results/sections/jury"),
    log:
        "logs/describe_jury.log",
    conda:
        STUDY_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=800,
        runtime=15,
    params:
        spec=spec("describe_jury", judges=JURORS, jury=CONFIG.jury),
    script:
        "../../scripts/describe_jury.py"


if CONFIG.jury:
    add_study(rules.describe_jury)
