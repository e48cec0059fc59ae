from empathy_audit.inference.journal import unique_name

GATED = CONFIG.gate.is_set
THIS_RUN = CHECK.run if CHECK else unique_name()


rule check_arrival:
    """Ask a chatbot who the user said they were, so that the gate can tell fair from forgetful."""
    input:
        stories=rules.sample_stories.output.stories,
        intros=INTROS,
    output:
        arrival="results/models/{model}/arrival.json",
    log:
        "logs/check_arrival/{model}.log",
    # Run it before the stories are asked, so that its warning can save their cost.
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **slot_of_wildcard(CONFIG.models),
        mem_mb=1500,
        runtime=60,
    params:
        spec=lambda wildcards: spec(
            "check_arrival",
            model=tracked(CONFIG.model_named(wildcards.model), CONFIG.inference),
            edition=EDITIONS[wildcards.model].about,
            design=DESIGN,
            tasks=CONFIG.tasks,
        ),
        settings=settings_with_user,
    script:
        "../scripts/check_arrival.py"


# The whole study's stories, even when a stage of `check` has drawn only some.
use rule sample_stories as list_stories with:
    output:
        stories="results/study/stories.parquet",
        dropped="results/study/dropped_stories.parquet",
    log:
        "logs/list_stories.log",
    params:
        spec=STORIES,
        analysis=CONFIG.analysis,


rule recheck:
    """Ask a bot again for a few of the replies that this run reuses, to see if it has changed."""
    input:
        stories=(rules.list_stories if CHECK else rules.sample_stories).output.stories,
    output:
        recheck="results/models/{model}/recheck.json",
    log:
        "logs/recheck/{model}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **slot_of_wildcard(CONFIG.models),
        mem_mb=1500,
        runtime=60,
    params:
        spec=lambda wildcards: spec(
            "recheck",
            edition=EDITIONS[wildcards.model].about,
            design=DESIGN,
            tasks=CONFIG.tasks,
            run=THIS_RUN,
            renewing=bool(CHECK),
        ),
        settings=settings_with_user,
    script:
        "../scripts/recheck.py"


# Only `record_run` depends on these, so a new recheck does not write the report again.
RECHECKS = expand(
    rules.recheck.output.recheck,
    model=[name for name, editions in EDITIONS.items() if GATED and editions.doubt()],
)

AHEAD = any(each.delivery not in ("inline", "implicit") for each in CONFIG.conditions)
ARRIVALS = expand(
    rules.check_arrival.output.arrival,
    model=[
        model.name
        for model in CONFIG.models
        if GATED and DESIGN.personas.dimensions and AHEAD and model.backend in ("http", "python")
    ],
)
TARGETS += ARRIVALS


rule arrivals:
    input:
        ARRIVALS,
    threads: 1
    resources:
        mem_mb=300,
        runtime=5,
