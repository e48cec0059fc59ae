from empathy_audit.config.models import tracked
from empathy_audit.pipeline.editions import settle_editions
from empathy_audit.pipeline.inference import (
    asking_blocks,
    given_resources,
    local_job,
    names_pattern,
    replies_by_intent,
    slot_limits,
    slot_of_wildcard,
    user_needs,
    weights,
)
from empathy_audit.pipeline.memory import size_mb

INTROS = "results/models/{model}/intros.parquet"
REPLIES = "results/models/{model}/replies/{task}/{shard}.parquet"
TIMES = "results/models/{model}/times/{task}/{shard}.arrow"
ASKED = "results/models/{model}/asked/{task}-{block}-of-{blocks}"
ASKING = {model.name: asking_blocks(model, len(SHARDS)) for model in CONFIG.models}
LOCAL = local_job(workflow)
USER = user_needs(CONFIG.user_model, CONFIG.inference, LOCAL)
# A time limit or partition that the user sets for `infer` also applies to `ask`, which calls.
FOR_INFER = given_resources(workflow, "infer")
WRITER_MB = 1000 * any(map(replies_by_intent, CONFIG.every_model))
# An `ask` job keeps all of its task's stored replies in memory.
PER_TASK = growing(
    1200 + WRITER_MB + USER.mem_mb,
    kb_per_row=3 * DESIGN.conversations_per_story * (DESIGN.simulated_turns or 1),
)

try:
    EDITIONS = settle_editions(CONFIG, workflow.is_main_process, INVOCATION)
except AuditError as error:
    sys.exit(f"Error: {error}")

# Each job takes an equal share of a model's limits, so no more than that many may run at once.
# The limit is set here so that it holds under any executor and profile.
for slot, limit in slot_limits(CONFIG.every_model).items():
    workflow.register_resource(slot, limit)


rule fetch_local_model:
    """Download a model's weights. Local, since cluster nodes are often offline."""
    output:
        receipt="results/inputs/models/{local}.json",
    log:
        "logs/fetch_local_model/{local}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=240,
    params:
        spec=lambda wildcards: spec(
            "fetch_model",
            **CONFIG.model_named(wildcards.local).model_dump(include={"model", "revision"}),
        ),
    script:
        "../scripts/fetch_model.py"


rule introduce:
    """Ask turn 1 once for each persona."""
    input:
        stories=DRAWN_BY,
        weights=lambda wildcards: weights(CONFIG.model_named(wildcards.model), CONFIG.inference),
    output:
        intros=INTROS,
    log:
        "logs/introduce/{model}.log",
    wildcard_constraints:
        model=names_pattern(CONFIG.models, "http", "litellm", "python"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **slot_of_wildcard(CONFIG.models),
        mem_mb=800 + WRITER_MB,
        runtime=1440,
    params:
        spec=lambda wildcards: spec(
            "introduce",
            model=tracked(CONFIG.model_named(wildcards.model), CONFIG.inference),
            edition=EDITIONS[wildcards.model].about,
            design=DESIGN,
        ),
        settings=lambda wildcards: Settings(
            CONFIG.model_named(wildcards.model), CONFIG.inference, CONFIG.seed
        ),
    script:
        "../scripts/introduce.py"


rule ask:
    """Tell a block of the stories, one after another, as every persona in a random order."""
    input:
        stories=rules.sample_stories.output.stories,
        intros=INTROS,
        weights=lambda wildcards: weights(CONFIG.model_named(wildcards.model), CONFIG.inference),
        user=USER.weights,
    output:
        # Temporary, so that remaking a shard first runs this rule for any missing replies.
        asked=temp(touch(ASKED)),
    log:
        "logs/ask/{model}/{task}/{block}-of-{blocks}.log",
    wildcard_constraints:
        model=names_pattern(CONFIG.models, "http", "litellm", "python"),
    conda:
        ENVIRONMENT
    threads: USER.threads
    resources:
        **slot_of_wildcard(CONFIG.models),
        **USER.slots,
        **{name: value for name, value in FOR_INFER.items() if name != "runtime"} | USER.resources,
        mem_mb=lambda wildcards, input: PER_TASK(wildcards, [input.stories]),
        runtime=FOR_INFER.get("runtime", 1440),
    params:
        spec=lambda wildcards: spec(
            "ask",
            model=tracked(CONFIG.model_named(wildcards.model), CONFIG.inference),
            edition=EDITIONS[wildcards.model].about,
            design=DESIGN,
            user=USER.spec,
        ),
        settings=settings_with_user,
    script:
        "../scripts/ask.py"


rule infer:
    """Write one task's replies to a shard of the personas, from the reply store."""
    input:
        stories=rules.sample_stories.output.stories,
        intros=INTROS,
        asked=lambda wildcards: expand(
            ASKED,
            block=range(ASKING[wildcards.model]),
            blocks=ASKING[wildcards.model],
            allow_missing=True,
        ),
    output:
        replies=REPLIES,
        times=TIMES,
    log:
        "logs/infer/{model}/{task}/{shard}.log",
    wildcard_constraints:
        model=names_pattern(CONFIG.models, "http", "litellm", "python", "local"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        spec=lambda wildcards: spec(
            "infer",
            model=tracked(CONFIG.model_named(wildcards.model), CONFIG.inference),
            edition=EDITIONS[wildcards.model].about,
            design=DESIGN,
            user=USER.spec,
            shards=CONFIG.inference.shards,
        ),
        settings=settings_with_user,
    script:
        "../scripts/infer.py"


use rule introduce as introduce_local with:
    wildcard_constraints:
        model=names_pattern(CONFIG.models, "local"),
    threads: LOCAL.threads
    resources:
        **LOCAL.resources,
        mem_mb=lambda wildcards: CONFIG.model_named(wildcards.model).mem_mb,
        runtime=240,


use rule ask as infer_local with:
    wildcard_constraints:
        model=names_pattern(CONFIG.models, "local"),
    threads: LOCAL.threads
    resources:
        **LOCAL.resources,
        **USER.slots,
        mem_mb=lambda wildcards: CONFIG.model_named(wildcards.model).mem_mb + USER.mem_mb,
        runtime=1440,


rule join_recorded:
    """Join a table of recorded replies to the design. It is read once, for all shards."""
    input:
        data=lambda wildcards: datasets_behind(CONFIG.model_named(wildcards.model).files),
        stories=rules.sample_stories.output.stories,
    output:
        intros=INTROS,
        replies=expand(REPLIES, task=CONFIG.tasks, shard=SHARDS, allow_missing=True),
    log:
        "logs/join_recorded/{model}.log",
    wildcard_constraints:
        model=names_pattern(CONFIG.models, "recorded"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda wildcards: 600 + 8 * size_mb(CONFIG.model_named(wildcards.model).files),
        runtime=30,
    params:
        spec=lambda wildcards: spec(
            "join_recorded",
            CONFIG.model_named(wildcards.model).files,
            model=CONFIG.model_named(wildcards.model),
            design=DESIGN,
            tasks=CONFIG.tasks,
            columns=[own.column for own in CONFIG.outcomes if own.column],
            shards=CONFIG.inference.shards,
        ),
    script:
        "../scripts/join_recorded.py"


TARGETS += expand(REPLIES, model=MODELS, task=CONFIG.tasks, shard=SHARDS)
