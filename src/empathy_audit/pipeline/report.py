"""What the report's rules need to know about a config."""

from empathy_audit.config.schema import Config


def datasets_used(config: Config) -> list[str]:
    """The downloaded data sets behind the results, which the report credits."""
    scoring, source = config.scoring, config.stories.source
    affective, cognitive = "affective" in config.tasks, "cognitive" in config.tasks
    used = {
        "isear": "isear" in (source, config.analysis.baseline_source(source)),
        "nrc": affective and scoring.affect == "nrc" and not scoring.nrc_path,
        "epitome": cognitive and scoring.empathy == "epitome",
        "intents": cognitive and "intents" in scoring.extras,
        "miti": cognitive and "mi" in scoring.extras,
    }
    return [name for name, is_used in used.items() if is_used]
