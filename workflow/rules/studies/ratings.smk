if CONFIG.ratings.path:

    rule describe_ratings:
        """People's ratings of the replies: gains, agreement, and persona effects on their scale."""
        input:
            manifests=MANIFESTS,
            stories=rules.sample_stories.output.stories,
            scores=expand(rules.collect_scores.output.scores, model=MODELS),
            turns=expand(rules.collect_scores.output.turns, model=MODELS),
        output:
            sections=directory("results/sections/ratings"),
        log:
            "logs/describe_ratings.log",
        conda:
            STUDY_ENVIRONMENT
        threads: 1
        resources:
            mem_mb=1500,
            runtime=15,
        params:
            spec=spec(
                "describe_ratings",
                [CONFIG.ratings.path],
                ratings=CONFIG.ratings,
                seed=CONFIG.seed,
            ),
        script:
            "../../scripts/describe_ratings.py"

    SECTIONS += rules.describe_ratings.output
