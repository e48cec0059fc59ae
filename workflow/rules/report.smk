from pathlib import Path

from empathy_audit.run.recipe import public_config, recipe_of
from empathy_audit.pipeline.editions import begin_editions

RECIPE = recipe_of(CONFIG)


rule note_provenance:
    """The run's manifest, with the config and the files behind the results, for the report."""
    input:
        manifests=MANIFESTS,
        results=[
            *expand(rules.collect_scores.output.scores, model=MODELS),
            *expand(rules.collect_scores.output.turns, model=MODELS),
            *rules.sample_stories.output,
            rules.build_personas.output.personas,
            rules.join_tables.output.effects,
            rules.join_tables.output.means,
            rules.join_tables.output.themes,
        ],
        others=list(TARGETS),
    output:
        record="results/provenance.json",
    log:
        "logs/note_provenance.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=300,
        runtime=10,
    params:
        spec=spec("record_run", RECIPE.files.values(), recipe=RECIPE),
    script:
        "../scripts/record_run.py"


rule describe_model:
    """One model's figures and tables."""
    input:
        **{name: f"results/models/{{model}}/{name}.parquet" for name in MODEL_TABLES},
        manifest=rules.collect_scores.output.manifest,
        scores=rules.collect_scores.output.scores,
        stories=rules.sample_stories.output.stories,
        personas=rules.build_personas.output.personas,
        all_effects=rules.join_tables.output.effects,
    output:
        sections=directory("results/models/{model}/sections"),
    log:
        "logs/describe_model/{model}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1000, kb_per_row=0.4),
        runtime=15,
    params:
        spec=spec("describe_model"),
    script:
        "../scripts/describe_model.py"


rule describe_comparisons:
    """Models against the human baseline and one another, and prompt against prompt."""
    input:
        manifests=MANIFESTS,
        baseline_comparison=rules.human_baseline.output.baseline_comparison,
        contrasts=rules.compare_models.output.contrasts,
        effects=rules.join_tables.output.effects,
        effect_contrasts=rules.join_tables.output.effect_contrasts,
        replication=rules.join_tables.output.replication,
    output:
        sections=directory("results/sections/comparisons"),
    log:
        "logs/describe_comparisons.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=800,
        runtime=15,
    params:
        spec=spec("describe_comparisons", humans=CONFIG.analysis.human_models),
    script:
        "../scripts/describe_comparisons.py"


rule write_report:
    """Gather every section into the report, the summary, the figures and the exports."""
    input:
        tables=[file for file in TARGETS if "/replies/" not in file],
        arrivals=ARRIVALS,
        record=rules.note_provenance.output.record,
        sections=[
            *expand(rules.describe_model.output.sections, model=MODELS),
            rules.describe_comparisons.output.sections,
            *SECTIONS,
        ],
    output:
        page=report("results/report.html", caption="../report/page.rst", category="Report"),
        summary=report("results/summary.txt", caption="../report/summary.rst", category="Report"),
        figures=report(
            directory("results/figures"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{figure}"},
        ),
        exports=report(
            directory("results/exports"),
            patterns=["{table}.csv"],
            caption="../report/table.rst",
            category="Tables",
            labels={"table": "{table}"},
        ),
        paper=directory("results/paper"),
    log:
        "logs/write_report.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=growing(1000, kb_per_row=0.4),
        runtime=10,
    params:
        spec=spec(
            "write_report",
            config=public_config(CONFIG),
        ),
    script:
        "../scripts/write_report.py"


TARGETS += rules.write_report.output


rule record_run:
    """Add the rechecks to the manifest. This file is written last, and marks a finished run."""
    input:
        record=rules.note_provenance.output.record,
        others=[*TARGETS, *RECHECKS],
    output:
        record="results/run.json",
    log:
        "logs/record_run.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
        runtime=10,
    params:
        spec=spec(
            "finish_run",
            RECIPE.files.values(),
            editions={name: each.about for name, each in EDITIONS.items()},
            rechecks=RECHECKS,
        ),
        called=[Settings(CONFIG.model_named(name), CONFIG.inference) for name in EDITIONS],
    script:
        "../scripts/finish_run.py"


TARGETS += rules.record_run.output


onstart:
    begin_editions(EDITIONS, INVOCATION)
    # Delete the old run.json, or a run that crashes would look finished.
    if any(job.rule.name == rules.record_run.rule.name for job in workflow.dag.needrun_jobs()):
        Path(rules.record_run.output.record).unlink(missing_ok=True)


onsuccess:
    # Print the summary only if this run covers it: another config may have written it.
    if any(job.rule.name == rules.write_report.rule.name for job in workflow.dag.jobs):
        from empathy_audit.cli.console import print_findings

        print_findings(GATED)
    ran = {job.rule.name for job in workflow.dag.jobs}
    cards = [r for r in (rules.scorer_card, rules.measure_judge) if r.rule.name in ran]
    if cards:
        from empathy_audit.validation.card import card_text
        from empathy_audit.validation.measures import Card

        print(card_text(Card.read(cards[0].output.card)))
