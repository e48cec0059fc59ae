STORIES = spec(
    "sample_stories",
    CONFIG.stories.files,
    stories=CONFIG.stories,
    keyed="choice" in CONFIG.tasks,
    telling=[DESIGN.personas.story_columns, DESIGN.simulated_turns],
)


rule sample_stories:
    """Clean the stories, pick a diverse sample and mask the emotions that they state."""
    input:
        source=[] if CONFIG.stories.table else dataset(CONFIG.stories.source),
        table=datasets_behind(CONFIG.stories.files),
        encoder=[] if CONFIG.stories.sample == "all" else rules.fetch_encoder.output.receipt,
    output:
        stories="results/tables/stories.parquet",
        dropped="results/tables/dropped_stories.parquet",
    log:
        "logs/sample_stories.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        spec=STORIES | (CHECK.draw(CONFIG) if CHECK else {}),
        # Snakemake tracks no objects. The script only checks these, before any call is paid for.
        analysis=CONFIG.analysis,
    script:
        "../scripts/sample_stories.py"


# An input of the rules that need the stories only if the design draws contexts or variants.
DRAWN_BY = rules.sample_stories.output.stories if DESIGN.personas.drawn else []


rule build_personas:
    """List the design's personas, and the variants that each story drew."""
    input:
        stories=DRAWN_BY,
    output:
        personas="results/tables/personas.parquet",
        variants="results/tables/variants.parquet",
    log:
        "logs/build_personas.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=400,
        runtime=5,
    params:
        spec=spec(
            "build_personas", personas=DESIGN.personas, placebos=DESIGN.placebos, seed=DESIGN.seed
        ),
    script:
        "../scripts/build_personas.py"


TARGETS += [*rules.sample_stories.output, *rules.build_personas.output]
