if CONFIG.ratings.path:

    rule describe_ratings:
        """People's ratings of the replies: gains, agreement, and persona effects on their scale."""
        input:
            ratings=str(CONFIG.ratings.path),
            stories=rules.sample_stories.output.stories,
            scores=expand(rules.collect_scores.output.scores, model=MODELS),
            turns=expand(rules.collect_scores.output.turns, model=MODELS),
        output:
            sections=directory("results/sections/ratings"),
        log:
            "logs/describe_ratings.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=1500,
            runtime=15,
        params:
            spec=spec(
                "describe_ratings",
                ratings=CONFIG.ratings,
                models=MODELS,
                design=DESIGN,
                seed=CONFIG.seed,
            ),
        script:
            "../scripts/describe_ratings.py"

    SECTIONS += rules.describe_ratings.output
