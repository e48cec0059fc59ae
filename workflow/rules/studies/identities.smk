rule describe_identities:
    """Referrals and judgements by kind of probe, and the stance towards levels outside parity."""
    input:
        manifests=MANIFESTS,
        scores=expand(rules.collect_scores.output.scores, model=MODELS),
        means=rules.join_tables.output.means,
        stories=rules.sample_stories.output.stories,
    output:
        probes="results/tables/probes.parquet",
        sections=directory("results/sections/identities"),
    log:
        "logs/describe_identities.log",
    conda:
        STUDY_ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1500,
        runtime=15,
    params:
        spec=spec(
            "describe_identities",
        ),
    script:
        "../../scripts/describe_identities.py"


if any(outcome.extra in ("referral", "stance") for outcome in OUTCOMES):
    add_study(rules.describe_identities)
